// The light that comes from far away: a generated sky or a panorama, and where its blurred copies are kept.
//
// The copies are tiles of one texture, one under another. Tile 0 is a table of how much microfacets reflect.
// Tiles 1 to `SKY_LEVELS` are the sky as ever rougher mirrors show it, and the last is also the diffuse light.

// Rust twin: `lighting::sky::SkyUniform`.
struct Sky {
    // These colours, the pictures and the tiles are in units of `scale`, so that they fit 16-bit floats.
    zenith: vec3f,
    scale: f32,
    horizon: vec3f,
    // Of tile 1, in texels.
    width: u32,
    ground: vec3f,
    glare_count: u32,
    glow: vec4f,
    to_sun: vec3f,
    clouds: f32,
}

@group(0) @binding(61) var<uniform> sky: Sky;
@group(0) @binding(62) var sky_sampler: sampler;
@group(0) @binding(63) var sky_picture: texture_2d<f32>;

const ALBEDO_TILE = 0u;
const SMALLEST_SKY_TILE = 32u;
// Roughness is a tile's share of the levels to this power, which spends more tiles on glossy surfaces.
const SKY_LEVEL_POWER = 1.3;

fn sky_tile_corner(tile: u32) -> vec2u {
    return vec2u(0u, tile * sky.width / 2u);
}

// The outer texels lie on the poles and on the seam, so that filtering never reaches outside a tile.
fn sky_tile_size(tile: u32) -> vec2u {
    let width = max((2u * sky.width) >> tile, SMALLEST_SKY_TILE);
    return select(vec2u(width, width / 2u), vec2u(SMALLEST_SKY_TILE), tile == ALBEDO_TILE);
}

// The middle of a panorama is -Z, and its top is +Y.
fn panorama_uv(direction: vec3f) -> vec2f {
    let forward = select(-direction.z, 1e-9, direction.z == 0.0);
    return vec2f(0.5 + atan2(direction.x, forward) / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

fn generated_sky(direction: vec3f) -> vec3f {
    // Air is thickest along the horizon, where it pales the sky and hides the ground.
    let low = 1.0 - abs(direction.y);
    let low4 = low * low * low * low;
    let is_above = direction.y >= 0.0;
    let haze = select(low4 * low4, mix(low * low, low4 * low4, 0.6), is_above);
    let clear = select(sky.ground, sky.zenith, is_above);

    let from_sun = max(1.0 - dot(direction, sky.to_sun), 0.0);
    let halo = 0.0007 / (0.003 + from_sun) + (0.02 + 0.12 * haze) * exp(-4.0 * from_sun);
    return clear + (sky.horizon - clear) * haze + sky.glow.rgb * (halo * select(haze, 1.0, is_above));
}

// Without the sun's disc, whose light reaches surfaces as the sun's.
fn sharp_sky(direction: vec3f) -> vec3f {
    if PANORAMA {
        return textureSampleLevel(sky_picture, sky_sampler, panorama_uv(direction), 0.0).rgb;
    }
    return generated_sky(direction);
}
