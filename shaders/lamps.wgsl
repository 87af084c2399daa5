// The light of point and spot lamps on a surface, as KHR_lights_punctual defines it.

@group(0) @binding(65) var<storage> placed_lamps: array<PlacedLamp>;
@group(0) @binding(66) var<storage> lamp_bands: array<u32>;

fn light_of_lamp(index: u32, s: Surface, finish: Finish) -> vec3f {
    let offset = placed_lamps[index].position - s.position;
    let distance2 = max(dot(offset, offset), 1e-12);
    let spent = distance2 / placed_lamps[index].range2;
    if spent >= 1.0 {
        return vec3f(0.0);
    }
    let to_light = offset * inverseSqrt(distance2);
    let cone = saturate(dot(placed_lamps[index].cone, vec4f(to_light, 1.0)));
    if cone == 0.0 || !faces_light(s, to_light) {
        return vec3f(0.0);
    }
    var share = cone * cone * (1.0 - spent * spent) / distance2;
    let shadow = placed_lamps[index].shadow;
    if shadow != UNSHADOWED_LAMP {
        share *= lamp_visibility(shadow, s);
    }
    return scattered(s, finish, to_light) * placed_lamps[index].intensity * share;
}

fn in_all_bands(at: vec3u) -> u32 {
    return lamp_bands[at.x] & lamp_bands[at.y] & lamp_bands[at.z];
}

// `position` is in pixels.
fn lamplight(s: Surface, finish: Finish, position: vec2f) -> vec3f {
    let cell = min(vec2u(position) / light.band_pixels, light.grid - 1u);
    let slice = lamp_slice_at(-dot(s.position, lens().world_from_view[2]));
    let bands = vec3u(cell.x, light.grid.x + cell.y, light.grid.x + light.grid.y + slice) * lamp_band_words();
    var sum = vec3f(0.0);
    for (var summary = 0u; bands.x + summary < bands.x + lamp_summaries(); summary++) {
        for (var words = in_all_bands(bands + summary); words != 0u; words &= words - 1u) {
            let word = 32u * summary + firstTrailingBit(words);
            for (var lit = in_all_bands(bands + lamp_summaries() + word); lit != 0u; lit &= lit - 1u) {
                sum += light_of_lamp(32u * word + firstTrailingBit(lit), s, finish);
            }
        }
    }
    return sum;
}
