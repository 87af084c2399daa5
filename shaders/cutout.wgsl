// The alpha test. Both rasterisers run it for each sample, so a hole has smooth edges and hides nothing.

// What is the same all over a material.
struct AlphaTest {
    cutoff: f32,
    // 0 if there is none to read.
    texture: u32,
    sampler_bits: u32,
    // The level at which one texel is the whole texture, and the last level.
    levels: vec2f,
}

fn base_color_map(material: Material) -> Map {
    // Maps are sorted by kind, and base colour is the first.
    var map = load_map(material.maps);
    map.texture = select(0u, map.texture, material.map_count != 0u && map.kind == MAP_BASE_COLOR);
    return map;
}

fn alpha_test_of(instance: Instance) -> AlphaTest {
    let material = materials[instance.material];
    let map = base_color_map(material);
    let levels = texture_levels(map.texture, map.sampler_bits);
    return AlphaTest(material.alpha_cutoff, select(0u, map.texture, levels.y >= 0.0), map.sampler_bits, levels);
}

// A vertex's u and v in the base colour map, its alpha without that map, and 1.
fn alpha_inputs(instance: Instance, vertex: u32) -> vec4f {
    let material = materials[instance.material];
    let map = base_color_map(material);
    let attributes = attributes_at(instance.mesh, vertex);
    let uv = select(vec2f(0.0), map_uv(map, attributes.uvs), map.texture != 0u);
    return vec4f(uv, attributes.color.a * material.base_color.a * tint_of(instance).a, 1.0);
}

// `footprint` is the logarithm of a pixel's width in the texture. Samples round their level differently, which
// blends two levels with one read each.
fn passes(test: AlphaTest, inputs: vec3f, footprint: f32, sample: u32) -> bool {
    var alpha = inputs.z;
    if test.texture != 0u {
        let level = test.levels.x + footprint + (f32(sample) + 0.5) / f32(SAMPLES);
        alpha *= sample_alpha(test.texture, test.sampler_bits, inputs.xy, u32(clamp(level, 0.0, test.levels.y)));
    }
    // The allowance is for rounding, since a whole surface may have exactly the cutoff.
    return alpha * 1.0001 >= test.cutoff;
}

// A custom material's alpha takes the whole of its surface.
fn custom_passes(id: u32, cutoff: f32, pixel: vec2u, sample: u32) -> bool {
    return surface_at(load_triangle(id), sample_position(pixel, sample)).base_color.a >= cutoff;
}

fn log_width(area: f32) -> f32 {
    return 0.5 * log2(max(abs(area), 1e-30));
}

// A triangle's alpha test, for compute, which has no hardware to interpolate for it.
struct Cutout {
    // Turns (pixels from `origin`, 1) into `alpha_inputs` over w.
    planes: mat3x4f,
    origin: vec2f,
    test: AlphaTest,
    // Where w is 1.
    footprint: f32,
    masked: bool,
    custom: bool,
}

fn cutout_of(triangle: Triangle) -> Cutout {
    var cutout: Cutout;
    if !MASKS || !has(triangle.cluster.flags, DRAWN_MASKED) {
        return cutout;
    }
    let instance = triangle.instance;
    let first = corner_at(triangle.world[0]);
    let origin = clamp(vec2f(select(vec2i(0), first.point, first.snapped) / SUBPIXELS), vec2f(0.0), vec2f(view.size));
    let rays = rays_from(triangle.world, origin);
    let edges = cofactors(rays);
    let volume = dot(edges[0], rays[0]);

    let a = alpha_inputs(instance, triangle.vertices.x);
    let b = alpha_inputs(instance, triangle.vertices.y);
    let c = alpha_inputs(instance, triangle.vertices.z);
    let planes = mat3x4f(a, b, c) * transpose(edges) * (1.0 / select(volume, 1e-30, abs(volume) < 1e-30));
    let footprint = log_width(determinant(mat2x2f(b.xy - a.xy, c.xy - a.xy))) - log_width(volume);
    return Cutout(planes, origin, alpha_test_of(instance), footprint, true, is_custom(instance));
}

fn cutout_keeps(cutout: Cutout, id: u32, pixel: vec2u, sample: u32) -> bool {
    if CUSTOM && cutout.custom {
        return custom_passes(id, cutout.test.cutoff, pixel, sample);
    }
    let over_w = cutout.planes * vec3f(sample_position(pixel, sample) - cutout.origin, 1.0);
    let per_w = max(over_w.w, 1e-30);
    // The area that a pixel covers grows as the cube of w.
    return passes(cutout.test, over_w.xyz / per_w, cutout.footprint - 1.5 * log2(per_w), sample);
}
