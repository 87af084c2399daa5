// What the shading leaves for the reflections, in 16 bytes a pixel.

// Reflections fade into the sky's between these roughnesses.
const GLOSSY = 0.2;
const MATTE = 0.45;

struct Mirror {
    // Summed over the pixel's surfaces, each by its coverage and gloss.
    reflectance: vec3f,
    sky_reflection: vec3f,
    // Of the surface that mirrors most: its normal, its roughness and a sample that it covers.
    normal: vec3f,
    roughness: f32,
    sample: u32,
}

fn gloss_of(roughness: f32) -> f32 {
    return 1.0 - smoothstep(GLOSSY, MATTE, roughness);
}

// Folds the lower half of an octahedron out to the corners of its square, or back.
fn folded_octahedron(point: vec2f, is_lower: bool) -> vec2f {
    return select(point, (1.0 - abs(point.yx)) * select(vec2f(-1.0), vec2f(1.0), point >= vec2f(0.0)), is_lower);
}

// The first word is 0 if nothing is mirrored. Square roots give a dielectric's few percent enough steps.
fn pack_mirror(mirror: Mirror) -> vec4u {
    let normal = mirror.normal / max(dot(abs(mirror.normal), vec3f(1.0)), 1e-6);
    let sky = min(mirror.sky_reflection, vec3f(60000.0));
    return vec4u(
        pack4x8unorm(vec4f(sqrt(saturate(mirror.reflectance)), 0.0)),
        pack2x16snorm(folded_octahedron(normal.xy, normal.z < 0.0)),
        pack2x16float(sky.rg),
        pack2x16float(vec2f(sky.b, 0.0)) | pack4x8unorm(vec4f(0.0, 0.0, mirror.roughness, 0.0)) | (mirror.sample << 24u),
    );
}

fn unpack_mirror(words: vec4u) -> Mirror {
    let root = unpack4x8unorm(words.x).rgb;
    let square = unpack2x16snorm(words.y);
    let z = 1.0 - abs(square.x) - abs(square.y);
    let sky = vec3f(unpack2x16float(words.z), unpack2x16float(words.w).x);
    return Mirror(root * root, sky, normalize(vec3f(folded_octahedron(square, z < 0.0), z)), unpack4x8unorm(words.w).z, words.w >> 24u);
}
