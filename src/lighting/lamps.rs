//! The scene's lamps as the GPU keeps them: neighbours side by side, so that they share words of a band.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, U64Vec3, Vec3};
use mastaba_systems::{
    Projection,
    packet::{PlacedLamp, split_position},
};
use wgpu::BindingResource;

use crate::{
    gpu::{Memory, Recorder, Resources},
    scene::Table,
    shaders::UNSHADOWED_LAMP,
    view::Lens,
};

/// Stands for an infinite range. It is far beyond any world, and its square is still finite.
const LONGEST_RANGE: f32 = 1e15;

/// `Lamp` in `lamp_bands.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct LampRecord {
    pub cell: [i32; 3],
    pub range: f32,
    pub fraction: [f32; 3],
    pub shadow: u32,
    pub intensity: [f32; 3],
    pub inner_cosine: f32,
    pub direction: [f32; 3],
    pub outer_cosine: f32,
}

impl LampRecord {
    fn new(&PlacedLamp { lamp, position, direction }: &PlacedLamp, index: u32) -> Self {
        let (cell, fraction) = split_position(position);
        let [inner_cosine, outer_cosine] =
            lamp.spot.map_or([-1.0; 2], |spot| [spot.inner_angle, spot.outer_angle].map(f32::cos));
        Self {
            cell,
            range: lamp.range.min(LONGEST_RANGE),
            fraction,
            shadow: if lamp.shadows { index } else { UNSHADOWED_LAMP },
            intensity: (lamp.color * lamp.intensity).into(),
            inner_cosine,
            direction: direction.into(),
            outer_cosine,
        }
    }
}

pub(super) struct LampTable {
    table: Table,
    /// The corners of the box around the lamps' positions.
    least: DVec3,
    greatest: DVec3,
    /// Each lamp's place along a Z-order curve, and its index.
    order: Vec<(u64, u32)>,
    records: Vec<LampRecord>,
}

impl LampTable {
    pub fn new(memory: &Memory) -> Self {
        let (least, greatest) = Default::default();
        Self { table: Table::new(memory, "lamps"), least, greatest, order: Vec::new(), records: Vec::new() }
    }

    pub fn upload(&mut self, recorder: &mut Recorder<'_>, lamps: &[PlacedLamp]) {
        let positions = lamps.iter().map(|lamp| lamp.position);
        self.least = positions.clone().reduce(DVec3::min).unwrap_or_default();
        self.greatest = positions.clone().reduce(DVec3::max).unwrap_or_default();
        let steps = f64::from(u16::MAX) / (self.greatest - self.least).max_element();
        self.order.clear();
        self.order.extend(positions.map(|at| z_order(((at - self.least) * steps).as_u64vec3())).zip(0..));
        self.order.sort_unstable();

        self.records.clear();
        self.records
            .extend(self.order.iter().map(|&(_, index)| LampRecord::new(&lamps[index as usize], index)));
        self.table.reserve(recorder, size_of_val(&self.records[..]) as u64);
        recorder.upload(&self.table, 0, &self.records);
    }

    /// The depth at which a view's lamps start, and how far they go on. It only guides the slicing.
    pub fn depths(&self, lens: &Lens) -> [f32; 2] {
        let forward = (lens.rotation * Vec3::NEG_Z).as_dvec3();
        let middle = (self.least.midpoint(self.greatest) - lens.eye).dot(forward) as f32;
        let reach = 0.5 * (self.greatest - self.least).dot(forward.abs()) as f32;
        let (near, far) = match lens.projection {
            Projection::Perspective { near, .. } => (near, f32::INFINITY),
            Projection::Orthographic { near, far, .. } => (near, far),
        };
        let start = (middle - reach).max(near);
        [start, ((middle + reach).min(far) - start).max(1e-6)]
    }
}

impl Resources for LampTable {
    fn resource(&self, name: &str) -> Option<BindingResource<'_>> {
        (name == "lamps").then(|| self.table.as_entire_binding())
    }
}

/// Interleaves the bits of three 16-bit coordinates.
fn z_order(cell: U64Vec3) -> u64 {
    const STEPS: [(u32, u64); 4] =
        [(16, 0x0000_ff00_00ff), (8, 0x00f0_0f00_f00f), (4, 0x0c30_c30c_30c3), (2, 0x2492_4924_9249)];
    let spread =
        cell.map(|bits| STEPS.iter().fold(bits, |bits, (shift, mask)| (bits | bits << shift) & mask));
    spread.x | spread.y << 1 | spread.z << 2
}
