use std::collections::{BTreeMap, HashSet};

use glam::{DVec3, Vec3};
use hecs::{Entity, World};

use super::raw::{GroupBits, RawView};
use crate::{
    Parent,
    bits::{BitSet, ones},
    packet::GROUP_SLOTS,
    roster::{SharedRoster, SlotGuard},
    sync::{lineage, root_of},
};

/// What the culling found for an entity. Later variants are nearer to being seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Visibility {
    /// The frame says nothing of it: it is hidden, skipped, newer than the frame, or not an instance.
    NotTested,
    /// It is outside the camera's view.
    OutsideView,
    /// It is in view, and wholly behind other things.
    Occluded,
    /// It was drawn. Whatever owns a pixel is possibly visible, and so is some of what owns none.
    PossiblyVisible,
}

/// The surface under a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Its entity. [`root_of`] gives the model.
    pub entity: Entity,
    /// In the world.
    pub position: DVec3,
    /// The triangle's unit normal, on the camera's side.
    pub normal: Vec3,
}

/// What one camera saw. No answer names an entity that had been despawned when the report was read, or
/// one that was spawned after the frame.
#[derive(Debug)]
pub struct ViewReport {
    camera: Entity,
    frame: u64,
    roster: SharedRoster,
    groups: Vec<GroupBits>,
    /// The slots of the entities that the game was told had entered, and has not been told have left.
    pub(super) announced: BitSet,
    /// Those of them that are between two slots, by their number in the batch being placed.
    pub(super) in_transit: Vec<u32>,
    entered: Vec<Entity>,
    left: Vec<Entity>,
    picks: Vec<Option<Hit>>,
    /// Lists beyond `region_count` are kept for their memory.
    regions: Vec<Vec<(Entity, u32)>>,
    region_count: usize,
}

impl ViewReport {
    /// The camera's entity.
    pub fn camera(&self) -> Entity {
        self.camera
    }

    /// What the culling found for one entity.
    pub fn visibility(&self, world: &World, entity: Entity) -> Visibility {
        world.get::<&SlotGuard>(entity).map_or(Visibility::NotTested, |guard| self.verdict(entity, &guard))
    }

    /// The best [`visibility`](Self::visibility) of `root` and its descendants. This visits every drawn
    /// entity that has a parent, so use [`visible_roots`](Self::visible_roots) to ask about many models.
    pub fn model_visibility(&self, world: &World, root: Entity) -> Visibility {
        let mut best = self.visibility(world, root);
        for (entity, guard, _) in &mut world.query::<(Entity, &SlotGuard, &Parent)>() {
            let visibility = self.verdict(entity, guard);
            if visibility > best && lineage(world, entity).any(|ancestor| ancestor == root) {
                best = visibility;
            }
        }
        best
    }

    /// Every entity that is possibly visible.
    pub fn visible(&self) -> impl Iterator<Item = Entity> + '_ {
        let groups = self.groups.iter().zip((0..).step_by(GROUP_SLOTS as usize));
        let slots = groups.flat_map(|(bits, first)| ones(bits.visible()).map(move |bit| first + bit));
        // The lock is not held between items, because the caller may despawn them.
        slots.filter_map(|slot| self.roster.lock().entity_in(slot, self.frame))
    }

    /// The [root](root_of) of every entity that is possibly visible.
    pub fn visible_roots(&self, world: &World) -> HashSet<Entity> {
        self.visible().map(|entity| root_of(world, entity)).collect()
    }

    /// The entities that are possibly visible, and were not in the last report that was read.
    pub fn entered(&self) -> &[Entity] {
        &self.entered
    }

    /// The entities that were possibly visible in the last report that was read, and no longer are.
    /// Despawned ones are not listed.
    pub fn left(&self) -> &[Entity] {
        &self.left
    }

    /// The answer to the frame's first pick, if it had one and that hit something.
    pub fn pick(&self) -> Option<Hit> {
        self.picks.first().copied().flatten()
    }

    /// The answers to the frame's [`Queries::picks`](crate::Queries::picks), in the order asked. `None` is
    /// the sky, a place outside the viewport, or an entity that is gone. Empty if the frame overflowed.
    pub fn picks(&self) -> &[Option<Hit>] {
        &self.picks
    }

    /// For each of the frame's [`Queries::regions`](crate::Queries::regions), in order: each entity that owns
    /// samples in it, and how many. Empty if the frame overflowed.
    pub fn regions(&self) -> &[Vec<(Entity, u32)>] {
        &self.regions[..self.region_count]
    }

    /// The same as [`regions`](Self::regions), with each entity's samples counted for its [root](root_of).
    pub fn region_roots(&self, world: &World) -> Vec<Vec<(Entity, u32)>> {
        let roll_up = |region: &Vec<(Entity, u32)>| {
            let mut roots = BTreeMap::new();
            for &(entity, samples) in region {
                *roots.entry(root_of(world, entity)).or_insert(0) += samples;
            }
            roots.into_iter().collect()
        };
        self.regions().iter().map(roll_up).collect()
    }

    pub(super) fn new(camera: Entity, roster: SharedRoster) -> Self {
        Self {
            camera,
            frame: 0,
            roster,
            groups: Vec::new(),
            announced: BitSet::default(),
            in_transit: Vec::new(),
            entered: Vec::new(),
            left: Vec::new(),
            picks: Vec::new(),
            regions: Vec::new(),
            region_count: 0,
        }
    }

    pub(super) fn read(&mut self, frame: u64, raw: &mut RawView) {
        self.frame = frame;
        std::mem::swap(&mut self.groups, &mut raw.groups);
        let roster = self.roster.lock();

        self.entered.clear();
        self.left.clear();
        for (group, bits) in self.groups.iter().enumerate() {
            for bit in ones(bits.visible() ^ self.announced.word(group)) {
                let slot = group as u32 * GROUP_SLOTS + bit;
                let Some(entity) = roster.entity_in(slot, frame) else { continue };
                if self.announced.remove(slot) {
                    self.left.push(entity);
                } else {
                    self.announced.insert(slot);
                    self.entered.push(entity);
                }
            }
        }

        self.picks.clear();
        self.picks.extend(raw.picks.iter().map(|&hit| {
            let hit = hit?;
            Some(Hit {
                entity: roster.entity_in(hit.slot, frame)?,
                position: hit.position,
                normal: hit.normal,
            })
        }));

        self.region_count = raw.regions.len();
        self.regions.resize_with(self.regions.len().max(self.region_count), Vec::new);
        for (region, raw) in self.regions.iter_mut().zip(&raw.regions) {
            region.clear();
            region.extend(
                raw.iter().filter_map(|&(slot, count)| Some((roster.entity_in(slot, frame)?, count))),
            );
        }
    }

    fn verdict(&self, entity: Entity, guard: &SlotGuard) -> Visibility {
        let roster = self.roster.lock();
        if guard.epoch != roster.epoch || roster.entity_in(guard.slot, self.frame) != Some(entity) {
            return Visibility::NotTested;
        }
        let bits = self.groups.get((guard.slot / GROUP_SLOTS) as usize).copied().unwrap_or_default();
        let has = |word: u64| word >> (guard.slot % GROUP_SLOTS) & 1 == 1;
        match (has(bits.in_view), has(bits.rejected)) {
            (false, false) => Visibility::NotTested,
            (false, true) => Visibility::OutsideView,
            (true, true) => Visibility::Occluded,
            (true, false) => Visibility::PossiblyVisible,
        }
    }
}

impl GroupBits {
    fn visible(&self) -> u64 {
        self.in_view & !self.rejected
    }
}
