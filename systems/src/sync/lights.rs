//! Finds the sun and the sky.

use glam::Vec3;
use hecs::{Component, Entity, World};

use super::{
    Problem,
    ancestors::{Ancestors, Links},
    placement::{Link, LinkQuery, Placement},
    problem::{Problems, check},
};
use crate::{Sky, Sun, packet::FramePacket};

pub(super) fn gather(
    world: &World,
    links: &Links,
    ancestors: &mut Ancestors,
    packet: &mut FramePacket,
    problems: &mut Problems,
) {
    packet.sun = None;
    each_shining(world, links, ancestors, problems, |sun: &Sun, placement| {
        check([("sun", is_light(sun.color, sun.illuminance))])?;
        let toward = -placement.forward().ok_or(Problem::InvalidTransform)?;
        if packet.sun.is_none_or(|(best, _)| sun.brightness() > best.brightness()) {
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
            ("sky's clouds", (0.0..=1.0).contains(&sky.clouds)),
        ])?;
        packet.sky.clone_from(sky);
        Ok(())
    });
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

pub(super) fn is_light(color: Vec3, strength: f32) -> bool {
    strength >= 0.0 && color.min_element() >= 0.0 && (color * strength).is_finite()
}
