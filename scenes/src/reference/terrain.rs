//! One mesh of mountains that runs from under the camera to the horizon.

use glam::{Vec2, Vec3, vec2, vec3};
use mastaba_systems::{AssetError, Camera, Material, Sun};

use super::kit::{CameraPath, Shape, Stage, fractal, ramp, rgb};
use crate::Scene;

/// Metres along each side.
const EXTENT: f32 = 6000.0;
/// Points along each side for ten million triangles.
const POINTS: usize = 2238;
/// Any more would pass the limit on one mesh's triangles.
const MOST_POINTS: usize = 5793;

pub fn build(mut stage: Stage) -> Result<Scene, AssetError> {
    let (points, seed) = (stage.rows(POINTS).clamp(64, MOST_POINTS), stage.options.seed);
    let mesh = Shape::build(|s| {
        s.dense_surface([points; 2], false, |column, row| {
            let across = vec2(column as f32, row as f32) / (points - 1) as f32 - 0.5;
            point(seed, across * vec2(EXTENT, -EXTENT))
        });
    });
    stage.place_unique(mesh, Material { specular: 0.2, ..Material::default() })?;

    stage.sun([-0.75, 0.45, 0.3], Sun::default());
    let path = [
        (0.0, [0.0, 32.0, 2700.0], [60.0, 120.0, 1700.0]),
        (20.0, [0.0, 45.0, 2000.0], [-120.0, 130.0, 1000.0]),
        (40.0, [0.0, 520.0, 1500.0], [0.0, 330.0, 500.0]),
    ];
    Ok(stage.film(Camera::default(), CameraPath::new(path)))
}

/// Position and colour. A valley along X = 0, whose floor is below 25 m, leaves room for the camera.
fn point(seed: u64, at: Vec2) -> (Vec3, Vec3) {
    let (ridges, rough) = (1.0 - 2.0 * fractal(seed, at / 1300.0, 4).abs(), fractal(seed ^ 1, at / 170.0, 6));
    let mountain = ramp(40.0, 1100.0, at.x.abs()).max(ramp(600.0, -1800.0, at.y));
    let y = mountain * (ridges * ridges * 680.0 + rough * 60.0) + rough * 22.0;
    let level = y + rough * 160.0;
    let color = rgb(0x64803c).lerp(rgb(0x7c7468), ramp(60.0, 260.0, level));
    (vec3(at.x, y, at.y), color.lerp(rgb(0xf4f4f8), ramp(430.0, 520.0, level)))
}
