// Calls custom materials. `custom/program.rs` writes `custom_look` and `custom_offset`, which switch on the
// material's shader. So any number of them share one pass, and none breaks a batch.

fn parameter_word(material: u32, word: u32) -> u32 {
    return heap[materials[material].parameters + word / 4u][word % 4u];
}

fn is_custom(instance: Instance) -> bool {
    return CUSTOM && materials[instance.material].shader != 0u;
}

fn user_data_of(instance: Instance) -> vec4f {
    return select(vec4f(0.0), extras[instance.extras + EXTRA_USER_DATA], instance.extras != 0u);
}

// `offset` is from the instance's origin. No eye comes into it, so every view displaces a vertex alike.
fn absolute_position(instance: Instance, offset: vec3f) -> vec3f {
    return offset_from(instance, vec3i(0), vec3f(0.0)) + offset;
}

// The culling allows for the material's reach and no more, so that is where a move is cut off.
fn displacement(instance: Instance, index: u32, vertex: Vertex) -> vec3f {
    let attributes = attributes_at(instance.mesh, index);
    let world = absolute_position(instance, basis_of(instance) * vertex.position);
    let given = MeshVertex(vertex.position, vertex.normal, world, attributes.uvs.xy, attributes.color, user_data_of(instance));
    let offset = custom_offset(instance.material, given);
    let limit = displacement_reach(instance);
    return select(vec3f(0.0), offset * (limit / max(length(offset), limit)), length(offset) < 1e30);
}
