// Keeps what a shadow view drew, in a layer of the texture that the shading reads.

@group(0) @binding(17) var hardware_depth: texture_depth_2d;
@group(0) @binding(19) var<storage> samples: array<f32>;
@group(0) @binding(30) var maps: texture_storage_2d_array<r32float, write>;
@group(0) @binding(31) var<uniform> layer: u32;
// For each layer, whether a list overflowed when it was drawn.
@group(0) @binding(32) var<storage, read_write> overflows: array<u32>;
// A bit for each.
@group(0) @binding(33) var<uniform> used_layers: u32;

// A map's side is a multiple of 32.
@compute @workgroup_size(32, 8)
fn keep_map(@builtin(global_invocation_id) thread: vec3u) {
    var depth = 0.0;
    if COMPUTE {
        depth = samples[thread.y * textureDimensions(maps).x + thread.x];
    }
    if HARDWARE {
        depth = max(depth, textureLoad(hardware_depth, thread.xy, 0));
    }
    textureStore(maps, thread.xy, layer, vec4f(depth));
    if all(thread.xy == vec2u(0u)) {
        overflows[layer] = atomicLoad(&counters.overflowed);
    }
}

// Here the counters are the camera's. It runs on every frame, because the next may reuse a map before the
// CPU has heard that casters are missing from it.
@compute @workgroup_size(1)
fn withhold_picture() {
    for (var layers = used_layers; layers != 0u; layers &= layers - 1u) {
        atomicOr(&counters.overflowed, overflows[firstTrailingBit(layers)]);
    }
}
