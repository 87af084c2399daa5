// Averages the surfaces in a pixel as the screen will show them. Averaging raw light would let one bright
// sample fill the pixel and bring the jagged edge back, so each is squeezed below 1 first and the mean is
// stretched back. Light below the knee is untouched.

const KNEE = 0.76;
const HEADROOM = 1.0 - KNEE;

fn peak_of(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

fn squeezed(color: vec3f) -> vec3f {
    let peak = peak_of(color);
    let shown = 1.0 - HEADROOM * HEADROOM / (peak - KNEE + HEADROOM);
    return select(color, color * (shown / peak), peak > KNEE);
}

fn stretched(color: vec3f) -> vec3f {
    let shown = peak_of(color);
    let peak = HEADROOM * HEADROOM / max(1.0 - shown, 1e-6) + KNEE - HEADROOM;
    return select(color, color * (peak / shown), shown > KNEE);
}
