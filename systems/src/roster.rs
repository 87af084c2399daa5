//! Which entity is in which slot: shared by the sync, its reports, and the entities themselves.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use hecs::Entity;
use parking_lot::{Mutex, MutexGuard};

/// Rosters are emptied and used again, never freed, so that a guard points to one without counting
/// references. A guard of an earlier user is of an earlier epoch.
static UNUSED: Mutex<Vec<&Mutex<Roster>>> = Mutex::new(Vec::new());

#[derive(Clone, Debug, Default)]
pub(crate) struct SharedRoster(Arc<Lease>);

#[derive(Debug)]
struct Lease(&'static Mutex<Roster>);

impl SharedRoster {
    pub fn lock(&self) -> MutexGuard<'_, Roster> {
        self.0.0.lock()
    }

    #[inline]
    pub fn guard(&self, entity: Entity, slot: u32, epoch: u32) -> SlotGuard {
        SlotGuard { roster: Some(self.0.0), entity, slot, epoch }
    }
}

impl Default for Lease {
    fn default() -> Self {
        Self(UNUSED.lock().pop().unwrap_or_else(|| Box::leak(Box::default())))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        *self.0.lock() = Roster::default();
        UNUSED.lock().push(self.0);
    }
}

#[derive(Debug)]
pub(crate) struct Roster {
    /// Only guards of this epoch hold a slot. No two rosters share an epoch.
    pub epoch: u32,
    /// By slot.
    pub tenants: Vec<Option<Tenant>>,
    /// Slots whose guards were dropped since the last frame.
    pub departed: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tenant {
    pub entity: Entity,
    /// The first frame that had it in this slot.
    pub since: u64,
}

impl Default for Roster {
    fn default() -> Self {
        Self { epoch: Self::new_epoch(), tenants: Vec::new(), departed: Vec::new() }
    }
}

impl Roster {
    pub fn new_epoch() -> u32 {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        NEXT.fetch_add(1, Ordering::Relaxed).max(SlotGuard::VOID + 1)
    }

    /// The entity that was in `slot` in `frame`, if it still is.
    pub fn entity_in(&self, slot: u32, frame: u64) -> Option<Entity> {
        let tenant = (*self.tenants.get(slot as usize)?)?;
        (tenant.since <= frame).then_some(tenant.entity)
    }
}

/// The private component that holds an entity's slot. hecs drops it with the entity, which is how a
/// despawn is noticed without a search.
pub(crate) struct SlotGuard {
    roster: Option<&'static Mutex<Roster>>,
    /// The entity that it was given to. `World::take` can carry it to another.
    pub entity: Entity,
    pub slot: u32,
    pub epoch: u32,
}

impl SlotGuard {
    /// The epoch of a guard that has given up its slot.
    pub const VOID: u32 = 0;
    /// Keeps the place in an entity's row for the guard that a sync will give it.
    pub const VACANT: Self = Self { roster: None, entity: Entity::DANGLING, slot: 0, epoch: Self::VOID };
}

impl Drop for SlotGuard {
    fn drop(&mut self) {
        let Some(mut roster) = self.roster.map(Mutex::lock) else { return };
        if roster.epoch == self.epoch {
            roster.tenants[self.slot as usize] = None;
            roster.departed.push(self.slot);
        }
    }
}
