//! Light from the sky and from panoramas.

use std::f32::consts::{PI, TAU};

use mastaba::{
    Camera, Environment, Material, Mesh, Sky, Transform,
    glam::{Quat, Vec3},
};
use mastaba_scenes::image::decode_environment;

use super::assert_near;
use crate::{
    rig::{Path, Rig, assert_same_pixels},
    square::{SIDE, filling, pixels, spawn, spawn_quad},
};

const WIDTH: usize = 128;
const HEIGHT: usize = 64;

/// The direction of each pixel of a panorama, and its solid angle.
fn directions() -> impl Iterator<Item = (Vec3, f32)> {
    (0..WIDTH * HEIGHT).map(|index| {
        let right = TAU * (((index % WIDTH) as f32 + 0.5) / WIDTH as f32 - 0.5);
        let down = PI * ((index / WIDTH) as f32 + 0.5) / HEIGHT as f32;
        let direction = Quat::from_rotation_y(-right) * Quat::from_rotation_x(-down) * Vec3::Y;
        (direction, down.sin() * TAU * PI / (WIDTH * HEIGHT) as f32)
    })
}

/// Goes through the bytes of a Radiance file, which hold sums of a few powers of two exactly.
fn hdr(radiance: impl Fn(Vec3) -> Vec3) -> Environment {
    let mut file = format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {HEIGHT} +X {WIDTH}\n").into_bytes();
    for (direction, _) in directions() {
        let light = radiance(direction);
        let exponent = light.max_element().log2().floor() + 1.0;
        file.extend((light * 256.0 / exponent.exp2()).extend(exponent + 128.0).as_u8vec4().to_array());
    }
    decode_environment(&file).unwrap()
}

fn under(environment: Environment) -> Sky {
    Sky { environment: Some(environment), ..Sky::default() }
}

fn color_of_side(direction: Vec3) -> Vec3 {
    let axis = Vec3::AXES[direction.abs().max_position()];
    0.125 + 0.5 * if direction.dot(axis) > 0.0 { axis } else { 1.0 - axis }
}

#[test]
fn white_things_of_any_finish_vanish_in_a_white_furnace() {
    let glow = Vec3::splat(0.5);
    let mut rig = Rig::new(Path::Compute, SIDE, SIDE);
    rig.world.insert_one(rig.camera, Camera::orthographic(6.0, 10.0)).unwrap();
    let ball = rig.assets.add_mesh(Mesh::sphere(8)).unwrap();
    for (column, row) in (0..6u8).flat_map(|column| (0..6u8).map(move |row| (column, row))) {
        let (roughness, metallic) = (f32::from(column) / 5.0, f32::from(row % 3) / 2.0);
        let material = Material { roughness, metallic, clearcoat: f32::from(row / 3), ..Material::default() };
        spawn(&mut rig, Transform::at([f64::from(column) - 2.5, f64::from(row) - 2.5, -5.0]), ball, material);
    }
    for sky in [Sky::uniform(glow), under(hdr(|_| glow))] {
        rig.set_sky(sky);
        let frame = rig.render();
        assert_eq!(frame.stats.in_frustum, 36);
        pixels(&frame.image).for_each(|(x, y)| assert_near(&frame.image, x, y, glow, 0.01));
    }
}

#[test]
fn a_panorama_is_the_right_way_round_behind_the_scene_and_in_a_mirror() {
    let mut rig = Rig::new(Path::Compute, SIDE, SIDE);
    let black = rig.render().image;
    rig.set_sky(Sky { intensity: 1.5, ..under(hdr(color_of_side)) });
    let chrome = Material { metallic: 1.0, roughness: 0.0, ..Material::default() };
    let mirror = spawn_quad(&mut rig, filling(2.0), chrome);
    for ahead in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let turn = Quat::from_rotation_arc(Vec3::NEG_Z, ahead);
        rig.place(rig.camera, Transform::IDENTITY.with_rotation(turn));
        rig.place(mirror, Transform::at(3.0 * ahead).with_rotation(turn));
        let image = rig.render().image;
        assert_near(&image, 12, 32, 1.5 * color_of_side(ahead), 0.02);
        assert_near(&image, 32, 32, 1.5 * color_of_side(-ahead), 0.02);
    }
    rig.set_sky(Sky::uniform(Vec3::ZERO));
    assert_same_pixels(&rig.render().image, &black);
}

#[test]
fn a_matte_surface_gathers_all_of_a_panorama_and_of_the_small_sun_in_it() {
    let (sun, _) = directions().nth(20 * WIDTH + 100).unwrap();
    let radiance =
        |to: Vec3| if to == sun { Vec3::new(512.0, 384.0, 256.0) } else { 0.5 * color_of_side(to) };
    let mut rig = Rig::new(Path::Compute, 16, 16);
    rig.set_sky(Sky { fog: 0.0, ..under(hdr(radiance)) });
    let card = spawn_quad(&mut rig, filling(2.0), Material { specular: 0.0, ..Material::default() });
    for normal in [sun, -sun, Vec3::Y, Vec3::NEG_Y, Vec3::X, Vec3::new(-0.6, 0.0, 0.8)] {
        let turn = Quat::from_rotation_arc(Vec3::Z, normal);
        rig.place(rig.camera, Transform::at(normal).with_rotation(turn));
        rig.place(card, Transform::IDENTITY.with_rotation(turn));
        let lux: Vec3 = directions().map(|(to, area)| radiance(to) * to.dot(normal).max(0.0) * area).sum();
        assert_near(&rig.render().image, 8, 8, lux / PI, 0.04);
    }
}
