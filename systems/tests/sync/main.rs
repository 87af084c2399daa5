//! The simulation side, tested against a CPU copy of the scene that the GPU would hold.

mod edits;
mod reports;

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use hecs::{Entity, World};
use mastaba_systems::{
    packet::{FramePacket, Instance},
    sync::WorldSync,
    *,
};

struct Game {
    world: World,
    assets: Assets,
    sync: WorldSync,
    packet: FramePacket,
    camera: Entity,
    cube: MeshHandle,
    white: MaterialHandle,
    slots: BTreeMap<u32, Instance>,
    extras: BTreeMap<u32, [f32; 4]>,
}

impl Game {
    fn new() -> Self {
        let (mut world, assets) = (World::new(), Assets::new());
        Self {
            camera: world.spawn((Camera::default(),)),
            cube: assets.add_mesh(Mesh::cube()).unwrap(),
            white: assets.add_material(Material::default()).unwrap(),
            sync: WorldSync::new(&assets),
            packet: FramePacket::default(),
            slots: BTreeMap::new(),
            extras: BTreeMap::new(),
            world,
            assets,
        }
    }

    fn scenery(&self, x: f64) -> Scenery {
        Scenery::new(at(x), self.cube, self.white)
    }

    /// Applies the next packet, and returns how many instances it wrote.
    fn frame(&mut self) -> usize {
        self.sync.fill(&mut self.world, &mut self.packet).unwrap();
        let FramePacket { instances, extras, changed_groups, totals, .. } = &self.packet;
        for indices in [&instances.indices, &extras.indices, changed_groups] {
            assert_eq!(BTreeSet::from_iter(indices).len(), indices.len(), "an index occurs twice");
        }
        assert!(
            instances.indices.iter().all(|s| s / 64 < totals.groups && changed_groups.contains(&(s / 64)))
        );
        assert!(extras.indices.iter().all(|unit| (1..totals.extras).contains(unit)));
        self.slots.extend(instances.indices.iter().copied().zip(instances.records.iter().copied()));
        self.slots.retain(|_, instance| instance.mesh != 0);
        self.extras.extend(extras.indices.iter().copied().zip(extras.records.iter().copied()));
        instances.indices.len()
    }

    /// The whole-metre X and the tint's red of each drawn instance, sorted.
    fn drawn(&self) -> Vec<(i32, i32)> {
        let red = |it: &Instance| if it.extras == 0 { 1 } else { self.extras[&it.extras][0] as i32 };
        let mut drawn: Vec<_> = self.slots.values().map(|it| (it.cell[0], red(it))).collect();
        drawn.sort();
        drawn
    }
}

fn at(x: f64) -> Transform {
    Transform::at(DVec3::X * x)
}
