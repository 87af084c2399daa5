//! Scenes built to catch the occlusion test out.

use fastrand::Rng;
use mastaba::{
    Camera, Culling, DebugView, Effects, Material, Mesh, Raster, Scenery, ShadowSettings, ToneMap, Transform,
    Visibility,
    glam::{DVec3, Quat, Vec3},
};

use super::props::{BLACK, BLUE, GREEN, RED, any_turn, count, dense_cube, in_cube, middle, srgb};
use crate::rig::{Path, Rig, assert_same_pixels};

#[test]
fn of_five_quads_the_hidden_one_is_dropped_from_the_third_frame_and_through_a_resize() {
    for mut rig in Rig::each(64, 48) {
        for x in [-4.0, 4.0, 0.0] {
            rig.spawn_card([x, 0.0, -8.0], [3.5; 2], RED);
        }
        rig.spawn_card([0.0, 3.5, -8.0], [1.0; 2], BLUE);
        rig.spawn_card([0.0, 0.0, -12.0], [1.0; 2], GREEN);
        let four_frames = |rig: &mut Rig| {
            [(); 4].map(|()| rig.render_checked().stats).map(|s| (s.drawn_early, s.drawn_late, s.occluded))
        };
        // The first frame has no occluders. The second draws all that the first did, and finds one hidden.
        assert_eq!(four_frames(&mut rig), [(0, 5, 0), (5, 0, 1), (4, 0, 1), (4, 0, 1)]);
        rig.resize(37, 23);
        assert_eq!(four_frames(&mut rig), [(4, 0, 1); 4]);
    }
}

/// A pixel to a metre, with the top left corner of the picture at the origin and -Y down it.
fn look_at_pixels(rig: &mut Rig) {
    let size = rig.renderer.settings.size.as_dvec2();
    let view = Transform::at([0.5 * size.x, -0.5 * size.y, 0.0]);
    rig.world.insert(rig.camera, (view, Camera::orthographic(size.y as f32, 100.0))).unwrap();
}

/// Under [`look_at_pixels`], covers the pixels from `min` to `max`.
fn over_pixels(min: [f32; 2], max: [f32; 2], depth: f32) -> Transform {
    Transform::at(Vec3::new(0.5 * (min[0] + max[0]), -0.5 * (min[1] + max[1]), -depth)).with_scale([
        max[0] - min[0],
        max[1] - min[1],
        1.0,
    ])
}

#[test]
fn a_slit_one_sample_wide_shows_what_is_behind_it_in_every_row_and_column() {
    for (width, height) in [(37, 23), (1, 64)] {
        for (shift, mut rig) in Rig::each(width, height).enumerate() {
            look_at_pixels(&mut rig);
            let [before, after] = [(); 2].map(|()| rig.spawn_card([0.0; 3], [1.0; 2], BLACK));
            let mut cells = Vec::new();
            for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x as f32, y as f32))) {
                let cell = over_pixels([x, y], [x + 1.0, y + 1.0], 9.0);
                cells.push(Scenery::new(cell, rig.quad, rig.unlit(0.5 * GREEN)));
            }
            rig.world.extend(cells.into_iter().map(|cell| (cell,)));

            for (axis, lines, length) in [(0, width, height), (1, height, width)] {
                for line in 0..lines {
                    // Each quarter of a pixel has one sample, across it or down it.
                    let start = line as f32 + 0.25 * ((line as usize + shift) % 4) as f32;
                    let (mut end_of_first, mut start_of_second) = ([99.0; 2], [-9.0; 2]);
                    (end_of_first[axis], start_of_second[axis]) = (start, start + 0.25);
                    rig.place(before, over_pixels([-9.0; 2], end_of_first, 5.0));
                    rig.place(after, over_pixels(start_of_second, [99.0; 2], 5.0));
                    let frame = rig.render();
                    let lit = frame.image.pixels.len() - count(&frame.image, BLACK);
                    assert_eq!(lit, length as usize, "axis {axis}, line {line}");
                    assert!(frame.stats.occluded > 0 || line == 0 || lines == 1);
                }
            }
        }
    }
}

#[test]
fn a_box_of_any_size_shows_through_one_pixel_at_its_corner_or_middle() {
    for mut rig in Rig::each(75, 71) {
        look_at_pixels(&mut rig);
        let walls = [(); 4].map(|()| rig.spawn_card([0.0; 3], [1.0; 2], RED));
        let target = rig.spawn_card([0.0; 3], [1.0; 2], GREEN);
        let mut random = Rng::with_seed(4);
        for side in [4u32, 8, 16, 32, 64].into_iter().flat_map(|side| [side - 1, side, side + 1]) {
            let [left, top] = [75, 71].map(|length| random.u32(..length - side) as f32);
            let last = side as f32 - 1.0;
            let holes = [[0.0, 0.0], [last, 0.0], [0.0, last], [last, last], [(0.5 * last).floor(); 2]];
            for [x, y] in holes.map(|[x, y]| [left + x, top + y]) {
                rig.place(walls[0], over_pixels([-9.0; 2], [x, 99.0], 5.0));
                rig.place(walls[1], over_pixels([x + 1.0, -9.0], [99.0; 2], 5.0));
                rig.place(walls[2], over_pixels([x, -9.0], [x + 1.0, y], 5.0));
                rig.place(walls[3], over_pixels([x, y + 1.0], [x + 1.0, 99.0], 5.0));
                rig.place(target, over_pixels([left, top], [left + last + 1.0, top + last + 1.0], 9.0));
                assert_eq!(count(&rig.render().image, GREEN), 1, "side {side}, hole at ({x}, {y})");
                assert_eq!(rig.visibility(target), Visibility::PossiblyVisible);
            }
        }
        rig.place(walls[0], over_pixels([-9.0; 2], [99.0; 2], 4.0));
        rig.render_settled();
        assert_eq!(rig.visibility(target), Visibility::Occluded);
    }
}

#[test]
fn an_orthographic_camera_culls_and_loses_nothing_over_a_thousandfold_zoom() {
    for mut rig in Rig::each(81, 63) {
        // At every scale there is a wall, something behind it and something beside it.
        let heights = [1.0, 10.0, 100.0, 1000.0];
        let hidden = heights.map(|height: f64| {
            let size = height as f32;
            rig.spawn_card([0.25 * height, 0.0, -10.0], [0.4 * size; 2], RED);
            rig.spawn_box([-0.25 * height, 0.0, -200.0], [0.1 * size; 3], BLUE);
            rig.spawn_box([0.25 * height, 0.0, -200.0], [0.1 * size; 3], GREEN)
        });
        for (height, hidden) in heights.into_iter().zip(hidden) {
            for zoom in [3.0, 1.0] {
                rig.world.insert_one(rig.camera, Camera::orthographic(zoom * height as f32, 500.0)).unwrap();
                assert!(count(&rig.render_checked().image, BLUE) > 0);
            }
            assert_eq!(rig.visibility(hidden), Visibility::Occluded);
        }
    }
}

#[test]
fn a_room_round_the_camera_hides_the_outside_and_never_itself() {
    for mut rig in Rig::each(64, 48) {
        let walls = Material { double_sided: true, ..Material::unlit(RED) };
        let assets = (rig.assets.add_mesh(dense_cube()).unwrap(), rig.assets.add_material(walls).unwrap());
        let room = rig.world.spawn((Transform::IDENTITY.with_scale([4.0, 4.0, 8.0]), assets.0, assets.1));
        let outside = rig.spawn_box([0.0, 0.0, -20.0], [1.0; 3], GREEN);
        rig.render();
        // At 4, and at 0 for the clusters, corners lie in the plane of the eye.
        for z in [4.0, 3.999, 3.9, 1.0, 0.0, -1.0, -3.0] {
            rig.move_to(rig.camera, [0.0, 0.0, z]);
            assert_eq!(count(&rig.render().image, RED), 64 * 48, "at {z}");
            let verdicts = [room, outside].map(|entity| rig.visibility(entity));
            assert_eq!(verdicts, [Visibility::PossiblyVisible, Visibility::Occluded]);
        }
    }
}

#[test]
fn a_cut_between_closed_rooms_on_every_frame_leaves_no_hole() {
    for mut rig in Rig::each(64, 48) {
        let rooms = [(0.0, RED), (-20.0, GREEN), (-40.0, BLUE)];
        for (z, color) in rooms {
            let walls = Material { double_sided: true, ..Material::unlit(color) };
            let walls = rig.assets.add_material(walls).unwrap();
            rig.world.spawn((Transform::at([0.0, 0.0, z]).with_scale([8.0; 3]), rig.cube, walls));
            rig.spawn_box([0.0, 0.0, z - 3.0], [0.5; 3], Vec3::ONE);
        }
        assert_eq!(rig.render_settled().stats.occluded, 4);
        for (z, color) in [2, 0, 1, 0, 2, 1].map(|room| rooms[room]) {
            rig.move_to(rig.camera, [0.0, 0.0, z]);
            let image = rig.render_checked().image;
            assert_eq!((middle(&image), image.pixel(0, 0)), (srgb(Vec3::ONE), srgb(color)));
        }
    }
}

#[test]
fn a_hidden_object_is_drawn_in_the_frame_its_occluder_goes() {
    for mut rig in Rig::each(64, 48) {
        let [wall, _] = rig.spawn_wall_and_box();
        assert_eq!(rig.render_settled().stats.drawn(), 1);
        rig.world.despawn(wall).unwrap();
        let frame = rig.render_checked();
        assert_eq!((frame.stats.drawn_late, middle(&frame.image)), (1, srgb(GREEN)));
    }
}

#[test]
fn a_mesh_modelled_far_from_its_own_origin_never_hides_itself() {
    for mut rig in Rig::each(32, 32) {
        let (mut random, offset) = (Rng::with_seed(5), Vec3::new(30_000.0, -20_000.0, 50_000.0));
        let mut mesh = Mesh::quad();
        mesh.positions.iter_mut().for_each(|position| *position = 8.0 * *position + offset);
        let card = rig.world.spawn((rig.assets.add_mesh(mesh).unwrap(), rig.unlit(RED)));
        for _ in 0..16 {
            let turn = any_turn(&mut random);
            let center = (turn * Vec3::new(0.0, 0.0, -1.0 - random.f32())).as_dvec3();
            let place = Transform::at(center - turn.as_dquat() * offset.as_dvec3()).with_rotation(turn);
            rig.world.insert_one(card, place).unwrap();
            rig.place(rig.camera, Transform::IDENTITY.with_rotation(turn));
            assert_eq!(count(&rig.render().image, RED), 32 * 32);
            assert_eq!(rig.visibility(card), Visibility::PossiblyVisible);
        }
    }
}

/// Lit boxes before and behind a wall. Their places are whole 1024ths, so they survive a shift exactly.
fn yard(path: Path, origin: DVec3) -> Rig {
    let (mut rig, mut random) = (Rig::new(path, 96, 64), Rng::with_seed(6));
    rig.add_sun();
    rig.place(rig.camera, Transform::at(origin + 0.375).with_rotation(Quat::from_rotation_y(0.1)));
    rig.spawn_card((origin + DVec3::new(-4.0, 0.0, -9.0)).into(), [9.0; 2], RED);
    let clay = rig.assets.add_material(Material::matte([0.8, 0.6, 0.4])).unwrap();
    for _ in 0..150 {
        let at = (in_cube(&mut random) * 6144.0).round().as_dvec3() / 1024.0 + DVec3::new(0.0, 0.0, -12.0);
        let transform = Transform::at(origin + at).with_rotation(any_turn(&mut random));
        rig.world.spawn((Scenery::new(transform, rig.cube, clay),));
    }
    rig
}

#[test]
fn the_picture_at_100_km_and_at_10_000_km_is_the_picture_at_the_origin() {
    for path in Path::ALL {
        let [near, far, farther] =
            [0.0, 1e5, 1e7].map(|metres| yard(path, DVec3::new(1.0, -1.0, 1.0) * metres).render_settled());
        for frame in [far, farther] {
            assert_same_pixels(&near.image, &frame.image);
            assert!(frame.stats.occluded > 10 && frame.stats.occluded == near.stats.occluded);
        }
    }
}

#[test]
fn the_rasteriser_and_the_culling_may_change_on_any_frame_while_things_move() {
    let (mut rig, mut random) = (yard(Path::Split, DVec3::ZERO), Rng::with_seed(7));
    let mover = rig.spawn_box([0.0; 3], [4.0; 3], BLUE);
    let mut occluded = 0;
    for step in 0..20 {
        let settings = &mut rig.renderer.settings;
        settings.raster = *random.choice(&[Raster::Hardware, Raster::Split, Raster::Compute]).unwrap();
        settings.culling = [Culling::Off, Culling::Frustum, Culling::Occlusion][random.usize(..5).min(2)];
        rig.move_to(mover, [0.5 * f64::from(step) - 5.0, 0.1, -6.1]);
        occluded += rig.render_checked().stats.occluded;
    }
    assert!(occluded > 100);
}

#[test]
fn the_light_the_detail_and_the_scale_may_change_on_any_frame_while_things_move() {
    let (mut rig, mut random) = (yard(Path::Compute, DVec3::ZERO), Rng::with_seed(5));
    let clay = rig.assets.add_material(Material::default()).unwrap();
    let ball = rig.assets.add_mesh(Mesh::sphere(24)).unwrap();
    let mover = rig.world.spawn((Transform::IDENTITY, ball, clay));
    for step in 0..12 {
        let settings = &mut rig.renderer.settings;
        settings.shadows = ShadowSettings { enabled: random.bool(), resolution: 256, distance: 60.0 };
        settings.effects = random.choice([Effects::NONE, Effects::ALL]).unwrap();
        settings.tone_map = random.choice([ToneMap::None, ToneMap::Neutral, ToneMap::Aces]).unwrap();
        settings.lod_error = random.choice([0.0, 1.0, 4.0]).unwrap();
        settings.render_scale = random.choice([0.5, 1.0]).unwrap();
        // What a debug view shows depends on the frames before, but it must leave no trace.
        settings.debug = random.choice([DebugView::Phases, DebugView::FrozenCulling]).unwrap();
        rig.submit();
        rig.renderer.settings.debug = DebugView::Off;
        rig.move_to(mover, [0.25 * f64::from(step) - 1.5, 0.1, -4.1]);
        rig.render_checked();
    }
}

#[test]
fn a_still_scene_with_coplanar_faces_gives_the_same_bytes_on_every_frame_and_run() {
    for path in Path::ALL {
        let [first, second] = [(); 2].map(|()| {
            let (mut rig, mut random) = (yard(path, DVec3::ZERO), Rng::with_seed(8));
            for _ in 0..200 {
                let at = in_cube(&mut random).as_dvec3();
                rig.spawn_card([2.0 + at.x, at.y, -5.0], [random.f32(); 2], in_cube(&mut random).abs());
            }
            [(); 6].map(|()| rig.render())
        });
        assert!(first[5].stats.occluded > 0);
        assert_same_pixels(&first[0].image, &second[0].image);
        for frame in first[2..].iter().chain(&second[1..]) {
            assert_same_pixels(&first[1].image, &frame.image);
        }
    }
}
