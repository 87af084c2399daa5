//! Finds the sun, the sky and the lamps.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;
use hecs::{Component, Entity, World};

use super::{
    Problem,
    ancestors::{Ancestors, Links},
    placement::{Link, LinkQuery, Placement},
    problem::{Problems, check},
};
use crate::{
    Lamp, Sky, Spot, Sun,
    packet::{FramePacket, PlacedLamp},
};

#[derive(Default)]
pub(super) struct Lights {
    /// The lamps' components in the last frame, in the order of the query.
    seen: Vec<(Entity, Lamp, Link)>,
    sent: Vec<PlacedLamp>,
    skipped_lamps: Problems,
}

impl Lights {
    pub fn gather(
        &mut self,
        world: &World,
        links: &Links,
        ancestors: &mut Ancestors,
        packet: &mut FramePacket,
        problems: &mut Problems,
    ) {
        let brightness = |sun: &Sun| sun.illuminance * sun.color.element_sum();
        packet.sun = None;
        each_shining(world, links, ancestors, problems, |sun: &Sun, placement| {
            check([("sun", is_light(sun.color, sun.illuminance))])?;
            let toward = -placement.forward().ok_or(Problem::InvalidTransform)?;
            if packet.sun.is_none_or(|(best, _)| brightness(sun) > brightness(&best)) {
                packet.sun = Some((*sun, toward));
            }
            Ok(())
        });

        packet.sky = Sky::default();
        each_shining(world, links, ancestors, problems, |sky: &Sky, _| {
            let colors = [sky.zenith, sky.horizon, sky.ground];
            check([
                ("sky", colors.into_iter().all(|color| is_light(color, sky.intensity))),
                ("sky's sun glow", is_light(Vec3::ONE, sky.sun_glow)),
                ("sky's fog", is_light(Vec3::ONE, sky.fog)),
            ])?;
            packet.sky.clone_from(sky);
            Ok(())
        });

        packet.lamps_changed = !self.lamps_are_as_seen(world, ancestors) && {
            self.place_lamps(world, links, ancestors, &mut packet.lamps);
            packet.lamps != self.sent
        };
        if packet.lamps_changed {
            self.sent.clone_from(&packet.lamps);
        } else {
            packet.lamps.clear();
        }
        problems.extend(&self.skipped_lamps);
    }

    fn lamps_are_as_seen(&self, world: &World, ancestors: &Ancestors) -> bool {
        let is_still = |parent| ancestors.above(world, parent).is_some_and(|above| !above.changed);
        let mut query = world.query::<(Entity, &Lamp, LinkQuery)>();
        let lamps = query.iter();
        lamps.len() == self.seen.len()
            && lamps.zip(&self.seen).all(|((entity, lamp, link), seen)| {
                let link = Link::new(link);
                entity == seen.0 && *lamp == seen.1 && link == seen.2 && link.parent.is_none_or(is_still)
            })
    }

    fn place_lamps(
        &mut self,
        world: &World,
        links: &Links,
        ancestors: &mut Ancestors,
        lamps: &mut Vec<PlacedLamp>,
    ) {
        self.seen.clear();
        for (entity, &lamp, link) in &mut world.query::<(Entity, &Lamp, LinkQuery)>() {
            let link = Link::new(link);
            // Even a hidden lamp's parent must be known, or the lamps would never count as unchanged.
            if let Some(parent) = link.parent {
                ancestors.resolve(links, parent);
                ancestors.above(world, parent);
            }
            self.seen.push((entity, lamp, link));
        }
        self.skipped_lamps.clear();
        each_shining(world, links, ancestors, &mut self.skipped_lamps, |&lamp: &Lamp, placement| {
            let is_cone = |Spot { inner_angle, outer_angle }| {
                0.0 <= inner_angle
                    && inner_angle <= outer_angle
                    && 0.0 < outer_angle
                    && outer_angle <= FRAC_PI_2
            };
            check([
                ("lamp's light", is_light(lamp.color, lamp.intensity)),
                ("lamp's range", lamp.range > 0.0),
                ("lamp's cone", lamp.spot.is_none_or(is_cone)),
            ])?;
            let direction = placement.forward().unwrap_or(Vec3::NEG_Z);
            lamps.push(PlacedLamp { lamp, position: placement.world_from_local.translation, direction });
            Ok(())
        });
    }
}

/// Calls `visit` for each `T` that is placed and not hidden, and notes those that fail.
fn each_shining<T: Component>(
    world: &World,
    links: &Links,
    ancestors: &mut Ancestors,
    problems: &mut Problems,
    mut visit: impl FnMut(&T, &Placement) -> Result<(), Problem>,
) {
    for (entity, light, link) in &mut world.query::<(Entity, &T, LinkQuery)>() {
        let placed = ancestors.place_unscaled(links, Link::new(link));
        if let Err(problem) = placed.and_then(|placed| placed.map_or(Ok(()), |it| visit(light, &it))) {
            problems.push(entity, problem);
        }
    }
}

fn is_light(color: Vec3, strength: f32) -> bool {
    strength >= 0.0 && color.min_element() >= 0.0 && (color * strength).is_finite()
}
