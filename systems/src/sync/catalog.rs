//! The assets as the render thread has them, and how many instances use each.

use std::{collections::BTreeSet, sync::Arc};

use super::instance::Look;
use crate::{
    Assets, Handle, Material, MaterialHandle, MeshHandle, Texture, TextureHandle,
    assets::Shelves,
    geometry::Geometry,
    packet::{FramePacket, MaterialUpdate},
};

/// What an entity without a material is drawn with. No store issues generation 0.
pub(super) const DEFAULT_MATERIAL: MaterialHandle = Handle::new(0, 0);

/// The table indices that a slot draws with. The default is none.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Binding {
    pub mesh: u32,
    pub material: u32,
}

impl Binding {
    pub fn of(look: &Look) -> Self {
        Self { mesh: look.mesh.index, material: look.material.index }
    }
}

pub(super) struct Catalog {
    assets: Assets,
    meshes: Table<ListedMesh>,
    materials: Table<Arc<Material>>,
    /// A texture is `None` until it is first built.
    textures: Table<Option<Arc<Texture>>>,
    /// Each texture's index with that of each material that names it.
    texture_users: BTreeSet<(u32, u32)>,
    materials_to_send: Vec<u32>,
    /// The clusters of all bound instances.
    pub clusters: u64,
    /// Whether the last update removed a mesh or a material that an instance was drawn with.
    pub lost_assets: bool,
}

pub(super) struct ListedMesh {
    pub geometry: Arc<Geometry>,
    reach: f32,
    /// The frame whose packet had this geometry.
    pub sent_in: u64,
}

struct Table<T> {
    rows: Vec<Row<T>>,
    /// How much of the store's history has been read.
    cursor: u64,
}

struct Row<T> {
    generation: u32,
    users: u32,
    asset: Option<T>,
}

impl<T> Table<T> {
    fn new() -> Self {
        Self { rows: vec![Row { generation: 0, users: 0, asset: None }], cursor: 0 }
    }

    #[inline]
    fn get<A>(&self, handle: Handle<A>) -> Option<&T> {
        self.rows.get(handle.index as usize).filter(|row| row.generation == handle.generation)?.asset.as_ref()
    }

    /// Returns what was there, and whether its users have lost it.
    fn set(&mut self, index: u32, listing: Option<(u32, T)>) -> (Option<T>, bool) {
        let length = self.rows.len().max(index as usize + 1);
        self.rows.resize_with(length, || Row { generation: 0, users: 0, asset: None });
        let row = &mut self.rows[index as usize];
        let (generation, asset) = listing.unzip();
        let before = std::mem::replace(&mut row.generation, generation.unwrap_or(0));
        (std::mem::replace(&mut row.asset, asset), row.users > 0 && before != row.generation)
    }
}

impl Catalog {
    pub fn new(assets: &Assets) -> Self {
        let mut materials = Table::new();
        materials.set(DEFAULT_MATERIAL.index, Some((DEFAULT_MATERIAL.generation, Arc::default())));
        Self {
            assets: assets.clone(),
            meshes: Table::new(),
            materials,
            textures: Table::new(),
            texture_users: BTreeSet::new(),
            materials_to_send: vec![DEFAULT_MATERIAL.index],
            clusters: 0,
            lost_assets: false,
        }
    }

    #[inline]
    pub fn mesh(&self, handle: MeshHandle) -> Option<&ListedMesh> {
        self.meshes.get(handle)
    }

    /// How far a mesh reaches from its origin, or 0 if the handle is stale.
    #[inline]
    pub fn reach(&self, handle: MeshHandle) -> f32 {
        self.mesh(handle).map_or(0.0, |mesh| mesh.reach)
    }

    #[inline]
    pub fn has_material(&self, handle: MaterialHandle) -> bool {
        self.materials.get(handle).is_some()
    }

    /// The texture's table index, which is 0 until it is built; or `None` if the handle is stale.
    pub fn texture(&self, handle: TextureHandle) -> Option<u32> {
        self.textures.get(handle).map(|built| if built.is_some() { handle.index } else { 0 })
    }

    /// Moves one instance's references.
    #[inline(always)]
    pub fn rebind(&mut self, from: Binding, to: Binding) {
        for (binding, step) in [(from, -1), (to, 1)] {
            if binding.mesh != 0 {
                let mesh = &mut self.meshes.rows[binding.mesh as usize];
                let material = &mut self.materials.rows[binding.material as usize];
                mesh.users = mesh.users.strict_add_signed(step);
                material.users = material.users.strict_add_signed(step);
                self.clusters =
                    self.clusters.strict_add_signed(i64::from(step) * clusters(&mesh.asset) as i64);
            }
        }
    }

    /// Puts what has changed in the store into the packet.
    pub fn update(&mut self, packet: &mut FramePacket) {
        // Counted first, so that 0 means that this packet lacks nothing.
        packet.totals.assets_building = self.assets.building() as u32;
        self.lost_assets = false;
        let assets = self.assets.clone();
        let shelves = assets.lock();
        self.update_meshes(&shelves, packet);
        self.update_textures(&shelves, packet);
        self.update_materials(&shelves, packet);
    }

    fn update_meshes(&mut self, shelves: &Shelves, packet: &mut FramePacket) {
        for (index, entry) in shelves.meshes.changes(&mut self.meshes.cursor) {
            let listing = entry.map(|entry| {
                let (geometry, reach) = (entry.shown.geometry.clone(), entry.shown.reach);
                (entry.generation, ListedMesh { geometry, reach, sent_in: packet.frame })
            });
            let (before, lost) = self.meshes.set(index, listing);
            self.lost_assets |= lost;
            let row = &self.meshes.rows[index as usize];
            self.clusters += u64::from(row.users) * clusters(&row.asset);
            self.clusters -= u64::from(row.users) * clusters(&before);
            let geometry = entry.map(|entry| entry.shown.geometry.clone());
            send_if_new(&mut packet.meshes, index, before.map(|mesh| mesh.geometry), geometry);
        }
    }

    fn update_textures(&mut self, shelves: &Shelves, packet: &mut FramePacket) {
        for (index, entry) in shelves.textures.changes(&mut self.textures.cursor) {
            let (before, _) = self.textures.set(index, entry.map(|it| (it.generation, it.shown.clone())));
            let texture = entry.and_then(|entry| entry.shown.clone());
            if send_if_new(&mut packet.textures, index, before.flatten(), texture) {
                let users = self.texture_users.range((index, 0)..=(index, u32::MAX));
                self.materials_to_send.extend(users.map(|&(_, material)| material));
            }
        }
    }

    fn update_materials(&mut self, shelves: &Shelves, packet: &mut FramePacket) {
        for (index, entry) in shelves.materials.changes(&mut self.materials.cursor) {
            let (before, lost) =
                self.materials.set(index, entry.map(|it| (it.generation, it.source.clone())));
            self.lost_assets |= lost;
            for map in before.iter().flat_map(|material| &material.maps) {
                self.texture_users.remove(&(map.texture.index, index));
            }
            let maps = entry.iter().flat_map(|entry| &entry.source.maps);
            self.texture_users.extend(maps.map(|map| (map.texture.index, index)));
            self.materials_to_send.push(index);
        }
        self.materials_to_send.sort_unstable();
        self.materials_to_send.dedup();
        for &index in &self.materials_to_send {
            if let Some(material) = self.materials.rows[index as usize].asset.clone() {
                let textures =
                    material.maps.iter().map(|map| self.texture(map.texture).unwrap_or(0)).collect();
                packet.materials.push((index, MaterialUpdate { material, textures }));
            }
        }
        self.materials_to_send.clear();
    }
}

fn clusters(mesh: &Option<ListedMesh>) -> u64 {
    mesh.as_ref().map_or(0, |mesh| mesh.geometry.clusters.len() as u64)
}

/// Returns whether it was new.
fn send_if_new<T>(
    list: &mut Vec<(u32, Option<Arc<T>>)>,
    index: u32,
    before: Option<Arc<T>>,
    now: Option<Arc<T>>,
) -> bool {
    let is_new = before.as_ref().map(Arc::as_ptr) != now.as_ref().map(Arc::as_ptr);
    if is_new {
        list.push((index, now));
    }
    is_new
}
