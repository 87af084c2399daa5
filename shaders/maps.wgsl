// A material's texture maps, as they lie in the heap. Rust twin: `scene::MapRecord`.

const MAP_UNITS = 3u;

struct Map {
    texture: u32,
    sampler_bits: u32,
    kind: u32,
    uv_set: u32,
    linear: mat2x2f,
    offset: vec2f,
    // A normal map's scale, or an occlusion map's strength.
    strength: f32,
}

fn load_map(address: u32) -> Map {
    let names = heap[address];
    let linear = heap_floats(address + 1u);
    let rest = heap_floats(address + 2u);
    return Map(names.x, names.y, names.z, names.w, mat2x2f(linear.xy, linear.zw), rest.xy, rest.z);
}

// A vertex's coordinates in a map, given both of its sets.
fn map_uv(map: Map, uvs: vec4f) -> vec2f {
    return map.linear * select(uvs.xy, uvs.zw, map.uv_set != 0u) + map.offset;
}

fn corner_uvs(map: Map, uvs: mat3x4f) -> mat3x2f {
    return mat3x2f(map_uv(map, uvs[0]), map_uv(map, uvs[1]), map_uv(map, uvs[2]));
}

// What a triangle's corners carry besides position and normal, a corner to a column.
struct CornerAttributes {
    uvs: mat3x4f,
    tangents: mat3x4f,
    colors: mat3x4f,
}

fn attributes_of(triangle: Triangle) -> CornerAttributes {
    let mesh = triangle.instance.mesh;
    let a = attributes_at(mesh, triangle.vertices.x);
    let b = attributes_at(mesh, triangle.vertices.y);
    let c = attributes_at(mesh, triangle.vertices.z);
    return CornerAttributes(mat3x4f(a.uvs, b.uvs, c.uvs), mat3x4f(a.tangent, b.tangent, c.tangent), mat3x4f(a.color, b.color, c.color));
}

fn tint_of(instance: Instance) -> vec4f {
    return select(vec4f(1.0), extras[instance.extras + EXTRA_TINT], instance.extras != 0u);
}
