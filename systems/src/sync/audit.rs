//! Checks that the guards in the world are the ones that hold the slots.
//!
//! A despawn drops a guard. But `World::take` carries one off, and another world or another sync brings
//! strangers, and nothing is dropped. Then the number of guards is wrong, or one of them is.

use hecs::{Archetype, Entity, Or, Satisfies, Without, World};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::{
    ledger::Ledger,
    private::{Concealed, IsInstance, Parked, Seen, Still, count, detach},
    roles::forget_seen,
    threads::{self, PARALLEL_FROM},
};
use crate::{
    Hidden, Scenery,
    bits::BitSet,
    roster::{Roster, SlotGuard},
};

/// How many rows of each resting archetype are checked in a frame, beside its last.
const SAMPLES: usize = 256;

/// The archetypes that nothing else visits in this frame, and that must cost nothing however long.
type AtRest = Or<Without<AsLastSent, &'static Scenery>, Without<&'static Parked, IsInstance>>;
type AsLastSent = Or<
    (&'static Still, &'static Hidden, &'static Concealed),
    Without<&'static Still, Or<&'static Hidden, &'static Concealed>>,
>;

/// Frees the slots whose guards are not in this world, and makes newcomers of entities with wrong guards.
/// Returns whether it had to, in which case some scenery may have vacant guards.
pub(super) fn audit(world: &mut World, scratch: &mut Vec<Entity>, ledger: &mut Ledger) -> bool {
    let sound = count::<&SlotGuard>(world) == ledger.slots.taken()
        && world.archetypes().all(|it| seems_sound(world, it, ledger))
        && others_are_sound(world, ledger.epoch);
    if !sound {
        reconcile(world, scratch, ledger);
    }
    !sound
}

/// Samples an archetype that is at rest. hecs puts an arrival in the last row.
/// Only a later removal moves it, and the samples find it then.
fn seems_sound(world: &World, archetype: &Archetype, ledger: &Ledger) -> bool {
    // Most archetypes are ruled out by the first two, which are quick.
    if archetype.is_empty() || archetype.has::<Seen>() || !archetype.satisfies::<AtRest>() {
        return true;
    }
    let Some(guards) = archetype.get::<&SlotGuard>() else { return true };
    let holds = |row: usize| {
        let guard = &guards[row];
        guard.epoch == ledger.epoch
            && guard.entity.id() == archetype.ids()[row]
            && world.contains(guard.entity)
    };
    // Neighbouring rows, which share cache lines.
    let first = (ledger.frame % guards.len().div_ceil(SAMPLES) as u64) as usize * SAMPLES;
    holds(guards.len() - 1) && (first..guards.len()).take(SAMPLES).all(holds)
}

fn others_are_sound(world: &World, epoch: u32) -> bool {
    type Others = Without<(Entity, &'static SlotGuard), AtRest>;
    let mut query = world.query::<Others>();
    let batches = Mutex::new(query.iter_batched(PARALLEL_FROM as u32 / 4));
    let check = |_| {
        std::iter::from_fn(|| batches.lock().next())
            .all(|mut rows| rows.all(|(entity, guard)| guard.epoch == epoch && guard.entity == entity))
    };
    if count::<Others>(world) as usize >= 4 * PARALLEL_FROM {
        threads::run(|| (0..threads::count()).into_par_iter().with_max_len(1).all(check))
    } else {
        check(0)
    }
}

/// Starts a new epoch that only the sound guards in this world join, so any elsewhere are void.
fn reconcile(world: &mut World, strangers: &mut Vec<Entity>, ledger: &mut Ledger) {
    let before = std::mem::replace(&mut ledger.epoch, Roster::new_epoch());
    ledger.roster.lock().epoch = ledger.epoch;
    let mut present = BitSet::default();
    let guards = world.query_mut::<(Entity, &mut SlotGuard, Satisfies<Without<&Still, &Scenery>>)>();
    for (entity, guard, is_still) in guards {
        if guard.epoch == before && guard.entity == entity {
            guard.epoch = ledger.epoch;
            present.insert(guard.slot);
        } else if is_still {
            *guard = SlotGuard::VACANT;
        } else {
            strangers.push(entity);
        }
    }

    let roster = ledger.roster.clone();
    let mut roster = roster.lock();
    roster.departed.clear();
    for (tenant, slot) in roster.tenants.iter_mut().zip(0..) {
        if !present.contains(slot) && !ledger.slots.is_free(slot) {
            *tenant = None;
            ledger.release(slot);
        }
    }
    // Dropping a guard takes this lock.
    drop(roster);

    for entity in strangers.drain(..).rev() {
        detach::<SlotGuard>(world, entity);
        forget_seen(world, entity);
        detach::<Still>(world, entity);
    }
}
