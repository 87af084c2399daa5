//! Which lamps get shadows, and the views that they need.

use std::f32::consts::{FRAC_PI_3, FRAC_PI_4};

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Quat, Vec3, Vec4};
use mastaba_systems::{Projection, packet::PlacedLamp};

use crate::{
    camera::Context,
    shaders::{SHADOW_BORDER, SHADOW_LAMP_MAPS},
    view::Lens,
};

/// Exposed light below this cannot be seen.
const FAINTEST: f32 = 1e-3;
/// A lamp's shadows fade in until it is this many times as important as the best lamp that has none.
const FADE: f32 = 1.3;
/// A spot wider than this is treated as a point.
const WIDEST_SPOT: f32 = FRAC_PI_3;
/// In the order in which `shadows.wgsl` numbers them.
const CUBE_FACES: [Vec3; 6] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z];

/// `LampMap` in `shadows.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct LampMapRecord {
    pub world_from_map: [[f32; 4]; 3],
    pub position: [f32; 3],
    pub lamp: u32,
    pub texel: f32,
    pub near: f32,
    pub strength: f32,
    pub faces: u32,
}

/// A lamp that asks for shadows and may light something in view.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    index: u32,
    lamp: PlacedLamp,
    /// From the camera.
    offset: Vec3,
    /// Metres to where its light can no longer be seen.
    reach: f32,
    importance: f32,
    strength: f32,
}

/// One of a lamp's maps.
pub(super) struct Face {
    pub lens: Lens,
    pub range: f32,
    /// Whether the camera can see anything that it covers.
    pub needed: bool,
    pub record: LampMapRecord,
}

/// Fills `chosen` with the most important lamps whose maps fit in the atlas.
pub(super) fn choose(chosen: &mut Vec<Candidate>, context: &Context<'_>, planes: &[Vec4; 6]) {
    let asking = (0..).zip(&context.scene.lights.lamps).filter(|(_, placed)| placed.lamp.shadows);
    chosen.clear();
    chosen.extend(asking.filter_map(|(index, lamp)| Candidate::new(index, lamp, context, planes)));
    chosen.sort_unstable_by(|a, b| b.importance.total_cmp(&a.importance).then(a.index.cmp(&b.index)));

    let mut maps = 0;
    let first_without = chosen.iter().position(|lamp| {
        maps += lamp.directions().len();
        maps > SHADOW_LAMP_MAPS as usize
    });
    if let Some(count) = first_without {
        let bar = chosen[count].importance;
        chosen.truncate(count);
        for lamp in chosen.iter_mut() {
            lamp.strength = ((lamp.importance / bar - 1.0) / (FADE - 1.0)).min(1.0);
        }
    }
    // A lamp then keeps its maps when only the ranking changes.
    chosen.sort_unstable_by_key(|lamp| lamp.index);
}

impl Candidate {
    fn new(index: u32, lamp: &PlacedLamp, context: &Context<'_>, planes: &[Vec4; 6]) -> Option<Self> {
        let brightness = lamp.lamp.intensity * lamp.lamp.color.max_element() * context.camera.camera.exposure;
        let reach = lamp.lamp.range.min((brightness / FAINTEST).sqrt());
        let offset = (lamp.position - context.camera.position).as_vec3();
        // It falls to nothing as the light leaves the view, so that no other lamp's shadows jump.
        let in_view =
            planes.iter().map(|plane| 1.0 + plane.dot(offset.extend(1.0)) / reach).fold(1.0, f32::min);
        let size_on_screen = reach / (offset.length() + 0.25 * reach);
        let importance = in_view * size_on_screen * brightness.sqrt();
        (importance > 0.0).then_some(Self { index, lamp: *lamp, offset, reach, importance, strength: 1.0 })
    }

    fn narrow_spot(&self) -> Option<f32> {
        self.lamp.lamp.spot.map(|spot| spot.outer_angle).filter(|&angle| angle <= WIDEST_SPOT)
    }

    fn directions(&self) -> &[Vec3] {
        if self.narrow_spot().is_some() { std::slice::from_ref(&self.lamp.direction) } else { &CUBE_FACES }
    }

    pub fn faces(&self, camera: Lens, planes: [Vec4; 6], side: u32) -> impl Iterator<Item = Face> {
        let half_angle = self.narrow_spot().unwrap_or(FRAC_PI_4).max(1e-3);
        let texel = 2.0 * half_angle.tan() / (side - 2 * SHADOW_BORDER) as f32;
        let spread = 0.5 * texel * side as f32;
        let range = self.lamp.lamp.range;
        // The camera's near plane hints at how small things are.
        let near = match camera.projection {
            Projection::Perspective { near, .. } => (0.5 * near).min(0.05),
            Projection::Orthographic { .. } => 0.05,
        }
        .min(0.01 * range);
        let projection = Projection::Perspective { vertical_fov: 2.0 * spread.atan(), near };

        self.directions().iter().map(move |&direction| {
            let rotation = Quat::from_rotation_arc(Vec3::NEG_Z, direction).normalize();
            let [right, up, back, _] = Mat4::from_quat(rotation).to_cols_array_2d();
            let touches = |plane: &Vec4| {
                let normal = rotation.inverse() * plane.truncate();
                let widest = spread * (normal.x.abs() + normal.y.abs()) - normal.z;
                plane.dot(self.offset.extend(1.0)) + self.reach * widest.clamp(0.0, 1.0) >= 0.0
            };
            let needed = planes.iter().all(touches);
            let record = LampMapRecord {
                world_from_map: [right, up, back],
                position: self.offset.into(),
                lamp: self.index,
                texel,
                near,
                strength: if needed { self.strength } else { 0.0 },
                faces: self.directions().len() as u32,
            };
            Face { lens: Lens { eye: self.lamp.position, rotation, projection }, range, needed, record }
        })
    }
}
