// Follows each glossy pixel's mirror ray across the screen, and shows what it meets in place of the sky.
//
// A ray is straight in pixels and depth. It crosses a cell of the nearest-depth pyramid in one step if it
// stays in front of it, and then tries a coarser cell; otherwise it tries a finer one.

@group(0) @binding(80) var mirrors: texture_2d<u32>;
@group(0) @binding(81) var nearest_depths: texture_2d<f32>;
@group(0) @binding(82) var unreflected: texture_2d<f32>;
@group(0) @binding(83) var reflected_out: texture_storage_2d<rgba16float, write>;
// The light that a pixel's ray met, times how far that is trusted, and then the trust.
@group(0) @binding(84) var reflected: texture_2d<f32>;
@group(0) @binding(85) var radiance: texture_storage_2d<rgba16float, write>;

const MOST_STEPS = 160u;
// Pixels above its surface at which a ray starts, to clear the steps of that surface's own depth.
const LIFT = 1.25;
// These are in screen heights: how thick a surface is taken to be, the margin in which reflections fade
// out, and the blur at which a rough surface's reflection is left to the sky.
const THICKNESS = 0.03;
const MARGIN = 0.08;
const WIDEST_BLUR = 0.04;
// One ray cannot tell how much of a pixel a glint fills, so it is not let to sparkle.
const BRIGHTEST_REFLECTED = 16.0;

// In pixels and depth. The longer side of `step` is one pixel.
struct Ray {
    origin: vec3f,
    step: vec3f,
}

fn ray_on_screen(start: vec3f, direction: vec3f) -> Ray {
    let clip = project(lens().clip_from_world, start);
    let change = lens().clip_from_world * vec4f(direction, 0.0);
    let pixels = vec3f(0.5, -0.5, 1.0) * vec3f(vec2f(view.size), 1.0);
    let here = clip.xyz / clip.w;
    let slope = (change.xyz - here * change.w) * pixels;
    let step = slope / max(max(abs(slope.x), abs(slope.y)), 1e-20);
    // The march divides by these.
    let across = select(step.xy, vec2f(1e-6), abs(step.xy) < vec2f(1e-6));
    return Ray(here * pixels + vec3f(abs(pixels.xy), 0.0), vec3f(across, step.z));
}

// Level 0 is the pixels themselves, and the pyramid's levels follow.
fn nearest_in(cell: vec2u, level: u32) -> f32 {
    if level == 0u {
        return load_hit(cell, 0u).depth;
    }
    return textureLoad(nearest_depths, cell, level - 1u).x;
}

// Where the ray meets a surface, in pixels, and how sure that is. A miss is all zeros.
fn march(ray: Ray) -> vec3f {
    let size = vec2f(view.size);
    let coarsest = firstLeadingBit(max(view.size.x, view.size.y));
    var level = 0u;
    var travelled = 1.0;
    for (var steps = 0u; steps < MOST_STEPS; steps++) {
        let at = ray.origin + ray.step * travelled;
        if !(all(at > vec3f(0.0)) && all(at < vec3f(size, 1.0))) {
            break;
        }
        let cells = vec2f(max(view.size >> vec2u(level), vec2u(1u)));
        let cell = min(floor(at.xy * cells / size), cells - 1.0);
        let to_walls = ((cell + step(vec2f(0.0), ray.step.xy)) * size / cells - ray.origin.xy) / ray.step.xy;
        let leaves = max(min(to_walls.x, to_walls.y), travelled) + 0.05;
        let last_depth = ray.origin.z + ray.step.z * leaves;
        let nearest = nearest_in(vec2u(cell), level);
        if min(at.z, last_depth) > nearest {
            travelled = leaves;
            level = min(level + 1u, coarsest);
        } else if level > 0u {
            if at.z > nearest {
                travelled += (nearest - at.z) / ray.step.z;
            }
            level--;
        } else {
            let distance = distance_at_depth(nearest);
            let behind = (distance_at_depth(max(at.z, last_depth)) - distance) / (metres_per_pixel(distance) * max(THICKNESS * size.y, 4.0));
            if nearest > 0.0 && behind < 1.0 {
                return vec3f(cell + 0.5, 1.0 - smoothstep(0.5, 1.0, behind));
            }
            travelled = leaves;
        }
    }
    return vec3f(0.0);
}

fn reflection_at(pixel: vec2u, mirror: Mirror) -> vec4f {
    let position = vec2f(pixel) + 0.5;
    let away = distance_at_depth(load_hit(pixel, mirror.sample % SAMPLES).depth);
    let start = lens().world_from_view * view_point(position, away);
    let direction = reflect(sight_line_to(start), mirror.normal);
    let hit = march(ray_on_screen(start + mirror.normal * (LIFT * metres_per_pixel(away)), direction));

    let size = vec2f(view.size);
    let inside = smoothstep(vec2f(0.0), vec2f(MARGIN * size.y), min(hit.xy, size - hit.xy));
    let blur = mirror.roughness * mirror.roughness * distance(position, hit.xy) / (WIDEST_BLUR * size.y);
    let trust = hit.z * inside.x * inside.y / (1.0 + 4.0 * blur * blur);
    let light = textureLoad(unreflected, vec2u(hit.xy), 0).rgb;
    return vec4f(light * (BRIGHTEST_REFLECTED / max(peak_of(light), BRIGHTEST_REFLECTED)), 1.0) * trust;
}

@compute @workgroup_size(8, 8)
fn trace_reflections(@builtin(global_invocation_id) thread: vec3u) {
    if all(thread.xy < view.size) {
        let words = textureLoad(mirrors, thread.xy, 0);
        if words.x != 0u {
            textureStore(reflected_out, thread.xy, reflection_at(thread.xy, unpack_mirror(words)));
        }
    }
}

// A ray hits or misses, so a reflection's edges are jagged until neighbours that face the same way are mixed in.
fn smoothed_reflection(pixel: vec2i, normal: vec3f) -> vec4f {
    var sum = vec4f(0.0);
    var total = 0.0;
    for (var index = 0; index < 9; index++) {
        let offset = vec2i(index % 3, index / 3) - 1;
        let other = clamp(pixel + offset, vec2i(0), vec2i(view.size) - 1);
        let words = textureLoad(mirrors, other, 0);
        // Where nothing is mirrored, `reflected` was not written in this frame.
        if words.x != 0u {
            let tent = 2 - abs(offset);
            let weight = f32(tent.x * tent.y) * smoothstep(0.7, 0.95, dot(normal, unpack_mirror(words).normal));
            sum += weight * textureLoad(reflected, other, 0);
            total += weight;
        }
    }
    return sum / total;
}

@compute @workgroup_size(8, 8)
fn add_reflections(@builtin(global_invocation_id) thread: vec3u) {
    if any(thread.xy >= view.size) {
        return;
    }
    var light = textureLoad(unreflected, thread.xy, 0);
    let words = textureLoad(mirrors, thread.xy, 0);
    if words.x != 0u {
        let mirror = unpack_mirror(words);
        let met = smoothed_reflection(vec2i(thread.xy), mirror.normal);
        // The resolve dimmed the sky's reflection along with the rest of the pixel.
        let change = (mirror.reflectance * met.rgb - mirror.sky_reflection * met.a) / light.a;
        light = vec4f(max(light.rgb + change, vec3f(0.0)), light.a);
    }
    textureStore(radiance, thread.xy, light);
}
