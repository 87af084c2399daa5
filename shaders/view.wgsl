// One phase of one view. "World" space is centred on the eye in every shader. Rust twins are in `view/uniform.rs`.

struct Lens {
    clip_from_world: mat4x4f,
    // The camera's right, up and back.
    world_from_view: mat3x3f,
    // They face inward.
    planes: array<vec4f, 6>,
    eye_cell: vec3i,
    // Which layer of the samples it draws into.
    layer: u32,
    eye_fraction: vec3f,
    unused: u32,
    // A pixel is `x * distance + y` metres across.
    pixel_size: vec4f,
}

struct View {
    // Lavapipe 22 compiles a shader again for every dispatch, and leaks it, if it reads a matrix here.
    unused: vec2u,
    size: vec2u,
    phase: u32,
    flags: u32,
    // Pixels.
    lod_error: f32,
    // An instance is drawn if it has one of these layers and none of these flags.
    layers: u32,
    excluded: u32,
    group_count: u32,
    group_capacity: u32,
    cluster_capacity: u32,
    tile_capacity: u32,
    triangle_capacity: u32,
    // The compute rasteriser takes a triangle whose rectangle has at most this many pixels.
    compute_pixels: u32,
    lens_count: u32,
    // What the pyramid was drawn with. In phase one that is the last frame's lens.
    pyramid_from_world: mat4x4f,
    // A camera has one. A `LAYERED` view looks through several in one go, as a light does for its maps.
    lenses: array<Lens, MOST_LENSES>,
}

@group(0) @binding(10) var<uniform> view: View;

var<private> lens_index: u32;

fn use_lens(index: u32) {
    if LAYERED {
        lens_index = index;
    }
}

fn lens() -> Lens {
    return view.lenses[lens_index];
}

const EARLY = 0u;
const LATE = 1u;

// How wide lines and points are drawn, and how far that can take them past their vertices, in pixels.
const LINE_PIXELS = 1.5;
const POINT_PIXELS = 3.0;
const STROKE_REACH = POINT_PIXELS;

// From a mesh's space to the world.
struct Placement {
    basis: mat3x3f,
    origin: vec3f,
}

fn placement_of(instance: Instance) -> Placement {
    var basis = basis_of(instance);
    if has(instance.flags, INSTANCE_BILLBOARD) {
        basis = lens().world_from_view * basis;
    }
    return Placement(basis, offset_from(instance, lens().eye_cell, lens().eye_fraction));
}

// The order of operations is spelled out so that every shader rounds a shared vertex alike.
fn transform_point(basis: mat3x3f, origin: vec3f, point: vec3f) -> vec3f {
    return fma(basis[0], point.xxx, fma(basis[1], point.yyy, fma(basis[2], point.zzz, origin)));
}

fn project(matrix: mat4x4f, point: vec3f) -> vec4f {
    return fma(matrix[0], point.xxxx, fma(matrix[1], point.yyyy, fma(matrix[2], point.zzzz, matrix[3])));
}

fn is_orthographic() -> bool {
    return lens().pixel_size.x == 0.0;
}

fn metres_per_pixel(distance: f32) -> f32 {
    return fma(lens().pixel_size.x, distance, lens().pixel_size.y);
}

// The unit direction in which the eye looks to see `point`.
fn sight_line_to(point: vec3f) -> vec3f {
    return select(normalize(point), -lens().world_from_view[2], is_orthographic());
}

// The unit direction in which the eye looks through a place on screen, given in pixels.
fn sight_line_through(position: vec2f) -> vec3f {
    let from_middle = (position - 0.5 * vec2f(view.size)) * lens().pixel_size.x;
    return lens().world_from_view * normalize(vec3f(from_middle.x, -from_middle.y, -1.0));
}
