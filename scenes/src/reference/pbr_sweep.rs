//! Spheres that grow rougher to the right and more metallic upwards.

use glam::{Vec3, vec3};
use mastaba_systems::{AssetError, Camera, Material, Mesh, Sun, Transform};

use super::kit::{CameraPath, Shape, Stage, grid, rgb};
use crate::Scene;

pub fn build(mut stage: Stage) -> Result<Scene, AssetError> {
    let (rows, sphere) = (stage.rows(7), stage.assets.add_mesh(Mesh::sphere(24))?);
    let (half, last) = (rows as f32 * 0.6, (rows - 1) as f32);
    for (i, at) in grid(rows, 1.2).enumerate() {
        let (roughness, metallic) = ((i % rows) as f32 / last, (i / rows) as f32 / last);
        let material = stage.material(Material { roughness, metallic, ..Material::matte(rgb(0xe8a060)) })?;
        stage.place(Transform::at(at.extend(0.0)), sphere, material);
        // Each has a twin that the wall hides.
        stage.place(Transform::at(at.extend(-6.0)), sphere, material);
    }
    let corner = vec3(half + 1.0, half + 0.4, 0.2);
    let wall = Shape::build(|s| s.block(-corner - Vec3::Z, corner - Vec3::Z));
    stage.place_unique(wall, Material::matte(rgb(0x585c64)))?;

    stage.sun([-0.4, 0.5, 0.8], Sun::default());
    let path = [(0.0, [0.0, 0.0, half * 4.4], [0.0; 3]), (6.0, [half, half * 0.3, half * 4.2], [0.0; 3])];
    Ok(stage.film(Camera::perspective(30f32.to_radians()), CameraPath::new(path)))
}
