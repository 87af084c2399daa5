//! The message from the simulation to the render thread: what changed, and what to look at.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Quat, Vec3};
use hecs::Entity;

pub use crate::environment::{Glare, Panorama, PanoramaPicture};
use crate::{Camera, Lamp, Material, Sky, Sun, Texture, geometry::Geometry};

/// Slots in a group. A group is culled as one before its instances are, so its slots go to neighbours.
pub const GROUP_SLOTS: u32 = 64;

/// One frame's changes. Packets are recycled, so a steady frame allocates nothing.
#[derive(Debug, Default)]
pub struct FramePacket {
    /// Counts from 0.
    pub frame: u64,
    /// Instances that were added, changed or removed. A removed one is all zeros.
    pub instances: Writes<Instance>,
    /// The groups that those instances are in, and those whose extras changed, each once.
    pub changed_groups: Vec<u32>,
    /// Changed units of the extras heap: see [`Instance::extras`].
    pub extras: Writes<[f32; 4]>,
    /// Meshes by table index; `None` frees one. Index 0 is never used.
    pub meshes: Vec<(u32, Option<Arc<Geometry>>)>,
    /// Materials by table index. Index 0 is the default material.
    pub materials: Vec<(u32, MaterialUpdate)>,
    /// Textures by table index; `None` frees one. Index 0 is never used.
    pub textures: Vec<(u32, Option<Arc<Texture>>)>,
    /// The cameras to draw: those with a texture as target first, then by rising order.
    pub cameras: Vec<PlacedCamera>,
    /// The sun, and the unit direction toward it.
    pub sun: Option<(Sun, Vec3)>,
    /// The sky.
    pub sky: Sky,
    /// Whether `lamps` replaces the last list.
    pub lamps_changed: bool,
    /// Every lamp that shines, if any changed.
    pub lamps: Vec<PlacedLamp>,
    /// The size of the whole scene after these changes.
    pub totals: Totals,
}

/// Records to write into a table. No index occurs twice, so they may be written in any order.
#[derive(Debug, Default)]
pub struct Writes<T> {
    /// Where each record goes.
    pub indices: Vec<u32>,
    /// As many as there are indices.
    pub records: Vec<T>,
}

impl<T> Writes<T> {
    /// Adds a record.
    #[inline(always)]
    pub fn push(&mut self, index: u32, record: T) {
        self.records.push(record);
        self.indices.push(index);
    }

    /// Empties the list and keeps its memory.
    pub fn clear(&mut self) {
        self.indices.clear();
        self.records.clear();
    }
}

/// The size of the whole scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// Entities with a mesh, hidden ones included.
    pub instances: u32,
    /// Entities that cannot be drawn because something about them is invalid.
    pub skipped: u32,
    /// Every slot in use is in a group below this.
    pub groups: u32,
    /// Every unit in use in the extras heap is below this.
    pub extras: u32,
    /// Clusters of all instances, at all levels. No view can list more.
    pub clusters: u64,
    /// Whether any instance has a pose.
    pub posed: bool,
    /// Assets that are still being built in the background.
    pub assets_building: u32,
}

/// An instance as `shaders/scene.wgsl` reads it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Instance {
    /// The columns of the world-from-mesh matrix, without its translation.
    pub basis: [f32; 9],
    /// The position, rounded to whole metres. The GPU subtracts the camera's exactly.
    pub cell: [i32; 3],
    /// What that rounding left.
    pub fraction: [f32; 3],
    /// An index into the mesh table, or 0 if there is nothing to draw.
    pub mesh: u32,
    /// An index into the material table.
    pub material: u32,
    /// The layers in the low 16 bits, then the flags below.
    pub flags: u32,
    /// Where its extras start, or 0 if it has none. They are 16-byte units: the tint; the user data; and
    /// if it is posed, the least corner of its bounds with the number of morph weights (as a float), the
    /// greatest corner with the number of joints, the weights four to a unit, and three rows for each
    /// joint. Each number is either 0 or what the mesh needs.
    pub extras: u32,
}

impl Instance {
    /// It casts no shadow.
    pub const CASTS_NO_SHADOW: u32 = 1 << 16;
    /// It receives no shadow.
    pub const RECEIVES_NO_SHADOW: u32 = 1 << 17;
    /// Its basis is relative to the camera's.
    pub const BILLBOARD: u32 = 1 << 18;
    /// Its extras hold a pose.
    pub const POSED: u32 = 1 << 19;
}

/// Splits a position within [`MAX_COORDINATE`](crate::limits::MAX_COORDINATE) into [`Instance::cell`] and
/// [`Instance::fraction`]. Halves round up, so moving by whole metres changes only the cell.
#[inline(always)]
pub fn split_position(position: DVec3) -> ([i32; 3], [f32; 3]) {
    let (x, y, z) =
        (split_coordinate(position.x), split_coordinate(position.y), split_coordinate(position.z));
    ([x.0 as i32, y.0 as i32, z.0 as i32], [x.1 as f32, y.1 as f32, z.1 as f32])
}

/// Its sum with a number below 2^51 has no bits left for a fraction, so the addition itself rounds, and the
/// sum's bits count whole numbers. `f64::round` is a library call on x86.
pub(crate) const ROUNDER: f64 = (3u64 << 51) as f64;

/// The nearest whole number, and what is left.
#[inline(always)]
fn split_coordinate(x: f64) -> (i64, f64) {
    let sum = x + ROUNDER;
    let (whole, rest) = (sum.to_bits().wrapping_sub(ROUNDER.to_bits()) as i64, x - (sum - ROUNDER));
    if rest >= 0.5 {
        std::hint::cold_path();
        return (whole + 1, -0.5);
    }
    (whole, rest)
}

/// A material, with its textures resolved.
#[derive(Clone, Debug)]
pub struct MaterialUpdate {
    /// The material as the game gave it.
    pub material: Arc<Material>,
    /// For each of its maps, the index in the texture table, or 0 if that texture is gone.
    pub textures: Vec<u32>,
}

/// A valid camera and where it is in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedCamera {
    /// The entity that has it.
    pub entity: Entity,
    /// Its settings.
    pub camera: Camera,
    /// The eye.
    pub position: DVec3,
    /// World from camera.
    pub rotation: Quat,
    /// The index in the texture table of `camera.target`, or 0.
    pub target: u32,
}

/// A valid lamp and where it is in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedLamp {
    /// Its settings.
    pub lamp: Lamp,
    /// Where it is.
    pub position: DVec3,
    /// The unit direction in which a spot shines.
    pub direction: Vec3,
}
