// Ambient occlusion is kept at half size. A texel stands for the top left pixel of its four.

// The share of the sky that is open, then the distance of the surface that this is true of.
@group(0) @binding(80) var ambient_map: texture_2d<f32>;

fn last_ambient_texel() -> vec2i {
    return vec2i((view.size - 1u) / 2u);
}

fn ambient_point(texel: vec2i, distance: f32) -> vec3f {
    return view_point(vec2f(2 * texel) + 0.5, distance);
}

// A plane in view space, scaled to measure in pixels.
fn plane_in_pixels(point: vec3f, normal: vec3f) -> vec4f {
    return vec4f(normal, -dot(normal, point)) / metres_per_pixel(-point.z);
}

// A texel's openness times its weight, and the weight, which is small unless the texel lies in `plane`.
fn weighed_openness(plane: vec4f, wanted: vec2i) -> vec2f {
    let texel = clamp(wanted, vec2i(0), last_ambient_texel());
    let stored = textureLoad(ambient_map, texel, 0);
    let off_plane = min(abs(dot(plane, vec4f(ambient_point(texel, stored.y), 1.0))), 1e3);
    return vec2f(stored.x, 1.0) / (4.0 + off_plane * off_plane);
}

// Each surface in a pixel asks for itself, so neither side of an edge takes the other's shade.
fn ambient_openness(world: vec3f, face_normal: vec3f, position: vec2f) -> f32 {
    let plane = plane_in_pixels(world * lens().world_from_view, face_normal * lens().world_from_view);
    let at = 0.5 * position - 0.25;
    let first = vec2i(floor(at));
    // No share is ever 0, so that a texel on the right surface can always outweigh the rest.
    let share = clamp(fract(at), vec2f(0.02), vec2f(0.98));
    let upper = mix(weighed_openness(plane, first), weighed_openness(plane, first + vec2i(1, 0)), share.x);
    let lower = mix(weighed_openness(plane, first + vec2i(0, 1)), weighed_openness(plane, first + 1), share.x);
    let sum = mix(upper, lower, share.y);
    return sum.x / sum.y;
}
