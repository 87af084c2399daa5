//! Which side of a triangle shows, and in what colour.

use mastaba::{
    Camera, Material, Mesh, Parent, ToneMap, Transform,
    glam::{Quat, Vec3},
};

use super::props::{BLACK, GREEN, RED, count, dense_cube, middle, srgb};
use crate::rig::{Rig, assert_alike, assert_same_pixels};

/// No mirror maps it to itself, and it has enough clusters for some to face away.
fn lopsided(mirror: Vec3) -> Mesh {
    let mut mesh = dense_cube();
    for position in &mut mesh.positions {
        *position =
            mirror * (*position + 0.4 * position.x * Vec3::new(0.0, 1.0, 0.5) + Vec3::new(0.2, 0.1, 0.3));
    }
    if mirror.element_product() < 0.0 {
        mesh.indices.chunks_mut(3).for_each(<[u32]>::reverse);
    }
    mesh
}

#[test]
fn each_negative_scale_own_or_inherited_equals_a_mesh_mirrored_beforehand() {
    for mut rig in Rig::each(64, 48) {
        rig.add_sun();
        let place =
            Transform::at([0.0, 0.0, -2.5]).with_rotation(Quat::from_scaled_axis([0.5, 0.7, 0.1].into()));
        let clay = rig.assets.add_material(Material::matte([0.8, 0.6, 0.4])).unwrap();
        let plain = rig.assets.add_mesh(lopsided(Vec3::ONE)).unwrap();
        let parent = rig.world.spawn((place,));
        let child = rig.world.spawn((Transform::IDENTITY, Parent(parent), plain, clay));
        for signs in 0..8 {
            let mirror = Vec3::from([1, 2, 4].map(|bit| if signs & bit == 0 { 1.0 } else { -1.0 }));
            let mirrored = rig.assets.add_mesh(lopsided(mirror)).unwrap();
            let [expected, own, inherited] =
                [(mirrored, Vec3::ONE, Vec3::ONE), (plain, mirror, Vec3::ONE), (plain, Vec3::ONE, mirror)]
                    .map(|(mesh, own, inherited)| {
                        rig.place(parent, place.with_scale(inherited));
                        rig.world.insert(child, (Transform::IDENTITY.with_scale(own), mesh)).unwrap();
                        rig.render()
                    });
            assert!(count(&expected.image, BLACK) < 64 * 48 - 200);
            assert_alike(&expected.image, &own.image, 1, 0);
            assert_alike(&expected.image, &inherited.image, 1, 0);
        }
    }
}

#[test]
fn a_back_face_shows_and_hides_things_only_if_it_is_double_sided_and_is_then_lit_as_a_front() {
    for mut rig in Rig::each(32, 24) {
        rig.add_sun();
        rig.spawn_box([0.0, 0.0, -10.0], [3.0; 3], GREEN);
        let paint = rig.assets.add_material(Material::matte(RED)).unwrap();
        let place = Transform::at([0.0, 0.0, -5.0]).with_scale([40.0; 3]);
        let card = rig.world.spawn((place, rig.quad, paint));
        let front = rig.render_settled();
        assert!(middle(&front.image)[0] > 100);

        rig.place(card, place.with_rotation(Quat::from_xyzw(0.0, 1.0, 0.0, 0.0)));
        assert_eq!(middle(&rig.render().image), srgb(GREEN));
        rig.assets.replace_material(paint, Material { double_sided: true, ..Material::matte(RED) }).unwrap();
        let back = rig.render_settled();
        assert_alike(&front.image, &back.image, 1, 0);
        assert_eq!(back.stats.occluded, 1);
    }
}

#[test]
fn without_a_tone_map_an_unlit_surface_shows_every_byte_exactly_whatever_the_light() {
    for mut rig in Rig::each(256, 1) {
        rig.world.insert_one(rig.camera, Camera::orthographic(1.0, 10.0)).unwrap();
        let bytes = |x: u8| [x, 255 - x, x.wrapping_mul(7), 255];
        for x in 0..=255 {
            let [r, g, b, _] = bytes(x).map(|byte| f32::from(byte) / 255.0);
            let linear =
                [r, g, b].map(|c| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) });
            rig.spawn_card([f64::from(x) - 127.5, 0.0, -5.0], [1.0; 2], linear.into());
        }
        let dark = rig.render().image;
        assert_eq!(dark.pixels, Vec::from_iter((0..=255).map(bytes)));
        rig.add_sun();
        rig.world.get::<&mut Camera>(rig.camera).unwrap().exposure = 8.0;
        assert_same_pixels(&dark, &rig.render().image);
    }
}

#[test]
fn an_edge_against_very_bright_light_keeps_every_step_of_its_smoothing() {
    for mut rig in Rig::each(64, 16) {
        let glare = Material { emissive: Vec3::splat(10_000.0), ..Material::matte(BLACK) };
        let slope = Transform::at([0.0, -20.0, -5.0]).with_rotation(Quat::from_rotation_z(0.05));
        rig.world.spawn((slope.with_scale([40.0; 3]), rig.quad, rig.assets.add_material(glare).unwrap()));
        for tone_map in [ToneMap::None, ToneMap::Neutral, ToneMap::Aces] {
            rig.renderer.settings.tone_map = tone_map;
            let mut greys = Vec::from_iter(rig.render().image.pixels.iter().map(|pixel| pixel[1]));
            greys.sort_unstable();
            greys.dedup_by(|a, b| a.abs_diff(*b) < 12);
            assert_eq!(greys.len(), 5, "{tone_map:?}: from no sample to four, {greys:?}");
        }
    }
}
