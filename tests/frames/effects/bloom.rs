use super::{tone_map::neutral, *};

const BLOOM: Effects = Effects { bloom: true, ..Effects::NONE };
const SIDE: u32 = 256;
/// Over this grey the tone map only subtracts a constant, so light can be read back from the picture.
const BACKDROP: f32 = 0.1;

/// A square lamp in a view whose pixels are one metre across.
fn lamp(side: f32, shift: f64, light: f32) -> Rig {
    let mut rig = Rig::new(Path::Floor, SIDE, SIDE);
    rig.renderer.settings.tone_map = ToneMap::Neutral;
    *rig.world.get::<&mut Camera>(rig.camera).unwrap() = Camera::orthographic(SIDE as f32, 100.0);
    rig.spawn_box([0.0, 0.0, -50.0], [300.0, 300.0, 1.0], [BACKDROP; 3]);
    add_block(&mut rig, [shift, shift, -10.0], [side, side, 1.0], glowing(Vec3::splat(light)));
    rig
}

/// The light that bloom adds to the backdrop.
fn spread_light(rig: &mut Rig) -> f32 {
    let [plain, bloomed] = [Effects::NONE, BLOOM].map(|effects| draw_with(rig, effects));
    let linear = |pixel: &[u8; 4]| ((f32::from(pixel[1]) / 255.0 + 0.055) / 1.055).powf(2.4);
    let backdrop = plain
        .pixels
        .iter()
        .zip(&bloomed.pixels)
        .filter(|(plain, _)| plain[1] <= neutral([BACKDROP; 3])[1].ceil() as u8);
    backdrop.map(|(plain, bloomed)| linear(bloomed) - linear(plain)).sum()
}

#[test]
fn a_bright_spot_glows_alike_on_all_sides_and_less_with_distance() {
    let image = draw_with(&mut lamp(8.0, 0.0, 20.0), BLOOM);
    let green = |x, y| image.pixel(x, y)[1];
    for (x, y) in (0..SIDE).flat_map(|x| (0..SIDE).map(move |y| (x, y))) {
        assert!([green(SIDE - 1 - x, y), green(y, x)].iter().all(|other| other.abs_diff(green(x, y)) <= 1));
    }
    let outward = [134, 140, 150, 165, 255].map(|x| green(x, 128));
    assert!(outward.is_sorted_by(|a, b| a > b) && outward[0] > outward[4] + 40, "{outward:?}");
}

#[test]
fn bloom_moves_light_and_makes_none() {
    // 0.3 of the light above white is spread, and a little of that lands on the lamp again.
    let taken = 0.3 * 19.0 * 64.0;
    let spread = spread_light(&mut lamp(8.0, 0.0, 20.0));
    assert!((0.85 * taken..taken).contains(&spread), "{spread} of {taken}");

    // An evenly bright picture gets back what it gives, up to its odd edges. Nothing dimmer than white glows.
    for (side, light) in [(400.0, 1.6), (8.0, 0.95)] {
        let mut rig = lamp(side, 0.0, light);
        rig.renderer.settings.size = UVec2::new(101, 77);
        crate::rig::assert_alike(&draw_with(&mut rig, BLOOM), &draw_with(&mut rig, Effects::NONE), 1, 0);
    }
}

#[test]
fn a_small_lamp_glows_as_much_between_pixels_as_on_them() {
    let [on, between] = [0.0, 0.5].map(|shift| spread_light(&mut lamp(2.0, shift, 24.0)));
    assert!(on > 15.0 && (between / on - 1.0).abs() < 0.25, "{on} and {between}");
}
