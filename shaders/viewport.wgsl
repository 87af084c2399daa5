// A camera's part of the picture, for the passes that draw there. Rust twin: `passes::ViewportUniform`.

struct Viewport {
    corner: vec2u,
    // It differs from the view's size by the render scale.
    size: vec2u,
    curve: u32,
    pyramid_level: u32,
}

@group(0) @binding(30) var<uniform> viewport: Viewport;
// sRGB bytes.
@group(0) @binding(32) var picture: texture_storage_2d<rgba8unorm, write>;

fn srgb_from_linear(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, 12.92 * color, color <= vec3f(0.0031308));
}

// A frame with geometry missing is never shown. The last picture stays until it has been redrawn.
fn may_paint(pixel: vec2u) -> bool {
    return all(pixel < viewport.size) && atomicLoad(&counters.overflowed) == 0u;
}

fn paint(pixel: vec2u, srgb: vec3f) {
    textureStore(picture, viewport.corner + pixel, vec4f(srgb, 1.0));
}

// The pixel of an image of `size` that lies under the middle of one of the viewport's.
fn pixel_under(pixel: vec2u, size: vec2u) -> vec2u {
    return (2u * pixel + 1u) * size / (2u * viewport.size);
}
