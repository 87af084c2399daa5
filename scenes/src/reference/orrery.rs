//! A clockwork model of planets: a moving hierarchy ten levels deep, with uneven and negative scales.

use std::f32::consts::TAU;

use glam::{Quat, Vec3, vec3};
use hecs::Entity;
use mastaba_systems::{
    AssetError, Camera, Material, MaterialHandle, Mesh, MeshHandle, Parent, Sun, Transform,
};

use super::kit::{CameraPath, Dice, Shape, Stage, compass, rgb};
use crate::Scene;

const DURATION: f32 = 20.0;

/// Turns an entity about its Y axis.
struct Spin {
    start: Quat,
    /// Radians a second.
    rate: f32,
}

struct Parts {
    sphere: MeshHandle,
    /// Reaches from the origin out along Z and up along Y, to (0, 1, 4).
    arm: MeshHandle,
    ring: MeshHandle,
    brass: MaterialHandle,
    colors: Vec<MaterialHandle>,
}

pub fn build(mut stage: Stage) -> Result<Scene, AssetError> {
    let parts = Parts {
        sphere: stage.assets.add_mesh(Mesh::sphere(14))?,
        arm: stage.shape(|s| {
            s.rod(Vec3::ZERO, [0.0, 0.2, 4.0], 0.05);
            s.rod([0.0, 0.15, 4.0], [0.0, 1.0, 4.0], 0.04);
            // A vane on one side shows which arms are mirrored.
            s.sheet([vec3(0.0, 0.1, 2.0), vec3(0.6, 0.3, 2.2), vec3(0.0, 0.14, 2.8)]);
        })?,
        ring: stage.shape(|s| s.lathe(&[(0.7, 0.0), (1.0, -0.03), (1.0, 0.03), (0.7, 0.0)], 32))?,
        brass: stage.material(Material {
            metallic: 1.0,
            roughness: 0.35,
            ..Material::matte(rgb(0xe0b460))
        })?,
        colors: stage.rainbow(9)?,
    };
    let plinth = [(4.4, -4.0), (4.4, -3.6), (4.0, -3.4), (4.0, -0.4), (4.3, 0.0), (0.25, 0.0), (0.2, 3.0)];
    stage.place_unique(Shape::build(|s| s.lathe(&plinth, 48)), Material::matte(rgb(0x7a5238)))?;

    let root = stage.spawn(Transform::IDENTITY, (Spin { start: Quat::IDENTITY, rate: 0.05 },));
    let sun =
        stage.material(Material { emissive: vec3(1.6, 0.9, 0.25), ..Material::matte(rgb(0xffc860)) })?;
    let globe = Transform::at([0.0, 3.6, 0.0]).with_scale(Vec3::splat(2.6));
    stage.world.spawn((globe, Parent(root), parts.sphere, sun));
    for planet in 0..stage.amount(6).max(3) {
        let reach = 0.7 + 0.3 * planet as f32;
        let scale = vec3(if planet % 2 == 0 { reach } else { -reach }, 1.0, reach);
        // The golden angle spreads the planets evenly.
        let turn = Quat::from_rotation_y(2.4 * planet as f32);
        let pivot = Transform::at(Vec3::Y * (2.4 - 0.4 * (planet % 6) as f32)).with_rotation(turn);
        orbit(&mut stage, &parts, root, pivot, scale, 2);
    }
    // The works inside the plinth move, and are never seen.
    for wheel in 0..8 {
        let at = Transform::at(compass(TAU * wheel as f32 / 8.0) * 0.9 - Vec3::Y * 2.0)
            .with_scale(Vec3::splat(0.3));
        stage.world.spawn((
            at,
            Parent(root),
            parts.ring,
            parts.brass,
            Spin { start: Quat::IDENTITY, rate: 2.0 },
        ));
    }

    stage.sun([-0.5, 0.7, 0.6], Sun::default());
    let path = [(0.0, [0.0, 7.5, 19.0], [0.0, 1.0, 0.0]), (DURATION, [14.0, 5.5, 11.0], [0.0, 1.0, 0.0])];
    Ok(stage.film_with(Camera::perspective(0.8), CameraPath::new(path), |world, seconds| {
        for (transform, spin) in world.query_mut::<(&mut Transform, &Spin)>() {
            transform.rotation = spin.start * Quat::from_rotation_y(spin.rate * seconds);
        }
    }))
}

/// An arm that turns about `pivot`, the body at its end, and `generations` of moons round that.
fn orbit(stage: &mut Stage, parts: &Parts, parent: Entity, pivot: Transform, scale: Vec3, generations: u32) {
    let Stage { world, rng, .. } = stage;
    let spin = Spin { start: pivot.rotation, rate: rng.between(0.2, 0.6) * (3 - generations) as f32 };
    let arm = world.spawn((pivot.with_scale(scale), Parent(parent), parts.arm, parts.brass, spin));
    // The tip undoes the arm's stretch but not its mirroring.
    let tip = world.spawn((Transform::at([0.0, 1.0, 4.0]).with_scale(scale.abs().recip()), Parent(arm)));
    let squashed =
        Transform::IDENTITY.with_scale(vec3(1.0, rng.between(0.7, 0.95), 1.0) * rng.between(0.8, 1.2));
    let body = world.spawn((squashed, Parent(tip), parts.sphere, rng.pick(&parts.colors)));
    if rng.chance(0.4) {
        // Tilted under an uneven scale, the ring is sheared.
        let tilted = Transform::IDENTITY.with_rotation(Quat::from_rotation_x(0.5));
        world.spawn((tilted, Parent(body), parts.ring, rng.pick(&parts.colors)));
    }
    for moon in 0..generations {
        let pivot = Transform::at(Vec3::Y * 0.2 * moon as f32).with_scale(vec3(-0.36, 0.36, 0.36));
        let hub = stage.world.spawn((pivot, Parent(tip)));
        let reach = 0.8 + 0.35 * moon as f32;
        let turned = Transform::IDENTITY.with_rotation(Quat::from_rotation_y(stage.rng.angle()));
        orbit(stage, parts, hub, turned, vec3(1.0, 1.0, reach), generations - 1);
    }
}
