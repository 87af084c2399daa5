//! All that is kept by slot, and so must change together when a slot changes hands.

use std::collections::BTreeMap;

use hecs::Entity;

use super::{
    Problem,
    batch::Batch,
    catalog::{Binding, Catalog},
    heap::Heap,
    output::Output,
    slots::{Kind, Slots},
};
use crate::{
    Assets, FrameReport,
    bits::BitSet,
    limits::MAX_INSTANCES,
    packet::GROUP_SLOTS,
    roster::{SharedRoster, SlotGuard, Tenant},
};

pub(super) struct Ledger {
    /// The frame being made.
    pub frame: u64,
    /// A whole number of groups.
    pub limit: u32,
    /// The roster's, readable without its lock.
    pub epoch: u32,
    pub roster: SharedRoster,
    pub slots: Slots,
    pub catalog: Catalog,
    pub heap: Heap,
    pub report: FrameReport,
    /// By slot. Scenery is not visited each frame, so its problems are remembered.
    pub skipped_scenery: BTreeMap<u32, (Entity, Problem)>,
    bindings: Vec<Binding>,
    /// Slots freed in this frame, which are blanked unless they are taken again.
    vacated: BitSet,
    departed: Vec<u32>,
}

impl Ledger {
    pub fn new(assets: &Assets) -> Self {
        let roster = SharedRoster::default();
        let epoch = roster.lock().epoch;
        Self {
            frame: 0,
            limit: MAX_INSTANCES as u32,
            epoch,
            report: FrameReport::new(roster.clone()),
            roster,
            slots: Slots::default(),
            catalog: Catalog::new(assets),
            heap: Heap::default(),
            skipped_scenery: BTreeMap::new(),
            bindings: Vec::new(),
            vacated: BitSet::default(),
            departed: Vec::new(),
        }
    }

    pub fn is_drawn(&self, slot: u32) -> bool {
        self.bindings[slot as usize].mesh != 0
    }

    #[inline(always)]
    fn bind(&mut self, slot: u32, binding: Binding) {
        let before = std::mem::replace(&mut self.bindings[slot as usize], binding);
        self.catalog.rebind(before, binding);
    }

    /// Applies the bindings that have gathered. In a loop of their own, the waits for memory overlap.
    pub fn bind_all(&mut self, output: &mut Output) {
        output.rebound.drain(..).for_each(|(slot, binding)| self.bind(slot, binding));
    }

    /// Lets go of all that a slot's record refers to.
    #[inline(always)]
    pub fn unbind(&mut self, slot: u32) {
        self.bind(slot, Binding::default());
        self.heap.free(slot);
        self.unskip(slot);
    }

    /// Forgets the problem of the scenery in a slot.
    #[inline]
    pub fn unskip(&mut self, slot: u32) {
        if !self.skipped_scenery.is_empty() {
            self.skipped_scenery.remove(&slot);
        }
    }

    /// Frees the slots of the guards that have been dropped.
    pub fn release_departed(&mut self) {
        let mut departed = std::mem::take(&mut self.departed);
        std::mem::swap(&mut departed, &mut self.roster.lock().departed);
        departed.drain(..).for_each(|slot| self.release(slot));
        self.departed = departed;
    }

    /// Frees a slot whose tenant is already off the roster.
    #[inline(always)]
    pub fn release(&mut self, slot: u32) {
        self.unbind(slot);
        self.report.forget(slot);
        self.slots.free(slot);
        self.vacated.insert(slot);
    }

    /// Frees the slot of the entity that is about to be added to `batch`. It keeps its report history.
    pub fn uproot(&mut self, guard: &mut SlotGuard, batch: &Batch) {
        guard.epoch = SlotGuard::VOID;
        self.roster.lock().tenants[guard.slot as usize] = None;
        self.report.lift(guard.slot, batch.newcomers.len() as u32);
        self.release(guard.slot);
    }

    /// Gives each newcomer a slot, which the caller must write in this frame and [guard](Self::guard).
    pub fn assign(&mut self, kind: Kind, batch: &mut Batch) {
        let count = batch.newcomers.len() as u32;
        {
            let mut seat_next = batch.sort();
            let tenants = &mut self.roster.lock().tenants;
            self.slots.allocate(kind, count, self.limit, |slot| {
                if slot as usize >= tenants.len() {
                    tenants.resize((slot + 1).next_multiple_of(GROUP_SLOTS) as usize, None);
                }
                tenants[slot as usize] = Some(Tenant { entity: seat_next(slot), since: self.frame });
            });
            self.bindings.resize(tenants.len(), Binding::default());
        }
        self.report.set_down(|ticket| batch.newcomers[ticket as usize].slot);
    }

    #[inline]
    pub fn guard(&self, entity: Entity, slot: u32) -> SlotGuard {
        self.roster.guard(entity, slot, self.epoch)
    }

    pub fn blank_vacated(&mut self, output: &mut Output) {
        self.vacated.drain(|slot| {
            if self.slots.is_free(slot) {
                output.blank(slot);
            }
        });
    }
}
