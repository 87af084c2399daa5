//! Uploads meshes, a budget of bytes a frame. A mesh that is being replaced shows until the new one is whole.

use std::{collections::VecDeque, sync::Arc};

use bytemuck::{Pod, Zeroable, cast_slice};
use mastaba_systems::{Topology, geometry::Geometry, packet::Writes};
use offset_allocator::Allocation;

use super::{
    Table,
    heap::{Heap, UNIT},
    table::Scatter,
};
use crate::{
    Error,
    gpu::{Memory, Recorder},
    shaders::{self, Variant},
};

/// About a millisecond of copying.
const FRAME_BUDGET_BYTES: u64 = 8 << 20;

/// `Mesh` in `scene.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct MeshRecord {
    pub center: [f32; 3],
    pub flags: u32,
    pub half_size: [f32; 3],
    pub vertex_count: u32,
    pub lod_sphere: [f32; 4],
    pub vertices: u32,
    pub attributes: u32,
    pub skin: u32,
    pub morphs: u32,
    pub triangles: u32,
    pub clusters: u32,
    pub levels: u32,
    pub level_count: u32,
}

#[derive(Default)]
struct Entry {
    record: MeshRecord,
    block: Option<Allocation>,
    upload: Option<Upload>,
    changed: bool,
}

struct Upload {
    geometry: Arc<Geometry>,
    block: Option<Allocation>,
    sent_bytes: u64,
    refused: bool,
}

pub(super) struct Meshes {
    pub table: Table,
    entries: Vec<Entry>,
    queue: VecDeque<u32>,
    /// Those that did not fit, and `Heap::frees` when they were last tried.
    refused: (Vec<u32>, u64),
    changes: Writes<MeshRecord>,
    bounds_changed: bool,
}

impl Meshes {
    pub fn new(memory: &Memory) -> Self {
        Self {
            table: Table::new(memory, "meshes"),
            entries: Vec::new(),
            queue: VecDeque::new(),
            refused: Default::default(),
            changes: Writes::default(),
            bounds_changed: false,
        }
    }

    pub fn pending(&self) -> u32 {
        self.queue.len() as u32
    }

    /// Returns what the shaders need for these meshes.
    pub fn queue(&mut self, heap: &mut Heap, updates: &[(u32, Option<Arc<Geometry>>)]) -> Variant {
        let mut features = Variant::empty();
        for (index, geometry) in updates {
            let needed = self.entries.len().max(*index as usize + 1);
            self.entries.resize_with(needed, Entry::default);
            let upload = geometry.clone().map(|geometry| Upload {
                geometry,
                block: None,
                sent_bytes: 0,
                refused: false,
            });
            let overtaken = std::mem::replace(&mut self.entries[*index as usize].upload, upload);
            let is_queued = overtaken.as_ref().is_some_and(|upload| !upload.refused);
            heap.free(overtaken.and_then(|upload| upload.block));
            match geometry {
                None => self.publish(heap, *index, MeshRecord::default(), None),
                Some(geometry) => {
                    features |= Variant::STROKES.when(geometry.topology != Topology::Triangles);
                    self.queue.extend((!is_queued).then_some(*index));
                }
            }
        }
        features
    }

    /// Returns whether any mesh's bounds have changed.
    pub fn upload(
        &mut self,
        recorder: &mut Recorder<'_>,
        heap: &mut Heap,
        scatter: &mut Scatter,
        everything: bool,
        errors: &mut Vec<Error>,
    ) -> bool {
        if self.refused.1 != heap.frees {
            self.queue.extend(self.refused.0.drain(..));
            self.refused.1 = heap.frees;
        }
        // The heap grows once, to a size that does not depend on which mesh was built first, and before the
        // copies, which can then be joined into one.
        let mut budget = if everything { u64::MAX } else { FRAME_BUDGET_BYTES };
        self.place(heap, budget, errors);
        heap.grow(recorder);
        while budget > 0
            && let Some(index) = self.queue.pop_front()
        {
            let entry = &mut self.entries[index as usize];
            let Some(upload) = &mut entry.upload else { continue };
            let Some(block) = upload.block else { continue };
            if upload.send(recorder, heap, block.offset, &mut budget) {
                let record = record_of(&upload.geometry, block.offset);
                entry.upload = None;
                self.publish(heap, index, record, Some(block));
            } else {
                self.queue.push_front(index);
            }
        }

        for &index in &self.changes.indices {
            let entry = &mut self.entries[index as usize];
            entry.changed = false;
            self.changes.records.push(entry.record);
        }
        self.table.reserve(recorder, (self.entries.len() * size_of::<MeshRecord>()) as u64);
        scatter.write(recorder, &self.table, &self.changes);
        self.changes.clear();
        std::mem::take(&mut self.bounds_changed)
    }

    /// Finds room for the meshes that this frame's budget reaches.
    fn place(&mut self, heap: &mut Heap, mut budget: u64, errors: &mut Vec<Error>) {
        for &index in &self.queue {
            let Some(upload) = &mut self.entries[index as usize].upload else { continue };
            let bytes = parts(&upload.geometry).iter().map(|part| part.len() as u64).sum();
            if upload.block.is_none() {
                match heap.allocate(bytes, "a mesh") {
                    Ok(block) => (upload.block, upload.refused) = (Some(block), false),
                    Err(error) => {
                        errors.extend((!upload.refused).then_some(error));
                        upload.refused = true;
                        self.refused.0.push(index);
                        continue;
                    }
                }
            }
            budget = budget.saturating_sub(bytes - upload.sent_bytes);
            if budget == 0 {
                break;
            }
        }
    }

    fn publish(&mut self, heap: &mut Heap, index: u32, record: MeshRecord, block: Option<Allocation>) {
        let entry = &mut self.entries[index as usize];
        let extent = |record: &MeshRecord| (record.center, record.half_size, record.level_count == 0);
        self.bounds_changed |= extent(&record) != extent(&entry.record);
        heap.free(std::mem::replace(&mut entry.block, block));
        entry.record = record;
        if !std::mem::replace(&mut entry.changed, true) {
            self.changes.indices.push(index);
        }
    }
}

impl Upload {
    /// Sends what the budget allows, and returns whether that was the last of it.
    fn send(&mut self, recorder: &mut Recorder<'_>, heap: &Heap, address: u32, budget: &mut u64) -> bool {
        let mut part_start = 0;
        for part in parts(&self.geometry) {
            let unsent = &part[part.len().min(self.sent_bytes.saturating_sub(part_start) as usize)..];
            let bytes = (unsent.len() as u64).min(*budget);
            recorder.upload(
                &heap.table,
                u64::from(address) * UNIT + self.sent_bytes,
                &unsent[..bytes as usize],
            );
            self.sent_bytes += bytes;
            *budget -= bytes;
            part_start += part.len() as u64;
        }
        self.sent_bytes == part_start
    }
}

/// The arrays of a mesh in the order in which they lie in the heap.
fn parts(geometry: &Geometry) -> [&[u8]; 7] {
    [
        cast_slice(&geometry.vertices),
        cast_slice(&geometry.attributes),
        cast_slice(&geometry.skin),
        cast_slice(&geometry.morphs),
        cast_slice(&geometry.triangles),
        cast_slice(&geometry.clusters),
        cast_slice(&geometry.levels),
    ]
}

fn record_of(geometry: &Geometry, mut address: u32) -> MeshRecord {
    let [vertices, attributes, skin, morphs, triangles, clusters, levels] = parts(geometry).map(|part| {
        let start = address;
        address += (part.len() as u64 / UNIT) as u32;
        start
    });
    let flags = [
        (shaders::MESH_HIERARCHY, geometry.is_hierarchy),
        (shaders::MESH_ATTRIBUTES, !geometry.attributes.is_empty()),
        (shaders::MESH_TANGENTS, geometry.has_tangents),
        (shaders::MESH_STROKES, geometry.topology != Topology::Triangles),
        (shaders::MESH_LINES, geometry.topology == Topology::Lines),
    ];
    let bounds = geometry.bounds;
    MeshRecord {
        center: bounds.min.midpoint(bounds.max).into(),
        flags: shaders::flags(flags) | geometry.solid_only_levels << shaders::MESH_SOLID_LEVELS_SHIFT,
        half_size: (0.5 * (bounds.max - bounds.min)).into(),
        vertex_count: geometry.vertices.len() as u32,
        lod_sphere: geometry.lod_sphere,
        vertices,
        attributes,
        skin,
        morphs,
        triangles,
        clusters,
        levels,
        level_count: geometry.levels.len() as u32,
    }
}
