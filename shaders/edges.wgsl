// Exact edge functions for a triangle of any size, and where a row crosses them.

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

// Cuts a range of `k`, both ends included, to where `start + (k * stride, 0)` is inside. A float finds the
// crossing to within a half, and one exact test settles which side of it the nearest step is on.
fn cut_by(range: vec2i, edge: Edge, start: vec2i, stride: i32) -> vec2i {
    let at_start = side_of(edge, start);
    let per_step = select(f32(edge.normal.x) * f32(stride), 1e-6, edge.normal.x == 0);
    let nearest = i32(round(clamp(-f32(at_start) / per_step, -1.0, f32(MAX_SIDE))));
    let outside = i32(at_start + i64(edge.normal.x) * i64(nearest * stride) < 0li);
    return select(vec2i(max(range.x, nearest + outside), range.y), vec2i(range.x, min(range.y, nearest - outside)), edge.normal.x < 0);
}
