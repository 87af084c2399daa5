// The compute rasteriser. A sample is its depth above its triangle id, so one atomic maximum is both the
// depth test and the write. A thread walks a small triangle by itself, and cuts a large one into tiles that
// a workgroup each takes later.

@group(0) @binding(15) var<storage, read_write> samples: array<atomic<PackedSample>>;
// A triangle id, and a tile's column and row.
@group(0) @binding(16) var<storage, read_write> tiles: array<vec2u>;

const WALKED_PIXELS = 64u;
const TILE = 64;

fn write_sample(id: u32, plane: DepthPlane, cutout: Cutout, pixel: vec2i, sample: u32) {
    let depth = depth_at(plane, pixel * SUBPIXELS + sample_offset(sample));
    if depth > 0.0 && depth <= 1.0 && cutout_keeps(cutout, sample_position(vec2u(pixel), sample)) {
        let both = u64(bitcast<u32>(depth)) << 32u | u64(id);
        let index = (u32(pixel.y) * view.size.x + u32(pixel.x)) * SAMPLES + sample;
        atomicMax(&samples[index], PackedSample(both >> select(32u, 0u, IDS)));
    }
}

fn walk_small(triangle: Triangle, s: Setup) {
    let edges = small_edges(s);
    let plane = depth_plane(s);
    let cutout = cutout_of(triangle);
    let size = s.last_pixel - s.first_pixel + 1;
    for (var step = vec2i(0); step.y < size.y; step = next_step(step, size.x)) {
        for (var covered = small_coverage(edges, step); covered != 0u; covered &= covered - 1u) {
            write_sample(triangle.id, plane, cutout, s.first_pixel + step, firstTrailingBit(covered));
        }
    }
}

// A point in subpixels is inside if `normal . point + offset` is not negative.
struct Edge {
    normal: vec2i,
    offset: i64,
}

fn wide_dot(a: vec2i, b: vec2i) -> i64 {
    return i64(a.x) * i64(b.x) + i64(a.y) * i64(b.y);
}

fn subpixel_ray(corner: Corner) -> vec3f {
    return homogeneous_pixel(corner.clip) * vec3f(vec2f(f32(SUBPIXELS)), 1.0);
}

// Nothing is clipped. An edge to a corner behind the eye or far off screen is found from homogeneous
// coordinates instead. It depends on its two corners alone, taken in an order of their own, so the
// triangles on either side get exact opposites and no crack opens between them.
fn edge_between(start: Corner, end: Corner) -> Edge {
    var edge: Edge;
    if start.snapped && end.snapped {
        edge.normal = edge_normal(start.point, end.point);
        edge.offset = -wide_dot(edge.normal, start.point);
    } else {
        let p = subpixel_ray(start);
        let q = subpixel_ray(end);
        let reversed = end.snapped || (!start.snapped && !comes_before(p, q));
        let anchored = start.snapped || end.snapped;
        let anchor = select(start.point, end.point, reversed);
        let first = select(select(p, q, reversed), vec3f(vec2f(anchor), 1.0), anchored);
        let along = select(q, p, reversed) - select(first, vec3f(0.0), anchored);
        let line = fma(first.yzx, along.zxy, -(first.zxy * along.yzx));
        let longest = max(max(abs(line.x), abs(line.y)), max(abs(line.z) * 1e-9, 1e-30));
        let scaled = round(line * (8388608.0 / longest)) * select(1.0, -1.0, reversed);
        edge.normal = vec2i(scaled.xy);
        edge.offset = select(i64(scaled.z), -wide_dot(edge.normal, anchor), anchored);
    }
    edge.offset += i64(fill_bias(edge.normal));
    return edge;
}

fn side_of(edge: Edge, point: vec2i) -> i64 {
    return wide_dot(edge.normal, point) + edge.offset;
}

// The side of the tile's corner that is farthest in.
fn best_side(edge: Edge, tile: vec2i) -> i64 {
    return side_of(edge, (tile + vec2i(edge.normal > vec2i(0))) * (TILE * SUBPIXELS));
}

fn queue_tiles(id: u32, s: Setup) {
    let ab = edge_between(s.a, s.b);
    let bc = edge_between(s.b, s.c);
    let ca = edge_between(s.c, s.a);
    let first = s.first_pixel / TILE;
    let size = s.last_pixel / TILE - first + 1;
    for (var step = vec2i(0); step.y < size.y; step = next_step(step, size.x)) {
        let tile = first + step;
        if (best_side(ab, tile) | best_side(bc, tile) | best_side(ca, tile)) >= 0li {
            let place = atomicAdd(&counters.phases[view.phase].tiles, 1u);
            if place < view.tile_capacity {
                tiles[place] = vec2u(id, u32(tile.x | tile.y << 16u));
            }
        }
    }
}

fn rasterised_in_compute(triangle: Triangle, s: Setup) -> bool {
    if is_small(s, select(WALKED_PIXELS, view.compute_pixels, HARDWARE)) {
        walk_small(triangle, s);
        return true;
    }
    if !HARDWARE {
        queue_tiles(triangle.id, s);
    }
    return !HARDWARE;
}

// A lane to a sample, over a block of pixels that slides across the tile. Neighbouring lanes then write
// neighbouring samples, which the memory system takes together.
const BLOCK = vec2i(select(8, 4, SAMPLES == 4u), i32(TILE_LANES / select(8u, 16u, SAMPLES == 4u)));

@compute @workgroup_size(TILE_LANES)
fn rasterise_tiles(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    if workgroup_number(id) >= min(atomicLoad(&counters.phases[view.phase].tiles), view.tile_capacity) {
        return;
    }
    let entry = tiles[workgroup_number(id)];
    let triangle = load_triangle(entry.x);
    let s = set_up(triangle);
    let ab = edge_between(s.a, s.b);
    let bc = edge_between(s.b, s.c);
    let ca = edge_between(s.c, s.a);
    let plane = depth_plane(s);
    let cutout = cutout_of(triangle);

    let corner = TILE * vec2i(vec2u(entry.y & 0xffffu, entry.y >> 16u));
    let last = min(s.last_pixel, corner + TILE - 1);
    let in_block = i32(lane / SAMPLES);
    let first = max(s.first_pixel, corner) + vec2i(in_block % BLOCK.x, in_block / BLOCK.x);
    let sample = lane % SAMPLES;
    for (var y = first.y; y <= last.y; y += BLOCK.y) {
        for (var x = first.x; x <= last.x; x += BLOCK.x) {
            let point = vec2i(x, y) * SUBPIXELS + sample_offset(sample);
            if (side_of(ab, point) | side_of(bc, point) | side_of(ca, point)) >= 0li {
                write_sample(triangle.id, plane, cutout, vec2i(x, y), sample);
            }
        }
    }
}
