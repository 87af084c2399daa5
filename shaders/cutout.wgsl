// The alpha test. Both rasterisers run it for each sample, so a hole has smooth edges and hides nothing.

struct Cutout {
    masked: bool,
    cutoff: f32,
    // A custom material's alpha takes the whole of its surface.
    custom: bool,
    id: u32,
    // 0 if there is none to read.
    texture: u32,
    sampler_bits: u32,
    // The texture's level for a pixel at w = 1, and its last level.
    levels: vec2f,
    // Turns (pixels from `origin`, 1) into (u, v, alpha, 1) over w.
    planes: mat3x4f,
    origin: vec2f,
}

fn cutout_of(triangle: Triangle) -> Cutout {
    var cutout: Cutout;
    if !MASKS || !has(triangle.cluster.flags, DRAWN_MASKED) {
        return cutout;
    }
    let material = materials[triangle.instance.material];
    let corners = attributes_of(triangle);
    cutout.masked = true;
    cutout.cutoff = material.alpha_cutoff;
    cutout.custom = is_custom(triangle.instance);
    cutout.id = triangle.id;

    let first = corner_at(triangle.world[0]);
    cutout.origin = clamp(vec2f(select(vec2i(0), first.point, first.snapped) / SUBPIXELS), vec2f(0.0), vec2f(view.size));
    let rays = rays_from(triangle.world, cutout.origin);
    let edges = cofactors(rays);
    let volume = dot(edges[0], rays[0]);

    var uvs = mat3x2f();
    // Maps are sorted by kind, and base colour is the first.
    let map = load_map(material.maps);
    if material.map_count != 0u && map.kind == MAP_BASE_COLOR {
        uvs = corner_uvs(map, corners.uvs);
        let uv_area = abs(determinant(mat2x2f(uvs[1] - uvs[0], uvs[2] - uvs[0])));
        let levels = texture_levels(map.texture, map.sampler_bits);
        cutout.texture = select(0u, map.texture, levels.y >= 0.0);
        cutout.sampler_bits = map.sampler_bits;
        cutout.levels = vec2f(levels.x + 0.5 * (log2(max(uv_area, 1e-30)) - log2(max(abs(volume), 1e-30))), levels.y);
    }
    let alphas = transpose(corners.colors)[3] * (material.base_color.a * tint_of(triangle.instance).a);
    let values = mat3x4f(vec4f(uvs[0], alphas.x, 1.0), vec4f(uvs[1], alphas.y, 1.0), vec4f(uvs[2], alphas.z, 1.0));
    cutout.planes = values * transpose(edges) * (1.0 / select(volume, 1e-30, abs(volume) < 1e-30));
    return cutout;
}

fn cutout_keeps(cutout: Cutout, pixel: vec2u, sample: u32) -> bool {
    let position = sample_position(pixel, sample);
    if CUSTOM && cutout.custom {
        return surface_at(load_triangle(cutout.id), position).base_color.a >= cutout.cutoff;
    }
    let over_w = cutout.planes * vec3f(position - cutout.origin, 1.0);
    let per_w = max(over_w.w, 1e-30);
    var alpha = over_w.z / per_w;
    if cutout.texture != 0u {
        // The area that a pixel covers grows as the cube of w. Its samples round the level differently,
        // which blends two levels with one read each.
        let level = cutout.levels.x - 1.5 * log2(per_w) + (f32(sample) + 0.5) / f32(SAMPLES);
        alpha *= sample_alpha(cutout.texture, cutout.sampler_bits, over_w.xy / per_w, u32(clamp(level, 0.0, cutout.levels.y)));
    }
    // The allowance is for rounding, since a whole surface may have exactly the cutoff.
    return alpha * 1.0001 >= cutout.cutoff;
}
