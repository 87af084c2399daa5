//! The host's texture holds what a capture shows.

use mastaba::{
    Error, Sky, Target,
    wgpu::{TextureFormat as Format, TextureUsages as Usages},
};

use super::*;
use crate::rig::{GPU, Path, Rig, assert_alike, assert_same_pixels, psnr};

#[test]
fn the_hosts_texture_gets_the_captured_bytes_in_srgb_and_plain_formats() {
    let mut rig = Rig::new(Path::Compute, 7, 5);
    rig.world.insert_one(rig.camera, Sky::default()).unwrap();
    rig.spawn_box([0.5, 0.3, -3.0], [1.0; 3], [0.5, 0.2, 0.002]);
    for format in [Format::Rgba8Unorm, Format::Rgba8UnormSrgb, Format::Bgra8Unorm, Format::Bgra8UnormSrgb] {
        let is_copyable = format.remove_srgb_suffix() == Format::Rgba8Unorm;
        for usage in is_copyable.then_some(Usages::COPY_DST).into_iter().chain([Usages::RENDER_ATTACHMENT]) {
            let target = texture(&GPU, format, usage);
            rig.renderer.set_target(target.clone()).unwrap();
            let captured = rig.render().image;
            // Encoding to sRGB may round either way.
            let steps = u8::from(format.is_srgb() && usage == Usages::RENDER_ATTACHMENT);
            assert_alike(&captured, &read(&GPU, &target), steps, 0);
        }
    }
}

#[test]
fn an_unusable_texture_is_refused_and_the_old_target_stays() {
    let mut rig = Rig::new(Path::Compute, WIDTH, HEIGHT);
    let target = texture(&GPU, Format::Rgba8Unorm, Usages::COPY_DST);
    rig.renderer.set_target(target.clone()).unwrap();
    for (format, usage) in [
        (Format::Bgra8Unorm, Usages::COPY_DST),
        (Format::Rgba8Uint, Usages::RENDER_ATTACHMENT),
        (Format::Depth32Float, Usages::RENDER_ATTACHMENT),
    ] {
        let refusal = rig.renderer.set_target(texture(&GPU, format, usage)).unwrap_err();
        assert!(refusal.to_string().contains("target texture") && !refusal.is_fatal());
    }
    let cube = rig.spawn_box([0.0, 0.0, -3.0], [1.0; 3], RED);
    let with_cube = rig.render().image;
    rig.renderer.set_target(Target::Memory).unwrap();
    rig.world.despawn(cube).unwrap();
    assert_eq!(count(&rig.render().image, RED), 0);
    assert_same_pixels(&with_cube, &read(&GPU, &target));
}

#[test]
fn a_render_scale_changes_the_work_and_not_the_size_or_the_framing() {
    let mut rig = Rig::new(Path::Compute, WIDTH, HEIGHT);
    rig.spawn_box([0.8, 0.3, -3.0], [1.0; 3], RED);
    let full = rig.render();
    for scale in [0.5, 0.77, 2.0] {
        rig.renderer.settings.render_scale = scale;
        let scaled = rig.render();
        assert!((22.0..f64::INFINITY).contains(&psnr(&full.image, &scaled.image)), "{scale}");
        assert_eq!(scaled.stats.gpu_memory_bytes < full.stats.gpu_memory_bytes, scale < 1.0);
    }
    for scale in [0.0, 2.1, f32::NAN] {
        rig.renderer.settings.render_scale = scale;
        assert!(matches!(rig.renderer.submit(&mut rig.world), Err(Error::InvalidSetting(_))));
    }
    rig.renderer.settings.render_scale = 1.0;
    assert_same_pixels(&full.image, &rig.render().image);
}
