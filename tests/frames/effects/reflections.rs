use super::*;

const REFLECTIONS: Effects = Effects { reflections: true, ..Effects::NONE };

/// A red sign, 2 wide and from 1 to 2 high, over a metal floor under a blue sky.
fn sign_over_floor(scale: f32, orthographic: bool, roughness: f32) -> (Rig, Eye) {
    let mut rig = Rig::new(Path::Floor, 161, 121);
    rig.set_sky(Sky::uniform(Vec3::Z));
    let eye = Eye::set_up(&mut rig, scale, orthographic);
    let up = DVec3::Y * f64::from(scale);
    add_block(&mut rig, -0.5 * up, Vec3::new(40.0, 1.0, 40.0) * scale, mirror(roughness));
    rig.spawn_box(1.5 * up, Vec3::new(2.0, 1.0, 0.01) * scale, Vec3::X);
    (rig, eye)
}

#[test]
fn a_mirror_floor_shows_a_sign_where_its_image_lies_and_the_sky_elsewhere() {
    let cases =
        [(1.0, false, Msaa::X1), (1.0, true, Msaa::X4), (0.001, false, Msaa::X4), (1000.0, false, Msaa::X4)];
    for (scale, orthographic, msaa) in cases {
        let (mut rig, eye) = sign_over_floor(scale, orthographic, 0.0);
        rig.renderer.settings.msaa = msaa;
        let [plain, mirrored] = [Effects::NONE, REFLECTIONS].map(|effects| draw_with(&mut rig, effects));
        // The image in a plane mirror is the sign itself, as far below the floor as it is above.
        let pixel_at = |image: &Image, x: f64, y: f64| {
            let pixel = eye.pixel_of(DVec3::new(x, -y, 0.0) * f64::from(scale));
            image.pixel(pixel.x, pixel.y)
        };
        for (x, y) in [(0.0, 1.5), (-0.8, 1.25), (0.8, 1.25), (-0.8, 1.75), (0.8, 1.75)] {
            let [red, _, blue, _] = pixel_at(&mirrored, x, y);
            assert!(red > 245 && blue < 20, "{scale} {orthographic} {x} {y}: {red} {blue}");
        }
        // A ray that passes within the assumed thickness under the sign counts as meeting it.
        for (x, y) in [(0.0, 0.6), (0.0, 2.3), (-1.25, 1.5), (1.25, 1.5), (3.0, 0.0)] {
            assert_eq!(pixel_at(&mirrored, x, y), pixel_at(&plain, x, y), "{scale} {orthographic} {x} {y}");
        }
    }
}

#[test]
fn a_reflection_fades_into_the_sky_with_roughness() {
    let reds = [0.0, 0.2, 0.3, 0.5].map(|roughness| {
        let (mut rig, eye) = sign_over_floor(1.0, false, roughness);
        let pixel = eye.pixel_of([0.0, -1.5, 0.0]);
        draw_with(&mut rig, REFLECTIONS).pixel(pixel.x, pixel.y)[0]
    });
    assert!(reds.is_sorted_by(|a, b| a > b) && reds[3] == 0, "{reds:?}");
}

#[test]
fn a_reflection_fades_out_before_the_edge_of_the_screen() {
    let (mut rig, eye) = sign_over_floor(1.0, true, 0.0);
    rig.spawn_box([0.0, 1.5, 0.1], [30.0, 1.0, 0.01], Vec3::X);
    let image = draw_with(&mut rig, REFLECTIONS);
    let reds = [0, 3, 6, 20].map(|x| image.pixel(x, eye.pixel_of([0.0, -1.5, 0.1]).y)[0]);
    assert!(reds.is_sorted_by(|a, b| a < b) && reds[0] < 50 && reds[3] > 245, "{reds:?}");
}
