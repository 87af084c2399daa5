use super::*;

/// Khronos PBR Neutral by its specification's formulae, then sRGB, in steps of the picture.
pub fn neutral(light: [f32; 3]) -> [f32; 3] {
    let (f90, desaturation) = (0.04, 0.15);
    let start = 0.8 - f90;
    let least = Vec3::from(light).min_element();
    let mut color =
        Vec3::from(light) - if least <= 2.0 * f90 { least - least * least / (4.0 * f90) } else { f90 };
    let peak = color.max_element();
    if peak > start {
        let new_peak = 1.0 - (1.0 - start).powi(2) / (peak + 1.0 - 2.0 * start);
        let kept = 1.0 / (desaturation * (peak - new_peak) + 1.0);
        color = color * (new_peak / peak * kept) + new_peak * (1.0 - kept);
    }
    color
        .to_array()
        .map(|c| 255.0 * if c <= 0.0031308 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 })
}

/// Dither lets the mean of an area fall between two steps, which is what keeps a gradient from banding.
#[test]
fn an_area_shows_pbr_neutral_to_a_fraction_of_a_step() {
    let colors = [
        [0.0; 3],
        [0.02, 0.05, 0.3],
        [0.18; 3],
        [0.182; 3],
        [0.8, 0.5, 0.2],
        [2.0, 0.4, 0.1],
        [30.0, 9.0, 0.0],
    ];
    for light in colors {
        let mut rig = Rig::new(Path::Floor, 32, 32);
        rig.renderer.settings.tone_map = ToneMap::Neutral;
        add_block(&mut rig, [0.0, 0.0, -2.0], [9.0, 9.0, 1.0], glowing(light.into()));
        let image = rig.render().image;
        for (channel, expected) in neutral(light).into_iter().enumerate() {
            let steps = image.pixels.iter().map(|pixel| f32::from(pixel[channel]));
            let mean = steps.clone().sum::<f32>() / 1024.0;
            assert!((mean - expected).abs() < 0.15, "{light:?}: {mean}, not {expected}");
            assert!(steps.clone().all(|step| (step - expected).abs() < 1.1), "{light:?}");
        }
    }
}
