// Joins what stands still and what moves into the maps that the shading reads.

struct Keep {
    // Whether anything moves.
    has_restless: u32,
    // The layers to write, in `x`.
    layers: array<vec4u, MOST_LENSES>,
}

@group(0) @binding(17) var calm_depth: texture_depth_2d_array;
@group(0) @binding(18) var restless_depth: texture_depth_2d_array;
@group(0) @binding(19) var<storage> calm_samples: array<f32>;
@group(0) @binding(20) var<storage> restless_samples: array<f32>;
@group(0) @binding(30) var maps: texture_storage_2d_array<r32float, write>;
@group(0) @binding(31) var<uniform> keep: Keep;
// Each ends in `overflowed`.
@group(0) @binding(32) var<storage> calm_counters: array<u32, COUNTER_WORDS>;
@group(0) @binding(33) var<storage> restless_counters: array<u32, COUNTER_WORDS>;

// A map's side is a multiple of 32.
@compute @workgroup_size(32, 8)
fn keep_maps(@builtin(global_invocation_id) thread: vec3u) {
    let side = textureDimensions(maps).x;
    let layer = keep.layers[thread.y / side].x;
    let texel = vec2u(thread.x, thread.y % side);
    let index = (layer * side + texel.y) * side + texel.x;
    var depth = 0.0;
    if keep.has_restless != 0u {
        if COMPUTE { depth = restless_samples[index]; } else { depth = textureLoad(restless_depth, texel, layer, 0); }
    }
    if COMPUTE { depth = max(depth, calm_samples[index]); } else { depth = max(depth, textureLoad(calm_depth, texel, layer, 0)); }
    textureStore(maps, texel, layer, vec4f(depth));
}

// `counters` are the camera's. It runs on every frame, because the next may reuse a map before the CPU has
// heard that casters are missing from it.
@compute @workgroup_size(1)
fn withhold_picture() {
    atomicOr(&counters.overflowed, calm_counters[COUNTER_WORDS - 1u] | restless_counters[COUNTER_WORDS - 1u]);
}
