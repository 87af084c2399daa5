// The sky as a camera sees it: behind everything, on surfaces, and as fog in front of them.

@group(0) @binding(64) var sky_tiles: texture_2d<f32>;

// In radians. Twice the real one, which looks too small on a screen.
const SUN_DISC_RADIUS = 0.0093;
// The tile that is blurred enough for no cloud to show through a distant hill.
const FOG_TILE = 3u;

fn sample_sky_tile(tile: u32, uv: vec2f) -> vec4f {
    let texel = vec2f(sky_tile_corner(tile)) + 0.5 + uv * vec2f(sky_tile_size(tile) - 1u);
    let size = vec2u(sky.width, sky_tile_corner(SKY_LEVELS + 1u).y);
    return textureSampleLevel(sky_tiles, sky_sampler, texel / vec2f(size), 0.0);
}

// The weights of the head-on and the grazing colour in what one bounce reflects of an even sky.
fn microfacet_albedo(n_v: f32, roughness: f32) -> vec2f {
    return sample_sky_tile(ALBEDO_TILE, vec2f(sqrt(n_v), roughness)).xy;
}

// What a white matte surface shows.
fn diffuse_sky(normal: vec3f) -> vec3f {
    return sample_sky_tile(SKY_LEVELS, panorama_uv(normal)).rgb * sky.scale;
}

fn mirrored_sky(direction: vec3f, roughness: f32) -> vec3f {
    let level = f32(SKY_LEVELS) * pow(clamp(roughness, 1e-6, 1.0), 1.0 / SKY_LEVEL_POWER);
    let tile = min(u32(level), SKY_LEVELS - 1u);
    let uv = panorama_uv(direction);
    var sharper: vec3f;
    if tile == 0u {
        sharper = sharp_sky(direction);
    } else {
        sharper = sample_sky_tile(tile, uv).rgb;
    }
    return mix(sharper, sample_sky_tile(tile + 1u, uv).rgb, level - f32(tile)) * sky.scale;
}

fn exposed_background(direction: vec3f) -> vec3f {
    let inside = SUN_DISC_RADIUS - distance(direction, light.to_sun);
    let covered = saturate(0.5 + inside / max(lens().pixel_size.x, 1e-6)) * smoothstep(-0.004, 0.004, direction.y);
    var radiance = sharp_sky(direction) * sky.scale + light.sun * (light.sun_disc * covered);
    if !PANORAMA && min(sky.clouds, direction.y) > 0.0 {
        radiance = behind_clouds(radiance, direction);
    }
    return radiance * light.exposure;
}

// Air is lit from above, so looking down it has the horizon's colour and not the ground's.
fn fog_color(sight_line: vec3f) -> vec3f {
    let height = max(sight_line.y, 0.0);
    let direction = vec3f(sight_line.x, height, sight_line.z);
    if PANORAMA {
        let blurred = sample_sky_tile(FOG_TILE, panorama_uv(direction));
        return blurred.rgb * (blurred.a / max(blurred.r + blurred.g + blurred.b, 1e-9) * sky.scale);
    }
    return generated_sky(direction) * sky.scale;
}

// The share of a surface's light that gets through the fog.
fn clearness(s: Surface) -> f32 {
    return exp(-light.fog * max(-dot(s.position, s.to_eye), 0.0));
}
