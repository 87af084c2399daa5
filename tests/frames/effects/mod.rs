//! Ambient occlusion, reflections, bloom and the tone map.

mod ambient;
mod bloom;
mod reflections;
mod tone_map;

use mastaba::{
    Camera, Culling, Effects, Image, Material, Msaa, Projection, Sky, ToneMap, Transform,
    glam::{DVec2, DVec3, UVec2, Vec3},
};

use crate::rig::{Path, Rig, assert_same_pixels, differing_pixels};

const SCREEN_EFFECTS: Effects = Effects { sun_disc: false, fog: false, ..Effects::ALL };

fn add_block(rig: &mut Rig, center: impl Into<DVec3>, size: impl Into<Vec3>, material: Material) {
    let material = rig.assets.add_material(material).unwrap();
    rig.world.spawn((Transform::at(center).with_scale(size), rig.cube, material));
}

fn draw_with(rig: &mut Rig, effects: Effects) -> Image {
    rig.renderer.settings.effects = effects;
    rig.render().image
}

fn mirror(roughness: f32) -> Material {
    Material { metallic: 1.0, roughness, ..Material::default() }
}

fn glowing(light: Vec3) -> Material {
    Material { emissive: light, specular: 0.0, ..Material::matte(Vec3::ZERO) }
}

/// The camera as the CPU sees it. It looks at the origin from 3 up and 8 back, in units of `scale`.
struct Eye {
    place: Transform,
    projection: Projection,
    size: DVec2,
}

impl Eye {
    fn set_up(rig: &mut Rig, scale: f32, orthographic: bool) -> Self {
        let place = Transform::at(DVec3::new(0.0, 3.0, 8.0) * f64::from(scale)).looking_at(DVec3::ZERO);
        let projection = match orthographic {
            true => Projection::Orthographic { height: 8.0 * scale, near: 0.0, far: 50.0 * scale },
            false => Projection::Perspective { vertical_fov: 0.9, near: 0.1 * scale },
        };
        rig.place(rig.camera, place);
        rig.world.get::<&mut Camera>(rig.camera).unwrap().projection = projection;
        Self { place, projection, size: rig.renderer.settings.size.as_dvec2() }
    }

    fn pixel_of(&self, point: impl Into<DVec3>) -> UVec2 {
        let local = self.place.to_affine().inverse().transform_point3(point.into());
        let height = match self.projection {
            Projection::Perspective { vertical_fov, .. } => {
                -2.0 * local.z * f64::from(0.5 * vertical_fov).tan()
            }
            Projection::Orthographic { height, .. } => height.into(),
        };
        (0.5 * self.size + DVec2::new(local.x, -local.y) / height * self.size.y).as_uvec2()
    }
}

/// A mirror floor under a white sky, with a matte block and a lamp on it.
fn showroom(path: Path) -> Rig {
    let mut rig = Rig::new(path, 96, 64);
    rig.renderer.settings.tone_map = ToneMap::Neutral;
    rig.set_sky(Sky::uniform(Vec3::splat(0.5)));
    Eye::set_up(&mut rig, 1.0, false);
    add_block(&mut rig, [0.0, -0.5, 0.0], [40.0, 1.0, 40.0], mirror(0.0));
    add_block(&mut rig, [-1.5, 1.01, 0.0], [2.0; 3], Material::matte([0.8, 0.3, 0.2]));
    add_block(&mut rig, [2.0, 1.0, 0.0], [0.7; 3], glowing(Vec3::splat(20.0)));
    rig
}

#[test]
fn an_effect_that_is_switched_off_leaves_no_pixel_pass_or_memory() {
    let mut rig = showroom(Path::Floor);
    rig.render();
    let before = rig.render();
    for (pass, effects) in [
        ("ambient occlusion", Effects { ambient_occlusion: true, ..Effects::NONE }),
        ("reflections", Effects { reflections: true, ..Effects::NONE }),
        ("bloom", Effects { bloom: true, ..Effects::NONE }),
    ] {
        rig.renderer.settings.effects = effects;
        let on = rig.render();
        assert!(differing_pixels(&on.image, &before.image, 4) > 20, "{pass}");
        assert!(on.stats.gpu_memory_bytes > before.stats.gpu_memory_bytes, "{pass}");

        rig.renderer.settings.effects = Effects::NONE;
        let off = rig.render();
        assert_same_pixels(&off.image, &before.image);
        assert_eq!(off.stats.gpu_memory_bytes, before.stats.gpu_memory_bytes, "{pass}");
    }

    let mut timed = showroom(Path::Compute);
    let mut passes_with = |effects| {
        timed.renderer.settings.effects = effects;
        let passes = timed.render().stats.passes;
        ["ambient occlusion", "reflections", "bloom"].map(|pass| passes.iter().any(|(name, _)| *name == pass))
    };
    assert_eq!([passes_with(SCREEN_EFFECTS), passes_with(Effects::NONE)], [[true; 3], [false; 3]]);
}

#[test]
fn effects_depend_on_neither_culling_nor_earlier_frames_at_any_size() {
    let mut rig = showroom(Path::Compute);
    rig.spawn_box([-1.5, 0.6, -2.0], [0.3; 3], Vec3::ONE);
    rig.renderer.settings.effects = SCREEN_EFFECTS;
    for size in [[1, 1], [2, 3], [1, 64], [131, 1], [37, 23], [97, 201]] {
        rig.renderer.settings.size = size.into();
        rig.renderer.settings.culling = Culling::Occlusion;
        let first = rig.render();
        assert!(first.image.pixels.iter().all(|pixel| pixel[0] > 40), "{size:?} has a black pixel");
        let second = rig.render();
        assert!(size[0].min(size[1]) < 90 || second.stats.occluded == 1);
        assert_same_pixels(&first.image, &second.image);
        rig.renderer.settings.culling = Culling::Off;
        assert_same_pixels(&first.image, &rig.render().image);
    }
}

#[test]
fn unlit_surfaces_stay_exact_without_a_tone_map() {
    let mut rig = showroom(Path::Floor);
    rig.renderer.settings.tone_map = ToneMap::None;
    rig.renderer.settings.msaa = Msaa::X1;
    rig.spawn_box([0.6, 0.51, 0.5], [2.0, 1.0, 1.0], [0.0, 0.2, 1.0]);
    let [plain, dressed] = [Effects::NONE, SCREEN_EFFECTS].map(|effects| draw_with(&mut rig, effects));
    let pairs = plain.pixels.iter().zip(&dressed.pixels);
    let unlit: Vec<_> = pairs.filter(|(plain, _)| **plain == [0, 124, 255, 255]).collect();
    assert!(unlit.len() > 100 && unlit.iter().all(|(plain, dressed)| plain == dressed));
    assert!(differing_pixels(&plain, &dressed, 4) > 100);
}
