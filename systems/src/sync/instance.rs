//! From components to the record in a slot.

use glam::{Mat3A, Vec3A};
use hecs::Entity;

use super::{
    Problem,
    catalog::Catalog,
    placement::{Placement, in_range},
};
use crate::{
    Layers, MaterialHandle, MeshHandle, Shadows, Transform,
    limits::MAX_COORDINATE,
    packet::{Instance, split_position},
};

/// All that decides an instance's record, but for its transform and extras.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Look {
    pub mesh: MeshHandle,
    pub material: MaterialHandle,
    pub parent: Option<Entity>,
    /// [`Instance::flags`], and [`HIDDEN`].
    pub flags: u32,
}

/// A flag that never reaches a record.
const HIDDEN: u32 = 1 << 31;

#[inline]
pub(super) fn flags(layers: Layers, shadows: Shadows, billboard: bool, hidden: bool) -> u32 {
    let flag = |on: bool, flag: u32| if on { flag } else { 0 };
    u32::from(layers.0)
        | flag(!shadows.cast, Instance::CASTS_NO_SHADOW)
        | flag(!shadows.receive, Instance::RECEIVES_NO_SHADOW)
        | flag(billboard, Instance::BILLBOARD)
        | flag(hidden, HIDDEN)
}

/// An instance's record without extras, or `None` if it is hidden.
#[inline(always)]
pub(super) fn describe(
    catalog: &Catalog,
    look: &Look,
    transform: &Transform,
    parent: Option<&Result<Placement, Problem>>,
) -> Result<Option<Instance>, Problem> {
    if look.flags & HIDDEN != 0 {
        return Ok(None);
    }
    let (basis, position) = match parent {
        Some(Err(problem)) => return Err(*problem),
        Some(Ok(parent)) if parent.hidden => return Ok(None),
        Some(Ok(parent)) => {
            let affine = parent.child(transform, false)?.world_from_local;
            (affine.matrix3.as_mat3().to_cols_array(), affine.translation)
        }
        // Most instances have no parent, and single precision is all that their basis needs.
        None => {
            let (rotation, scale) = (Mat3A::from_quat(transform.unit_rotation()), transform.scale);
            let axes = [rotation.x_axis * scale.x, rotation.y_axis * scale.y, rotation.z_axis * scale.z];
            let [x, y, z] = axes.map(|axis| axis.abs().cmple(Vec3A::splat(MAX_COORDINATE as f32)));
            if !(x & y & z).all() || !in_range(transform.translation) {
                return Err(Problem::InvalidTransform);
            }
            (Mat3A::from_cols(axes[0], axes[1], axes[2]).to_cols_array(), transform.translation)
        }
    };
    catalog.mesh(look.mesh).ok_or(Problem::StaleMesh)?;
    if !catalog.has_material(look.material) {
        return Err(Problem::StaleMaterial);
    }
    let (cell, fraction) = split_position(position);
    let (mesh, material) = (look.mesh.index, look.material.index);
    Ok(Some(Instance { basis, cell, fraction, mesh, material, flags: look.flags, extras: 0 }))
}
