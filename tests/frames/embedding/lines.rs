//! Debug lines.

use mastaba::{Transform, glam::DVec3};

use super::*;
use crate::rig::{Path, Rig, assert_same_pixels};

fn green_in_column(image: &Image, x: u32) -> f32 {
    (0..image.height).map(|y| f32::from(image.pixel(x, y)[1]) / 255.0).sum()
}

#[test]
fn a_line_is_smooth_hidden_by_what_is_nearer_and_gone_in_the_next_frame() {
    for mut rig in Rig::each(WIDTH, HEIGHT) {
        rig.spawn_box([0.0, 0.0, -4.0], [1.0; 3], RED);
        rig.spawn_box([-3.0, 0.0, -8.0], [2.0, 8.0, 1.0], BLUE);
        let plain = rig.render().image;
        rig.renderer.draw_line([-1e6, -1e5, -6.0], [1e6, 1e5, -6.0], GREEN);
        rig.renderer.draw_line([0.0, 0.0, 1.0], [1.0, 0.0, 9.0], GREEN);
        rig.renderer.draw_line([f64::NAN; 3], [0.0, 0.0, -1.0], GREEN);
        let lined = rig.render().image;
        // Its weight is even, wherever it crosses the rows.
        for x in (0..24).chain(40..WIDTH) {
            assert!((green_in_column(&lined, x) - 1.5).abs() < 0.05, "column {x}");
        }
        assert!((27..37).all(|x| green_in_column(&lined, x) == 0.0));

        let after = rig.render();
        assert_same_pixels(&plain, &after.image);
        assert!(after.stats.passes.iter().all(|(name, _)| *name != "lines"));
    }
}

#[test]
fn a_box_outlines_the_near_side_of_its_cube_alike_at_the_origin_and_far_from_it() {
    let [near, far] = [0.0, 1e8].map(|x| {
        let mut rig = Rig::new(Path::Compute, WIDTH, HEIGHT);
        let center = DVec3::new(x, 0.0, -3.0);
        rig.place(rig.camera, Transform::at([x, 0.0, 0.0]));
        rig.spawn_box(center, [2.0; 3], RED);
        rig.renderer.draw_box(Transform::at(center).with_scale([2.0; 3]), GREEN);
        rig.render().image
    });
    assert_same_pixels(&near, &far);
    // The top and the bottom of the front face, and not those of the back.
    assert!((green_in_column(&near, 32) - 3.0).abs() < 0.05);
}
