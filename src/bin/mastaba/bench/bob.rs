//! `--moving`: a share of the instances bobs by `0.05 * sin(6t + index)` metres.

use std::f64::consts::TAU;

use mastaba::{
    Layers, MeshHandle, Scenery, Shadows, Transform,
    glam::Vec2,
    hecs::{Entity, World},
};
use rayon::prelude::*;

const METRES: f32 = 0.05;
const RADIANS_PER_SECOND: f32 = 6.0;
/// Fewer instances than this are not worth another thread.
const BATCH: usize = 8192;

struct Bob {
    rest_y: f64,
    /// What `step` last wrote. Any other height comes from the scene's own motion, and is the new rest.
    written_y: f64,
    /// The cosine and sine of the phase, so that a frame needs only one sine for all.
    phase: Vec2,
}

/// Picks every `round(1 / share)`-th instance.
pub fn start(world: &mut World, share: f64) {
    if share == 0.0 {
        return;
    }
    let entities = world.iter().map(|entity| entity.entity());
    let mut instances: Vec<_> = entities.filter(|&entity| Scenery::of(world, entity).is_some()).collect();
    instances.extend(world.query_mut::<Entity>().with::<(&MeshHandle, &Transform)>().without::<&Scenery>());

    for (index, &entity) in instances.iter().enumerate().step_by(share.recip().round() as usize) {
        let bob =
            Bob { rest_y: 0.0, written_y: f64::NAN, phase: Vec2::from_angle((index as f64 % TAU) as f32) };
        let inserted = match Scenery::remove(world, entity) {
            Some(Scenery { transform, mesh, material, layers, shadows }) => {
                if layers == Layers::default() && shadows == Shadows::default() {
                    world.insert(entity, (transform, mesh, material, bob))
                } else {
                    world.insert(entity, (transform, mesh, material, layers, shadows, bob))
                }
            }
            None => world.insert_one(entity, bob),
        };
        inserted.expect("the entity was just found");
    }
}

pub fn step(world: &mut World, seconds: f32) {
    let (sin, cos) = (seconds * RADIANS_PER_SECOND).sin_cos();
    let swing = Vec2::new(sin, cos) * METRES;
    for archetype in world.archetypes() {
        let Some(mut bobs) = archetype.get::<&mut Bob>() else { continue };
        let Some(mut transforms) = archetype.get::<&mut Transform>() else { continue };
        transforms.par_iter_mut().zip(&mut bobs[..]).with_min_len(BATCH).for_each(|(transform, bob)| {
            if transform.translation.y != bob.written_y {
                bob.rest_y = transform.translation.y;
            }
            bob.written_y = bob.rest_y + f64::from(swing.dot(bob.phase));
            transform.translation.y = bob.written_y;
        });
    }
}

#[cfg(test)]
mod tests {
    use mastaba::{Assets, Material, Mesh};

    use super::*;

    #[test]
    fn every_nth_instance_bobs_on_top_of_its_own_motion() {
        let assets = Assets::new();
        let (mesh, material) =
            (assets.add_mesh(Mesh::cube()).unwrap(), assets.add_material(Material::default()).unwrap());
        let mut world = World::new();
        let scenery = Scenery::new(Transform::at([0.0, 2.0, 0.0]), mesh, material);
        let mut entities: Vec<_> = (0..6).map(|_| world.spawn((scenery,))).collect();
        entities.push(world.spawn((Transform::IDENTITY, mesh, material)));

        start(&mut world, 0.3);
        step(&mut world, 0.5);
        world.get::<&mut Transform>(entities[6]).unwrap().translation.y = 9.0;
        step(&mut world, 1.0);

        assert_eq!(world.query_mut::<&Scenery>().into_iter().len(), 4);
        for (index, rest) in [(0, 2.0), (3, 2.0), (6, 9.0)] {
            let y = world.get::<&Transform>(entities[index]).unwrap().translation.y;
            assert!(
                (y - rest - 0.05 * (6.0 + index as f64).sin()).abs() < 1e-6,
                "instance {index} is at {y}"
            );
        }
    }
}
