// The alpha test. Both rasterisers run it for each sample, so a hole has smooth edges and hides nothing.

struct Cutout {
    masked: bool,
    cutoff: f32,
    texture: u32,
    sampler_bits: u32,
    world: mat3x3f,
    uvs: mat3x2f,
    alphas: vec3f,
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
    cutout.world = triangle.world;
    cutout.alphas = transpose(corners.colors)[3] * (material.base_color.a * tint_of(triangle.instance).a);
    // Maps are sorted by kind, and base colour is the first.
    let map = load_map(material.maps);
    if material.map_count != 0u && map.kind == MAP_BASE_COLOR {
        cutout.texture = map.texture;
        cutout.sampler_bits = map.sampler_bits;
        cutout.uvs = corner_uvs(map, corners.uvs);
    }
    return cutout;
}

fn cutout_keeps(cutout: Cutout, position: vec2f) -> bool {
    if !MASKS || !cutout.masked {
        return true;
    }
    let weights = weights_at(cutout.world, position);
    let uvs = cutout.uvs * mat3x3f(weights.here, weights.per_x, weights.per_y);
    let alpha = sample_alpha(cutout.texture, cutout.sampler_bits, uvs[0], uvs[1], uvs[2]);
    return alpha * dot(cutout.alphas, weights.here) >= cutout.cutoff;
}
