// Empties the compute rasteriser's samples in each lens's layer. Depth 0 is infinitely far.

@group(0) @binding(30) var<storage, read_write> samples: array<vec4u>;

@compute @workgroup_size(256)
fn clear_samples(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = workgroup_number(id) * 256u + lane;
    let length = select(arrayLength(&samples), view.size.x * view.size.y / 4u, LAYERED);
    if index < length * view.lens_count {
        samples[view.lenses[index / length].layer * length + index % length] = vec4u(0u);
    }
}
