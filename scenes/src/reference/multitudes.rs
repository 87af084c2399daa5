//! Very many small things and no occluders, where occlusion culling can only cost.

use std::f64::consts::TAU;

use glam::{DVec3, Vec3, vec3};
use mastaba_systems::{AssetError, Camera, Mesh, Sun, Transform};

use super::kit::{CameraPath, Dice, Stage, compass, grid, rgb};
use crate::Scene;

/// A shell of cubes round a camera that turns.
pub fn cubes(mut stage: Stage) -> Result<Scene, AssetError> {
    let (count, cube, colors) =
        (stage.amount(1_000_000), stage.assets.add_mesh(Mesh::cube())?, stage.rainbow(8)?);
    // The shell grows with the count, so that the cubes stay the same distance apart.
    let (radius, golden_angle) = (0.5 * (count.max(100) as f64).sqrt(), TAU * (1.5 - 1.25f64.sqrt()));
    for i in 0..count {
        let y = 1.0 - 2.0 * (i as f64 + 0.5) / count as f64;
        let ((x, z), level) = ((golden_angle * i as f64).sin_cos(), (1.0 - y * y).sqrt());
        let at = Transform::at(DVec3::new(x * level, y, z * level) * radius).looking_at(DVec3::ZERO);
        let color = stage.rng.pick(&colors);
        stage.place(at, cube, color);
    }
    stage.sun([0.3, 0.6, 0.7], Sun::default());
    let look = |second: u8| {
        let turn = f32::from(second) * 0.15;
        (f32::from(second), [0.0; 3], (Vec3::Y * 0.6 * turn.sin() - compass(turn)).into())
    };
    Ok(stage.film(
        Camera::perspective(45f32.to_radians()),
        CameraPath::new((0..=40).map(look).collect::<Vec<_>>()),
    ))
}

/// Pebbles on flat ground, all in view from high above.
pub fn field(mut stage: Stage) -> Result<Scene, AssetError> {
    let (rows, pebble, colors) =
        (stage.rows(500), stage.assets.add_mesh(Mesh::sphere(4))?, stage.rainbow(8)?);
    for at in grid(rows, 1.5) {
        let color = stage.rng.pick(&colors);
        stage.place(Transform::at(vec3(at.x, 0.2, at.y)).with_scale([1.0, 0.5, 1.0]), pebble, color);
    }
    let width = rows as f32 * 1.5;
    stage.ground(width * 4.0, rgb(0x55603f))?;
    stage.sun([-0.4, 0.8, 0.4], Sun::default());
    let from = |x: f32| (vec3(x, 0.85, 0.6) * width).into();
    let target = [0.0, 0.0, 0.08 * width];
    Ok(stage
        .film(Camera::default(), CameraPath::new([(0.0, from(-0.05), target), (10.0, from(0.05), target)])))
}
