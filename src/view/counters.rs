//! What the GPU counts while it draws a view. The twins are in `lists.wgsl`.

use bytemuck::{Pod, Zeroable};
use mastaba_systems::FrameStats;

use crate::shaders::Variant;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct PhaseCounters {
    pub groups: u32,
    pub instances: u32,
    pub listed: u32,
    pub work: u32,
    pub tiles: u32,
    pub hardware_triangles: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Counters {
    pub phases: [PhaseCounters; 2],
    pub in_frustum: u32,
    pub occluded: u32,
    pub clusters: u32,
    pub triangles: u32,
    pub blended: u32,
    pub overflowed: u32,
}

impl Counters {
    pub fn add_to(&self, stats: &mut FrameStats, variant: Variant, two_phases: bool) {
        let [early, late] = self.phases;
        stats.in_frustum += self.in_frustum;
        stats.occluded += self.occluded;
        // A single phase runs phase two's code, but nothing about it is late.
        stats.drawn_early += if two_phases { early.instances } else { late.instances };
        stats.drawn_late += if two_phases { late.instances } else { 0 };
        stats.clusters += self.clusters;
        stats.triangles += u64::from(self.triangles);
        if variant.contains(Variant::COMPUTE) {
            stats.triangles_compute +=
                u64::from(self.triangles - early.hardware_triangles - late.hardware_triangles);
        }
    }
}
