//! Whatever the game does to its world, its assets or its window shows in the next frame.

use mastaba::{
    Camera, Map, MapKind, Material, Mesh, Scenery, Sky, Texture, Transform, Visibility, glam::Vec3,
};

use super::props::{BLACK, BLUE, GREEN, RED, count, dense_cube, middle, srgb};
use crate::rig::Rig;

#[test]
fn a_world_that_starts_empty_and_is_emptied_again_recovers() {
    for mut rig in Rig::each(32, 24) {
        for _ in 0..2 {
            for _ in 0..5 {
                let frame = rig.render();
                assert_eq!((count(&frame.image, BLACK), frame.stats.drawn()), (32 * 24, 0));
            }
            let entities = rig.spawn_wall_and_box();
            assert_eq!(count(&rig.render().image, RED), 32 * 24);
            assert_eq!(rig.render().stats.occluded, 1);
            entities.into_iter().for_each(|entity| rig.world.despawn(entity).unwrap());
        }
    }
}

#[test]
fn only_changes_are_uploaded() {
    for mut rig in Rig::each(32, 24) {
        let paint = rig.unlit(RED);
        let at = |index: u32| Transform::at([f64::from(index % 50), f64::from(index / 50), -60.0]);
        rig.world.extend((0..1000).map(|index| (Scenery::new(at(index), rig.cube, paint),)));
        let movers = Vec::from_iter((1000..2000).map(|index| rig.world.spawn((at(index), rig.cube, paint))));
        let uploaded = |rig: &mut Rig| rig.render().stats.uploaded_bytes;
        assert!(uploaded(&mut rig) > 2000 * 64);
        assert_eq!(uploaded(&mut rig), 0);
        rig.move_to(rig.camera, [500.0, 2.0, 3.0]);
        assert_eq!(uploaded(&mut rig), 0, "the camera moved");

        for moved in [1, 100] {
            movers[..moved].iter().for_each(|&mover| rig.move_to(mover, [moved as f64, 0.0, -50.0]));
            let bytes = uploaded(&mut rig) as usize;
            assert!((64 * moved..=128 * moved).contains(&bytes), "{bytes} bytes for {moved}");
        }
        rig.assets.replace_material(paint, Material::unlit(BLUE)).unwrap();
        assert!((1..256).contains(&uploaded(&mut rig)));
        assert_eq!(uploaded(&mut rig), 0);
    }
}

#[test]
fn no_change_is_lost_whichever_thread_is_the_faster() {
    for mut rig in Rig::each(64, 48) {
        rig.spawn_card([-4.0, 0.0, -5.0], [8.0; 2], RED);
        let boxes = Vec::from_iter((0..40).map(|_| rig.spawn_box([0.0, 0.0, 50.0], [0.5; 3], GREEN)));
        for (half, renderer_waits) in boxes.chunks(20).zip([false, true]) {
            // Each frame alone carries its change.
            for (&entity, index) in half.iter().zip(0..) {
                let y = f64::from(index / 10) - if renderer_waits { 3.0 } else { 0.0 };
                rig.move_to(entity, [f64::from(index % 10) - 4.5, y, -9.0]);
                rig.submit();
                if renderer_waits {
                    rig.renderer.finish().unwrap();
                }
            }
            assert!(rig.render_checked().stats.occluded > 0);
        }
    }
}

#[test]
fn half_the_meshes_and_textures_may_be_replaced_while_frames_are_in_flight() {
    let mut rig = Rig::each(64, 48).next().unwrap();
    let plain = |side: u32, color: [u8; 4]| Texture::color(side, side, color.repeat((side * side) as usize));
    let cards = Vec::from_iter((0..16).map(|index| {
        let texture = rig.assets.add_texture(plain(4, [255, 0, 0, 255])).unwrap();
        let paint = Material::unlit(Vec3::ONE).with_map(Map::new(MapKind::BaseColor, texture));
        let mesh = rig.assets.add_mesh(Mesh::quad()).unwrap();
        let at = Transform::at([f64::from(index % 4) - 1.5, f64::from(index / 4) - 1.5, -5.0]);
        rig.world.spawn((at, mesh, rig.assets.add_material(paint).unwrap()));
        (mesh, texture)
    }));
    rig.render();
    for (&(mesh, texture), side) in cards.iter().step_by(2).zip(60..) {
        rig.assets.replace_mesh(mesh, Mesh::sphere(side / 4)).unwrap();
        rig.assets.replace_texture(texture, plain(side, [0, 255, 0, 255])).unwrap();
        rig.submit();
    }
    let image = rig.render_checked().image;
    assert!(count(&image, RED) > 200 && count(&image, GREEN) > 200);
}

#[test]
fn a_mesh_replaced_by_one_fifty_times_larger_shows_from_behind_a_wall_and_from_outside_the_view() {
    for mut rig in Rig::each(64, 48) {
        rig.spawn_card([0.0, 0.0, -5.0], [2.0; 2], RED);
        let mesh = rig.assets.add_mesh(Mesh::cube()).unwrap();
        let entities = [([0.0, 0.0, -60.0], GREEN), ([70.0, 0.0, -60.0], BLUE)]
            .map(|(at, color)| rig.world.spawn((Scenery::new(Transform::at(at), mesh, rig.unlit(color)),)));
        rig.render_settled();
        assert_eq!(entities.map(|e| rig.visibility(e)), [Visibility::Occluded, Visibility::OutsideView]);

        let mut large = Mesh::cube();
        large.positions.iter_mut().for_each(|position| *position *= 50.0);
        rig.assets.replace_mesh(mesh, large).unwrap();
        let image = rig.render_checked().image;
        assert!(count(&image, GREEN) > 0 && count(&image, BLUE) > 0);
    }
}

#[test]
fn memory_levels_off_as_a_mesh_and_a_material_are_filled_and_emptied_a_hundred_times() {
    let (mut rig, mesh) = (Rig::each(16, 16).next().unwrap(), dense_cube());
    let memory = Vec::from_iter((0..100).map(|round| {
        let color = [RED, GREEN, BLUE][round % 3];
        let (mesh, paint) = (rig.assets.add_mesh(mesh.clone()).unwrap(), rig.unlit(color));
        let user = rig.world.spawn((Transform::at([0.0, 0.0, -3.0]), mesh, paint));
        let frame = rig.render();
        assert_eq!(middle(&frame.image), srgb(color));
        rig.world.despawn(user).unwrap();
        rig.assets.remove_mesh(mesh).unwrap();
        rig.assets.remove_material(paint).unwrap();
        frame.stats.gpu_memory_bytes
    }));
    assert_eq!(memory[9], memory[99]);
}

#[test]
fn changes_survive_minimising_and_every_shape_of_window() {
    for mut rig in Rig::each(800, 600) {
        rig.spawn_wall_and_box();
        rig.submit();
        let sizes = [(0, 0), (1, 1), (4097, 3), (0, 7), (3, 1025), (64, 48)];
        for ((width, height), step) in sizes.into_iter().zip(1..) {
            rig.resize(width, height);
            let color = Vec3::new(0.0, 0.1 * step as f32, 1.0);
            let nearest = rig.spawn_card([0.0, 0.0, 0.5 * f64::from(step) - 5.0], [9.0; 2], color);
            rig.submit();
            if width > 0 {
                assert_eq!(middle(&rig.render_checked().image), srgb(color));
                assert_eq!(rig.visibility(nearest), Visibility::PossiblyVisible);
            }
        }
        assert_eq!(rig.render().stats.occluded, 7);
    }
}

#[test]
fn a_cleared_world_shows_only_its_new_entities_and_they_inherit_no_verdict() {
    for mut rig in Rig::each(32, 24) {
        let old = rig.spawn_wall_and_box();
        rig.render_settled();
        rig.submit();
        rig.world.clear();
        rig.camera = rig.world.spawn((Transform::IDENTITY, Camera::default(), Sky::uniform(BLACK)));
        // hecs issues the same values again: the wall's is now the hidden box's.
        let hidden = rig.spawn_box([0.0, 0.0, -10.0], [1.0; 3], GREEN);
        let wall = rig.spawn_card([0.0, 0.0, -5.0], [40.0; 2], BLUE);
        assert_eq!([hidden, wall], old);

        rig.renderer.finish().unwrap();
        assert_eq!(rig.renderer.latest_report().unwrap().visible().count(), 0);
        assert_eq!([hidden, wall].map(|entity| rig.visibility(entity)), [Visibility::NotTested; 2]);
        assert_eq!(count(&rig.render().image, BLUE), 32 * 24);
        assert!(rig.renderer.report().unwrap().entered().contains(&wall));
        rig.render();
        assert_eq!(
            [hidden, wall].map(|e| rig.visibility(e)),
            [Visibility::Occluded, Visibility::PossiblyVisible]
        );
    }
}
