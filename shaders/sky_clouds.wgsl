// Fair-weather clouds: a layer of noise on a flattened dome. They show only in the background.

// Cells of the coarsest noise from the zenith to 45 degrees, about.
const CLOUD_SCALE = 3.4;

fn cloud_corners(cell: vec2i) -> vec4f {
    let corner = bitcast<vec2u>(cell);
    let mixed = ((corner.x + vec4u(0u, 1u, 0u, 1u)) * 0x9e3779b1u) ^ ((corner.y + vec4u(0u, 0u, 1u, 1u)) * 0x85ebca77u);
    return vec4f(((mixed ^ (mixed >> vec4u(15u))) * 0x2c1b3c6du) >> vec4u(8u)) / 16777216.0 - 0.5;
}

// Positive inside a cloud.
fn cloud_density(direction: vec3f, octaves: u32) -> f32 {
    var point = CLOUD_SCALE * direction.xz / (direction.y + 0.3);
    var density = 0.7 * (sky.clouds - 0.5);
    var weight = 0.5;
    for (var octave = 0u; octave < octaves; octave++) {
        let corners = cloud_corners(vec2i(floor(point)));
        let share = smoothstep(vec2f(0.0), vec2f(1.0), fract(point));
        let rows = mix(corners.xz, corners.yw, share.x);
        density += weight * mix(rows.x, rows.y, share.y);
        point = mat2x2f(1.7, 1.3, -1.3, 1.7) * point + 7.0;
        weight *= 0.52;
    }
    return density;
}

fn behind_clouds(radiance: vec3f, direction: vec3f) -> vec3f {
    let density = cloud_density(direction, 6u);
    if density <= 0.0 {
        return radiance;
    }
    // A point is lit if the cloud thins out toward the sun and upward.
    let in_the_way = cloud_density(normalize(direction + 0.035 * (light.to_sun + vec3f(0.0, 0.8, 0.0))), 3u);
    let lit = saturate(0.7 - 5.5 * in_the_way + 2.4 * density);
    let color = (0.4 * sky.zenith + 0.55 * sky.horizon) * sky.scale + light.sun * (0.02 + 0.15 * lit);
    return mix(radiance, color, smoothstep(0.0, 0.11, density) * smoothstep(0.02, 0.16, direction.y));
}
