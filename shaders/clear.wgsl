// Empties the compute rasteriser's samples. Depth 0 is infinitely far.

@group(0) @binding(30) var<storage, read_write> samples: array<vec4u>;

@compute @workgroup_size(256)
fn clear_samples(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = workgroup_number(id) * 256u + lane;
    if index < arrayLength(&samples) {
        samples[index] = vec4u(0u);
    }
}
