//! Scenes that test how textures are stored and filtered.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine2, Quat, Vec2, Vec3};
use mastaba_systems::{AssetError, Camera, Map, MapKind, Material, Mesh, Sun, Texture, Transform, Wrap};
use rayon::prelude::*;

use super::kit::{CameraPath, Stage, grid, hue, picture};
use crate::Scene;

/// A wall of tiles, each with a texture of its own.
pub fn wall(mut stage: Stage) -> Result<Scene, AssetError> {
    let (rows, quad) = (stage.rows(100), stage.assets.add_mesh(Mesh::quad())?);
    let textures: Vec<_> = (0..rows * rows).into_par_iter().map(|number| tile(number, rows)).collect();
    for (at, texture) in grid(rows, 1.05).zip(textures) {
        let map = Map::new(MapKind::BaseColor, stage.assets.add_texture(texture)?);
        let material = stage.material(Material::default().with_map(Map { wrap: [Wrap::Clamp; 2], ..map }))?;
        // Stretched to the shape of a screen, so that the whole wall fills it.
        let transform = Transform::at((at * Vec2::new(1.75, 1.0)).extend(0.0)).with_scale([1.75, 1.0, 1.0]);
        stage.place(transform, quad, material);
    }
    stage.sun([0.2, 0.3, 0.9], Sun::default());
    let far = rows as f32 * 0.93;
    let path = [(0.0, [0.0, 0.0, far], [0.0; 3]), (20.0, [-0.2 * far, 0.0, 1.0 + 0.04 * far], [0.0; 3])];
    Ok(stage.film(Camera::default(), CameraPath::new(path)))
}

/// Rings or stripes, over the tile's number in binary, which makes each texture distinct.
fn tile(number: usize, rows: usize) -> Texture {
    let color = hue((number % rows + number / rows) as f32 / rows as f32);
    let (across, waves) = (Vec2::from_angle(number as f32), (2 + number % 5) as f32);
    picture(64, |at| {
        let along = if number.is_multiple_of(3) { at.distance(Vec2::splat(0.5)) } else { at.dot(across) };
        let pattern = color * (0.85 + 0.3 * (along * waves * TAU).sin());
        let bit = (number >> (at.x * 32.0) as u32) & 1;
        if at.y > 0.9 { Vec3::splat(bit as f32) } else { pattern }.extend(1.0)
    })
}

/// A glossy checker floor, 100 m square, seen from knee height.
pub fn minification(mut stage: Stage) -> Result<Scene, AssetError> {
    let checker =
        picture(256, |at| Vec3::splat(if (at.x < 0.5) == (at.y < 0.5) { 0.92 } else { 0.1 }).extend(1.0));
    let map = Map::new(MapKind::BaseColor, stage.assets.add_texture(checker)?);
    let map = Map { transform: Affine2::from_scale(Vec2::splat(100.0)), ..map };
    let material = stage.material(Material { roughness: 0.2, ..Material::default() }.with_map(map))?;
    let level = Transform::IDENTITY.with_rotation(Quat::from_rotation_x(-FRAC_PI_2));
    stage.place(level.with_scale(Vec3::splat(100.0)), stage.assets.add_mesh(Mesh::quad())?, material);
    stage.sun([0.3, 0.35, -0.9], Sun::default());
    let path = [(0.0, [0.0, 0.8, 46.0], [0.0, -0.8, 36.0]), (10.0, [0.0, 0.8, 42.0], [4.0, -0.8, 32.0])];
    Ok(stage.film(Camera::default(), CameraPath::new(path)))
}
