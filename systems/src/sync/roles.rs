//! Entities that change between being scenery, an ordinary instance, and no instance at all.
//!
//! Each query here matches archetypes that are empty unless something has changed.

use hecs::{Component, Entity, Or, Without, World};

use super::{
    ledger::Ledger,
    output::Output,
    private::{HasExtras, IsInstance, IsScenery, Parked, Seen, SeenExtras, attach, count, detach, edit_each},
};
use crate::{
    Billboard, Layers, MaterialHandle, MeshHandle, Parent, Scenery, Shadows, Transform, roster::SlotGuard,
};

type IsOrdinary = Or<
    Or<Or<&'static Transform, &'static MeshHandle>, Or<&'static MaterialHandle, &'static Parent>>,
    Or<Or<&'static Layers, &'static Shadows>, Or<&'static Billboard, HasExtras>>,
>;

/// Holds a slot and has no use for it.
type IsIdle = Without<&'static SlotGuard, IsInstance>;

/// Leaves every entity in one role, with only that role's private components. No slot is touched.
pub(super) fn settle(world: &mut World, scratch: &mut Vec<Entity>) {
    // Scenery inserted on an ordinary instance is the newer word on all that it covers.
    edit_each::<(&Scenery, &Seen)>(world, scratch, |world, entity| {
        detach::<Transform>(world, entity);
        detach::<MeshHandle>(world, entity);
        detach::<MaterialHandle>(world, entity);
        detach::<Layers>(world, entity);
        detach::<Shadows>(world, entity);
    });
    edit_each::<Without<&Seen, &MeshHandle>>(world, scratch, forget_seen);
    edit_each::<(IsScenery, IsOrdinary)>(world, scratch, make_ordinary);
    edit_each::<Without<(&Seen, HasExtras), &SeenExtras>>(world, scratch, |world, entity| {
        attach(world, entity, (SeenExtras::default(),));
    });
    edit_each::<(&Parked, IsInstance)>(world, scratch, |world, entity| {
        detach::<Parked>(world, entity);
    });
}

pub(super) fn forget_seen(world: &mut World, entity: Entity) {
    detach::<Seen>(world, entity);
    detach::<SeenExtras>(world, entity);
}

/// Takes back the slots of entities that are no longer instances, if `instances` would not fit otherwise.
pub(super) fn make_room(world: &mut World, scratch: &mut Vec<Entity>, ledger: &mut Ledger, instances: u32) {
    if instances + count::<IsIdle>(world) > ledger.limit {
        edit_each::<IsIdle>(world, scratch, |world, entity| drop(detach::<SlotGuard>(world, entity)));
        ledger.release_departed();
    }
}

/// Blanks the slots of the entities that have just stopped being instances.
pub(super) fn park(world: &mut World, scratch: &mut Vec<Entity>, ledger: &mut Ledger, output: &mut Output) {
    edit_each::<Without<IsIdle, &Parked>>(world, scratch, |world, entity| {
        attach(world, entity, (Parked,));
        let slot = world.get::<&SlotGuard>(entity).expect("the entity was just found").slot;
        ledger.unbind(slot);
        output.blank(slot);
    });
}

/// Gives scenery the plain components that it lacks.
fn make_ordinary(world: &mut World, entity: Entity) {
    fn or<T: Component + Copy>(world: &World, entity: Entity, fallback: T) -> T {
        world.get::<&T>(entity).map_or(fallback, |own| *own)
    }
    let scenery = Scenery::remove(world, entity).expect("the entity was just found");
    let transform = or(world, entity, scenery.transform);
    let (mesh, material) = (or(world, entity, scenery.mesh), or(world, entity, scenery.material));
    attach(world, entity, (transform, mesh, material));
    if (scenery.layers, scenery.shadows) != Default::default() {
        let (layers, shadows) = (or(world, entity, scenery.layers), or(world, entity, scenery.shadows));
        attach(world, entity, (layers, shadows));
    }
}
