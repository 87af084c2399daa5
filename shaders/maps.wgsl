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

// The coordinates of a triangle's corners in a map, given both sets for each corner.
fn corner_uvs(map: Map, uvs: mat3x4f) -> mat3x2f {
    var chosen = mat3x2f(uvs[0].xy, uvs[1].xy, uvs[2].xy);
    if map.uv_set != 0u {
        chosen = mat3x2f(uvs[0].zw, uvs[1].zw, uvs[2].zw);
    }
    return map.linear * chosen + mat3x2f(map.offset, map.offset, map.offset);
}

// What a triangle's corners carry besides position and normal, a corner to a column.
struct CornerAttributes {
    uvs: mat3x4f,
    tangents: mat3x4f,
    colors: mat3x4f,
}

fn attributes_of(triangle: Triangle) -> CornerAttributes {
    let mesh = triangle.instance.mesh;
    if !has(meshes[mesh].flags, MESH_ATTRIBUTES) {
        return CornerAttributes(mat3x4f(), mat3x4f(), mat3x4f(vec4f(1.0), vec4f(1.0), vec4f(1.0)));
    }
    let a = load_attributes(mesh, triangle.vertices.x);
    let b = load_attributes(mesh, triangle.vertices.y);
    let c = load_attributes(mesh, triangle.vertices.z);
    return CornerAttributes(mat3x4f(a.uvs, b.uvs, c.uvs), mat3x4f(a.tangent, b.tangent, c.tangent), mat3x4f(a.color, b.color, c.color));
}

fn tint_of(instance: Instance) -> vec4f {
    return select(vec4f(1.0), extras[instance.extras + EXTRA_TINT], instance.extras != 0u);
}
