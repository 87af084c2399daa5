use mastaba::{
    Alpha, MapKind, Material, Mesh, Texture, Tint,
    glam::{Vec3, Vec4},
};

use super::{sharp_map, textured_rig};
use crate::{
    rig::{Path, assert_same_pixels},
    square::{assert_light, filling, over, pixels, spawn, spawn_quad},
};

#[test]
fn the_holes_of_a_fence_show_the_box_behind_it_and_occlude_nothing() {
    for mut rig in Path::ALL.into_iter().map(textured_rig) {
        // A board of 32 pixels, then slats and gaps of 4.
        let is_solid = |column: u32| column < 8 || column % 2 == 1;
        let texels = (0..16).flat_map(|column| [255, 255, 255, if is_solid(column) { 255 } else { 0 }]);
        let map = sharp_map(&rig, MapKind::BaseColor, Texture::color(16, 1, texels.collect()));
        let fence = Material { alpha: Alpha::Mask(0.5), ..Material::unlit(Vec3::X) };
        spawn_quad(&mut rig, filling(2.0), fence.with_map(map));
        spawn_quad(&mut rig, over(0.625, 0.25, 0.875, 0.5, 6.0), Material::unlit(Vec3::Y));
        // One small square is behind the board, and one fits in a gap.
        spawn_quad(&mut rig, over(0.2, 0.5, 0.25, 0.55, 6.0), Material::unlit(Vec3::Z));
        spawn_quad(
            &mut rig,
            over(49.0 / 64.0, 0.75, 50.0 / 64.0, 49.0 / 64.0, 6.0),
            Material::unlit(Vec3::Z),
        );

        let frame = rig.render_settled();
        for (x, y) in pixels(&frame.image) {
            let expected = match (x, y) {
                _ if is_solid(x / 4) => Vec3::X,
                (40..56, 16..32) => Vec3::Y,
                (49, 48) => Vec3::Z,
                _ => Vec3::ZERO,
            };
            assert_light(&frame.image, x, y, expected);
        }
        assert_eq!((frame.stats.occluded, frame.stats.drawn_early), (1, 3));
        assert_same_pixels(&frame.image, &rig.render_unculled().image);
    }
}

#[test]
fn a_cut_falls_where_alpha_meets_the_cutoff_and_is_smoothed_like_any_edge() {
    for mut rig in [Path::Floor, Path::Compute].into_iter().map(textured_rig) {
        let mut quad = Mesh::quad();
        quad.colors = quad.uvs[0].iter().map(|uv| Vec3::ONE.extend(uv.x)).collect();
        // The factor and the tint each halve alpha, which puts the cut down the middle of column 40.
        let cutoff = 0.25 * 40.5 / 64.0;
        let sheet = Material { base_color: Vec3::ONE.extend(0.5), ..Material::unlit(Vec3::ONE) };
        let quad = rig.assets.add_mesh(quad).unwrap();
        let sheet = spawn(&mut rig, filling(2.0), quad, Material { alpha: Alpha::Mask(cutoff), ..sheet });
        rig.world.insert_one(sheet, Tint(Vec4::new(1.0, 1.0, 1.0, 0.5))).unwrap();
        let image = rig.render().image;
        for (x, y) in pixels(&image) {
            assert_light(&image, x, y, [(x as f32 - 39.0).clamp(0.0, 2.0) / 2.0; 3]);
        }
    }
}
