//! The compute and hardware rasterisers cover the same samples, and leave no crack.

use mastaba::{
    Camera, Material, Mesh, Msaa, Sky, Transform,
    glam::{DVec3, Quat, Vec3},
};

use crate::rig::{Path, Rig, assert_alike, assert_same_pixels};

const WHITE: [u8; 4] = [255; 4];

fn signed(random: &mut fastrand::Rng) -> f32 {
    2.0 * random.f32() - 1.0
}

/// A bumpy sheet in the XZ plane. Its cells grow from a millimetre at the middle to 100 m at the rim.
fn sheet(random: &mut fastrand::Rng) -> Mesh {
    const SIDE: u32 = 49;
    let spread = |cell: u32| 0.002 * (0.5 * (cell as f32 - 24.0)).sinh();
    let mut vertex = |x, z| Vec3::new(spread(x), 1e-5 * signed(random), spread(z));
    let positions = (0..SIDE * SIDE).map(|index| vertex(index % SIDE, index / SIDE)).collect();
    let cells = (0..SIDE - 1).flat_map(|z| (0..SIDE - 1).map(move |x| z * SIDE + x));
    Mesh::triangles(
        positions,
        cells.flat_map(|a| [a, a + SIDE, a + 1, a + 1, a + SIDE, a + SIDE + 1]).collect(),
    )
}

#[test]
fn no_sample_falls_between_tiny_huge_and_clipped_triangles() {
    for mut rig in Rig::each(163, 91) {
        let mut random = fastrand::Rng::with_seed(1);
        let sheet = rig.assets.add_mesh(sheet(&mut random)).unwrap();
        rig.world.spawn((sheet, rig.unlit(Vec3::ONE)));
        for _ in 0..12 {
            // Steep enough that the sheet fills the view, and shallow enough that it runs behind the eye.
            let eye = Vec3::new(signed(&mut random), 0.0, signed(&mut random)).normalize() * 0.6 + Vec3::Y;
            rig.place(rig.camera, Transform::at(eye * (0.3 + 2.0 * random.f32())).looking_at(DVec3::ZERO));
            assert!(rig.render().image.pixels.iter().all(|&pixel| pixel == WHITE));
        }
    }
}

#[test]
fn a_room_seen_from_inside_has_no_gap_whichever_way_the_camera_turns() {
    for mut rig in Rig::each(96, 64) {
        let mut random = fastrand::Rng::with_seed(2);
        let walls =
            rig.assets.add_material(Material { double_sided: true, ..Material::unlit(Vec3::ONE) }).unwrap();
        rig.world.spawn((Transform::IDENTITY.with_scale([2000.0, 4.0, 6.0]), rig.cube, walls));
        // From the second of these, four corners lie exactly in the eye's plane.
        let mut views = vec![Transform::IDENTITY, Transform::at([0.0, 0.0, 3.0])];
        views.extend((0..12).map(|_| {
            let turn = Quat::from_array([(); 4].map(|()| signed(&mut random))).normalize();
            Transform::at([(); 3].map(|()| f64::from(signed(&mut random)))).with_rotation(turn)
        }));
        for view in views {
            rig.place(rig.camera, view);
            assert!(rig.render().image.pixels.iter().all(|&pixel| pixel == WHITE), "{view:?}");
        }
    }
}

#[test]
fn edges_through_samples_follow_the_top_left_rule() {
    for mut rig in Rig::each(8, 8) {
        rig.renderer.settings.msaa = Msaa::X1;
        rig.world.insert_one(rig.camera, Camera::orthographic(8.0, 10.0)).unwrap();
        // Its edges run through the middles of columns 2 and 5 and of rows 1 and 4.
        rig.world.spawn((
            Transform::at([0.0, 1.0, -5.0]).with_scale([3.0, 3.0, 1.0]),
            rig.quad,
            rig.unlit(Vec3::ONE),
        ));
        let image = rig.render().image;
        for (x, y) in (0..8).flat_map(|y| (0..8).map(move |x| (x, y))) {
            assert_eq!(image.pixel(x, y) == WHITE, (2..5).contains(&x) && (1..4).contains(&y), "({x}, {y})");
        }
    }
}

#[test]
fn every_rasteriser_draws_the_same_picture() {
    for msaa in [Msaa::X1, Msaa::X4] {
        let [hardware, split, compute] = Path::ALL.map(|path| {
            let (mut rig, mut random) = (Rig::new(path, 200, 120), fastrand::Rng::with_seed(3));
            rig.renderer.settings.msaa = msaa;
            rig.add_sun();
            rig.world.insert_one(rig.camera, Sky::default()).unwrap();
            let ball = rig.assets.add_mesh(Mesh::sphere(12)).unwrap();
            for index in 0..300 {
                let center = Vec3::new(
                    8.0 * signed(&mut random),
                    5.0 * signed(&mut random),
                    -12.0 - 20.0 * random.f32(),
                );
                let turn = Quat::from_array([(); 4].map(|()| signed(&mut random))).normalize();
                let size = [(); 3].map(|()| 0.05 + 3.0 * random.f32().powi(3));
                let paint = rig.assets.add_material(Material::matte([(); 3].map(|()| random.f32()))).unwrap();
                let mesh = if index % 2 == 0 { rig.cube } else { ball };
                rig.world.spawn((Transform::at(center).with_rotation(turn).with_scale(size), mesh, paint));
            }
            let (first, _, third) = (rig.render(), rig.render(), rig.render());
            assert_same_pixels(&first.image, &third.image);
            assert!(third.stats.occluded > 0);
            third
        });
        // Depths are rounded differently, which can move a line where two surfaces cross.
        assert_alike(&hardware.image, &compute.image, 1, 4);
        assert_alike(&hardware.image, &split.image, 1, 4);
        assert_eq!(hardware.stats.triangles_compute, 0);
        assert!((1..split.stats.triangles).contains(&split.stats.triangles_compute));
        assert_eq!(compute.stats.triangles_compute, compute.stats.triangles);
    }
}
