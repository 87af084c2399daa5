//! Fog, clouds and the sun's disc.

use mastaba::{
    Camera, Material, Sky, Sun, Transform,
    glam::{DVec3, Vec3},
};

use super::assert_near;
use crate::{
    rig::{Path, Rig, assert_same_pixels, differing_pixels},
    square::{SIDE, light_at, over, pixels, sight_line, spawn_quad},
};

#[test]
fn fog_fades_a_lit_surface_into_the_sky_by_its_distance_and_spares_an_unlit_one() {
    const DISTANCES: [f32; 4] = [1.0, 30.0, 100.0, 2000.0];
    let (air, glow) = (Vec3::new(0.2, 0.4, 0.8), Vec3::new(0.9, 0.1, 0.0));
    let mut rig = Rig::new(Path::Compute, SIDE, SIDE);
    rig.set_sky(Sky { fog: 0.01, ..Sky::uniform(air) });
    for (strip, distance) in (0..4u8).map(f32::from).zip(DISTANCES) {
        let ember = Material { emissive: glow, specular: 0.0, ..Material::matte(Vec3::ZERO) };
        spawn_quad(&mut rig, over(strip / 4.0, 0.0, (strip + 1.0) / 4.0, 0.75, distance), ember);
    }
    spawn_quad(&mut rig, over(0.0, 0.75, 1.0, 1.0, 500.0), Material::unlit(glow));
    for fog in [true, false] {
        rig.renderer.settings.effects.fog = fog;
        let image = rig.render().image;
        for (x, y) in pixels(&image) {
            let metres = DISTANCES[x as usize / 16] * sight_line(&image, x, y).length();
            let clear = if fog && y < 48 { (-0.01 * metres).exp() } else { 1.0 };
            assert_near(&image, x, y, air.lerp(glow, clear), 0.015);
        }
    }
}

#[test]
fn more_clouds_hide_more_of_the_sky_and_none_of_them_dims_a_surface() {
    let mut rig = Rig::new(Path::Compute, SIDE, SIDE);
    rig.add_sun();
    rig.place(rig.camera, Transform::IDENTITY.looking_at([0.0, 1.0, -1.0]));
    let card = Transform::at([0.0, 1.0, -1.0]).with_scale([0.3; 3]);
    spawn_quad(&mut rig, card, Material::matte([0.5; 3]));
    let [clear, pictures @ ..] = [0.0, 0.3, 0.6, 1.0].map(|clouds| {
        rig.set_sky(Sky { clouds, ..Sky::default() });
        rig.render().image
    });
    let hidden =
        pictures.each_ref().map(|picture| 100 * differing_pixels(picture, &clear, 4) / clear.pixels.len());
    assert!(hidden[0] > 0 && hidden[0] < 40 && hidden[1] > 50 && hidden[2] > 90, "{hidden:?}");
    assert!(pictures.iter().all(|picture| picture.pixel(32, 32) == clear.pixel(32, 32)));
}

#[test]
fn the_disc_shows_where_the_sun_is_and_neither_through_a_wall_nor_below_the_horizon() {
    let mut rig = Rig::new(Path::Compute, SIDE, SIDE);
    rig.set_sky(Sky { sun_glow: 1e-6, ..Sky::uniform(Vec3::ZERO) });
    // A degree of the sky is 16 pixels, so the disc's radius of 0.53 degrees is 8.5.
    rig.world.insert_one(rig.camera, Camera::perspective(4f32.to_radians())).unwrap();
    let sun = rig.world.spawn((Transform::IDENTITY, Sun { illuminance: 0.02, ..Sun::default() }));
    let look_at_sun = |rig: &mut Rig, height: f64| {
        let toward = DVec3::new(0.3, height, -1.0);
        rig.place(sun, Transform::IDENTITY.looking_at(-toward));
        rig.place(rig.camera, Transform::IDENTITY.looking_at(toward));
        rig.render().image
    };
    let empty = look_at_sun(&mut rig, 0.5);
    assert_eq!(light_at(&empty, 32, 32), Vec3::ZERO, "the effect is off");

    rig.renderer.settings.effects.sun_disc = true;
    let image = look_at_sun(&mut rig, 0.5);
    for (x, y) in pixels(&image) {
        let (from_middle, light) = ((x as f32 - 31.5).hypot(y as f32 - 31.5), light_at(&image, x, y).x);
        assert!(from_middle > 8.0 || light > 0.5, "({x}, {y}) is dark");
        assert!(from_middle < 9.1 || light == 0.0, "({x}, {y}) is lit");
    }
    assert_same_pixels(&look_at_sun(&mut rig, -0.1), &empty);
    rig.spawn_box([0.0, 0.0, -10.0], [50.0, 50.0, 1.0], Vec3::ZERO);
    assert_same_pixels(&look_at_sun(&mut rig, 0.5), &empty);
}
