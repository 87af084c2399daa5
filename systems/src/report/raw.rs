//! A report as the render thread sends it: by slot, not yet by entity.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};
use hecs::Entity;

use crate::FrameStats;

/// One frame's report. These are recycled, so a steady frame allocates nothing.
#[derive(Debug, Default)]
pub struct RawReport {
    /// The packet that it answers.
    pub frame: u64,
    /// Whether a GPU list overflowed, so that the picture was withheld. The visibility still holds.
    pub overflowed: bool,
    /// Counts and times.
    pub stats: FrameStats,
    /// One for each camera that was drawn.
    pub views: Vec<RawView>,
}

/// What one camera saw.
#[derive(Debug)]
pub struct RawView {
    /// The camera's entity.
    pub camera: Entity,
    /// One for each group of slots.
    pub groups: Vec<GroupBits>,
    /// The answers to this frame's picks, in the order asked; `None` where only sky shows.
    pub picks: Vec<Option<RawHit>>,
    /// For each region asked about, in order: each slot that owns samples in it, and how many.
    pub regions: Vec<Vec<(u32, u32)>>,
}

/// What the culling found for one group, a bit for each slot.
///
/// | `in_view` | `rejected` | |
/// |---|---|---|
/// | 0 | 0 | not tested |
/// | 0 | 1 | outside the view |
/// | 1 | 1 | occluded |
/// | 1 | 0 | possibly visible |
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct GroupBits {
    /// It passed the frustum test.
    pub in_view: u64,
    /// It failed either test.
    pub rejected: u64,
}

/// The surface under a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RawHit {
    /// Its instance.
    pub slot: u32,
    /// In the world.
    pub position: DVec3,
    /// The triangle's unit normal, on the camera's side.
    pub normal: Vec3,
}
