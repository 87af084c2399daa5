//! Checks that the guards in the world are the ones that hold the slots.
//!
//! A despawn drops a guard. But `World::take` carries one off, and another world or another sync brings
//! strangers, and nothing is dropped. Then the number of guards is wrong, or one of them is.

use hecs::{Archetype, Entity, Or, Without, World};
use rayon::prelude::*;

use super::{
    ledger::Ledger,
    private::{Concealed, IsInstance, Parked, Still, attach, count, detach},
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
pub(super) fn audit(world: &mut World, scratch: &mut Vec<Entity>, ledger: &mut Ledger) {
    let sound = count::<&SlotGuard>(world) == ledger.slots.taken()
        && world.archetypes().all(|archetype| is_sound(world, archetype, ledger));
    if !sound {
        reconcile(world, scratch, ledger);
    }
}

fn is_sound(world: &World, archetype: &Archetype, ledger: &Ledger) -> bool {
    let Some(guards) = archetype.get::<&SlotGuard>().filter(|guards| !guards.is_empty()) else { return true };
    let (guards, ids, epoch) = (&*guards, archetype.ids(), ledger.epoch);
    let holds = |row: usize| {
        let guard = &guards[row];
        guard.epoch == epoch && guard.entity.id() == ids[row] && world.contains(guard.entity)
    };
    if archetype.satisfies::<AtRest>() {
        // hecs puts an arrival in the last row. Only a later removal moves it, and the samples find it then.
        let stride = guards.len().div_ceil(SAMPLES);
        let first = (ledger.frame % stride as u64) as usize;
        holds(guards.len() - 1) && (first..guards.len()).step_by(stride).all(holds)
    } else if guards.len() < 4 * PARALLEL_FROM {
        (0..guards.len()).all(holds)
    } else {
        threads::run(|| (0..guards.len()).into_par_iter().with_min_len(PARALLEL_FROM / 4).all(holds))
    }
}

/// Starts a new epoch that only the sound guards in this world join, so any elsewhere are void.
fn reconcile(world: &mut World, strangers: &mut Vec<Entity>, ledger: &mut Ledger) {
    let before = std::mem::replace(&mut ledger.epoch, Roster::new_epoch());
    let mut present = BitSet::default();
    for (entity, guard) in world.query_mut::<(Entity, &mut SlotGuard)>() {
        if guard.epoch == before && guard.entity == entity {
            guard.epoch = ledger.epoch;
            present.insert(guard.slot);
        } else {
            strangers.push(entity);
        }
    }

    let roster = ledger.roster.clone();
    let mut roster = roster.lock();
    roster.epoch = ledger.epoch;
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
        if let Some(scenery) = Scenery::remove(world, entity) {
            attach(world, entity, (scenery,));
        }
    }
}
