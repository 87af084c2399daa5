//! Compares one ordinary entity with what was last sent for it.

use hecs::{Entity, Query, Satisfies, World};

use super::{
    Problem,
    ancestors::Ancestors,
    catalog::{Binding, Catalog, DEFAULT_MATERIAL},
    extras::{Extras, ExtrasQuery},
    instance::{Look, describe, flags},
    output::Output,
    private::{Seen, SeenExtras, State},
};
use crate::{
    Billboard, Hidden, Layers, MaterialHandle, MeshHandle, Parent, Shadows, Transform, packet::Instance,
};

type LookQuery = (
    &'static MeshHandle,
    Option<&'static MaterialHandle>,
    Option<&'static Parent>,
    Option<&'static Layers>,
    Option<&'static Shadows>,
    Satisfies<&'static Billboard>,
    Satisfies<&'static Hidden>,
);

pub(super) type RowQuery =
    (Entity, &'static mut Seen, Option<&'static Transform>, LookQuery, Option<ExtrasRow>);
type ExtrasRow = (&'static mut SeenExtras, ExtrasQuery);

/// What must be provided before an entity can be compared. Asking for it changes nothing.
pub(super) enum Need {
    /// This parent's placement.
    Ancestor(Entity),
    /// A block of this many units.
    Extras(u32),
}

/// All that comparing reads. Threads share it.
pub(super) struct Comparison<'a> {
    pub world: &'a World,
    pub catalog: &'a Catalog,
    pub ancestors: &'a Ancestors,
    pub frame: u64,
}

/// What an entity's slot should hold: a record, nothing because it is hidden, or nothing for a reason.
type Outcome = Result<Option<Instance>, Problem>;

impl Comparison<'_> {
    /// Compares each row, and defers those that need something.
    pub fn rows<'r>(&self, rows: impl Iterator<Item = <RowQuery as Query>::Item<'r>>, output: &mut Output) {
        for row in rows {
            let entity = row.0;
            if self.row(row, output).is_err() {
                output.deferred.push(entity);
            }
        }
    }

    #[inline(always)]
    pub fn row(&self, row: <RowQuery as Query>::Item<'_>, output: &mut Output) -> Result<(), Need> {
        let (entity, seen, transform, look, extras) = row;
        let (transform, look) = (transform.unwrap_or(&Transform::IDENTITY), read_look(look));
        let above = match look.parent {
            Some(parent) => Some(self.ancestors.above(self.world, parent).ok_or(Need::Ancestor(parent))?),
            None => None,
        };
        let edited = look != seen.look || seen.state == State::Unsent;
        let changed = edited || *transform != seen.transform || above.is_some_and(|above| above.changed);
        if !changed && extras.is_none() && seen.state != State::Skipped && !self.catalog.lost_assets {
            return Ok(());
        }

        let was_drawn = seen.state == State::Drawn;
        let mut outcome = describe(self.catalog, &look, transform, above.map(|above| above.placement));
        if let (Ok(Some(instance)), Some(extras)) = (outcome, extras) {
            outcome = self.with_extras(instance, &look, seen.slot, extras, edited || !was_drawn, output)?;
        }
        let (state, instance) = match outcome {
            Ok(Some(instance)) => (State::Drawn, instance),
            Ok(None) => (State::Hidden, Instance::default()),
            Err(problem) => {
                output.problems.push(entity, problem);
                (State::Skipped, Instance::default())
            }
        };
        let is_drawn = state == State::Drawn;
        let toggled = is_drawn != was_drawn || seen.state == State::Unsent;
        if toggled || (is_drawn && changed) {
            output.write(seen.slot, instance);
        }
        if toggled || edited {
            output.rebound.push((seen.slot, Binding::of(&instance)));
        }
        (seen.transform, seen.look, seen.state) = (*transform, look, state);
        Ok(())
    }

    #[inline(never)]
    fn with_extras(
        &self,
        instance: Instance,
        look: &Look,
        slot: u32,
        (seen, components): <ExtrasRow as Query>::Item<'_>,
        force: bool,
        output: &mut Output,
    ) -> Result<Outcome, Need> {
        let mesh = self.catalog.mesh(look.mesh).expect("the instance was just described");
        let extras = match Extras::new(components, &mesh.geometry) {
            Ok(extras) if extras.units() != seen.units => return Err(Need::Extras(extras.units())),
            Ok(extras) => extras,
            Err(problem) => return Ok(Err(problem)),
        };
        let sent = extras.send(seen, force || mesh.sent_in == self.frame, &mut output.extras);
        Ok(sent.map(|pose_changed| {
            if pose_changed {
                output.touch(slot);
            }
            output.posed |= extras.is_posed();
            let flags = instance.flags | if extras.is_posed() { Instance::POSED } else { 0 };
            Some(Instance { flags, extras: seen.start, ..instance })
        }))
    }
}

#[inline(always)]
fn read_look(components: <LookQuery as Query>::Item<'_>) -> Look {
    let (&mesh, material, parent, layers, shadows, billboard, hidden) = components;
    let (layers, shadows) = (layers.copied().unwrap_or_default(), shadows.copied().unwrap_or_default());
    Look {
        mesh,
        material: material.copied().unwrap_or(DEFAULT_MATERIAL),
        parent: parent.map(|parent| parent.0),
        flags: flags(layers, shadows, billboard, hidden),
    }
}
