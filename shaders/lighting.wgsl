// The light that leaves a surface toward the eye: glTF's metallic-roughness model under a sun and a sky.

// Rust twin: `lighting::LightUniform`.
struct Light {
    to_sun: vec3f,
    exposure: f32,
    // Lux.
    sun: vec3f,
    // The brightest value that the tone map tells from white.
    white: f32,
    zenith: vec4f,
    horizon: vec4f,
    ground: vec4f,
}

@group(0) @binding(60) var<uniform> light: Light;

const PI = 3.14159265;

// `blur` runs from 0, the sky as it is, to 1, its mean over a hemisphere.
fn sky_radiance(direction: vec3f, blur: f32) -> vec3f {
    let above = mix(light.horizon.rgb, light.zenith.rgb, sqrt(saturate(direction.y)));
    let sharp = mix(above, light.ground.rgb, saturate(-20.0 * direction.y));
    let blurred = mix(light.ground.rgb, mix(light.horizon.rgb, light.zenith.rgb, 0.7), 0.5 + 0.5 * direction.y);
    return mix(sharp, blurred, blur);
}

fn exposed_background(direction: vec3f) -> vec3f {
    return sky_radiance(direction, 0.0) * light.exposure;
}

fn ggx(normal: vec3f, to_eye: vec3f, to_light: vec3f, roughness: f32) -> f32 {
    let alpha = max(roughness * roughness, 0.002);
    let a2 = alpha * alpha;
    let n_h = saturate(dot(normal, normalize_or(to_eye + to_light, normal)));
    let n_v = max(dot(normal, to_eye), 1e-4);
    let n_l = max(dot(normal, to_light), 1e-4);
    let spread = n_h * n_h * (a2 - 1.0) + 1.0;
    let masking = n_l * sqrt(mix(n_v * n_v, 1.0, a2)) + n_v * sqrt(mix(n_l * n_l, 1.0, a2));
    return a2 / (PI * max(spread * spread, 1e-12)) * 0.5 / masking;
}

// What a surface sends to the eye, after fog and exposure.
struct Lit {
    radiance: vec3f,
    // The part of that which is the sky's reflection, and the share of mirrored light that reaches the eye.
    sky_reflection: vec3f,
    reflectance: vec3f,
}

// `position` is in pixels.
fn light_surface(s: Surface, position: vec2f) -> Lit {
    if s.unlit {
        return Lit(s.base_color.rgb, vec3f(0.0), vec3f(0.0));
    }
    let f0 = mix(vec3f(0.04), s.base_color.rgb, s.metallic);
    let diffuse = s.base_color.rgb * (1.0 - s.metallic);
    let v_h = saturate(dot(s.to_eye, normalize_or(s.to_eye + light.to_sun, s.normal)));
    let fresnel = mix(f0, vec3f(1.0), pow(1.0 - v_h, 5.0));
    let brdf = diffuse / PI * (1.0 - fresnel) + fresnel * ggx(s.normal, s.to_eye, light.to_sun, s.roughness);
    let direct = brdf * light.sun * saturate(dot(s.normal, light.to_sun));

    let grazing = pow(1.0 - saturate(dot(s.normal, s.to_eye)), 5.0);
    let mirrored = mix(f0, max(vec3f(1.0 - s.roughness), f0), grazing);
    let reflection = mirrored * sky_radiance(reflect(-s.to_eye, s.normal), s.roughness);
    let ambient = diffuse * (1.0 - mirrored) * sky_radiance(s.normal, 1.0) + reflection;
    let radiance = direct * sun_visibility(s, position) + ambient * s.occlusion + s.emissive;
    return Lit(radiance * light.exposure, reflection * s.occlusion * light.exposure, mirrored * s.occlusion);
}
