//! Levels of detail, clusters and groups save work and keep the picture.

use std::sync::LazyLock;

use mastaba::{
    Assets, Camera, Culling, Detail, DetailLevel, Material, Mesh, MeshHandle, Scenery, Sky, Transform,
    Visibility,
    glam::{DVec3, Vec3},
    hecs::World,
};

use super::props::{BLACK, GREEN, RED, count, grid};
use crate::rig::{Path, Rig, assert_same_pixels, draw, psnr};

#[test]
fn the_default_detail_halves_the_triangles_and_keeps_35_decibels() {
    for mut rig in Rig::each(320, 180) {
        rig.add_sun();
        rig.world.insert_one(rig.camera, Sky::default()).unwrap();
        let ball = rig.assets.add_mesh(Mesh::sphere(24)).unwrap();
        let clay = rig.assets.add_material(Material::matte([0.8, 0.4, 0.3])).unwrap();
        for (column, row) in (0..24).map(|index| (f64::from(index % 4), f64::from(index / 4))) {
            rig.world.spawn((Transform::at([3.0 * column - 4.5, -1.5, -6.0 - 7.0 * row]), ball, clay));
        }
        let full = rig.render();
        rig.renderer.settings.lod_error = mastaba::Settings::default().lod_error;
        let coarse = rig.render_checked();
        assert!(2 * coarse.stats.triangles < full.stats.triangles, "{:?}", coarse.stats);
        let decibels = psnr(&full.image, &coarse.image);
        assert!(decibels >= 35.0, "{decibels}");
    }
}

#[test]
fn a_level_of_the_host_is_drawn_from_where_its_error_is_too_small_to_see() {
    for mut rig in Rig::each(100, 100) {
        rig.renderer.settings.lod_error = 1.0;
        let mut mesh = Mesh::quad();
        mesh.detail = Detail::Levels(vec![DetailLevel { indices: mesh.indices[..3].to_vec(), error: 0.1 }]);
        let card = rig.world.spawn((rig.assets.add_mesh(mesh).unwrap(), rig.unlit(GREEN)));
        // A pixel is 0.1 m across at 8.7 m. The error grows with the scale.
        for (distance, scale, triangles) in [(8.0, 1.0, 2), (10.0, 1.0, 1), (16.0, 2.0, 2), (20.0, 2.0, 1)] {
            rig.world.insert_one(card, Transform::at([0.0, 0.0, -distance]).with_scale([scale; 3])).unwrap();
            let frame = rig.render();
            assert_eq!(frame.stats.triangles, triangles, "at {distance} m");
            assert!(count(&frame.image, GREEN) > 20);
        }
    }
}

#[test]
fn a_large_mesh_costs_what_shows_of_it() {
    for mut rig in Rig::each(128, 128) {
        rig.world.insert_one(rig.camera, Camera::orthographic(1.1, 10.0)).unwrap();
        let sheet = rig.assets.add_mesh(grid(96, 96, |at| at.extend(0.0))).unwrap();
        let sheet = rig.world.spawn((Transform::at([0.0, 0.0, -5.0]), sheet, rig.unlit(GREEN)));
        let whole = rig.render().stats.clusters;
        let assert_about_half = |rig: &mut Rig, case| {
            rig.render_settled();
            let clusters = rig.render_checked().stats.clusters;
            assert!((whole / 3..2 * whole / 3).contains(&clusters), "{case}: {clusters} of {whole}");
        };
        // At full detail a cluster is a run of triangles, which here lies along a row.
        rig.move_to(sheet, [0.0, 0.55, -5.0]);
        assert_about_half(&mut rig, "half outside the view");
        rig.move_to(sheet, [0.0, 0.0, -5.0]);
        let wall = rig.spawn_card([0.0, -1.0, -2.0], [2.0; 2], RED);
        assert_about_half(&mut rig, "half behind a wall");
        rig.move_to(wall, [0.0, 1.0, -2.0]);
        rig.render_checked();

        rig.world.despawn(wall).unwrap();
        rig.move_to(sheet, [0.0; 3]);
        rig.place(rig.camera, Transform::at([0.0, 0.0, -5.0]).looking_at(DVec3::ZERO));
        assert_eq!(rig.render().stats.clusters, 0, "seen from behind");
    }
}

/// 200,000 triangles of hills, 400 m across. It is built once.
static HILLS: LazyLock<(Assets, MeshHandle)> = LazyLock::new(|| {
    let hills = grid(316, 316, |at| {
        let height =
            4.0 * (31.0 * at.x).sin() * (23.0 * at.y).cos() + 0.3 * (190.0 * at.x + 270.0 * at.y).sin();
        Vec3::new(400.0 * at.x, height, -400.0 * at.y)
    });
    let assets = Assets::new();
    let hills = assets.add_mesh(Mesh { detail: Detail::Automatic, ..hills }).unwrap();
    (assets, hills)
});

#[test]
fn a_terrain_has_no_crack_at_any_lod_error_and_culling_never_changes_it() {
    let (assets, hills) = &*HILLS;
    for path in Path::ALL {
        let (mut world, mut renderer) = (World::new(), path.renderer(assets, 128, 96));
        // Double-sided, since a coarse triangle may fold over. Only a crack shows the sky.
        let grass = assets.add_material(Material { double_sided: true, ..Material::unlit(GREEN) }).unwrap();
        let terrain = world.spawn((*hills, grass));
        // The view is all ground, from 20 m to 250 m away.
        let view = Transform::at([0.0, 30.0, 150.0]).looking_at([5.0, 0.0, 100.0]);
        let camera = world.spawn((view, Camera::perspective(0.8), Sky::uniform(BLACK)));
        let triangles = [0.0, 0.1, 0.3, 0.75, 2.0, 6.0].map(|lod_error| {
            renderer.settings.lod_error = lod_error;
            let frame = draw(&mut renderer, &mut world);
            assert_eq!(count(&frame.image, GREEN), 128 * 96, "{path:?} at {lod_error}");
            frame.stats.triangles
        });
        // Groups whose bounds hold the camera never coarsen, so most is saved from farther off.
        assert!(triangles.is_sorted_by(|a, b| a > b) && triangles[5] * 4 < triangles[0], "{triangles:?}");
        world.insert_one(camera, Transform::at([0.0, 600.0, 1.0]).looking_at(DVec3::ZERO)).unwrap();
        let from_afar = draw(&mut renderer, &mut world).stats.triangles;
        assert!((1..2000).contains(&from_afar), "{from_afar}");
        world.insert_one(camera, view).unwrap();

        world.insert_one(terrain, assets.add_material(Material::matte(GREEN)).unwrap()).unwrap();
        world.spawn((Transform::at([3.0, 1.0, 2.0]).looking_at(DVec3::ZERO), mastaba::Sun::default()));
        renderer.settings.lod_error = 0.75;
        let culled = draw(&mut renderer, &mut world);
        renderer.settings.culling = Culling::Off;
        let unculled = draw(&mut renderer, &mut world);
        assert_same_pixels(&culled.image, &unculled.image);
        assert!(culled.stats.clusters < unculled.stats.clusters);
    }
}

#[test]
fn whole_groups_get_the_verdicts_of_their_members_and_follow_one_that_moves_away() {
    for mut rig in Rig::each(64, 48) {
        rig.spawn_card([0.0, 0.0, -5.0], [40.0; 2], RED);
        let paint = rig.unlit(GREEN);
        let [hidden, outside] = [-60.0, 60.0].map(|z| {
            let at = |index: u32| Transform::at([f64::from(index % 20), f64::from(index / 20), z]);
            Vec::from_iter((0..400).map(|index| rig.world.spawn((Scenery::new(at(index), rig.cube, paint),))))
        });
        let stats = rig.render_settled().stats;
        assert_eq!((stats.in_frustum, stats.occluded, stats.drawn()), (401, 400, 1));
        assert!(hidden.iter().all(|&entity| rig.visibility(entity) == Visibility::Occluded));
        assert!(outside.iter().all(|&entity| rig.visibility(entity) == Visibility::OutsideView));

        for (entity, x) in [(hidden[210], -1.0), (outside[210], 1.0)] {
            rig.world
                .insert_one(entity, Scenery::new(Transform::at([x, 0.0, -4.0]), rig.cube, paint))
                .unwrap();
        }
        assert_eq!(rig.render_checked().stats.drawn_late, 2);
    }
}

#[test]
fn what_is_buried_in_a_mesh_is_left_out_only_if_its_material_hides_it() {
    let mut nested = Mesh::sphere(12);
    let (shell_vertices, core) = (nested.positions.len() as u32, Mesh::sphere(12));
    nested.indices.extend(core.indices.iter().map(|index| index + shell_vertices));
    nested.positions.extend(core.positions.iter().map(|position| position * 0.6));
    nested.normals.extend(core.normals);
    let nested = Mesh { normals: nested.normals, ..Mesh::triangles(nested.positions, nested.indices) };

    let mut rig = Rig::new(Path::Floor, 64, 64);
    let glass = Material {
        alpha: mastaba::Alpha::Blend,
        base_color: Vec3::ONE.extend(0.3),
        ..Material::unlit(GREEN)
    };
    let place = Transform::at([0.0, 0.0, -2.0]);
    let ball = rig.world.spawn((
        place,
        rig.assets.add_mesh(nested).unwrap(),
        rig.assets.add_material(glass).unwrap(),
    ));
    let full = rig.render();
    rig.renderer.settings.lod_error = mastaba::Settings::default().lod_error;
    let see_through = rig.render();
    assert_eq!(see_through.image.pixel(32, 32), full.image.pixel(32, 32));
    rig.world.insert_one(ball, rig.unlit(GREEN)).unwrap();
    assert!(rig.render().stats.triangles < see_through.stats.triangles);
}
