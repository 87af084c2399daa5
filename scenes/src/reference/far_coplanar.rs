//! Two planes 1 cm apart, 2 km off, at a grazing angle. With too little depth precision, the red
//! one shows through the green one instead of only round it.

use glam::{Vec3, vec3};
use mastaba_systems::{AssetError, Camera, Material, Mesh, Sun, Transform};

use super::kit::{CameraPath, Shape, Stage, spread};
use crate::Scene;

/// The middle of the upper plane: 2 km from the camera, and 5° below it.
const MIDDLE: Vec3 = Vec3::new(0.0, -174.3, -1992.4);
const GAP: f32 = 0.01;
/// In a picture 180 pixels high this makes the gap 1/20 of a pixel, well above the 1/256 to which
/// a rasteriser snaps corners.
const FIELD_OF_VIEW: f32 = 1f32.to_radians();

pub fn build(mut stage: Stage) -> Result<Scene, AssetError> {
    let planes = [(0.0, 20.0, 130.0, vec3(0.05, 0.6, 0.1)), (GAP, 25.0, 170.0, vec3(0.8, 0.05, 0.05))];
    for (below, x, z, color) in planes {
        let (mesh, material) = (Shape::build(|s| s.floor([-x, -z], [x, z], 0.0)), Material::unlit(color));
        let transform = Transform::at(MIDDLE.as_dvec3() - Vec3::Y.as_dvec3() * f64::from(below));
        stage.place(transform, stage.assets.add_mesh(mesh)?, stage.material(material)?);
    }

    // One row of cubes stands on the planes, and another is hidden far behind them.
    let (cube, blue) =
        (stage.assets.add_mesh(Mesh::cube())?, stage.material(Material::matte([0.1, 0.2, 0.8]))?);
    for x in spread(5, 20.0) {
        stage.place(Transform::at(MIDDLE + vec3(x, 0.4, -110.0)), cube, blue);
        stage.place(Transform::at(MIDDLE * 1.25 + Vec3::X * x), cube, blue);
    }

    stage.sun([0.4, 0.8, 0.5], Sun::default());
    let path = [(0.0, [-25.0, 0.0, 0.0], MIDDLE.into()), (8.0, [25.0, 0.0, 0.0], MIDDLE.into())];
    Ok(stage.film(Camera::perspective(FIELD_OF_VIEW), CameraPath::new(path)))
}
