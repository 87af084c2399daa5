//! Several cameras share nothing but the scene.

use mastaba::{
    Camera, Hidden, Layers, Map, MapKind, Material, Queries, Texture, Transform, Viewport, Visibility,
    glam::{DVec3, Vec2},
};

use super::*;
use crate::rig::{Path, Rig, assert_same_pixels};

fn columns(image: &Image, first: u32, width: u32) -> Image {
    let rows = image.pixels.chunks(image.width as usize);
    let pixels = rows.flat_map(|row| &row[first as usize..][..width as usize]).copied().collect();
    Image { width, height: image.height, pixels }
}

#[test]
fn two_views_on_either_side_of_a_wall_each_equal_their_solo_render() {
    for mut rig in Rig::each(2 * WIDTH, HEIGHT) {
        rig.spawn_box([0.0, 0.0, -5.0], [30.0, 30.0, 0.5], BLUE);
        let near = rig.spawn_box([0.5, 0.0, -3.0], [1.0; 3], RED);
        let far = rig.spawn_box([0.0, 0.4, -7.0], [1.0; 3], GREEN);
        let secret = rig.spawn_box([0.0, -1.0, -7.0], [0.5; 3], RED);
        let badge = rig.spawn_box([-1.0, 0.0, -3.0], [0.5; 3], GREEN);
        for entity in [secret, badge] {
            rig.world.insert_one(entity, Layers(2)).unwrap();
        }
        let cameras =
            [rig.camera, rig.world.spawn((Transform::at([0.0, 0.0, -10.0]).looking_at(DVec3::ZERO),))];
        let lenses = [Layers::ALL, Layers(1)].map(|layers| Camera { layers, ..Camera::default() });
        for (index, left) in [0.0, 0.5].into_iter().enumerate() {
            let viewport = Viewport { min: Vec2::new(left, 0.0), max: Vec2::new(left + 0.5, 1.0) };
            let queries = Queries::pick([2.0 * WIDTH as f32 * left + 36.0, 22.0]);
            rig.world.insert(cameras[index], (Camera { viewport, ..lenses[index] }, queries)).unwrap();
        }
        let both = rig.render_settled();
        let report = rig.renderer.report().unwrap();
        let seen = cameras.map(|camera| {
            let view = report.view(camera).unwrap();
            (
                view.pick().unwrap().entity,
                [near, far, secret].map(|entity| view.visibility(&rig.world, entity)),
            )
        });
        use Visibility::*;
        assert_eq!(seen[0], (near, [PossiblyVisible, Occluded, Occluded]));
        assert_eq!(seen[1], (far, [Occluded, PossiblyVisible, OutsideView]));
        assert_eq!(both.stats.drawn_late, 0);

        rig.renderer.settings.size.x = WIDTH;
        for index in 0..2 {
            rig.world.remove_one::<Camera>(cameras[1 - index]).unwrap();
            rig.world.insert_one(cameras[index], lenses[index]).unwrap();
            assert_same_pixels(
                &columns(&both.image, index as u32 * WIDTH, WIDTH),
                &rig.render_unculled().image,
            );
        }
    }
}

#[test]
fn a_screen_shows_its_cameras_picture_of_the_same_frame_and_is_not_the_main_view() {
    let mut rig = Rig::new(Path::Compute, WIDTH, HEIGHT);
    let screen = rig.assets.add_texture(Texture::screen(32, 32)).unwrap();
    let showing = Material::unlit(Vec3::ONE).with_map(Map::new(MapKind::BaseColor, screen));
    let place = Transform::at([0.0, 0.0, -2.0]).with_scale([2.0; 3]);
    rig.world.spawn((place, rig.quad, rig.assets.add_material(showing).unwrap()));
    let lens = Camera { target: Some(screen), ..Camera::default() };
    let watcher = rig.world.spawn((Transform::at([100.0, 0.0, 0.0]), lens));
    let cube = rig.spawn_box([0.0; 3], [2.0; 3], GREEN);

    for (offset, x, y) in [([-1.5, 1.5], 19, 11), ([1.5, -1.5], 45, 37)] {
        rig.place(cube, Transform::at([100.0 + offset[0], offset[1], -5.0]).with_scale([2.0; 3]));
        let image = rig.render().image;
        assert_eq!([image.pixel(x, y), image.pixel(64 - x, 48 - y)], [GREEN, BLACK].map(bytes));
    }
    let report = rig.renderer.report().unwrap();
    assert_eq!(report.views().iter().map(|view| view.camera()).collect::<Vec<_>>(), [rig.camera, watcher]);
    assert_eq!(report.visibility(&rig.world, cube), Visibility::OutsideView);
    assert_eq!(report.view(watcher).unwrap().visibility(&rig.world, cube), Visibility::PossiblyVisible);

    // A screen keeps its last picture, so a camera need not draw in every frame.
    rig.world.insert_one(watcher, Hidden).unwrap();
    assert_eq!(rig.render().image.pixel(45, 37), bytes(GREEN));
    rig.world.remove_one::<Hidden>(watcher).unwrap();

    rig.assets.replace_texture(screen, Texture::data(1, 1, vec![0; 4])).unwrap();
    rig.renderer.wait_for_assets();
    let refusal = rig.renderer.capture(&mut rig.world).unwrap_err();
    assert!(refusal.to_string().contains("camera's target") && !refusal.is_fatal());
}
