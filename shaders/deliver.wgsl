// Draws the picture into a target that it cannot be copied to.

@group(0) @binding(0) var picture: texture_2d<f32>;

@fragment
fn unchanged(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return vec4f(textureLoad(picture, vec2u(position.xy), 0).rgb, 1.0);
}

@fragment
fn decoded(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let srgb = textureLoad(picture, vec2u(position.xy), 0).rgb;
    return vec4f(select(pow((srgb + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb <= vec3f(0.04045)), 1.0);
}
