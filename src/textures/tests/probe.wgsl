struct Probe {
    uv: vec2f,
    duv_dx: vec2f,
    duv_dy: vec2f,
    index: u32,
    sampler_bits: u32,
}

@group(0) @binding(0) var<storage> probes: array<Probe>;
@group(0) @binding(1) var<storage, read_write> answers: array<vec4f>;

@compute @workgroup_size(64)
fn probe(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&probes) {
        let it = probes[id.x];
        answers[2u * id.x] = sample_texture(it.index, it.sampler_bits, it.uv, it.duv_dx, it.duv_dy, vec4(-1.0));
        let levels = texture_levels(it.index, it.sampler_bits);
        let width = max(length(atlas_tame(it.duv_dx, 1e3)), length(atlas_tame(it.duv_dy, 1e3)));
        let level = u32(clamp(levels.x + log2(max(width, 1e-9)) + 0.5, 0.0, max(levels.y, 0.0)));
        answers[2u * id.x + 1u] = vec4(select(1.0, sample_alpha(it.index, it.sampler_bits, it.uv, level), levels.y >= 0.0));
    }
}
