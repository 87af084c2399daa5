// The share of a light that reaches a surface. Rust twins are in `shadows/`.

// Places are relative to the camera, along the sun's axes.
struct Cascade {
    map_center: vec3f,
    // Metres.
    texel: f32,
    // The cube that it shades.
    cube_center: vec3f,
    radius: f32,
}

// A spot has one of these and a point has six in a row.
struct LampMap {
    world_from_map: mat3x3f,
    position: vec3f,
    lamp: u32,
    // Metres, at a metre from the lamp.
    texel: f32,
    near: f32,
    // 0 leaves everything lit.
    strength: f32,
    faces: u32,
}

struct Shadows {
    depth_per_metre: f32,
    // How far casters and receivers may stray from their full meshes, in texels and in pixels.
    lod_error: f32,
    cascade_count: u32,
    lamp_map_count: u32,
    // Not first, for the reason that `View` gives.
    world_from_sun: mat3x3f,
    cascades: array<Cascade, SHADOW_CASCADES>,
    lamp_maps: array<LampMap, SHADOW_LAMP_MAPS>,
}

@group(0) @binding(70) var<uniform> shadows: Shadows;
@group(0) @binding(71) var sun_maps: texture_2d_array<f32>;
@group(0) @binding(72) var lamp_maps: texture_2d_array<f32>;

// A receiver is taken to be tilted from the light by no more than this cosine.
const SHADOW_LEAST_FACING = 0.3;

// A point to test, on the plane of its triangle.
struct Receiver {
    position: vec3f,
    normal: vec3f,
}

// Lifts the point clear of its own surface, which the map and the camera may each have simplified.
fn receiver_of(s: Surface, to_light: vec3f, texel: f32) -> Receiver {
    let normal = select(s.face_normal, to_light, s.billboard_reach > 0.0);
    let simplified = select(0.0, shadows.lod_error * (texel + metres_per_pixel(length(s.position))), s.simplifies);
    // Where the filter's plane is less steep than the surface, the lift must clear the filter's own reach.
    let lift = max(0.75, 1.9 * saturate(1.0 - dot(normal, to_light) / SHADOW_LEAST_FACING));
    return Receiver(s.position + normal * (lift * texel + 0.5 * simplified + s.billboard_reach), normal);
}

// The cubic B-spline's weights for four texels. They change smoothly, so an edge shows no steps.
fn shadow_weights(t: f32) -> vec4f {
    let u = 1.0 - t;
    return vec4f(u * u * u, 4.0 + t * t * (3.0 * t - 6.0), 4.0 + u * u * (3.0 * u - 6.0), t * t * t) / 6.0;
}

// The lit share of the 4 x 4 texels around `place`, which is in texels right and up from the map's middle.
// Each is compared with the receiver's plane at that very texel, so a slope does not shade itself.
fn lit_share(maps: texture_2d_array<f32>, layer: u32, place: vec2f, depth: f32, depth_per_texel: vec2f) -> f32 {
    let side = vec2f(textureDimensions(maps));
    let at = clamp(0.5 * side + vec2f(place.x, -place.y) - 0.5, vec2f(1.0), side - 2.01);
    let first = vec2i(at) - 1;
    let across = shadow_weights(fract(at.x));
    let down = shadow_weights(fract(at.y));
    let along_row = depth + (vec4f(-1.0, 0.0, 1.0, 2.0) - fract(at.x)) * depth_per_texel.x;
    var shaded = 0.0;
    for (var row = 0; row < 4; row++) {
        let casters = vec4f(
            textureLoad(maps, first + vec2i(0, row), layer, 0).x,
            textureLoad(maps, first + vec2i(1, row), layer, 0).x,
            textureLoad(maps, first + vec2i(2, row), layer, 0).x,
            textureLoad(maps, first + vec2i(3, row), layer, 0).x,
        );
        let plane = along_row - (f32(row - 1) - fract(at.y)) * depth_per_texel.y;
        shaded += down[row] * dot(across, vec4f(casters > max(plane, vec4f(0.0))));
    }
    return saturate(1.0 - shaded);
}

fn lit_in_cascade(s: Surface, index: u32) -> f32 {
    let cascade = shadows.cascades[index];
    let receiver = receiver_of(s, shadows.world_from_sun[2], cascade.texel);
    let point = receiver.position * shadows.world_from_sun - cascade.map_center;
    let normal = receiver.normal * shadows.world_from_sun;
    let from_back = point.z + 0.5 * cascade.texel * f32(textureDimensions(sun_maps).x);
    let slope = -normal.xy * (cascade.texel / max(normal.z, SHADOW_LEAST_FACING));
    let scale = shadows.depth_per_metre;
    return lit_share(sun_maps, index, point.xy / cascade.texel, from_back * scale, slope * scale);
}

// The finest cascade that holds the point answers. Near its sides it gives way to the next, or to none.
fn sun_visibility(s: Surface, position: vec2f) -> f32 {
    if !SUN_SHADOWS || !s.receives_shadows {
        return 1.0;
    }
    let point = s.position * shadows.world_from_sun;
    var unanswered = 1.0;
    var lit = 0.0;
    var next = 0u;
    while unanswered > 0.0 {
        // A loop of its own, so that neighbours in different cascades filter together.
        var share = 0.0;
        for (; share == 0.0 && next < shadows.cascade_count; next++) {
            let offset = abs(point - shadows.cascades[next].cube_center) / shadows.cascades[next].radius;
            share = saturate((1.0 - max(offset.x, max(offset.y, offset.z))) * (100.0 / f32(SHADOW_BLEND_PERCENT)));
        }
        if share == 0.0 {
            break;
        }
        lit += unanswered * share * lit_in_cascade(s, next - 1u);
        unanswered *= 1.0 - share;
    }
    return lit + unanswered;
}

fn cube_face(direction: vec3f) -> u32 {
    let size = abs(direction);
    let axis = select(select(2u, 1u, size.y >= size.z), 0u, size.x >= max(size.y, size.z));
    return 2u * axis + u32(direction[axis] < 0.0);
}

// `lamp` is an index into the scene's lamps.
fn lamp_visibility(lamp: u32, s: Surface) -> f32 {
    if !LAMP_SHADOWS || !s.receives_shadows {
        return 1.0;
    }
    var layer = 0u;
    while layer < shadows.lamp_map_count && shadows.lamp_maps[layer].lamp != lamp {
        layer += shadows.lamp_maps[layer].faces;
    }
    if layer >= shadows.lamp_map_count {
        return 1.0;
    }
    let from_lamp = s.position - shadows.lamp_maps[layer].position;
    layer += select(0u, cube_face(from_lamp), shadows.lamp_maps[layer].faces > 1u);
    let map = shadows.lamp_maps[layer];
    let receiver = receiver_of(s, -normalize(from_lamp), map.texel * length(from_lamp));
    let point = (receiver.position - map.position) * map.world_from_map;
    let normal = receiver.normal * map.world_from_map;
    if -point.z <= map.near {
        return 1.0;
    }
    // Depth is `near` over the distance along the axis, which for a plane is linear across the map.
    let to_plane = max(-dot(normal, point), SHADOW_LEAST_FACING * length(point));
    let slope = -normal.xy * (map.near * map.texel / to_plane);
    return mix(1.0, lit_share(lamp_maps, layer, point.xy / (-point.z * map.texel), map.near / -point.z, slope), map.strength);
}
