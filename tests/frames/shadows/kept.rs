//! Maps are kept from frame to frame, with only what keeps moving drawn again.

use mastaba::{Alpha, Lamp, Material, Scenery, Tint, Transform, glam::Vec4};

use super::yard::Yard;
use crate::rig::{Path, assert_same_pixels, differing_pixels};

/// A new renderer would take the world over and end the history, so this has every map drawn afresh instead.
fn assert_fresh(yard: &mut Yard) {
    let kept = yard.picture();
    yard.picture_without_shadows();
    assert_same_pixels(&kept, &yard.picture());
}

#[test]
fn a_caster_that_moves_rests_and_goes_leaves_no_shadow_behind() {
    for (path, has_lamp) in [(Path::Floor, false), (Path::Compute, true)] {
        let mut yard = Yard::new(path);
        if has_lamp {
            yard.use_lamp([-4.0, 6.0, 0.0], Lamp { shadows: true, ..Lamp::point(80.0, 30.0) });
        }
        let pillar = Scenery::new(Transform::at([1.0, 1.0, -3.0]), yard.rig.cube, yard.chalk);
        yard.rig.world.spawn((pillar,));
        let without = yard.picture();
        let mover = yard.add_box([0.0; 3], [1.0; 3]);
        for step in 0..4 {
            yard.rig.place(mover, Transform::at([f64::from(step) - 3.0, 2.0, 0.0]));
            yard.picture();
        }
        assert_fresh(&mut yard);
        let moved = yard.picture();
        assert!(differing_pixels(&without, &moved, 8) > 100);

        // Long enough to count as standing still again. A picture as wide keeps its maps, and a low one is quick.
        let size = yard.rig.renderer.settings.size;
        yard.rig.renderer.settings.size.y = 2;
        for _ in 0..130 {
            yard.rig.renderer.submit(&mut yard.rig.world).unwrap();
        }
        yard.rig.renderer.settings.size = size;
        assert_same_pixels(&moved, &yard.picture());
        yard.rig.world.despawn(mover).unwrap();
        assert_same_pixels(&without, &yard.picture());
    }
}

#[test]
fn a_shadow_follows_its_material_and_its_tint() {
    let mut yard = Yard::new(Path::Compute);
    let without = yard.picture();
    let masked = |alpha| Material {
        base_color: Vec4::ONE.with_w(alpha),
        alpha: Alpha::Mask(0.5),
        ..Material::default()
    };
    let material = yard.rig.assets.add_material(masked(1.0)).unwrap();
    let caster =
        yard.rig.world.spawn((Transform::at([-2.0, 2.0, 0.0]), yard.rig.cube, material, Tint(Vec4::ONE)));
    let with = yard.picture();
    assert!(differing_pixels(&without, &with, 8) > 100);

    for (alpha, tint, expected) in [(0.0, 1.0, &without), (1.0, 1.0, &with), (1.0, 0.0, &without)] {
        if yard.rig.assets.material(material).unwrap().base_color.w != alpha {
            yard.rig.assets.replace_material(material, masked(alpha)).unwrap();
        }
        yard.rig.world.get::<&mut Tint>(caster).unwrap().0.w = tint;
        assert_same_pixels(expected, &yard.picture());
    }
}
