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
    let (h, color) = ((v + l).normalize(), material.base_color.truncate());
    let fresnel = |f0: Vec3| f0 + (1.0 - f0) * (1.0 - v.dot(h)).powi(5);
    let specular = lobe(material.roughness, v, l);
    let f0 = ((material.ior - 1.0) / (material.ior + 1.0)).powi(2);
    let dielectric = (1.0 - f0) * color / PI + fresnel(Vec3::splat(f0)) * specular;
    let base = dielectric.lerp(fresnel(color) * specular, material.metallic);
    if material.clearcoat == 0.0 {
        return base * l.z;
    }
    let coat = material.clearcoat * (0.04 + 0.96 * (1.0 - v.z).powi(5));
    base.lerp(Vec3::splat(lobe(material.clearcoat_roughness, v, l)), coat) * l.z
}

fn lobe(roughness: f32, v: Vec3, l: Vec3) -> f32 {
    let (h, alpha2) = ((v + l).normalize(), roughness.powi(4));
    let distribution = alpha2 / (PI * (h.z * h.z * (alpha2 - 1.0) + 1.0).powi(2));
    let root = |cosine: f32| (alpha2 + (1.0 - alpha2) * cosine * cosine).sqrt();
    distribution / ((l.z + root(l.z)) * (v.z + root(v.z)))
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
