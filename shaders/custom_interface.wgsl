// What a custom material's functions are given. `docs/custom-materials.md` is their manual.

// A point of a surface. Directions are unit vectors in the world, on the eye's side.
struct SurfacePoint {
    // In single precision, so it is coarse far from the origin.
    world_position: vec3f,
    // From the instance's origin, along the world's axes.
    offset: vec3f,
    face_normal: vec3f,
    to_eye: vec3f,
    uv: vec2f,
    second_uv: vec2f,
    // How much `uv` changes across a pixel, for a pattern to fade by.
    uv_width: vec2f,
    user_data: vec4f,
}

// What the lighting is told about it.
struct Look {
    base_color: vec4f,
    emissive: vec3f,
    normal: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
}

// A vertex after its pose. `position` and `normal` are in the mesh's space.
struct MeshVertex {
    position: vec3f,
    normal: vec3f,
    world_position: vec3f,
    uv: vec2f,
    color: vec4f,
    user_data: vec4f,
}
