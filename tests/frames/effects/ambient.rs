use super::*;
use crate::rig::assert_alike;

const AMBIENT: Effects = Effects { ambient_occlusion: true, ..Effects::NONE };

/// A matte floor under an even sky.
fn yard(scale: f32, orthographic: bool) -> (Rig, Eye) {
    let mut rig = Rig::new(Path::Floor, 241, 161);
    rig.set_sky(Sky::uniform(Vec3::splat(0.8)));
    let eye = Eye::set_up(&mut rig, scale, orthographic);
    add_matte(&mut rig, scale, [0.0, -0.5, 0.0], [60.0, 1.0, 30.0]);
    (rig, eye)
}

fn add_matte(rig: &mut Rig, scale: f32, center: [f32; 3], size: [f32; 3]) {
    add_block(
        rig,
        (Vec3::from(center) * scale).as_dvec3(),
        Vec3::from(size) * scale,
        Material::matte([0.7; 3]),
    );
}

fn add_wall(rig: &mut Rig, scale: f32) {
    add_matte(rig, scale, [0.0, 4.0, -0.5], [50.0, 9.0, 1.0]);
}

#[test]
fn a_corner_darkens_evenly_and_open_ground_does_not() {
    for (orthographic, msaa) in [(false, Msaa::X4), (true, Msaa::X4), (false, Msaa::X1)] {
        let (mut rig, eye) = yard(1.0, orthographic);
        rig.renderer.settings.msaa = msaa;
        assert_same_pixels(&draw_with(&mut rig, AMBIENT), &draw_with(&mut rig, Effects::NONE));

        add_wall(&mut rig, 1.0);
        let [plain, occluded] = [Effects::NONE, AMBIENT].map(|effects| draw_with(&mut rig, effects));
        let darkening = |x, y| plain.pixel(x, y)[0] - occluded.pixel(x, y)[0];
        for point in [[0.0, 0.1, 0.0], [0.0, 0.0, 0.2]] {
            let row = eye.pixel_of(point).y;
            let along: Vec<_> = (60..180).map(|x| darkening(x, row)).collect();
            assert!(along.iter().all(|&steps| steps >= 10), "{along:?}");
            assert!(along.array_windows().all(|[a, b]| a.abs_diff(*b) <= 1), "noise: {along:?}");
        }
        for point in [[0.0, 2.0, 0.0], [0.0, 0.0, 4.0]] {
            assert_eq!(darkening(120, eye.pixel_of(point).y), 0);
        }
    }
}

#[test]
fn a_corner_looks_the_same_at_centimetres_and_at_kilometres() {
    for orthographic in [false, true] {
        let [small, usual, large] = [1.0 / 1024.0, 1.0, 1024.0].map(|scale| {
            let (mut rig, _) = yard(scale, orthographic);
            add_wall(&mut rig, scale);
            draw_with(&mut rig, AMBIENT)
        });
        assert_alike(&small, &usual, 2, 0);
        assert_alike(&large, &usual, 2, 0);
    }
}

#[test]
fn a_thing_far_in_front_neither_casts_a_halo_nor_takes_the_shade_behind_it() {
    let (mut rig, eye) = yard(1.0, false);
    add_wall(&mut rig, 1.0);
    add_matte(&mut rig, 1.0, [0.0, 2.2, 5.0], [0.41, 1.6, 0.01]);
    let [plain, occluded] = [Effects::NONE, AMBIENT].map(|effects| draw_with(&mut rig, effects));
    let [on_wall, in_corner] = [[0.0, 1.5, 0.0], [0.0, 0.1, 0.0]].map(|point| eye.pixel_of(point).y);
    assert!((0..241).all(|x| plain.pixel(x, on_wall) == occluded.pixel(x, on_wall)));

    let [left, right] = [-0.205, 0.205].map(|x| eye.pixel_of([x, 1.9, 5.0]).x);
    let darkening = |x| plain.pixel(x, in_corner)[0] - occluded.pixel(x, in_corner)[0];
    assert!((left + 1..right).all(|x| darkening(x) <= 1));
    assert!(darkening(left - 1) >= 5 && darkening(right + 1) >= 5);
}
