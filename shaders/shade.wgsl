// Shades each pixel from its triangle ids, once for each distinct triangle.

// Alpha is how many times brighter the pixel would be if the resolve had not squeezed it.
@group(0) @binding(30) var radiance: texture_storage_2d<rgba16float, write>;
@group(0) @binding(81) var mirrors_out: texture_storage_2d<rgba32uint, write>;

struct Shaded {
    lit: Lit,
    normal: vec3f,
    roughness: f32,
}

fn shade_id(id: u32, position: vec2f) -> Shaded {
    var shaded: Shaded;
    if id == NOTHING {
        shaded.lit.radiance = exposed_background(sight_line_through(position));
        return shaded;
    }
    var surface = surface_at(load_triangle(id), position);
    if AMBIENT_OCCLUSION {
        surface.occlusion *= ambient_openness(surface.position, surface.face_normal, position);
    }
    return Shaded(light_surface(surface, position), surface.normal, surface.roughness);
}

// One ray serves the whole pixel. It starts from a surface that mirrors more than all before it.
fn with_surface(mirror: Mirror, shaded: Shaded, coverage: f32, sample: u32) -> Mirror {
    let weight = coverage * gloss_of(shaded.roughness);
    let reflectance = weight * shaded.lit.reflectance;
    let sky_reflection = mirror.sky_reflection + weight * shaded.lit.sky_reflection;
    if peak_of(reflectance) > peak_of(mirror.reflectance) {
        return Mirror(mirror.reflectance + reflectance, sky_reflection, shaded.normal, shaded.roughness, sample);
    }
    return Mirror(mirror.reflectance + reflectance, sky_reflection, mirror.normal, mirror.roughness, mirror.sample);
}

@compute @workgroup_size(8, 8)
fn shade(@builtin(global_invocation_id) thread: vec3u) {
    let pixel = thread.xy;
    if any(pixel >= view.size) {
        return;
    }
    let ids = load_ids(pixel);
    // Without a tone map light is already cut off at white.
    let tone_mapped = light.white > 1.0;
    var waiting = vec4(true);
    var color = vec3f(0.0);
    var sum = vec3f(0.0);
    var peak = 0.0;
    var mirror: Mirror;
    while any(waiting) {
        let id = select(select(select(ids.w, ids.z, waiting.z), ids.y, waiting.y), ids.x, waiting.x);
        let covered = ids == vec4u(id);
        let coverage = dot(vec4f(covered), vec4f(0.25));
        let shaded = shade_id(id, middle_of(pixel, vec4f(covered)));
        color = clamp(shaded.lit.radiance, vec3f(0.0), vec3f(light.white));
        sum += select(color, squeezed(color), tone_mapped) * coverage;
        peak += glowing_peak(color) * coverage;
        if REFLECTIONS {
            mirror = with_surface(mirror, shaded, coverage, firstTrailingBit(dot(vec4u(covered), vec4u(1u, 2u, 4u, 8u))));
        }
        waiting &= !covered;
    }
    color = select(select(sum, stretched(sum), tone_mapped), color, all(ids == ids.xxxx));
    textureStore(radiance, pixel, vec4f(color, max(peak / max(glowing_peak(color), 1e-3), 1.0)));
    if REFLECTIONS {
        textureStore(mirrors_out, pixel, pack_mirror(mirror));
    }
}
