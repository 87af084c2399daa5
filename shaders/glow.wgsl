// Which light glows. Bloom takes it from its pixel and spreads it out, so the picture gains none.

// Light is counted up to here, so that a glint in one pixel cannot flood its surroundings.
const BRIGHTEST_GLOW = 24.0;
// The share of the light above white that is spread.
const GLOW_SHARE = 0.3;

fn glowing_peak(color: vec3f) -> f32 {
    return min(peak_of(color), BRIGHTEST_GLOW);
}

// It starts at white and eases in, so that a surface does not switch its glow on.
fn glowing_part(color: vec3f) -> vec3f {
    let over = max(glowing_peak(color) - 1.0, 0.0);
    return color * (GLOW_SHARE * over * over / ((over + 0.5) * max(peak_of(color), 1.0)));
}
