// The share of a light that reaches a surface. `position` is in pixels.

fn sun_visibility(s: Surface, position: vec2f) -> f32 {
    return 1.0;
}

// `lamp` is an index into the scene's lamps.
fn lamp_visibility(lamp: u32, s: Surface) -> f32 {
    return 1.0;
}
