// Maps a view's light to what a screen can show, and writes it into its viewport as sRGB.

// Rust twin: `passes::ToneUniform`.
struct Tone {
    corner: vec2u,
    curve: u32,
    unused: u32,
}

@group(0) @binding(30) var<uniform> tone: Tone;
@group(0) @binding(31) var radiance: texture_2d<f32>;
@group(0) @binding(32) var picture: texture_storage_2d<rgba8unorm, write>;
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

fn srgb_from_linear(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, 12.92 * color, color <= vec3f(0.0031308));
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

@compute @workgroup_size(16, 8)
fn tone_map(@builtin(global_invocation_id) thread: vec3u) {
    // A frame with geometry missing is never shown. The last picture stays until it has been redrawn.
    if any(thread.xy >= textureDimensions(radiance)) || atomicLoad(&counters.overflowed) != 0u {
        return;
    }
    var color = textureLoad(radiance, thread.xy, 0).rgb;
    if BLOOM {
        color = with_glow(color, vec2f(thread.xy) + 0.5);
    }
    switch tone.curve {
        case TONE_NEUTRAL: { color = neutral(color); }
        case TONE_ACES: { color = aces(color); }
        default: {}
    }
    let shown = srgb_from_linear(saturate(color)) + select(dither(thread.xy), 0.0, tone.curve == TONE_NONE);
    textureStore(picture, tone.corner + thread.xy, vec4f(shown, 1.0));
}
