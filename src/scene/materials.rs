//! Packs materials for the GPU.

use bytemuck::{Pod, Zeroable};
use mastaba_systems::{
    Alpha, Map, MapKind, Material,
    packet::{MaterialUpdate, Writes},
};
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
    textures::sampler_bits,
};

/// `Material` in `scene.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct MaterialRecord {
    pub base_color: [f32; 4],
    pub emissive: [f32; 3],
    pub flags: u32,
    pub specular_color: [f32; 3],
    pub specular: f32,
    pub metallic: f32,
    pub roughness: f32,
    pub ior: f32,
    pub alpha_cutoff: f32,
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    pub maps: u32,
    pub map_count: u32,
}

/// What `load_map` in `maps.wgsl` reads.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MapRecord {
    texture: u32,
    sampler_bits: u32,
    kind: u32,
    uv_set: u32,
    transform: [f32; 6],
    strength: f32,
    unused: u32,
}

pub(super) struct Materials {
    pub table: Table,
    /// Where each material's maps are.
    blocks: Vec<Option<Allocation>>,
    /// Those that are drawn without their maps, because the heap was full.
    refused: Vec<(u32, MaterialUpdate)>,
    changes: Writes<MaterialRecord>,
    maps: Vec<MapRecord>,
}

impl Materials {
    pub fn new(memory: &Memory) -> Self {
        let table = Table::new(memory, "materials");
        Self { table, blocks: Vec::new(), refused: Vec::new(), changes: Writes::default(), maps: Vec::new() }
    }

    /// Returns what the shaders need for these materials.
    pub fn update(
        &mut self,
        recorder: &mut Recorder<'_>,
        heap: &mut Heap,
        scatter: &mut Scatter,
        updates: &[(u32, MaterialUpdate)],
        errors: &mut Vec<Error>,
    ) -> Variant {
        let mut features = Variant::empty();
        let mut retried = std::mem::take(&mut self.refused);
        retried.retain(|(index, _)| updates.iter().all(|(newer, _)| newer != index));
        for (number, (index, update)) in retried.iter().chain(updates).enumerate() {
            let material = &*update.material;
            features |= Variant::MASKS.when(matches!(material.alpha, Alpha::Mask(_)));
            features |= Variant::BLENDING.when(matches!(material.alpha, Alpha::Blend | Alpha::Add));
            features |= Variant::CLEARCOATS.when(material.clearcoat > 0.0);
            features |= Variant::TEXTURES.when(!material.maps.is_empty());
            let mut record = record_of(material);
            match self.upload_maps(recorder, heap, *index, update) {
                Ok(maps) => (record.maps, record.map_count) = maps,
                Err(error) => {
                    errors.extend((number >= retried.len()).then_some(error));
                    self.refused.push((*index, update.clone()));
                }
            }
            self.changes.push(*index, record);
        }
        self.table.reserve(recorder, (self.blocks.len() * size_of::<MaterialRecord>()) as u64);
        scatter.write(recorder, &self.table, &self.changes);
        self.changes.clear();
        features
    }

    /// Returns their address and their number.
    fn upload_maps(
        &mut self,
        recorder: &mut Recorder<'_>,
        heap: &mut Heap,
        index: u32,
        update: &MaterialUpdate,
    ) -> Result<(u32, u32), Error> {
        self.blocks.resize(self.blocks.len().max(index as usize + 1), None);
        heap.free(self.blocks[index as usize].take());
        let material = &*update.material;
        if material.maps.is_empty() {
            return Ok((0, 0));
        }
        self.maps.clear();
        self.maps.extend(
            material
                .maps
                .iter()
                .zip(&update.textures)
                .map(|(map, &texture)| map_record(material, map, texture)),
        );
        self.maps.sort_unstable_by_key(|map| map.kind);
        let block = heap.allocate(recorder, size_of_val(&*self.maps) as u64, "a material")?;
        recorder.upload(&heap.table, u64::from(block.offset) * UNIT, &self.maps);
        self.blocks[index as usize] = Some(block);
        Ok((block.offset, self.maps.len() as u32))
    }
}

fn record_of(material: &Material) -> MaterialRecord {
    let flags = [
        (shaders::MATERIAL_UNLIT, material.unlit),
        (shaders::MATERIAL_DOUBLE_SIDED, material.double_sided),
        (shaders::MATERIAL_MASKED, matches!(material.alpha, Alpha::Mask(_))),
        (shaders::MATERIAL_BLENDED, matches!(material.alpha, Alpha::Blend | Alpha::Add)),
        (shaders::MATERIAL_ADDITIVE, material.alpha == Alpha::Add),
    ];
    MaterialRecord {
        base_color: material.base_color.into(),
        emissive: material.emissive.into(),
        flags: shaders::flags(flags),
        specular_color: material.specular_color.into(),
        specular: material.specular,
        metallic: material.metallic,
        roughness: material.roughness,
        ior: material.ior,
        alpha_cutoff: if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { 0.0 },
        clearcoat: material.clearcoat,
        clearcoat_roughness: material.clearcoat_roughness,
        maps: 0,
        map_count: 0,
    }
}

fn map_record(material: &Material, map: &Map, texture: u32) -> MapRecord {
    let strength = match map.kind {
        MapKind::Normal => material.normal_scale,
        MapKind::ClearcoatNormal => material.clearcoat_normal_scale,
        MapKind::Occlusion => material.occlusion_strength,
        _ => 1.0,
    };
    let (kind, uv_set, transform) = (map.kind as u32, map.uv_set.into(), map.transform.to_cols_array());
    MapRecord { texture, sampler_bits: sampler_bits(map), kind, uv_set, transform, strength, unused: 0 }
}
