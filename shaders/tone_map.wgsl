// Maps a view's light to what a screen can show, and writes it into its viewport as sRGB.

@group(0) @binding(31) var radiance: texture_2d<f32>;
@group(0) @binding(80) var glow: texture_2d<f32>;
@group(0) @binding(81) var glow_sampler: sampler;

// Khronos PBR Neutral: base colours come through unchanged, and highlights fade to white.
fn neutral(light: vec3f) -> vec3f {
    let least = min(light.r, min(light.g, light.b));
    let color = light - select(0.04, least - 6.25 * least * least, least < 0.08);
    let shown = squeezed(color);
    let lost = peak_of(color) - peak_of(shown);
    return mix(vec3f(peak_of(shown)), shown, 1.0 / (0.15 * lost + 1.0));
}

// Narkowicz's fit to the ACES film curve.
fn aces(light: vec3f) -> vec3f {
    let x = 0.6 * light;
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
}

// Just under half a step either way, in Jimenez's interleaved gradient pattern. It breaks up the bands of a
// gradient, and leaves a colour that the picture can hold as it is.
fn dither(pixel: vec2u) -> f32 {
    return (fract(52.9829189 * fract(dot(vec2f(pixel), vec2f(0.06711056, 0.00583715)))) - 0.5) * (0.9 / 255.0);
}

fn with_glow(color: vec3f, position: vec2f) -> vec3f {
    let uv = position / vec2f(GLOW_PIXELS * textureDimensions(glow));
    return color - glowing_part(color) + textureSampleLevel(glow, glow_sampler, uv, 0.0).rgb;
}

// A pixel of the view as a linear colour that the screen can show.
fn toned(pixel: vec2u) -> vec3f {
    var color = textureLoad(radiance, pixel, 0).rgb;
    if BLOOM {
        color = with_glow(color, vec2f(pixel) + 0.5);
    }
    switch viewport.curve {
        case TONE_NEUTRAL: { color = neutral(color); }
        case TONE_ACES: { color = aces(color); }
        default: {}
    }
    return saturate(color);
}

fn show(pixel: vec2u, color: vec3f) {
    paint(pixel, srgb_from_linear(color) + select(dither(pixel), 0.0, viewport.curve == TONE_NONE));
}

@compute @workgroup_size(16, 8)
fn tone_map(@builtin(global_invocation_id) thread: vec3u) {
    if may_paint(thread.xy) {
        show(thread.xy, toned(thread.xy));
    }
}

// Bilinear, and after the curve, so that a bright pixel does not swamp its neighbours.
@compute @workgroup_size(16, 8)
fn tone_map_scaled(@builtin(global_invocation_id) thread: vec3u) {
    if may_paint(thread.xy) {
        let size = textureDimensions(radiance);
        let place = max((vec2f(thread.xy) + 0.5) * vec2f(size) / vec2f(viewport.size) - 0.5, vec2f(0.0));
        let low = vec2u(place);
        let high = min(low + 1u, size - 1u);
        let share = fract(place);
        let above = mix(toned(low), toned(vec2u(high.x, low.y)), share.x);
        let below = mix(toned(vec2u(low.x, high.y)), toned(high), share.x);
        show(thread.xy, mix(above, below, share.y));
    }
}
