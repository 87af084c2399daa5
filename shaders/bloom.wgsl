// Blurs the light above white at several widths: down a chain of halved levels, and back up.
// Each filter's weights sum to 1. A level is exactly half the one before, rounded up, so nothing drifts.

@group(0) @binding(80) var radiance: texture_2d<f32>;
@group(0) @binding(81) var finer: texture_2d<f32>;
@group(0) @binding(82) var coarser: texture_2d<f32>;
@group(0) @binding(83) var level_out: texture_storage_2d<rgba16float, write>;
@group(0) @binding(84) var glow_sampler: sampler;

// The share of a level's glow that comes from the wider ones.
const WIDER_SHARE = 0.6;

fn glow_of(pixel: vec2u) -> vec3f {
    let light = textureLoad(radiance, min(pixel, textureDimensions(radiance) - 1u), 0);
    // Alpha gives back what the resolve squeezed out of an edge. Without it a small lamp would blink.
    return glowing_part(light.rgb * light.a);
}

fn glow_of_four(corner: vec2u) -> vec3f {
    return glow_of(corner) + glow_of(corner + vec2u(1u, 0u)) + glow_of(corner + vec2u(0u, 1u)) + glow_of(corner + 1u);
}

// The mean of four bilinear taps around `at`, in texels.
fn blurred(level: texture_2d<f32>, at: vec2f, spread: f32) -> vec4f {
    let corners = (at.xyxy + vec4f(-spread, -spread, spread, spread)) / vec2f(textureDimensions(level)).xyxy;
    return 0.25 * (textureSampleLevel(level, glow_sampler, corners.xy, 0.0) + textureSampleLevel(level, glow_sampler, corners.zy, 0.0)
        + textureSampleLevel(level, glow_sampler, corners.xw, 0.0) + textureSampleLevel(level, glow_sampler, corners.zw, 0.0));
}

fn enlarged(texel: vec2u) -> vec4f {
    return blurred(coarser, 0.5 * (vec2f(texel) + 0.5), 0.5);
}

fn is_in_level(texel: vec2u) -> bool {
    return all(texel < textureDimensions(level_out));
}

@compute @workgroup_size(8, 8)
fn gather_glow(@builtin(global_invocation_id) thread: vec3u) {
    if is_in_level(thread.xy) {
        let corner = thread.xy * GLOW_PIXELS;
        let sum = glow_of_four(corner) + glow_of_four(corner + vec2u(2u, 0u)) + glow_of_four(corner + vec2u(0u, 2u)) + glow_of_four(corner + 2u);
        textureStore(level_out, thread.xy, vec4f(sum / 16.0, 0.0));
    }
}

@compute @workgroup_size(8, 8)
fn shrink_glow(@builtin(global_invocation_id) thread: vec3u) {
    if is_in_level(thread.xy) {
        textureStore(level_out, thread.xy, blurred(finer, vec2f(2u * thread.xy + 1u), 0.75));
    }
}

@compute @workgroup_size(8, 8)
fn merge_glow(@builtin(global_invocation_id) thread: vec3u) {
    if is_in_level(thread.xy) {
        textureStore(level_out, thread.xy, mix(textureLoad(finer, thread.xy, 0), enlarged(thread.xy), WIDER_SHARE));
    }
}

// The finest level is left out of the glow, because its square texels would show.
@compute @workgroup_size(8, 8)
fn finish_glow(@builtin(global_invocation_id) thread: vec3u) {
    if is_in_level(thread.xy) {
        textureStore(level_out, thread.xy, enlarged(thread.xy));
    }
}
