// From depth back to places in view space: x right, y up, and z toward the eye.

// How far an empty sample counts as. Its square still fits an f32.
const SKY_DISTANCE = 1e12;

// Metres along the view's axis.
fn distance_at_depth(depth: f32) -> f32 {
    let at_eye = lens().clip_from_world[3].z;
    let per_metre = (lens().clip_from_world * vec4f(lens().world_from_view[2], 0.0)).z;
    return select(select(at_eye / depth, (at_eye - depth) / per_metre, is_orthographic()), SKY_DISTANCE, depth <= 0.0);
}

// `position` is in pixels.
fn view_point(position: vec2f, distance: f32) -> vec3f {
    let from_middle = (position - 0.5 * vec2f(view.size)) * metres_per_pixel(distance);
    return vec3f(from_middle.x, -from_middle.y, -distance);
}
