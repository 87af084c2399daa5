//! Finds the lamps, and places those that have changed.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;
use hecs::{Entity, World};

use super::{
    Problem,
    ancestors::{Ancestors, Links},
    lights::is_light,
    placement::{Link, LinkQuery},
    private::Packed,
    problem::{Problems, check},
};
use crate::{
    Lamp, Spot,
    packet::{FramePacket, PlacedLamp},
};

/// Both lists are in the order of the query.
#[derive(Default)]
pub(super) struct Lamps {
    seen: Vec<SeenLamp>,
    outcomes: Vec<Outcome>,
    skipped: Problems,
}

/// A lamp's components in the last frame.
struct SeenLamp {
    entity: Entity,
    lamp: Lamp,
    transform: Packed,
    parent: Option<Entity>,
    hidden: bool,
}

/// `None` is hidden.
type Outcome = Result<Option<PlacedLamp>, Problem>;

impl Lamps {
    pub fn gather(
        &mut self,
        world: &World,
        links: &Links,
        ancestors: &mut Ancestors,
        packet: &mut FramePacket,
        problems: &mut Problems,
    ) {
        let mut query = world.query::<(Entity, &Lamp, LinkQuery)>();
        let (mut count, mut edited) = (0, false);
        packet.lamps_changed = false;
        for rows in query.iter_batched(u32::MAX / 2) {
            for (entity, lamp, link) in rows {
                let link = Link::new(link);
                let is_still = |parent| ancestors.above(world, parent).is_some_and(|above| !above.changed);
                let is_as_seen = self.seen.get(count).is_some_and(|seen| {
                    (entity, link.parent, link.hidden) == (seen.entity, seen.parent, seen.hidden)
                        && link.transform == seen.transform.get()
                        && *lamp == seen.lamp
                        && link.parent.is_none_or(is_still)
                });
                if !is_as_seen {
                    let Link { transform, parent, hidden } = link;
                    let seen =
                        SeenLamp { entity, lamp: *lamp, transform: Packed::new(&transform), parent, hidden };
                    packet.lamps_changed |= self.set(count, seen, links, ancestors);
                    edited = true;
                }
                count += 1;
            }
        }
        edited |= count < self.seen.len();
        self.seen.truncate(count);
        packet.lamps_changed |= self.outcomes.drain(count..).any(|outcome| shining(&outcome).is_some());

        if packet.lamps_changed {
            packet.lamps.extend(self.outcomes.iter().filter_map(shining));
        }
        if edited {
            self.skipped.clear();
            for (seen, outcome) in self.seen.iter().zip(&self.outcomes) {
                outcome.as_ref().err().inspect(|&&problem| self.skipped.push(seen.entity, problem));
            }
        }
        problems.extend(&self.skipped);
    }

    /// Replaces a row or adds the next. Returns whether the light that it gives has changed.
    #[inline(never)]
    fn set(&mut self, row: usize, seen: SeenLamp, links: &Links, ancestors: &mut Ancestors) -> bool {
        let outcome = place(&seen, links, ancestors);
        let changed = self.outcomes.get(row).and_then(shining) != shining(&outcome);
        if row < self.seen.len() {
            (self.seen[row], self.outcomes[row]) = (seen, outcome);
        } else {
            self.seen.push(seen);
            self.outcomes.push(outcome);
        }
        changed
    }
}

fn shining(outcome: &Outcome) -> Option<&PlacedLamp> {
    outcome.as_ref().ok()?.as_ref()
}

fn place(seen: &SeenLamp, links: &Links, ancestors: &mut Ancestors) -> Outcome {
    let &SeenLamp { lamp, transform, parent, hidden, .. } = seen;
    // Even a hidden lamp's parent must be known, or the lamp would never count as unchanged.
    if let Some(parent) = parent {
        ancestors.want(links, parent);
    }
    let link = Link { transform: transform.get(), parent, hidden };
    let Some(placement) = ancestors.place_unscaled(links, link)? else { return Ok(None) };
    let is_cone = |Spot { inner_angle, outer_angle }| {
        0.0 <= inner_angle && inner_angle <= outer_angle && 0.0 < outer_angle && outer_angle <= FRAC_PI_2
    };
    check([
        ("lamp's light", is_light(lamp.color, lamp.intensity)),
        ("lamp's range", lamp.range > 0.0),
        ("lamp's cone", lamp.spot.is_none_or(is_cone)),
    ])?;
    let direction = placement.forward().unwrap_or(Vec3::NEG_Z);
    Ok(Some(PlacedLamp { lamp, position: placement.world_from_local.translation, direction }))
}
