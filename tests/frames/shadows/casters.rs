//! What casts and what receives.

use mastaba::{
    Alpha, Billboard, Material, Mesh, Pose, Shadows, Transform,
    glam::{Affine3A, Quat, Vec3, Vec4},
};

use super::yard::Yard;
use crate::rig::{Path, assert_alike, assert_same_pixels, differing_pixels};

/// A level square of 2 m, out of the camera's view, that shades the origin.
fn overhead(degrees: f32) -> Transform {
    Transform::at([-10.0, 10.0, -3.0])
        .with_rotation(Quat::from_rotation_x(degrees.to_radians()))
        .with_scale([2.0; 3])
}

#[test]
fn an_instance_can_opt_out_of_casting_or_receiving() {
    let mut yard = Yard::new(Path::Floor);
    let caster = yard.add_box([-2.0, 2.0, 0.0], [2.0; 3]);
    let unshadowed = yard.picture_without_shadows();
    assert!(differing_pixels(&yard.picture(), &unshadowed, 50) > 500);
    for (entity, cast, receive) in [(caster, false, true), (yard.boxes[0], true, false)] {
        yard.rig.world.insert_one(entity, Shadows { cast, receive }).unwrap();
        assert_alike(&yard.picture(), &unshadowed, 1, 0);
        yard.rig.world.remove_one::<Shadows>(entity).unwrap();
    }
}

#[test]
fn a_one_sided_sheet_casts_from_either_side_and_a_blended_one_from_neither() {
    for mut yard in Yard::each() {
        let open = yard.picture();
        let sheet = yard.rig.world.spawn((overhead(90.0), yard.rig.quad, yard.chalk));
        let facing_away = yard.picture();
        assert!(differing_pixels(&open, &facing_away, 50) > 300);
        yard.rig.place(sheet, overhead(-90.0));
        assert_alike(&facing_away, &yard.picture(), 8, 10);
    }
    let mut yard = Yard::new(Path::Compute);
    let glass =
        yard.rig.assets.add_material(Material { alpha: Alpha::Blend, ..Material::default() }).unwrap();
    yard.rig.world.spawn((overhead(90.0), yard.rig.quad, glass));
    assert_alike(&yard.picture(), &yard.picture_without_shadows(), 1, 0);
}

#[test]
fn a_masked_and_skinned_caster_casts_the_shape_that_it_shows() {
    for mut yard in [Path::Floor, Path::Compute].map(Yard::new) {
        // Its left half is cut away, and its joint then moves the rest.
        let quad = Mesh::quad();
        let colors = quad.positions.iter().map(|corner| Vec3::ONE.extend(corner.x + 0.5)).collect();
        let mesh = Mesh { colors, joints: vec![[0; 4]; 4], weights: vec![Vec4::X; 4], ..quad };
        let masked = Material { alpha: Alpha::Mask(0.5), ..Material::default() };
        let assets = &yard.rig.assets;
        let pose = |x| Pose { joints: vec![Affine3A::from_translation(Vec3::X * x)], weights: Vec::new() };
        let parts =
            (overhead(90.0), assets.add_mesh(mesh).unwrap(), assets.add_material(masked).unwrap(), pose(1.0));
        let caster = yard.rig.world.spawn(parts);
        let before = yard.picture();
        yard.rig.world.insert_one(caster, pose(-0.25)).unwrap();
        let posed = yard.picture();
        assert!(differing_pixels(&before, &posed, 50) > 300);

        yard.rig.world.despawn(caster).unwrap();
        yard.rig.world.spawn((overhead(90.0).with_scale([1.0, 2.0, 1.0]), yard.rig.quad, yard.chalk));
        assert_alike(&posed, &yard.picture(), 8, 10);
    }
}

#[test]
fn a_billboard_casts_its_whole_shape_and_not_on_itself() {
    let mut yard = Yard::new(Path::Compute);
    yard.shine_from([-1.0, 1.0, 0.3]);
    let place = Transform::at([-2.0, 2.0, 0.0]).with_scale([2.0; 3]);
    let billboard = yard.rig.world.spawn((place, yard.rig.quad, yard.chalk, Billboard));
    let shadowed = yard.picture();
    assert!(differing_pixels(&shadowed, &yard.picture_without_shadows(), 50) > 500);
    yard.rig.world.insert_one(billboard, Shadows { cast: true, receive: false }).unwrap();
    assert_same_pixels(&shadowed, &yard.picture());
}
