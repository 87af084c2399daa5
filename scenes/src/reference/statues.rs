//! Ranks of one very dense statue.

use std::f32::consts::TAU;

use glam::{FloatExt, Quat, Vec2, Vec3, vec2, vec3};
use mastaba_systems::{AssetError, Camera, Material, Sun, Transform};

use super::kit::{CameraPath, Dice, Stage, compass, fractal, grid, ramp, rgb};
use crate::Scene;

const PITCH: f32 = 4.0;
/// The (radius, height) of a robed figure on a plinth, at even steps along the mesh.
#[rustfmt::skip]
const PROFILE: [(f32, f32); 24] = [
    (0.85, -0.1), (0.85, 0.2), (0.85, 0.25), (0.65, 0.3), (0.62, 0.8), (0.8, 0.85), (0.8, 1.0), (0.45, 1.0),
    (0.56, 1.1), (0.48, 1.5), (0.44, 1.9), (0.43, 2.3), (0.3, 2.65), (0.42, 2.95), (0.5, 3.2), (0.42, 3.34),
    (0.1, 3.38), (0.1, 3.5), (0.2, 3.58), (0.23, 3.78), (0.15, 3.95), (0.0, 3.97), (0.0, 3.97), (0.0, 3.97),
];

pub fn build(mut stage: Stage) -> Result<Scene, AssetError> {
    // Above size 1 there are more statues, not finer ones.
    let (side, seed) = (stage.rows(708).clamp(16, 708), stage.options.seed);
    let statue = stage.shape(|s| {
        s.dense_surface([side, side], true, |column, row| {
            (point(seed, TAU * column as f32 / side as f32, row as f32 / (side - 1) as f32), Vec3::ONE)
        });
    })?;
    let marble = stage.material(Material { roughness: 0.45, ..Material::matte(rgb(0xe8e2d4)) })?;
    let bronze =
        stage.material(Material { metallic: 1.0, roughness: 0.4, ..Material::matte(rgb(0xc08c50)) })?;
    let rows = stage.rows(100);
    for at in grid(rows, PITCH) {
        let turn = Quat::from_rotation_y(stage.rng.between(-0.6, 0.6));
        let material = stage.rng.pick(&[marble, marble, marble, bronze]);
        stage.place(Transform::at(vec3(at.x, 0.0, at.y)).with_rotation(turn), statue, material);
    }
    let half = rows as f32 * PITCH / 2.0;
    stage.ground(half * 20.0, rgb(0x8c8474))?;

    stage.sun([-0.7, 0.5, 0.5], Sun::default());
    // Down an aisle, and then up over the heads.
    let aisle = if rows.is_multiple_of(2) { 0.0 } else { PITCH / 2.0 };
    let path = [
        (0.0, [aisle, 2.6, half + 3.0], [aisle + 3.0, 2.6, half - 6.0]),
        (10.0, [aisle, 2.6, half * 0.85], [aisle + 3.0, 2.6, half * 0.85 - 9.0]),
        (20.0, [aisle, 6.0 + half * 0.1, half * 0.8], [half * 0.2, 0.0, half * 0.3 - 9.0]),
    ];
    Ok(stage.film(Camera::default(), CameraPath::new(path)))
}

/// The point at `angle` round the statue and the share `up` along its profile.
fn point(seed: u64, angle: f32, up: f32) -> Vec3 {
    // A quadratic B-spline rounds the profile.
    let along = up * (PROFILE.len() - 3) as f32;
    let [a, b, c] = [0, 1, 2].map(|next| Vec2::from(PROFILE[along as usize + next]));
    let t = along.fract();
    let [radius, y] = a.midpoint(b).lerp(b, t).lerp(b.lerp(b.midpoint(c), t), t).to_array();

    let (out, figure) = (compass(angle), ramp(1.0, 1.15, y));
    let robe = figure * ramp(3.35, 2.9, y);
    let drape = fractal(seed, vec2(out.x * 1.5 + y * 0.4, out.z * 1.5 + y * 0.7), 3);
    let folds =
        (angle * 13.0 + y * 2.5 + drape * 7.0).sin() * 0.09 + (angle * 41.0 - drape * 16.0).sin() * 0.015;
    let flutes = ramp(0.3, 0.4, y) * ramp(0.8, 0.7, y) * (angle * 24.0).cos() * 0.025;
    let sway = Vec3::X * figure * 0.09 * ((y - 1.0) * 2.4).sin();
    let flatten = vec3(1.0, 1.0, 1.0.lerp(0.68, figure * ramp(3.5, 3.3, y)));
    out * flatten * radius * (1.0 + robe * folds + flutes) + sway + Vec3::Y * y
}
