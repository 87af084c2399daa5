//! Square pictures whose pixels can be predicted, and the light that those pixels show.

use mastaba::{
    Image, Material, MeshHandle, Transform,
    glam::{DVec3, Vec3},
    hecs::Entity,
};

use crate::rig::Rig;

/// Pixels along each side of most pictures here.
pub const SIDE: u32 = 64;

/// Places a quad so that it fills a rectangle of a square picture, given in shares of its side from the top left.
pub fn over(left: f32, top: f32, right: f32, bottom: f32, distance: f32) -> Transform {
    let side = 2.0 * distance * 30f32.to_radians().tan();
    let middle = Vec3::new((left + right - 1.0) / 2.0 * side, (1.0 - top - bottom) / 2.0 * side, -distance);
    Transform::at(DVec3::from(middle)).with_scale([(right - left) * side, (bottom - top) * side, 1.0])
}

pub fn filling(distance: f32) -> Transform {
    over(0.0, 0.0, 1.0, 1.0, distance)
}

pub fn spawn(rig: &mut Rig, transform: Transform, mesh: MeshHandle, material: Material) -> Entity {
    rig.world.spawn((transform, mesh, rig.assets.add_material(material).unwrap()))
}

pub fn spawn_quad(rig: &mut Rig, transform: Transform, material: Material) -> Entity {
    spawn(rig, transform, rig.quad, material)
}

/// A pixel as linear light.
pub fn light_at(image: &Image, x: u32, y: u32) -> Vec3 {
    Vec3::from_slice(&image.pixel(x, y).map(|byte| f32::from(byte) / 255.0))
        .map(|shown| if shown <= 0.04045 { shown / 12.92 } else { ((shown + 0.055) / 1.055).powf(2.4) })
}

#[track_caller]
pub fn assert_light(image: &Image, x: u32, y: u32, expected: impl Into<Vec3>) {
    let (found, expected) = (light_at(image, x, y), expected.into());
    assert!(found.abs_diff_eq(expected, 0.01), "pixel ({x}, {y}) is {found}, not {expected}");
}

pub fn pixels(image: &Image) -> impl Iterator<Item = (u32, u32)> + use<> {
    let width = image.width;
    (0..image.height).flat_map(move |y| (0..width).map(move |x| (x, y)))
}

/// The direction in which the rig's camera sees the middle of a pixel, with a z of -1.
pub fn sight_line(image: &Image, x: u32, y: u32) -> Vec3 {
    let across =
        |pixel: u32| (2.0 * (pixel as f32 + 0.5) / image.width as f32 - 1.0) * 30f32.to_radians().tan();
    Vec3::new(across(x), -across(y), -1.0)
}
