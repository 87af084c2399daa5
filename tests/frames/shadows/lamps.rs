//! Shadows of point and spot lights.

use mastaba::{Lamp, Spot, Transform};

use super::yard::Yard;
use crate::rig::{Path, assert_alike, assert_same_pixels, differing_pixels};

fn point(intensity: f32, range: f32) -> Lamp {
    Lamp { shadows: true, ..Lamp::point(intensity, range) }
}

#[test]
fn point_and_spot_shadows_fall_where_rays_put_them_with_or_without_culling() {
    let spot = |outer_angle| Lamp { spot: Some(Spot { inner_angle: 0.3, outer_angle }), ..point(60.0, 20.0) };
    let lamps = [point(60.0, f32::INFINITY), spot(0.7), spot(1.5)];
    for (mut yard, lamp) in Yard::each().zip(lamps) {
        yard.use_lamp([-1.5, 4.0, 0.5], lamp);
        for center in [[-0.5, 2.0, 0.0], [-3.0, 2.5, 0.5], [-1.0, 2.5, -1.5]] {
            yard.add_box(center, [1.1, 0.2, 1.1]);
        }
        assert!(yard.check() > 200);
        assert_same_pixels(&yard.picture(), &yard.rig.render_unculled().image);
    }
}

#[test]
fn the_most_important_lamps_get_the_shadows() {
    let mut yard = Yard::new(Path::Compute);
    yard.add_box([-0.5, 2.0, 0.0], [0.8, 0.2, 0.8]);
    yard.use_lamp([-1.5, 4.0, 0.5], point(60.0, 20.0));
    let alone = yard.picture();
    assert!(differing_pixels(&alone, &yard.picture_without_shadows(), 50) > 200);

    // Far more than the atlas holds: bright ones out of view, and faint ones in it.
    let rivals = (0..10).map(f64::from).flat_map(|x| {
        [
            (Transform::at([x, 4.0, 40.0]), point(1e4, 10.0)),
            (Transform::at([x - 5.0, 6.0, 0.0]), point(0.1, 2.0)),
        ]
    });
    yard.rig.world.spawn_batch(rivals).for_each(drop);
    assert_alike(&alone, &yard.picture(), 1, 0);

    yard.rig.world.get::<&mut Lamp>(yard.light).unwrap().shadows = false;
    assert_same_pixels(&yard.picture(), &yard.picture_without_shadows());
}
