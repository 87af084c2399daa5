// Reads a mesh's records out of the heap. `geometry/format.rs` describes each field.

const CLUSTER_UNITS = 6u;
const NO_NORMAL = 0x80008000u;

struct Level {
    first_cluster: u32,
    cluster_count: u32,
    least_error: f32,
    greatest_parent_error: f32,
}

struct Cluster {
    bounds: Box,
    first_triangle: u32,
    triangle_count: u32,
    cone: vec4f,
    lod_sphere: vec4f,
    parent_sphere: vec4f,
    error: f32,
    parent_error: f32,
}

struct Attributes {
    // Both sets.
    uvs: vec4f,
    tangent: vec4f,
    color: vec4f,
}

fn heap_floats(address: u32) -> vec4f {
    return bitcast<vec4f>(heap[address]);
}

fn load_level(address: u32) -> Level {
    let unit = heap[address];
    return Level(unit.x, unit.y, bitcast<f32>(unit.z), bitcast<f32>(unit.w));
}

fn load_cluster(address: u32) -> Cluster {
    let bounds = Box(heap_floats(address).xyz, diagonal(heap_floats(address + 1u).xyz));
    let errors = heap_floats(address + 5u);
    return Cluster(
        bounds,
        heap[address].w,
        heap[address + 1u].w,
        heap_floats(address + 2u),
        heap_floats(address + 3u),
        heap_floats(address + 4u),
        errors.x,
        errors.y,
    );
}

fn unpack_direction(packed: u32) -> vec3f {
    let square = unpack2x16snorm(packed);
    let z = 1.0 - abs(square.x) - abs(square.y);
    let fold = max(-z, 0.0);
    return normalize(vec3f(square + select(vec2f(fold), vec2f(-fold), square >= vec2f(0.0)), z));
}

fn attributes_at(mesh: u32, vertex: u32) -> Attributes {
    if !has(meshes[mesh].flags, MESH_ATTRIBUTES) {
        return Attributes(vec4f(0.0), vec4f(0.0), vec4f(1.0));
    }
    let address = meshes[mesh].attributes + 2u * vertex;
    let rest = heap[address + 1u];
    let tangent = vec4f(unpack_direction(rest.x), bitcast<f32>(rest.y));
    return Attributes(heap_floats(address), tangent, vec4f(unpack2x16unorm(rest.z), unpack2x16unorm(rest.w)));
}
