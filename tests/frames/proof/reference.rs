//! The reference scenes against their golden pictures and recorded counters.
//!
//! `MASTABA_RECORD=1` writes both afresh. Paths are relative to the repository's root.

use std::{fmt::Write, fs, io::Cursor};

use mastaba::{Assets, Culling, Image, Renderer, Settings, glam::DVec3};
use mastaba_scenes::{
    Scene,
    reference::{self, Options},
};

use crate::rig::{Frame, GPU, Path, assert_alike, differing_pixels, draw, psnr};

const WIDTH: u32 = 192;
const HEIGHT: u32 = 108;
/// Drivers differ in rounding, and at a few samples on edges. A missing object is more than this.
const GOLDEN_STEPS: u8 = 24;
const GOLDEN_PIXELS: usize = 12;
const GOLDEN_DECIBELS: f64 = 40.0;

/// Each row is a test: the scene, its size, and the moment to draw as a share of its duration.
macro_rules! scenes {
    ($($test:ident: $name:literal, $size:literal, $moment:literal;)+) => {$(
        #[test]
        fn $test() {
            check($name, $size, $moment);
        }
    )+};
}

scenes! {
    the_town_is_as_recorded: "town", 0.04, 0.36;
    the_orrery_is_as_recorded: "orrery", 1.0, 0.3;
    the_pbr_sweep_is_as_recorded: "pbr-sweep", 1.0, 0.0;
    the_far_planes_are_as_recorded: "far-coplanar", 1.0, 0.5;
    the_interior_is_as_recorded: "interior", 0.15, 0.1;
    the_texture_wall_is_as_recorded: "texture-wall", 0.04, 0.0;
    the_checker_floor_is_as_recorded: "minification", 1.0, 0.0;
    the_forest_is_as_recorded: "forest", 0.001, 0.0;
    the_crowd_is_as_recorded: "crowd", 0.02, 0.3;
    the_shadows_are_as_recorded: "shadows", 1.0, 0.0;
    the_statues_are_as_recorded: "statues", 0.01, 0.3;
    the_terrain_is_as_recorded: "terrain", 0.01, 0.3;
}

fn check(name: &str, size: f32, moment: f32) {
    let build = |origin| {
        let assets = Assets::new();
        (reference::build(name, &assets, Options { size, origin, ..Options::default() }).unwrap(), assets)
    };
    let plain = |path: Path, assets| {
        let mut renderer = path.renderer(assets, WIDTH, HEIGHT);
        renderer.settings.lod_error = Settings::default().lod_error;
        renderer
    };
    let ((mut near, near_assets), (mut far, far_assets)) = (build(DVec3::ZERO), build(DVec3::splat(1e5)));
    let mut counters = String::new();
    for path in Path::ALL {
        println!("{path:?}");
        let frames = film_and_compare_unculled(plain(path, &near_assets), &mut near, moment);
        let [.., far_frame] = film_and_compare_unculled(plain(path, &far_assets), &mut far, moment);
        assert_alike(&frames[2].image, &far_frame.image, GOLDEN_STEPS, GOLDEN_PIXELS);
        for (index, Frame { stats: s, .. }) in frames.iter().enumerate() {
            let drawn = format!("{} early, {} late, {} triangles", s.drawn_early, s.drawn_late, s.triangles);
            let bytes = format!("{} bytes uploaded, {} held", s.uploaded_bytes, s.gpu_memory_bytes);
            writeln!(counters, "{path:?} {index}: {} occluded, {drawn}, {bytes}", s.occluded).unwrap();
        }
    }
    let settings = Settings { raster: Path::Compute.settings(0, 0).raster, ..Settings::sized(WIDTH, HEIGHT) };
    let mut renderer = Renderer::new(&GPU, &near_assets, settings).unwrap();
    let picture = draw(&mut renderer, &mut near.world).image;
    compare_with_records(name, &picture, &counters);
    draw(&mut renderer, &mut near.world);
    let settled = draw(&mut renderer, &mut near.world).image;
    renderer.settings.culling = Culling::Off;
    assert_alike(&settled, &draw(&mut renderer, &mut near.world).image, 0, 0);
}

/// Three frames that lead up to the moment.
fn film_and_compare_unculled(mut renderer: Renderer, scene: &mut Scene, moment: f32) -> [Frame; 3] {
    let frames = [0.0, 0.1, 0.2].map(|later| {
        scene.seek(scene.duration * moment + later);
        draw(&mut renderer, &mut scene.world)
    });
    renderer.settings.culling = Culling::Off;
    assert_alike(&frames[2].image, &draw(&mut renderer, &mut scene.world).image, 0, 0);
    frames
}

fn compare_with_records(name: &str, picture: &Image, counters: &str) {
    let [golden_path, counters_path] = ["png", "txt"].map(|kind| format!("tests/goldens/{name}.{kind}"));
    // Other drivers round differently, which can tip an occlusion test or a choice of level.
    let on_lavapipe = GPU.info().name.contains("llvmpipe");
    if std::env::var_os("MASTABA_RECORD").is_some() {
        assert!(on_lavapipe, "records are made on lavapipe");
        picture.save_png(&golden_path).unwrap();
        fs::write(&counters_path, counters).unwrap();
    }
    let golden = load_png(&golden_path);
    let (decibels, differing) = (psnr(&golden, picture), differing_pixels(&golden, picture, GOLDEN_STEPS));
    println!("{name}: {decibels:.1} dB from its golden, and {differing} pixels far from it");
    assert_alike(&golden, picture, GOLDEN_STEPS, GOLDEN_PIXELS);
    assert!(decibels >= GOLDEN_DECIBELS);
    if on_lavapipe {
        let recorded = fs::read_to_string(&counters_path).unwrap();
        assert!(counters == recorded, "the counters are\n{counters}and were recorded as\n{recorded}");
    }
}

fn load_png(path: &str) -> Image {
    let bytes = fs::read(path).unwrap_or_else(|error| panic!("{path}: {error}"));
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    let (width, height) = reader.info().size();
    let mut pixels = vec![[0; 4]; (width * height) as usize];
    reader.next_frame(pixels.as_flattened_mut()).unwrap();
    Image { width, height, pixels }
}
