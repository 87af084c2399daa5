//! Finds the cameras to draw.

use std::f32::consts::PI;

use glam::{DMat3, DQuat, Quat, Vec2};
use hecs::{Entity, World};

use super::{
    Problem, SyncError,
    ancestors::{Ancestors, Links},
    catalog::Catalog,
    placement::{Link, LinkQuery, Placement},
    problem::{Problems, check},
};
use crate::{Camera, Projection, Viewport, packet::PlacedCamera};

/// Lists the valid cameras in drawing order, and fails unless one draws to the renderer's target.
pub(super) fn gather(
    world: &World,
    links: &Links,
    ancestors: &mut Ancestors,
    cameras: &mut Vec<PlacedCamera>,
    problems: &mut Problems,
) -> Result<(), SyncError> {
    let mut error = SyncError::NoCamera;
    for (entity, &camera, link) in &mut world.query::<(Entity, &Camera, LinkQuery)>() {
        let placed = ancestors.place_unscaled(links, Link::new(link));
        match placed.and_then(|placement| placement.map(|it| place(entity, camera, &it)).transpose()) {
            Ok(placed) => cameras.extend(placed),
            Err(problem) => {
                problems.push(entity, problem);
                if camera.target.is_none() {
                    error = SyncError::UnusableCamera(entity, problem);
                }
            }
        }
    }
    cameras.sort_unstable_by_key(|it| (it.camera.target.is_none(), it.camera.order, it.entity.id()));
    cameras.last().filter(|last| last.camera.target.is_none()).map(drop).ok_or(error)
}

/// Fills in the index of each target, and leaves out the cameras whose target is gone or not yet built.
pub(super) fn find_targets(cameras: &mut Vec<PlacedCamera>, catalog: &Catalog, problems: &mut Problems) {
    cameras.retain_mut(|placed| {
        let Some(target) = placed.camera.target else { return true };
        match catalog.texture(target) {
            Some(index) => placed.target = index,
            None => problems.push(placed.entity, Problem::StaleTarget),
        }
        placed.target != 0
    });
}

fn place(entity: Entity, camera: Camera, placement: &Placement) -> Result<PlacedCamera, Problem> {
    validate(&camera)?;
    let rotation = upright(placement.world_from_local.matrix3).ok_or(Problem::InvalidTransform)?;
    Ok(PlacedCamera { entity, camera, position: placement.world_from_local.translation, rotation, target: 0 })
}

/// The rotation with the basis's Z, and its Y as near as can be. An ancestor may have sheared the basis.
fn upright(basis: DMat3) -> Option<Quat> {
    let back = basis.z_axis.try_normalize()?;
    let right = basis.y_axis.cross(back).try_normalize()?;
    Some(DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)).as_quat())
}

fn validate(camera: &Camera) -> Result<(), Problem> {
    let positive = |value: f32| value.is_normal() && value > 0.0;
    match camera.projection {
        Projection::Perspective { vertical_fov, near } => check([
            ("field of view", positive(vertical_fov) && vertical_fov < PI),
            ("near plane", positive(near)),
        ]),
        Projection::Orthographic { height, near, far } => check([
            ("height", positive(height)),
            ("near plane", near.is_finite()),
            ("far plane", positive(far - near)),
        ]),
    }?;
    let Viewport { min, max } = camera.viewport;
    check([
        ("exposure", camera.exposure.is_finite() && camera.exposure >= 0.0),
        ("viewport", (min.cmpge(Vec2::ZERO) & min.cmplt(max) & max.cmple(Vec2::ONE)).all()),
    ])
}
