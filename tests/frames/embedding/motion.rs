//! Things that change in every frame.

use std::time::Duration;

use mastaba::{Detail, FixedStep, Interpolated, Mesh, Transform, hecs::World};

use super::*;
use crate::rig::{Path, Rig};

#[test]
fn a_mesh_that_is_rewritten_every_frame_shows_in_that_frame_and_memory_stays_flat() {
    let mut rig = Rig::new(Path::Compute, WIDTH, HEIGHT);
    rig.world.insert_one(rig.camera, mastaba::Camera::orthographic(48.0, 10.0)).unwrap();
    let mesh = rig.assets.add_mesh(Mesh::quad()).unwrap();
    rig.world.spawn((mesh, rig.unlit(RED)));
    let mut memory = Vec::new();
    for frame in 0..60 {
        let column = frame * 7 % WIDTH;
        let mut stripe = Mesh { detail: Detail::Full, ..Mesh::quad() };
        for position in &mut stripe.positions {
            *position = Vec3::new(position.x + column as f32 - 31.5, 48.0 * position.y, -5.0);
        }
        // Enough that a leak would outgrow the heap.
        stripe.indices = stripe.indices.repeat(1000 + 100 * (frame as usize % 3));
        rig.assets.replace_mesh(mesh, stripe).unwrap();
        let image = rig.renderer.capture(&mut rig.world).unwrap();
        assert_eq!((image.pixel(column, 9), count(&image, RED)), (bytes(RED), HEIGHT as usize));
        memory.push(rig.renderer.latest_report().unwrap().stats.gpu_memory_bytes);
    }
    assert_eq!(memory[12], memory[59]);
}

#[test]
fn a_fixed_step_is_drawn_at_an_even_pace_and_simulated_exactly() {
    let (mut world, mut clock) = (World::new(), FixedStep::per_second(10));
    let mover = world.spawn((Transform::IDENTITY, Interpolated::default()));
    let x_of = |world: &World| world.get::<&Transform>(mover).unwrap().translation.x;
    let mut simulated = Vec::new();
    let mut frame = |world: &mut World, milliseconds| {
        clock.advance(world, Duration::from_millis(milliseconds), |world, seconds| {
            assert_eq!(seconds, 0.1);
            simulated.push(x_of(world));
            world.get::<&mut Transform>(mover).unwrap().translation.x += 100.0;
        });
        x_of(world).round()
    };
    // One step behind the clock.
    assert_eq!([70, 70, 10, 230].map(|elapsed| frame(&mut world, elapsed)), [0.0, 40.0, 50.0, 280.0]);
    world.get::<&mut Transform>(mover).unwrap().translation.x = -1000.0;
    assert_eq!([10, 30, 60_000].map(|elapsed| frame(&mut world, elapsed)), [-1000.0, -980.0, -730.0]);
    assert_eq!(simulated, [0.0, 100.0, 200.0, -1000.0, -900.0, -800.0]);
}
