// Morphs and skins one vertex. This runs wherever a vertex is read, so what is culled is never bent.

struct Vertex {
    position: vec3f,
    normal: vec3f,
    tangent: vec3f,
}

// The matrix that carries normals, up to a factor that has the determinant's sign.
fn cofactors(m: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

fn posed_vertex(instance: Instance, index: u32, at_rest: Vertex) -> Vertex {
    var vertex = at_rest;
    let weights = instance.extras + EXTRA_POSE_WEIGHTS;
    let weight_count = u32(extras[instance.extras + EXTRA_POSE_MIN].w);
    for (var shape = 0u; shape < weight_count; shape++) {
        let weight = extras[weights + shape / 4u][shape % 4u];
        if weight != 0.0 {
            let offset = heap[meshes[instance.mesh].morphs + shape * meshes[instance.mesh].vertex_count + index];
            vertex.position = fma(vec3f(weight), bitcast<vec3f>(offset.xyz), vertex.position);
            let turn = bitcast<vec3i>(vec3u(offset.w) << vec3u(22u, 12u, 2u)) >> vec3u(22u);
            vertex.normal += weight / 255.0 * vec3f(turn);
        }
    }
    if extras[instance.extras + EXTRA_POSE_MAX].w == 0.0 {
        return vertex;
    }

    let influences = heap[meshes[instance.mesh].skin + index];
    let joints = (influences.xxyy >> vec4u(0u, 16u, 0u, 16u)) & vec4u(0xffffu);
    let shares = vec4f(unpack2x16unorm(influences.z), unpack2x16unorm(influences.w));
    let first_row = vec4u(weights + (weight_count + 3u) / 4u) + 3u * joints;
    let rows = mat3x4f(mixed_row(first_row, shares), mixed_row(first_row + 1u, shares), mixed_row(first_row + 2u, shares));
    let linear = transpose(mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz));
    let position = transform_point(linear, vec3f(rows[0].w, rows[1].w, rows[2].w), vertex.position);
    return Vertex(position, cofactors(linear) * vertex.normal * sign(determinant(linear)), linear * vertex.tangent);
}

fn mixed_row(rows: vec4u, shares: vec4f) -> vec4f {
    let first_two = fma(extras[rows.y], shares.yyyy, extras[rows.x] * shares.x);
    return fma(extras[rows.w], shares.wwww, fma(extras[rows.z], shares.zzzz, first_two));
}
