//! The systems that turn a world into packets, and raw reports into reports by entity.
//!
//! hecs records no changes, so they are found in three ways. Ordinary entities are compared with a private
//! copy. Scenery is exchanged for a private component, so any edit moves it to another archetype. And
//! every instance has a guard, which is dropped when it is despawned.

mod ancestors;
mod audit;
mod batch;
mod cameras;
mod catalog;
mod compare;
mod extras;
mod heap;
mod instance;
mod lamps;
mod ledger;
mod lights;
mod ordinary;
mod output;
mod placement;
mod private;
mod problem;
mod roles;
mod scenery;
mod slots;
pub(crate) mod threads;

use hecs::{Entity, World};
pub(crate) use placement::lineage;
pub use placement::{root_of, world_transform};
pub(crate) use private::count;
pub use problem::{Problem, SyncError};

use self::{
    ancestors::{Ancestors, Links},
    batch::Batch,
    lamps::Lamps,
    ledger::Ledger,
    ordinary::Ordinary,
    output::Output,
    private::IsInstance,
};
use crate::{
    Assets, FrameReport,
    limits::MAX_INSTANCES,
    packet::{FramePacket, GROUP_SLOTS, Totals, Writes},
    raw::RawReport,
};

/// Keeps one render thread's copy of the scene in step with a world.
///
/// Every packet that it fills must be applied, in order. It adopts whatever world it is given, so two
/// of them can take turns on one world, but then each sends every instance every time.
pub struct WorldSync {
    ledger: Ledger,
    ancestors: Ancestors,
    ordinary: Ordinary,
    new_scenery: Batch,
    lamps: Lamps,
    output: Output,
    scratch: Vec<Entity>,
    has_read: bool,
}

impl WorldSync {
    /// Its first packet holds all of `assets` and the whole world.
    pub fn new(assets: &Assets) -> Self {
        Self {
            ledger: Ledger::new(assets),
            ancestors: Ancestors::default(),
            ordinary: Ordinary::default(),
            new_scenery: Batch::default(),
            lamps: Lamps::default(),
            output: Output::default(),
            scratch: Vec::new(),
            has_read: false,
        }
    }

    /// Sets how many slots the device can bind. It is rounded down to whole groups.
    pub fn set_instance_limit(&mut self, slots: u32) {
        self.ledger.limit = slots.min(MAX_INSTANCES as u32) / GROUP_SLOTS * GROUP_SLOTS;
    }

    /// Replaces what is in `packet` with the next frame: all that has changed since the last one.
    ///
    /// After an error the packet must not be sent, and the next call that succeeds has every change.
    pub fn fill(&mut self, world: &mut World, packet: &mut FramePacket) -> Result<(), SyncError> {
        world.flush();
        self.output.problems.clear();
        packet.frame = self.ledger.frame;
        packet.changed_groups.clear();
        packet.meshes.clear();
        packet.materials.clear();
        packet.textures.clear();
        packet.cameras.clear();
        packet.lamps.clear();

        let instances = self.check(world, packet).inspect_err(|_| {
            packet.instances.clear();
            packet.extras.clear();
        })?;
        // From here on changes are consumed, so nothing may fail.
        self.ledger.release_departed();
        let reconciled = audit::audit(world, &mut self.scratch, &mut self.ledger);
        roles::make_room(world, &mut self.scratch, &mut self.ledger, instances);
        self.ledger.catalog.update(packet);
        self.send_instances(world, packet, reconciled);

        let Self { ledger, ancestors, lamps, output: Output { problems, posed, .. }, .. } = self;
        cameras::find_targets(&mut packet.cameras, &ledger.catalog, problems);
        Links::with(world, |links| {
            lights::gather(world, links, ancestors, packet, problems);
            lamps.gather(world, links, ancestors, packet, problems);
        });
        problems.add(ledger.skipped_scenery.len() as u32, ledger.skipped_scenery.values().copied());
        packet.totals = Totals {
            instances,
            skipped: problems.count,
            groups: ledger.slots.groups(),
            extras: ledger.heap.end,
            clusters: ledger.catalog.clusters,
            posed: std::mem::take(posed),
            ..packet.totals
        };
        ancestors.commit();
        ledger.frame += 1;
        Ok(())
    }

    /// Turns a report by slot into one by entity. It takes the raw one's buffers and leaves it older ones.
    pub fn read(&mut self, raw: &mut RawReport) -> &FrameReport {
        self.ledger.report.read(raw);
        self.has_read = true;
        &self.ledger.report
    }

    /// The last report that was read.
    pub fn report(&self) -> Option<&FrameReport> {
        self.has_read.then_some(&self.ledger.report)
    }

    /// Up to 64 of the entities that the last frame skipped, and why.
    pub fn problems(&self) -> &[(Entity, Problem)] {
        &self.output.problems.named
    }

    /// Counts the instances and finds the cameras. It consumes no change, so it may fail.
    fn check(&mut self, world: &mut World, packet: &mut FramePacket) -> Result<u32, SyncError> {
        let (instances, limit) = (count::<IsInstance>(world), self.ledger.limit);
        if instances > limit {
            return Err(SyncError::TooManyInstances { count: instances, limit });
        }
        roles::settle(world, &mut self.scratch);
        Links::with(world, |links| {
            self.ancestors.refresh(links);
            cameras::gather(world, links, &mut self.ancestors, &mut packet.cameras, &mut self.output.problems)
        })?;
        Ok(instances)
    }

    fn send_instances(&mut self, world: &mut World, packet: &mut FramePacket, reconciled: bool) {
        let Self { ledger, ancestors, ordinary, new_scenery, output, scratch, .. } = self;
        output.instances = std::mem::take(&mut packet.instances);
        output.extras = std::mem::take(&mut packet.extras);

        ordinary.admit(world, ledger, ancestors);
        ordinary.compare(world, ledger, ancestors, output);
        roles::park(world, scratch, ledger, output);
        scenery::toggle(world, scratch, ledger, output);
        if reconciled {
            scenery::adopt(world, ledger, output);
        }
        scenery::admit(world, new_scenery, scratch, ledger, output);
        ledger.bind_all(output);
        if ledger.catalog.lost_assets {
            scenery::skip_stale(world, ledger, output);
        }
        ledger.blank_vacated(output);

        output.changed_groups.drain(|group| packet.changed_groups.push(group));
        packet.instances = output.instances.take_trimmed();
        packet.extras = output.extras.take_trimmed();
    }
}

impl<T: Default> Writes<T> {
    fn take_trimmed(&mut self) -> Self {
        trim(&mut self.indices);
        trim(&mut self.records);
        std::mem::take(self)
    }
}

/// Gives back the memory of a list that once held a whole large scene and now holds far less.
fn trim<T>(list: &mut Vec<T>) {
    const ALWAYS_KEPT: usize = 1 << 16;
    if list.capacity() > ALWAYS_KEPT.max(8 * list.len()) {
        list.shrink_to(ALWAYS_KEPT.max(2 * list.len()));
    }
}
