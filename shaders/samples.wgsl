// Reads what the two rasterisers left: for each sample, the nearer of their results.

@group(0) @binding(17) var hardware_depth: DepthTexture;
@group(0) @binding(18) var hardware_ids: IdTexture;
// An id, then a depth.
@group(0) @binding(19) var<storage> samples: array<vec2u>;

// The id of a sample that nothing covers.
const NOTHING = 0xffffffffu;

struct Hit {
    id: u32,
    depth: f32,
}

fn load_hit(pixel: vec2u, sample: u32) -> Hit {
    var hit = Hit(NOTHING, 0.0);
    if COMPUTE {
        let both = samples[(pixel.y * view.size.x + pixel.x) * SAMPLES + sample];
        hit = Hit(select(both.x, NOTHING, both.y == 0u), bitcast<f32>(both.y));
    }
    if HARDWARE {
        // Ids are never cleared, which would cost as much as drawing them. Depth tells which are fresh.
        let depth = textureLoad(hardware_depth, pixel, i32(sample));
        if depth > hit.depth {
            let halves = textureLoad(hardware_ids, pixel, i32(sample));
            hit = Hit(halves.x | halves.y << 16u, depth);
        }
    }
    return hit;
}

// The ids of a pixel's samples. At 1x all four are the same.
fn load_ids(pixel: vec2u) -> vec4u {
    if SAMPLES == 1u {
        return vec4u(load_hit(pixel, 0u).id);
    }
    return vec4u(load_hit(pixel, 0u).id, load_hit(pixel, 1u).id, load_hit(pixel, 2u).id, load_hit(pixel, 3u).id);
}
