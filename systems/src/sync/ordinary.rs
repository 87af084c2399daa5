//! The entities whose plain components are compared every frame.

use glam::DVec3;
use hecs::{Entity, Satisfies, Without, World};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::{
    ancestors::{Ancestors, Links},
    batch::Batch,
    catalog::DEFAULT_MATERIAL,
    compare::{Comparison, Need, OthersQuery, PlainQuery, RowQuery},
    extras::PLAIN_UNITS,
    instance::Look,
    ledger::Ledger,
    output::{Output, Room},
    placement::{Link, LinkQuery},
    private::{HasExtras, Packed, Seen, SeenExtras, State, attach, count},
    slots::Kind,
    threads::{self, PARALLEL_FROM},
};
use crate::{Handle, MeshHandle, Pose, Transform, roster::SlotGuard};

/// The rows that a thread takes at a time. Their records fit in its cache until they are copied out.
const PLAIN_ROWS: u32 = 1024;
/// The others may have poses, and then a few thousand are a frame's whole work.
const OTHER_ROWS: u32 = 128;
/// About how many plain entities cost as much as one with a pose.
const POSE_COST: usize = 32;

#[derive(Default)]
pub(super) struct Ordinary {
    batch: Batch,
    /// For each newcomer.
    has_extras: Vec<bool>,
    threads: Vec<Output>,
    /// How many instances and extras the last comparison wrote.
    last_written: (usize, usize),
}

impl Ordinary {
    /// Gives a slot to each entity that has just become an ordinary instance.
    pub fn admit(&mut self, world: &mut World, ledger: &mut Ledger, ancestors: &mut Ancestors) {
        type Row =
            (Entity, &'static MeshHandle, LinkQuery, Satisfies<HasExtras>, Option<&'static mut SlotGuard>);
        if count::<Without<Row, &Seen>>(world) == 0 {
            return self.batch.clear();
        }
        Links::with(world, |links| {
            for (entity, &mesh, link, has_extras, guard) in &mut world.query::<Without<Row, &Seen>>() {
                let link = Link::new(link);
                let (position, scale) = match link.parent.map(|_| ancestors.place(links, &link)) {
                    None => (link.transform.translation, link.transform.scale.abs().max_element()),
                    Some(Ok(placement)) => (placement.world_from_local.translation, placement.scale()),
                    Some(Err(_)) => (DVec3::NAN, 0.0),
                };
                if let Some(guard) = guard {
                    ledger.uproot(guard, &self.batch);
                }
                self.batch.push(entity, position, scale * ledger.catalog.reach(mesh));
                self.has_extras.push(has_extras);
            }
        });
        ledger.assign(Kind::Ordinary, &mut self.batch);

        let look = Look { mesh: Handle::new(0, 0), material: DEFAULT_MATERIAL, parent: None, flags: 0 };
        for (newcomer, &has_extras) in self.batch.newcomers.iter().zip(&self.has_extras).rev() {
            let (entity, slot) = (newcomer.entity, newcomer.slot);
            let seen =
                Seen { transform: Packed::new(&Transform::IDENTITY), look, slot, state: State::Unsent };
            let guard = ledger.guard(entity, slot);
            if has_extras {
                let start = ledger.heap.resize(slot, PLAIN_UNITS);
                let extras = SeenExtras { start, units: PLAIN_UNITS, ..SeenExtras::default() };
                attach(world, entity, (guard, seen, extras));
            } else {
                attach(world, entity, (guard, seen));
            }
        }
        self.batch.clear();
        self.has_extras.clear();
    }

    /// Replaces the writes in `output` with the changes to ordinary entities.
    pub fn compare(
        &mut self,
        world: &World,
        ledger: &mut Ledger,
        ancestors: &mut Ancestors,
        output: &mut Output,
    ) {
        let comparison = Comparison { world, catalog: &ledger.catalog, ancestors, frame: ledger.frame };
        let work = count::<&Seen>(world) as usize + POSE_COST * count::<(&Seen, &Pose)>(world) as usize;
        if work < PARALLEL_FROM {
            output.instances.clear();
            output.extras.clear();
            for rows in world.query::<PlainQuery>().iter_batched(PLAIN_ROWS) {
                comparison.plain_rows(rows, output);
            }
            for rows in world.query::<OthersQuery>().iter_batched(OTHER_ROWS) {
                comparison.rows(rows, output);
            }
        } else {
            self.compare_in_parallel(&comparison, output);
        }
        self.last_written = (output.instances.indices.len(), output.extras.indices.len());

        // Sorted, so that the heap is laid out the same however the threads shared the work.
        output.deferred.sort_unstable();
        if !output.deferred.is_empty() {
            Links::with(world, |links| {
                while let Some(entity) = output.deferred.pop() {
                    compare_deferred(world, links, entity, ledger, ancestors, output);
                }
            });
        }
        ledger.bind_all(output);
    }

    fn compare_in_parallel(&mut self, comparison: &Comparison, output: &mut Output) {
        self.threads.resize_with(threads::count(), Output::default);
        let (mut plain, mut others) =
            (comparison.world.query::<PlainQuery>(), comparison.world.query::<OthersQuery>());
        let plain = Mutex::new(plain.iter_batched(PLAIN_ROWS));
        let others = Mutex::new(others.iter_batched(OTHER_ROWS));
        let instances = Room::new(&mut output.instances, self.last_written.0);
        let extras = Room::new(&mut output.extras, self.last_written.1);
        threads::run(|| {
            self.threads.par_iter_mut().with_max_len(1).for_each(|own| {
                for rows in std::iter::from_fn(|| others.lock().next()) {
                    comparison.rows(rows, own);
                    instances.take(&mut own.instances);
                    extras.take(&mut own.extras);
                }
                for rows in std::iter::from_fn(|| plain.lock().next()) {
                    comparison.plain_rows(rows, own);
                    instances.take(&mut own.instances);
                }
            });
        });
        let unfilled = (instances.left(), extras.left());
        output.instances.shorten(unfilled.0);
        output.extras.shorten(unfilled.1);
        self.threads.iter_mut().for_each(|own| output.absorb(own));
    }
}

/// Provides whatever the entity needs until it can be compared.
fn compare_deferred(
    world: &World,
    links: &Links,
    entity: Entity,
    ledger: &mut Ledger,
    ancestors: &mut Ancestors,
    output: &mut Output,
) {
    loop {
        let comparison = Comparison { world, catalog: &ledger.catalog, ancestors, frame: ledger.frame };
        let need =
            comparison.row(world.query_one::<RowQuery>(entity).get().expect("it was deferred"), output);
        match need {
            Ok(()) => return,
            Err(Need::Ancestor(parent)) => ancestors.resolve(links, parent),
            Err(Need::Extras(units)) => {
                let mut query = world.query_one::<(&mut Seen, &mut SeenExtras)>(entity);
                let (seen, extras) = query.get().expect("it asked for extras");
                (extras.start, extras.units) = (ledger.heap.resize(seen.slot, units), units);
                seen.state = State::Unsent;
            }
        }
    }
}
