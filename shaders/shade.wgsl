// Shades each pixel from its triangle ids, once for each distinct triangle.

@group(0) @binding(30) var radiance: texture_storage_2d<rgba16float, write>;

fn shade_id(id: u32, position: vec2f) -> vec3f {
    if id == NOTHING {
        return exposed_background(sight_line_through(position));
    }
    return light_surface(surface_at(load_triangle(id), position), position).radiance;
}

@compute @workgroup_size(8, 8)
fn shade(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = thread.xy;
    if any(pixel >= view.size) {
        return;
    }
    let ids = load_ids(pixel);
    var waiting = vec4(true);
    var color = vec3f(0.0);
    var sum = vec3f(0.0);
    while any(waiting) {
        let id = select(select(select(ids.w, ids.z, waiting.z), ids.y, waiting.y), ids.x, waiting.x);
        let covered = ids == vec4u(id);
        color = clamp(shade_id(id, middle_of(pixel, vec4f(covered))), vec3f(0.0), vec3f(light.white));
        sum += squeezed(color) * dot(vec4f(covered), vec4f(0.25));
        waiting &= !covered;
    }
    textureStore(radiance, pixel, vec4f(select(stretched(sum), color, all(ids == ids.xxxx)), 1.0));
}
