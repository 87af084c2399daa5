// The hardware pre-pass: depth and triangle id. `triangles.wgsl` has already settled winding and
// sidedness, so two pipelines draw the world: one opaque, one masked.

@group(0) @binding(30) var<storage> handovers: array<Handover>;

struct Placed {
    position: vec4f,
    id: u32,
    instance: Instance,
    vertex: u32,
    // The w of `position` over the true one.
    w_ratio: f32,
}

fn place_corner(index: u32, spilled: u32) -> Placed {
    var id = index >> 2u;
    if spilled != 0u {
        let place = extractBits(spilled, 0u, SPILL_STREAM_SHIFT) - 1u;
        let kept = has(handovers[place].kept[id / 32u], 1u << (id % 32u));
        if !kept || stream_of(drawn[place]) != spilled >> SPILL_STREAM_SHIFT {
            return Placed(vec4f(0.0, 0.0, -1.0, 1.0), 0u, Instance(), 0u, 1.0);
        }
        id |= place << TRIANGLE_BITS;
    }
    let cluster = drawn[id >> TRIANGLE_BITS];
    use_lens_of(cluster);
    let instance = instances[cluster.slot];
    let vertex = heap[cluster.address + extractBits(id, 0u, TRIANGLE_BITS)][index & 3u];
    let corner = corner_at(world_vertex(cluster, instance, placement_of(instance), vertex));
    if !corner.snapped {
        return Placed(corner.clip, id, instance, vertex, 1.0);
    }
    // The hardware is given the point already snapped, so it covers exactly the samples that compute would.
    let on_screen = vec2f(corner.point) / (0.5 * f32(SUBPIXELS) * vec2f(view.size)) - 1.0;
    return Placed(vec4f(on_screen.x, -on_screen.y, corner.depth, 1.0), id, instance, vertex, 1.0 / corner.clip.w);
}

fn halves(id: u32) -> vec2u {
    return vec2u(id & 0xffffu, id >> 16u);
}

struct Opaque {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, first) id: u32,
}

@vertex
fn opaque_corner(@builtin(vertex_index) index: u32, @builtin(instance_index) spilled: u32) -> Opaque {
    let placed = place_corner(index, spilled);
    return Opaque(placed.position, placed.id);
}

@fragment
fn opaque_id(@location(0) @interpolate(flat, first) id: u32) -> @location(0) vec2u {
    return halves(id);
}

struct Masked {
    @builtin(position) position: vec4f,
    // The id, whether the material is custom, and the test's texture and sampler bits.
    @location(0) @interpolate(flat, first) words: vec4u,
    // Its cutoff and levels.
    @location(1) @interpolate(flat, first) numbers: vec3f,
    // `alpha_inputs`, times a factor that puts back the perspective that snapping took out.
    @location(2) @interpolate(perspective, sample) inputs: vec4f,
}

@vertex
fn masked_corner(@builtin(vertex_index) index: u32, @builtin(instance_index) spilled: u32) -> Masked {
    let placed = place_corner(index, spilled);
    let test = alpha_test_of(placed.instance);
    let words = vec4u(placed.id, u32(is_custom(placed.instance)), test.texture, test.sampler_bits);
    return Masked(placed.position, words, vec3f(test.cutoff, test.levels), alpha_inputs(placed.instance, placed.vertex) * placed.w_ratio);
}

// It runs for each sample. Writing `sample_mask` would be cheaper, but naga makes invalid SPIR-V of that.
@fragment
fn masked_id(fragment: Masked, @builtin(sample_index) sample: u32) -> @location(0) vec2u {
    let id = fragment.words.x;
    let test = AlphaTest(fragment.numbers.x, fragment.words.z, fragment.words.w, fragment.numbers.yz);
    let inputs = fragment.inputs.xyz / fragment.inputs.w;
    let footprint = log_width(determinant(mat2x2f(dpdx(inputs.xy), dpdy(inputs.xy))));
    var kept: bool;
    if CUSTOM && fragment.words.y != 0u {
        use_lens_of(drawn[id >> TRIANGLE_BITS]);
        kept = custom_passes(id, test.cutoff, vec2u(fragment.position.xy), sample);
    } else {
        kept = passes(test, inputs, footprint, sample);
    }
    if !kept {
        discard;
    }
    return halves(id);
}
