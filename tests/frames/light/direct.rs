//! The sun and lamps on a wall that fills the picture, against the CPU.

use fastrand::Rng;
use mastaba::{
    Camera, Image, Lamp, Material, Mesh, Spot, Sun, Transform,
    glam::{DVec3, Quat, Vec3},
};

use super::{
    assert_near,
    model::{lamplight, scattered},
};
use crate::{
    rig::{Path, Rig, assert_alike},
    square::{SIDE, light_at, pixels, sight_line, spawn},
};

const WALL: f32 = 4.0;
const EXPOSURE: f32 = 0.5;

fn rig_with_wall(path: Path, material: &Material) -> Rig {
    let mut rig = Rig::new(path, SIDE, SIDE);
    rig.world.get::<&mut Camera>(rig.camera).unwrap().exposure = EXPOSURE;
    // One triangle, so that every pixel is shaded at its middle.
    let wall =
        Mesh::triangles(vec![Vec3::new(-9.0, -9.0, 0.0), 20.0 * Vec3::X, 20.0 * Vec3::Y], vec![0, 1, 2]);
    let wall = rig.assets.add_mesh(wall).unwrap();
    spawn(&mut rig, Transform::at(Vec3::NEG_Z * WALL), wall, material.clone());
    rig
}

/// Compares every pixel with the light of the world's suns and lamps.
#[track_caller]
fn check_wall(rig: &mut Rig, material: &Material) -> Image {
    let image = rig.render().image;
    let lamps =
        Vec::from_iter(rig.world.query_mut::<(&Transform, &Lamp)>().into_iter().map(|(at, it)| (*at, *it)));
    let suns = rig.world.query_mut::<(&Transform, &Sun)>().into_iter();
    let suns = Vec::from_iter(suns.map(|(at, sun)| (at.rotation * Vec3::Z, sun.color * sun.illuminance)));
    for (x, y) in pixels(&image) {
        let point = sight_line(&image, x, y) * WALL;
        let lights = lamps.iter().map(|(at, lamp)| lamplight(at, lamp, point)).chain(suns.iter().copied());
        let radiance: Vec3 = lights.map(|(l, lux)| scattered(material, -point.normalize(), l) * lux).sum();
        assert_near(&image, x, y, radiance * EXPOSURE, 0.04);
    }
    assert!(pixels(&image).filter(|&(x, y)| (0.05..0.95).contains(&light_at(&image, x, y).x)).count() > 300);
    image
}

fn finishes() -> [Material; 5] {
    let paint = Material::matte([0.7, 0.5, 0.2]);
    let glossy = Material { roughness: 0.35, ..paint.clone() };
    let gem = Material { ior: 2.2, ..glossy.clone() };
    let varnish = Material { clearcoat: 1.0, clearcoat_roughness: 0.3, ..paint.clone() };
    [paint, Material { metallic: 1.0, ..glossy.clone() }, glossy, gem, varnish]
}

#[test]
fn sunlight_on_paint_and_metal_is_what_gltf_says() {
    for material in finishes() {
        let mut rig = rig_with_wall(Path::Compute, &material);
        let sun = Sun { color: Vec3::new(1.0, 0.8, 0.9), illuminance: 2.5 };
        rig.world.spawn((Transform::at([0.3, 0.2, 1.0]).looking_at(DVec3::ZERO), sun));
        check_wall(&mut rig, &material);
    }
}

#[test]
fn point_and_spot_lamps_fall_off_as_gltf_says_and_follow_every_change() {
    for material in finishes() {
        let mut rig = rig_with_wall(Path::Compute, &material);
        let warm = Lamp { color: Vec3::new(1.0, 0.6, 0.3), ..Lamp::point(5.0, 2.2) };
        let point = rig.world.spawn((Transform::at([-1.0, 0.8, -2.7]), warm));
        let cone = Some(Spot { inner_angle: 0.15, outer_angle: 0.4 });
        let spot = Lamp { spot: cone, ..Lamp::point(30.0, f32::INFINITY) };
        rig.world.spawn((Transform::at([2.0, -1.0, -1.0]).looking_at([0.8, -0.8, -4.0]), spot));
        // One is behind the camera and one behind the wall.
        rig.world.spawn((Transform::at([0.0, 0.0, 2.0]), Lamp::point(10.0, 7.0)));
        rig.world.spawn((Transform::at([0.0, 0.0, -5.0]), Lamp::point(50.0, 7.0)));
        check_wall(&mut rig, &material);

        rig.place(point, Transform::at([0.5, 1.5, -3.0]));
        rig.world.get::<&mut Lamp>(point).unwrap().range = 3.0;
        check_wall(&mut rig, &material);
        rig.world.despawn(point).unwrap();
        check_wall(&mut rig, &material);
    }
}

#[test]
fn every_one_of_two_thousand_lamps_in_one_cluster_shines() {
    const LAMPS: usize = 2100;
    let [paint, ..] = finishes();
    let mut rig = rig_with_wall(Path::Compute, &paint);
    rig.renderer.settings.size = [24, 24].into();
    let at = Transform::at([0.2, 0.1, -1.0]);
    rig.world.spawn_batch((0..LAMPS).map(|_| (at, Lamp::point(40.0 / LAMPS as f32, 10.0))));
    let many = check_wall(&mut rig, &paint);

    let mut rig = rig_with_wall(Path::Compute, &paint);
    rig.renderer.settings.size = [24, 24].into();
    rig.world.spawn((at, Lamp::point(40.0, 10.0)));
    assert_alike(&many, &rig.render().image, 1, 0);
}

#[test]
fn no_small_lamp_is_cut_off_at_the_edge_of_a_cluster() {
    let [paint, ..] = finishes();
    let mut rig = rig_with_wall(Path::Floor, &paint);
    let mut random = Rng::with_seed(3);
    let mut spread = move || 2.0 * random.f32() - 1.0;
    for number in 0..1100 {
        // Most are nowhere near the wall, and only spread the slices and fill the words of a band.
        let depth = if number % 8 == 0 { 0.3 * spread() - 0.4 } else { 20.0 * spread() };
        let at = Vec3::new(3.0 * spread(), 3.0 * spread(), -WALL - depth);
        let turn = Quat::from_scaled_axis(Vec3::new(spread(), spread(), 0.0));
        let spot = (number % 3 == 0).then(|| Spot { inner_angle: 0.1, outer_angle: 0.9 + 0.6 * spread() });
        let lamp = Lamp { spot, ..Lamp::point(0.25, 0.8 + 0.3 * spread()) };
        rig.world.spawn((Transform::at(at).with_rotation(turn), lamp));
    }
    check_wall(&mut rig, &paint);
}
