// The light as one camera sees it.
//
// The view is cut three ways into bands: columns, rows and slices of depth. Each band has a bit for every lamp,
// set if the lamp reaches into it, and a cluster's lamps are those in all three of its bands. Nothing is
// appended, so nothing can overflow and the order never varies. A band starts with a summary, which has a bit
// for each of its words that is not zero. Neighbouring lamps share words, so most are skipped that way.

// Rust twin: `lighting::LightUniform`.
struct Light {
    to_sun: vec3f,
    exposure: f32,
    // Lux.
    sun: vec3f,
    // The brightest value that the tone map tells from white.
    white: f32,
    // The disc's radiance for each lux.
    sun_disc: f32,
    // For each metre.
    fog: f32,
    // The depth at which the slices start, and how far they go on.
    slices: vec2f,
    // Columns and rows, and their width in pixels.
    grid: vec2u,
    band_pixels: u32,
    lamp_count: u32,
}

// Relative to the eye.
struct PlacedLamp {
    position: vec3f,
    range2: f32,
    // Candela.
    intensity: vec3f,
    // Its index among the scene's lamps, or `UNSHADOWED_LAMP`.
    shadow: u32,
    // Its product with (direction to the lamp, 1) runs from 0 at a spot's edge to 1 where it is brightest.
    cone: vec4f,
    // A sphere around all that it lights, in the camera's axes.
    bounds: vec4f,
}

@group(0) @binding(60) var<uniform> light: Light;

// The words in a band's summary. Each stands for 32 words of lamps.
fn lamp_summaries() -> u32 {
    return (light.lamp_count + 1023u) / 1024u;
}

fn lamp_band_words() -> u32 {
    return 33u * lamp_summaries();
}

// Slices thicken with depth.
fn lamp_slice_at(depth: f32) -> u32 {
    return min(u32(sqrt(saturate((depth - light.slices.x) / light.slices.y)) * f32(LAMP_SLICES)), LAMP_SLICES - 1u);
}

fn lamp_slice_start(slice: u32) -> f32 {
    let share = f32(slice) / f32(LAMP_SLICES);
    return light.slices.x + light.slices.y * share * share;
}
