// Turns the samples of both rasterisers into a depth attachment for the host.

@fragment
fn nearest_depth(@builtin(position) position: vec4f) -> @builtin(frag_depth) f32 {
    var depth = 0.0;
    for (var sample = 0u; sample < SAMPLES; sample++) {
        depth = max(depth, load_hit(vec2u(position.xy), sample).depth);
    }
    return depth;
}
