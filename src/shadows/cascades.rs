//! Where the sun's maps go.
//!
//! Each cascade shades a cube that glides along with the camera. Its map is a little larger than that and
//! moves in steps of many whole texels, so edges hold still and the map can be kept from one step to the next.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat3, Quat, Vec3};
use mastaba_systems::Projection;

use crate::{
    shaders::{SHADOW_BLEND_PERCENT, SHADOW_BORDER, SHADOW_CASCADES},
    view::{Lens, Request},
};

/// How far ahead each cascade reaches, as a share of the shadow distance.
const SHARES: [f32; SHADOW_CASCADES as usize] = [0.015, 0.037, 0.091, 0.225, 1.0];
/// How far ahead of a perspective camera a cube's middle is, in radii. The eye is just inside it.
const LEAD: f32 = 0.8;
/// A map moves this share of its side at a time.
const STEP: f32 = 1.0 / 16.0;
/// Metres from the back of a map to its front. Depth is a float that is 0 at the back, behind the receivers,
/// so it is as precise among them however far the front is.
pub(super) const DEPTH_RANGE: f32 = (1u64 << 32) as f32;

/// `Cascade` in `shadows.wgsl`. Places are relative to the camera, along the sun's axes.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct CascadeRecord {
    pub map_center: [f32; 3],
    pub texel: f32,
    pub cube_center: [f32; 3],
    pub radius: f32,
}

/// World from sun. It looks along the light.
pub(super) fn sun_rotation(to_sun: Vec3) -> Quat {
    // Oblique to the axes that buildings follow, or a wall's whole shadow would be off by half a texel.
    let up = Vec3::new(0.31, 0.0, 0.95).reject_from(to_sun);
    let up = if up.length() > 0.01 { up.normalize() } else { to_sun.any_orthonormal_vector() };
    Quat::from_mat3(&Mat3::from_cols(up.cross(to_sun), up, to_sun)).normalize()
}

/// From the finest to the coarsest.
pub(super) fn cascades(
    camera: Request,
    rotation: Quat,
    distance: f32,
    side: u32,
) -> impl Iterator<Item = (Lens, CascadeRecord)> {
    let world_from_sun = rotation.as_dquat().normalize();
    let eye = world_from_sun.inverse() * camera.lens.eye;
    let forward = rotation.inverse() * camera.lens.rotation * Vec3::NEG_Z;
    cubes(camera, distance).map(move |(ahead, radius)| {
        let side = side as f32;
        let texel = 2.0 * radius / (side * (1.0 - STEP) - 2.0 * SHADOW_BORDER as f32);
        let step = f64::from(texel * side * STEP);
        let center: DVec3 = ((eye + (forward * ahead).as_dvec3()) / step).round() * step;
        let (height, far) = (texel * side, 0.5 * texel * side);
        let projection = Projection::Orthographic { height, near: far - DEPTH_RANGE, far };
        let record = CascadeRecord {
            map_center: (center - eye).as_vec3().into(),
            texel,
            cube_center: (forward * ahead).into(),
            radius,
        };
        (Lens { eye: world_from_sun * center, rotation, projection }, record)
    })
}

/// How far ahead of the camera each cube's middle is, and half its side.
fn cubes(camera: Request, distance: f32) -> impl Iterator<Item = (f32, f32)> {
    let unblended = 1.0 - SHADOW_BLEND_PERCENT as f32 / 100.0;
    let mut covered = 0.0;
    SHARES.into_iter().map_while(move |share| match camera.lens.projection {
        // The field of view plays no part, so zooming disturbs nothing.
        Projection::Perspective { near, .. } => {
            let radius = share * distance / (LEAD + unblended);
            Some((near + LEAD * radius, radius))
        }
        // The view is a box, which is cut into lengths no shorter than it is wide.
        Projection::Orthographic { height, near, far } => {
            let diagonal = height * camera.size.as_vec2().length() / camera.size.y as f32;
            let (start, length) = (covered, distance.min(far - near));
            covered = (share * length).max(start + diagonal).min(length);
            let radius = 0.5 * diagonal.hypot(covered - start) / unblended;
            // In steps, so that zooming does not make edges crawl.
            let radius = (0.25 * (4.0 * radius.log2()).ceil()).exp2();
            (start < length).then_some((near + 0.5 * (start + covered), radius))
        }
    })
}
