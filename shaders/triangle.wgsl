// Rebuilds a triangle from its id. Both rasterisers and the shading do it with this code, so they agree.

@group(0) @binding(14) var<storage> drawn: array<Drawn>;

// Vertices snap to this many steps a pixel, as in hardware.
const SUBPIXELS = 256;
// Pixels from the corner of the screen within which a snapped coordinate is exact in an f32.
const GUARD_BAND = 32767.0;

struct Triangle {
    id: u32,
    cluster: Drawn,
    instance: Instance,
    placement: Placement,
    vertices: vec3u,
    // A corner to a column.
    world: mat3x3f,
}

// A corner on screen. `point` and `depth` mean something only if it is `snapped`.
struct Corner {
    clip: vec4f,
    point: vec2i,
    depth: f32,
    snapped: bool,
}

fn use_lens_of(cluster: Drawn) {
    use_lens(cluster.flags >> DRAWN_LENS_SHIFT);
}

fn unwidened_vertex(cluster: Drawn, instance: Instance, placement: Placement, index: u32) -> vec3f {
    let stored = heap[cluster.vertices + index];
    var vertex = Vertex(bitcast<vec3f>(stored.xyz), select(unpack_direction(stored.w), vec3f(0.0), stored.w == NO_NORMAL), vec3f(0.0));
    if is_posed(instance) {
        vertex = posed_vertex(instance, index, vertex);
    }
    if displacement_reach(instance) > 0.0 {
        vertex.position += displacement(instance, index, vertex);
    }
    return transform_point(placement.basis, placement.origin, vertex.position);
}

// A point or a line is four vertices, two at each end, that are pushed apart here.
fn widened(position: vec3f, other_end: vec3f, index: u32, is_line: bool) -> vec3f {
    let side = f32(index & 1u) * 2.0 - 1.0;
    let end = f32(index & 2u) - 1.0;
    let pixel = metres_per_pixel(-dot(position, lens().world_from_view[2]));
    let across = cross(end * (position - other_end), sight_line_to(position));
    if is_line && dot(across, across) > 0.0 {
        return position + 0.5 * LINE_PIXELS * pixel * side * normalize(across);
    }
    return position + 0.5 * POINT_PIXELS * pixel * (lens().world_from_view * vec3f(side, end, 0.0));
}

fn world_vertex(cluster: Drawn, instance: Instance, placement: Placement, index: u32) -> vec3f {
    let position = unwidened_vertex(cluster, instance, placement, index);
    if STROKES && has(meshes[instance.mesh].flags, MESH_STROKES) {
        let other_end = unwidened_vertex(cluster, instance, placement, index ^ 2u);
        return widened(position, other_end, index, has(meshes[instance.mesh].flags, MESH_LINES));
    }
    return position;
}

fn triangle_of(id: u32, cluster: Drawn, instance: Instance, placement: Placement) -> Triangle {
    let vertices = heap[cluster.address + extractBits(id, 0u, TRIANGLE_BITS)].xyz;
    let world = mat3x3f(
        world_vertex(cluster, instance, placement, vertices.x),
        world_vertex(cluster, instance, placement, vertices.y),
        world_vertex(cluster, instance, placement, vertices.z),
    );
    return Triangle(id, cluster, instance, placement, vertices, world);
}

fn load_triangle(id: u32) -> Triangle {
    let cluster = drawn[id >> TRIANGLE_BITS];
    let instance = instances[cluster.slot];
    return triangle_of(id, cluster, instance, placement_of(instance));
}

// Pixels from the top left corner, times w, and then w. Unlike a quotient it holds behind the eye too.
fn homogeneous_pixel(clip: vec4f) -> vec3f {
    return vec3f((vec2f(clip.x, -clip.y) + clip.w) * (0.5 * vec2f(view.size)), clip.w);
}

fn corner_at(world: vec3f) -> Corner {
    let clip = project(lens().clip_from_world, world);
    let pixel = homogeneous_pixel(clip).xy;
    let snapped = clip.w > 0.0 && all(abs(pixel) < vec2f(GUARD_BAND * clip.w));
    let per_w = 1.0 / select(1.0, clip.w, snapped);
    return Corner(clip, vec2i(round(pixel * (per_w * f32(SUBPIXELS)))), clip.z * per_w, snapped);
}

// The weight of each corner at a place on screen, and how the weights change from pixel to pixel.
struct Weights {
    here: vec3f,
    per_x: vec3f,
    per_y: vec3f,
}

// Each corner's `homogeneous_pixel`, measured from a place near the triangle, so that a tiny one is not lost
// in the rounding of large coordinates.
fn rays_from(world: mat3x3f, position: vec2f) -> mat3x3f {
    let shift = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, -position.x, -position.y, 1.0);
    let matrix = lens().clip_from_world;
    let a = shift * homogeneous_pixel(project(matrix, world[0]));
    let b = shift * homogeneous_pixel(project(matrix, world[1]));
    return mat3x3f(a, b, shift * homogeneous_pixel(project(matrix, world[2])));
}

fn weights_at(world: mat3x3f, position: vec2f) -> Weights {
    let edges = transpose(cofactors(rays_from(world, position)));
    let sums = vec3f(1.0) * edges;
    if abs(sums.z) < 1e-30 {
        return Weights(vec3f(1.0 / 3.0), vec3f(0.0), vec3f(0.0));
    }
    let exact = edges[2] / sums.z;
    // Snapping lets a sliver cover a sample that lies well outside it.
    let inside = max(exact, vec3f(0.0));
    let here = inside / dot(inside, vec3f(1.0));
    return Weights(here, (edges[0] - here * sums.x) / sums.z, (edges[1] - here * sums.y) / sums.z);
}

// Where a sample is in its pixel, in subpixels: the standard pattern of Vulkan, Metal and Direct3D.
fn sample_offset(sample: u32) -> vec2i {
    if SAMPLES == 1u {
        return vec2i(SUBPIXELS / 2);
    }
    return vec2i((vec2u(0xa020e060u, 0xe0a06020u) >> vec2u(8u * sample)) & vec2u(0xffu));
}

fn sample_position(pixel: vec2u, sample: u32) -> vec2f {
    return vec2f(pixel) + vec2f(sample_offset(sample)) / f32(SUBPIXELS);
}

// The middle of the covered samples lies on the triangle, as the middle of the pixel may not.
fn middle_of(pixel: vec2u, covered: vec4f) -> vec2f {
    let none = vec2u(0u);
    let offsets = mat4x2f(sample_position(none, 0u), sample_position(none, 1u), sample_position(none, 2u), sample_position(none, 3u));
    return vec2f(pixel) + offsets * covered / dot(covered, vec4f(1.0));
}
