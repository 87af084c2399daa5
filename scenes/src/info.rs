use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DVec3, Vec3};
use hecs::World;
use mastaba_systems::{Assets, Lamp, MaterialHandle, MeshHandle, Pose, Sun, Topology};

use crate::instances::{instances, posed_positions, shown};

/// How much a scene or a model draws, before any culling.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Info {
    /// One for each time that a mesh is drawn, points and lines included.
    pub instances: u64,
    /// At full detail, degenerate ones included.
    pub triangles: u64,
    /// Distinct meshes in use.
    pub meshes: usize,
    /// Distinct materials in use.
    pub materials: usize,
    /// Suns and lamps.
    pub lights: usize,
    /// A box round every instance, if there is any.
    pub bounds: Option<Bounds>,
}

/// A box along the axes, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least corner.
    pub min: DVec3,
    /// The greatest corner.
    pub max: DVec3,
}

impl Bounds {
    /// The middle of the box.
    pub fn center(&self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// The least box round both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn around(points: &[Vec3]) -> Option<Self> {
        points.iter().map(|point| Self { min: point.as_dvec3(), max: point.as_dvec3() }).reduce(Self::union)
    }

    fn transformed(self, matrix: &DAffine3) -> Self {
        let center = matrix.transform_point3(self.center());
        let half = matrix.matrix3.abs() * (self.max - self.center());
        Self { min: center - half, max: center + half }
    }
}

impl Info {
    /// Counts what is not hidden in a world, as it stands now.
    pub fn of(world: &World, assets: &Assets) -> Self {
        let mut tally = Tally::new(assets);
        for instance in instances(world) {
            tally.add(instance.mesh, instance.material, instance.pose.as_ref(), [instance.world_from_mesh]);
        }
        tally.finish(shown::<Sun>(world).len() + shown::<Lamp>(world).len())
    }
}

/// An [`Info`] in the making.
pub(crate) struct Tally<'a> {
    assets: &'a Assets,
    info: Info,
    /// Each mesh's triangles, and its bounds at rest.
    meshes: HashMap<MeshHandle, (u64, Option<Bounds>)>,
    materials: HashSet<MaterialHandle>,
}

impl<'a> Tally<'a> {
    pub fn new(assets: &'a Assets) -> Self {
        Self { assets, info: Info::default(), meshes: HashMap::new(), materials: HashSet::new() }
    }

    /// Counts a mesh once for each of `placements`. One that has left the store draws nothing.
    pub fn add(
        &mut self,
        mesh: MeshHandle,
        material: MaterialHandle,
        pose: Option<&Pose>,
        placements: impl IntoIterator<Item = DAffine3>,
    ) {
        let known = self.meshes.get(&mesh).copied().filter(|_| pose.is_none());
        let Some((triangles, bounds)) = known.or_else(|| self.measure(mesh, pose)) else { return };
        self.materials.insert(material);
        for placement in placements {
            self.info.instances += 1;
            self.info.triangles += triangles;
            if let Some(placed) = bounds.filter(|_| placement.is_finite()).map(|b| b.transformed(&placement))
            {
                self.info.bounds = Some(self.info.bounds.map_or(placed, |all| all.union(placed)));
            }
        }
    }

    pub fn finish(self, lights: usize) -> Info {
        Info { meshes: self.meshes.len(), materials: self.materials.len(), lights, ..self.info }
    }

    fn measure(&mut self, handle: MeshHandle, pose: Option<&Pose>) -> Option<(u64, Option<Bounds>)> {
        let mesh = self.assets.mesh(handle)?;
        let triangles = if mesh.topology == Topology::Triangles { mesh.indices.len() as u64 / 3 } else { 0 };
        self.meshes.entry(handle).or_insert_with(|| (triangles, Bounds::around(&mesh.positions)));
        Some((triangles, Bounds::around(&posed_positions(&mesh, pose))))
    }
}
