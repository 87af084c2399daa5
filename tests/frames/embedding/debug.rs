//! Debug views tell the truth, and leave no trace.

use std::collections::HashSet;

use mastaba::{DebugView, Mesh, Transform};

use super::*;
use crate::rig::{Path, Rig, assert_same_pixels};

/// The channel that stands out, or none for a grey.
fn tint(image: &Image, x: u32, y: u32) -> Vec3 {
    let [r, g, b, _] = image.pixel(x, y).map(f32::from);
    let color = Vec3::new(r, g, b);
    if r == g && g == b { BLACK } else { Vec3::AXES[color.max_position()] }
}

fn show(rig: &mut Rig, view: DebugView) -> Image {
    rig.renderer.settings.debug = view;
    rig.render().image
}

#[test]
fn the_phases_the_rasterisers_and_the_pyramid_show_what_happened() {
    for (path, rasteriser) in [(Path::Floor, BLUE), (Path::Compute, RED)] {
        let mut rig = Rig::new(path, WIDTH, HEIGHT);
        rig.spawn_box([-1.0, 0.0, -3.0], [1.0; 3], BLUE);
        rig.render();
        rig.spawn_box([3.0, 0.0, -9.0], [3.0; 3], BLUE);
        let tints = |image: Image| [18, 46, 62].map(|x| tint(&image, x, 24));
        assert_eq!(tints(show(&mut rig, DebugView::Phases)), [GREEN, RED, BLACK]);
        assert_eq!(tints(show(&mut rig, DebugView::Phases)), [GREEN, GREEN, BLACK]);
        assert_eq!(tints(show(&mut rig, DebugView::Rasteriser)), [rasteriser, rasteriser, BLACK]);

        // The faces are 2.5 and 7.5 metres away, and the last level holds only the sky.
        let finest = show(&mut rig, DebugView::Pyramid(0));
        assert_eq!([18, 46, 62].map(|x| finest.pixel(x, 24)[0]), [217, 189, 0]);
        assert_eq!(count(&show(&mut rig, DebugView::Pyramid(99)), BLACK), (WIDTH * HEIGHT) as usize);
    }
}

#[test]
fn levels_and_clusters_get_their_own_colours() {
    let mut rig = Rig::new(Path::Compute, WIDTH, HEIGHT);
    let ball = rig.assets.add_mesh(Mesh::sphere(32)).unwrap();
    rig.world.spawn((Transform::at([0.0, 0.0, -1.2]), ball));
    let hues = |image: Image| {
        let hue = |&[r, g, b, _]: &[u8; 4]| [r > g, g > b, b > r];
        image.pixels.iter().map(hue).collect::<HashSet<_>>().len()
    };
    assert!(hues(show(&mut rig, DebugView::Clusters)) > 4);
    let [r, g, b, _] = show(&mut rig, DebugView::Lod).pixel(32, 24);
    assert!(r > 200 && g == b);
    rig.renderer.settings.lod_error = 2.0;
    let [_, g, b, _] = show(&mut rig, DebugView::Lod).pixel(32, 24);
    assert_ne!(g, b);
}

#[test]
fn a_frozen_view_shows_what_it_culls_from_elsewhere_and_leaves_no_trace() {
    let mut rig = Rig::new(Path::Compute, WIDTH, HEIGHT);
    rig.spawn_box([0.0, 0.0, -5.0], [6.0, 6.0, 2.0], BLUE);
    rig.spawn_box([0.0, 0.0, -12.0], [2.0; 3], BLUE);
    rig.spawn_box([0.0, 0.0, 2.0], [2.0; 3], BLUE);
    let aside = Transform::at([21.0, 0.0, -5.0]).looking_at([0.0, 0.0, -5.0]);
    rig.place(rig.camera, aside);
    let plain = rig.render_settled();

    rig.place(rig.camera, Transform::IDENTITY);
    show(&mut rig, DebugView::FrozenCulling);
    rig.place(rig.camera, aside);
    let frozen = rig.render().image;
    assert_eq!([17, 32, 46].map(|x| tint(&frozen, x, 24)), [BLACK, GREEN, RED]);
    assert!(frozen.pixel(17, 24)[0] > 100, "what is outside the frozen view is still drawn");

    rig.renderer.settings.debug = DebugView::Off;
    let after = rig.render_settled();
    assert_same_pixels(&plain.image, &after.image);
    assert!(
        after.stats.passes.iter().all(|(name, _)| !["frozen view", "debug view", "lines"].contains(name))
    );
}
