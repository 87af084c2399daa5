// Triangle set-up: which way it faces, which pixels it may touch, and which samples it covers.

struct Setup {
    // Clockwise on screen.
    a: Corner,
    b: Corner,
    c: Corner,
    // Twice the area in square subpixels, if `snapped`.
    area: f32,
    snapped: bool,
    // Both ends are included.
    first_pixel: vec2i,
    last_pixel: vec2i,
    may_show: bool,
}

// An edge test in 32 bits holds for a triangle up to this many subpixels across.
const SMALL_EXTENT = 16384;

// The sign is exact: a result small enough for rounding to matter also survives wrapping in 32 bits.
fn signed_area(a: vec2i, b: vec2i, c: vec2i) -> f32 {
    let u = b - a;
    let v = c - a;
    let rough = f32(u.x) * f32(v.y) - f32(u.y) * f32(v.x);
    return select(rough, f32(u.x * v.y - u.y * v.x), abs(rough) < 1e9);
}

fn beyond_one_plane(a: vec4f, b: vec4f, c: vec4f) -> bool {
    let above = min(min(a.xyz - a.w, b.xyz - b.w), c.xyz - c.w);
    let below = max(max(a.xyz + vec3f(a.ww, 0.0), b.xyz + vec3f(b.ww, 0.0)), c.xyz + vec3f(c.ww, 0.0));
    return any(above > vec3f(0.0)) || any(below < vec3f(0.0));
}

fn least_point(s: Setup) -> vec2i {
    return min(min(s.a.point, s.b.point), s.c.point);
}

fn greatest_point(s: Setup) -> vec2i {
    return max(max(s.a.point, s.b.point), s.c.point);
}

fn set_up(triangle: Triangle) -> Setup {
    var s: Setup;
    s.a = corner_at(triangle.world[0]);
    let b = corner_at(triangle.world[1]);
    let c = corner_at(triangle.world[2]);
    s.snapped = s.a.snapped && b.snapped && c.snapped;
    var area = signed_area(s.a.point, b.point, c.point);
    if !s.snapped {
        area = -dot(s.a.clip.xyw, cross(b.clip.xyw - s.a.clip.xyw, c.clip.xyw - s.a.clip.xyw));
    }
    let clockwise = area > 0.0;
    s.area = abs(area);
    s.b = c;
    s.c = b;
    if clockwise {
        s.b = b;
        s.c = c;
    }

    s.last_pixel = vec2i(view.size) - 1;
    if s.snapped {
        // How near a sample comes to its pixel's edge.
        let inset = sample_offset(0u).y;
        s.first_pixel = max((least_point(s) + inset - 1) >> vec2u(8u), vec2i(0));
        s.last_pixel = min((greatest_point(s) - inset) >> vec2u(8u), s.last_pixel);
    }
    let flags = triangle.cluster.flags;
    let shown_side = has(flags, DRAWN_DOUBLE_SIDED) || clockwise == has(flags, DRAWN_MIRRORED);
    s.may_show = shown_side && s.area > 0.0 && all(s.first_pixel <= s.last_pixel) && !beyond_one_plane(s.a.clip, b.clip, c.clip);
    return s;
}

fn pixel_count(s: Setup) -> u32 {
    let size = vec2u(s.last_pixel - s.first_pixel + 1);
    return size.x * size.y;
}

// Whether one thread should walk it.
fn is_small(s: Setup, pixels: u32) -> bool {
    return s.snapped && pixel_count(s) <= pixels && all(greatest_point(s) - least_point(s) < vec2i(SMALL_EXTENT));
}

// It points into a clockwise triangle.
fn edge_normal(start: vec2i, end: vec2i) -> vec2i {
    return vec2i(start.y - end.y, end.x - start.x);
}

// A sample exactly on an edge belongs to the triangle on its right or below it, so never to both or neither.
fn fill_bias(normal: vec2i) -> i32 {
    return select(-1, 0, normal.x > 0 || (normal.x == 0 && normal.y > 0));
}

// An order on corners, for the two triangles of an edge to agree on.
fn comes_before(p: vec3f, q: vec3f) -> bool {
    return p.x < q.x || (p.x == q.x && (p.y < q.y || (p.y == q.y && p.z < q.z)));
}

// The three edge functions of a small triangle, measured from its first pixel's corner.
struct SmallEdges {
    at_origin: vec3i,
    per_x: vec3i,
    per_y: vec3i,
}

fn small_edges(s: Setup) -> SmallEdges {
    let origin = s.first_pixel * SUBPIXELS;
    let ab = edge_normal(s.a.point, s.b.point);
    let bc = edge_normal(s.b.point, s.c.point);
    let ca = edge_normal(s.c.point, s.a.point);
    let at_origin = vec3i(dot(ab, origin - s.a.point), dot(bc, origin - s.b.point), dot(ca, origin - s.c.point));
    let bias = vec3i(fill_bias(ab), fill_bias(bc), fill_bias(ca));
    return SmallEdges(at_origin + bias, vec3i(ab.x, bc.x, ca.x), vec3i(ab.y, bc.y, ca.y));
}

// A bit for each covered sample of the pixel that is `step` pixels from the first.
fn small_coverage(edges: SmallEdges, step: vec2i) -> u32 {
    let at_pixel = edges.at_origin + (edges.per_x * step.x + edges.per_y * step.y) * SUBPIXELS;
    var covered = 0u;
    for (var sample = 0u; sample < SAMPLES; sample++) {
        let offset = sample_offset(sample);
        let sides = at_pixel + edges.per_x * offset.x + edges.per_y * offset.y;
        covered |= u32((sides.x | sides.y | sides.z) >= 0) << sample;
    }
    return covered;
}

// The next pixel of a rectangle `width` across, in reading order. One loop diverges less than two.
fn next_step(step: vec2i, width: i32) -> vec2i {
    return select(vec2i(step.x + 1, step.y), vec2i(0, step.y + 1), step.x + 1 == width);
}

// Depth across the screen.
struct DepthPlane {
    origin: vec2i,
    at_origin: f32,
    // For each subpixel.
    slope: vec2f,
    // Rounding must not carry a depth past the corners', which is what the culling judged by.
    range: vec2f,
}

fn depth_plane(s: Setup) -> DepthPlane {
    let depths = vec3f(s.a.clip.z, s.b.clip.z, s.c.clip.z) / vec3f(s.a.clip.w, s.b.clip.w, s.c.clip.w);
    var range = vec2f(-1.0, 2.0);
    if min(s.a.clip.w, min(s.b.clip.w, s.c.clip.w)) > 0.0 {
        range = vec2f(min(depths.x, min(depths.y, depths.z)), max(depths.x, max(depths.y, depths.z)));
    }
    if s.snapped {
        let toward_b = vec2f(edge_normal(s.c.point, s.a.point)) * (s.b.depth - s.a.depth);
        let toward_c = vec2f(edge_normal(s.a.point, s.b.point)) * (s.c.depth - s.a.depth);
        return DepthPlane(s.a.point, s.a.depth, (toward_b + toward_c) / s.area, range);
    }
    // Solves z = plane . (x, y, w) at the corners. Differences keep it precise for a huge triangle.
    let a = s.a.clip;
    let inverse = cofactors(mat3x3f(a.xyw, (s.b.clip - a).xyw, (s.c.clip - a).xyw));
    let plane = inverse * vec3f(a.z, s.b.clip.z - a.z, s.c.clip.z - a.z) / dot(inverse[0], a.xyw);
    let middle = vec2i(view.size) * (SUBPIXELS / 2);
    return DepthPlane(middle, plane.z, vec2f(plane.x, -plane.y) / vec2f(middle), range);
}

// `point` is in subpixels.
fn depth_at(plane: DepthPlane, point: vec2i) -> f32 {
    return clamp(plane.at_origin + dot(plane.slope, vec2f(point - plane.origin)), plane.range.x, plane.range.y);
}
