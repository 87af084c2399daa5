// Fills the sky's tiles. It runs when the sky changes.
//
// A few hundred samples cannot find a panorama's sun without speckles. So `sky_picture` is here a copy with
// its brightest light cut off, and that light comes as a list of glares, each of which is blurred exactly.

// Rust twin: `packet::Glare`.
struct Glare {
    direction: vec3f,
    // How much its own width adds to `alpha2`.
    spread: f32,
    illuminance: vec4f,
}

@group(0) @binding(30) var filtered: texture_storage_2d<rgba16float, write>;
@group(0) @binding(31) var<storage> glares: array<Glare>;

const ALBEDO_SAMPLES = 128u;

// Evenly spread samples: a point on the unit circle, and a number between 0 and 1.
fn spiral(index: u32, count: u32) -> vec3f {
    let angle = 2.0 * PI * fract(f32(index) * 0.618034);
    return vec3f(cos(angle), sin(angle), (f32(index) + 0.5) / f32(count));
}

// The weights of the head-on and the grazing colour in what one bounce reflects of an even sky.
fn integrate_albedo(n_v: f32, roughness: f32) -> vec2f {
    let alpha = max(roughness * roughness, 1e-4);
    let squash = vec3f(alpha, alpha, 1.0);
    let to_eye = vec3f(sqrt(1.0 - n_v * n_v), 0.0, n_v);
    let eye_root = smith(n_v, alpha * alpha);
    let axis = normalize(to_eye * squash);
    var sum = vec2f(0.0);
    for (var index = 0u; index < ALBEDO_SAMPLES; index++) {
        // The microfacets that the eye sees are a spherical cap, squashed (Dupuy and Benyoub 2023).
        let point = spiral(index, ALBEDO_SAMPLES);
        let height = mix(1.0, -axis.z, point.z);
        let facet = normalize((axis + vec3f(point.xy * sqrt(1.0 - height * height), height)) * squash);
        let n_l = saturate(reflect(-to_eye, facet).z);
        let escaping = n_l * (n_v + eye_root) / (n_l * eye_root + n_v * smith(n_l, alpha * alpha));
        let rise = schlick(dot(to_eye, facet));
        sum += escaping * vec2f(1.0 - rise, rise);
    }
    return sum / f32(ALBEDO_SAMPLES);
}

// Columns: east, south, and the direction of a place in a panorama.
fn panorama_frame(uv: vec2f) -> mat3x3f {
    let angles = vec2f(2.0 * uv.x - 1.0, uv.y) * PI;
    let s = sin(angles);
    let c = cos(angles);
    return mat3x3f(c.x, 0.0, s.x, s.x * c.y, -s.y, -c.x * c.y, s.x * s.y, c.y, -c.x * s.y);
}

// What a rough mirror shows when it is seen head on (Karis 2013). Alpha is the brightness without the glares.
fn blur(uv: vec2f, tile: u32) -> vec4f {
    let frame = panorama_frame(uv);
    let alpha2 = pow(f32(tile) / f32(SKY_LEVELS), 4.0 * SKY_LEVEL_POWER);
    let count = min(2u << (2u * tile), select(64u, 1024u, PANORAMA));
    // The share of microfacets that reflect from above the surface. Only they are sampled.
    let above = 1.0 / (1.0 + alpha2);
    var sum = vec4f(0.0);
    for (var index = 0u; index < count; index++) {
        let point = spiral(index, count);
        let tangent2 = alpha2 * point.z * above / (1.0 - point.z * above);
        let to_light = vec3f(2.0 * sqrt(tangent2) * point.xy, 1.0 - tangent2) / (1.0 + tangent2);
        sum += vec4f(sharp_sky(frame * to_light), 1.0) * to_light.z;
    }
    let soft = sum.rgb / sum.a;

    // A glare narrower than a texel could fall between two.
    let texel = 2.0 * PI / f32(sky_tile_size(tile).x);
    let resolved = max(alpha2, 0.5 * texel * texel);
    var glaring = vec3f(0.0);
    for (var index = 0u; PANORAMA && index < sky.glare_count; index++) {
        let glare = glares[index];
        let chord = glare.direction - frame[2];
        let density = 0.25 * ggx(0.25 * dot(chord, chord), min(resolved + glare.spread, 1.0));
        glaring += glare.illuminance.rgb * density * saturate(dot(glare.direction, frame[2]));
    }
    return vec4f(soft + glaring * f32(count) / (sum.a * above), soft.r + soft.g + soft.b);
}

@compute @workgroup_size(8, 8)
fn filter_sky(@builtin(global_invocation_id) thread: vec3u) {
    let tile = thread.y / sky_tile_corner(1u).y;
    let texel = thread.xy - sky_tile_corner(tile);
    let size = sky_tile_size(tile);
    if any(texel >= size) {
        return;
    }
    let uv = vec2f(texel) / vec2f(size - 1u);
    if tile == ALBEDO_TILE {
        textureStore(filtered, thread.xy, integrate_albedo(clamp(uv.x * uv.x, 1e-3, 1.0), uv.y).xyxy);
    } else {
        textureStore(filtered, thread.xy, blur(uv, tile));
    }
}
