//! glTF's BRDF and KHR_lights_punctual on the CPU, as their specifications write them.

use std::f32::consts::PI;

use mastaba::{Lamp, Material, Transform, glam::Vec3};

/// The radiance toward `v` for each lux from `l`, on a surface that faces +Z.
///
/// It has one bounce, and a diffuse part that loses what the Fresnel term takes head on. The renderer's
/// further bounces add under 3% to this while roughness is at most 0.4, or the surface is no metal.
pub fn scattered(material: &Material, v: Vec3, l: Vec3) -> Vec3 {
    if l.z <= 0.0 {
        return Vec3::ZERO;
    }
    let (h, alpha2, color) =
        ((v + l).normalize(), material.roughness.powi(4), material.base_color.truncate());
    let distribution = alpha2 / (PI * (h.z * h.z * (alpha2 - 1.0) + 1.0).powi(2));
    let root = |cosine: f32| (alpha2 + (1.0 - alpha2) * cosine * cosine).sqrt();
    let visibility = 1.0 / ((l.z + root(l.z)) * (v.z + root(v.z)));
    let fresnel = |f0: Vec3| f0 + (1.0 - f0) * (1.0 - v.dot(h)).powi(5);
    let specular = distribution * visibility;
    let dielectric = 0.96 * color / PI + fresnel(Vec3::splat(0.04)) * specular;
    dielectric.lerp(fresnel(color) * specular, material.metallic) * l.z
}

/// The direction from a point to a lamp, and the lux there on a surface that faces it.
pub fn lamplight(place: &Transform, lamp: &Lamp, point: Vec3) -> (Vec3, Vec3) {
    let (l, distance) = (place.translation.as_vec3() - point).normalize_and_length();
    let window = (1.0 - (distance / lamp.range).powi(4)).clamp(0.0, 1.0);
    let cone = lamp.spot.map_or(1.0, |spot| {
        let (inner, outer) = (spot.inner_angle.cos(), spot.outer_angle.cos());
        ((l.dot(place.rotation * Vec3::Z) - outer) / (inner - outer)).clamp(0.0, 1.0).powi(2)
    });
    (l, lamp.color * lamp.intensity * window * cone / (distance * distance))
}
