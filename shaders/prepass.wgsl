// The hardware pre-pass: depth and triangle id. `triangles.wgsl` has already settled winding and
// sidedness, so two pipelines draw the world: one opaque, one masked.

@group(0) @binding(30) var<storage> handovers: array<Handover>;

struct Fragment {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, first) id: u32,
}

@vertex
fn place_corner(@builtin(vertex_index) index: u32, @builtin(instance_index) spilled: u32) -> Fragment {
    var id = index >> 2u;
    if spilled != 0u {
        let place = extractBits(spilled, 0u, SPILL_STREAM_SHIFT) - 1u;
        let kept = has(handovers[place].kept[id / 32u], 1u << (id % 32u));
        if !kept || stream_of(drawn[place]) != spilled >> SPILL_STREAM_SHIFT {
            return Fragment(vec4f(0.0, 0.0, -1.0, 1.0), 0u);
        }
        id |= place << TRIANGLE_BITS;
    }
    let cluster = drawn[id >> TRIANGLE_BITS];
    use_lens_of(cluster);
    let instance = instances[cluster.slot];
    let vertex = heap[cluster.address + extractBits(id, 0u, TRIANGLE_BITS)][index & 3u];
    let corner = corner_at(world_vertex(cluster, instance, placement_of(instance), vertex));
    if !corner.snapped {
        return Fragment(corner.clip, id);
    }
    // The hardware is given the point already snapped, so it covers exactly the samples that compute would.
    let on_screen = vec2f(corner.point) / (0.5 * f32(SUBPIXELS) * vec2f(view.size)) - 1.0;
    return Fragment(vec4f(on_screen.x, -on_screen.y, corner.depth, 1.0), id);
}

fn halves(id: u32) -> vec2u {
    return vec2u(id & 0xffffu, id >> 16u);
}

@fragment
fn opaque_id(@location(0) @interpolate(flat, first) id: u32) -> @location(0) vec2u {
    return halves(id);
}

// It runs for each sample. Writing `sample_mask` would be cheaper, but naga makes invalid SPIR-V of that.
@fragment
fn masked_id(fragment: Fragment, @builtin(sample_index) sample: u32) -> @location(0) vec2u {
    use_lens_of(drawn[fragment.id >> TRIANGLE_BITS]);
    if !cutout_keeps(cutout_of(load_triangle(fragment.id)), vec2u(fragment.position.xy), sample) {
        discard;
    }
    return halves(fragment.id);
}
