//! Shades a camera's triangle ids into exposed light.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3};
use mastaba_systems::packet::PlacedCamera;
use wgpu::{TextureFormat, TextureUsages};

use crate::{
    ToneMap,
    gpu::{Buffer, Kernel, Memory, Recorder, Resources, Texture, Workgroups},
    shaders,
    shot::Shot,
    view::Stage,
};

static SHADE: Kernel = Kernel { shader: &shaders::SHADE, entry: "shade" };

/// Near the most that a 16-bit float holds.
const BRIGHTEST: f32 = 60_000.0;

/// `Light` in `lighting.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct LightUniform {
    to_sun: [f32; 3],
    exposure: f32,
    sun: [f32; 3],
    white: f32,
    sky: [[f32; 4]; 3],
}

pub(crate) struct Shade {
    /// One colour for each pixel, with its edges resolved.
    pub radiance: Texture,
    light: Buffer,
}

impl Shade {
    pub fn new(memory: &Memory, size: UVec2) -> Self {
        let usage = TextureUsages::STORAGE_BINDING | TextureUsages::RENDER_ATTACHMENT;
        let radiance = memory.texture("radiance", size, TextureFormat::Rgba16Float, 1, usage);
        Self { radiance, light: memory.uniform::<LightUniform>("light") }
    }

    pub fn prepare(&self, recorder: &mut Recorder<'_>, shot: &Shot, camera: &PlacedCamera) {
        let (sun, to_sun) =
            shot.sun.map_or((Vec3::ZERO, Vec3::Y), |(sun, to_sun)| (sun.color * sun.illuminance, to_sun));
        let sky = &shot.sky;
        let uniform = LightUniform {
            to_sun: to_sun.into(),
            exposure: camera.camera.exposure,
            sun: sun.into(),
            white: if shot.settings.tone_map == ToneMap::None { 1.0 } else { BRIGHTEST },
            sky: [sky.zenith, sky.horizon, sky.ground]
                .map(|color| (color * sky.intensity).extend(0.0).into()),
        };
        recorder.write(&self.light, 0, &[uniform]);
    }

    pub(super) fn record(&self, recorder: &mut Recorder<'_>, stage: Stage<'_>) {
        recorder.begin("shade");
        let resources: [&dyn Resources; 3] =
            [&("light", &*self.light), &("radiance", &self.radiance.view), &stage];
        recorder.dispatch(
            &SHADE,
            stage.view.variant,
            &resources,
            Workgroups::Covering(self.radiance.size, [8, 8]),
        );
    }
}
