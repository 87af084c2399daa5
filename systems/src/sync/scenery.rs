//! The instances that are visited only when they change.

use hecs::{Archetype, Entity, Query, Satisfies, Without, World};

use super::{
    Problem,
    batch::Batch,
    catalog::Binding,
    instance::{Frame, Look, check, flags},
    ledger::Ledger,
    output::Output,
    private::{Concealed, IsScenery, Still, attach, detach, edit_each},
    slots::Kind,
};
use crate::{Hidden, Scenery, roster::SlotGuard};

/// How many bindings gather before they are applied.
const BOUND_TOGETHER: usize = 256;

impl Scenery {
    /// Spawns an entity for each piece, in half the memory that `World::spawn_batch` would take.
    ///
    /// It is for loading a level, since the next frame visits every instance in the world once.
    pub fn spawn_batch(world: &mut World, pieces: impl IntoIterator<Item = Self>) -> Vec<Entity> {
        world.spawn_batch(pieces.into_iter().map(|piece| (Still::new(&piece), SlotGuard::VACANT))).collect()
    }

    /// The scenery that an entity was last given, if it is still scenery.
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        let entity = world.entity(entity).ok()?;
        entity.get::<&Self>().map(|new| *new).or_else(|| entity.get::<&Still>().map(|still| still.get()))
    }

    /// Takes the scenery off an entity, which lives on undrawn and without a place of its own.
    pub fn remove(world: &mut World, entity: Entity) -> Option<Self> {
        let still = detach::<Still>(world, entity);
        if world.get::<&SlotGuard>(entity).is_ok_and(|guard| guard.epoch == SlotGuard::VOID) {
            detach::<SlotGuard>(world, entity);
        }
        detach::<Self>(world, entity).or(still.map(|still| still.get()))
    }
}

/// Sends the scenery that has been hidden or shown.
pub(super) fn toggle(world: &mut World, scratch: &mut Vec<Entity>, ledger: &mut Ledger, output: &mut Output) {
    let mut resend = |world: &mut World, entity, hidden| {
        // An entity with a new `Scenery` or a vacant guard is sent when it is admitted.
        if let Ok((still, guard)) = world.query_one_mut::<Without<(&Still, &SlotGuard), &Scenery>>(entity)
            && guard.epoch != SlotGuard::VOID
        {
            send(entity, guard.slot, &still.get(), hidden, ledger, output);
        }
    };
    edit_each::<Without<(IsScenery, &Hidden), &Concealed>>(world, scratch, |world, entity| {
        attach(world, entity, (Concealed,));
        resend(world, entity, true);
    });
    edit_each::<Without<(IsScenery, &Concealed), &Hidden>>(world, scratch, |world, entity| {
        detach::<Concealed>(world, entity);
        resend(world, entity, false);
    });
}

/// Sends the scenery whose guards are vacant. It already has its private components, so it stays in its row.
pub(super) fn adopt(world: &mut World, ledger: &mut Ledger, output: &mut Output) {
    type Row = (Entity, &'static Still, &'static mut SlotGuard, Satisfies<&'static Hidden>);
    fn vacant(world: &mut World) -> impl Iterator<Item = <Row as Query>::Item<'_>> {
        world.query_mut::<Row>().into_iter().filter(|(_, _, guard, _)| guard.epoch == SlotGuard::VOID)
    }
    let mut batch = Batch::default();
    for (entity, still, ..) in vacant(world) {
        enlist(&mut batch, entity, &still.get(), ledger);
    }
    ledger.assign(Kind::Scenery, &mut batch);
    let slots: Vec<_> = batch.newcomers.iter().map(|newcomer| newcomer.slot).collect();
    drop(batch);

    output.instances.reserve(slots.len());
    for ((entity, still, guard, hidden), slot) in vacant(world).zip(slots) {
        *guard = ledger.guard(entity, slot);
        send(entity, slot, &still.get(), hidden, ledger, output);
    }
}

#[inline(always)]
fn enlist(batch: &mut Batch, entity: Entity, Scenery { transform, mesh, .. }: &Scenery, ledger: &Ledger) {
    batch.push(
        entity,
        transform.translation,
        transform.scale.abs().max_element() * ledger.catalog.reach(*mesh),
    );
}

/// Sends each new [`Scenery`], and exchanges it for the private component.
pub(super) fn admit(
    world: &mut World,
    batch: &mut Batch,
    scratch: &mut Vec<Entity>,
    ledger: &mut Ledger,
    output: &mut Output,
) {
    type Row = (Entity, &'static Scenery, Option<&'static Still>, Option<&'static mut SlotGuard>);
    for (entity, scenery, still, guard) in world.query_mut::<Row>() {
        if let Some(guard) = guard {
            if still.is_some_and(|still| still.transform.get().translation == scenery.transform.translation) {
                scratch.push(entity);
                continue;
            }
            ledger.uproot(guard, batch);
        }
        enlist(batch, entity, scenery, ledger);
    }
    ledger.assign(Kind::Scenery, batch);

    // Growing by doubling would touch twice the memory. Scenery with other components does grow that way.
    let bare = world.archetypes().find(|it| it.component_types().len() == 1 && it.has::<Scenery>());
    if let Some(count) = bare.map(Archetype::len).filter(|&count| count > 0) {
        world.reserve::<(Still, SlotGuard)>(count);
    }
    output.instances.reserve(batch.newcomers.len());
    let placed = batch.newcomers.iter().rev().map(|newcomer| (newcomer.entity, Some(newcomer.slot)));
    for (entity, new_slot) in placed.chain(scratch.drain(..).map(|staying| (staying, None))) {
        let row = world.query_one_mut::<(&Scenery, Satisfies<&Hidden>)>(entity);
        let (&scenery, hidden) = row.expect("the entity was just found");
        let exchanged = match new_slot {
            Some(slot) => {
                world.exchange::<(Scenery,), _>(entity, (Still::new(&scenery), ledger.guard(entity, slot)))
            }
            None => world.exchange(entity, (Still::new(&scenery),)),
        };
        exchanged.expect("the entity was just found");
        let slot = new_slot.unwrap_or_else(|| world.get::<&SlotGuard>(entity).expect("it is staying").slot);
        send(entity, slot, &scenery, hidden, ledger, output);
    }
    batch.clear();
}

/// Blanks the scenery whose mesh or material has been removed, before another asset takes its index.
pub(super) fn skip_stale(world: &mut World, ledger: &mut Ledger, output: &mut Output) {
    for (entity, still, guard) in world.query_mut::<(Entity, &Still, &SlotGuard)>() {
        let scenery = &still.get();
        let stale =
            ledger.catalog.mesh(scenery.mesh).is_none() || !ledger.catalog.has_material(scenery.material);
        if stale && guard.epoch == ledger.epoch && ledger.is_drawn(guard.slot) {
            send(entity, guard.slot, scenery, false, ledger, output);
        }
    }
}

#[inline(always)]
fn send(
    entity: Entity,
    slot: u32,
    scenery: &Scenery,
    hidden: bool,
    ledger: &mut Ledger,
    output: &mut Output,
) {
    let flags = flags(scenery.layers, scenery.shadows, false, hidden);
    let look = Look { mesh: scenery.mesh, material: scenery.material, parent: None, flags };
    let why = match check(&ledger.catalog, &look, None) {
        Err(why) => why,
        Ok(_) => match Frame::new(&scenery.transform, None) {
            None => Some(Problem::InvalidTransform),
            Some(frame) => {
                output.write(slot, frame.record(&look, 0));
                ledger.unskip(slot);
                output.rebound.push((slot, Binding::of(&look)));
                if output.rebound.len() >= BOUND_TOGETHER {
                    ledger.bind_all(output);
                }
                return;
            }
        },
    };
    output.blank(slot);
    ledger.unbind(slot);
    ledger.skipped_scenery.extend(why.map(|problem| (slot, (entity, problem))));
}
