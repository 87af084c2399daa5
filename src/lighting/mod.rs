//! The sun, the sky and the lamps.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use mastaba_systems::packet::{FramePacket, PlacedLamp};
use wgpu::BindingResource;

use crate::{
    Error, Gpu, ToneMap,
    camera::{Context, Shading},
    gpu::{Buffer, Memory, Recorder, Resources},
    shaders::{Variant, wgsl},
};

/// `light_surface` and `exposed_background`.
pub(crate) const WGSL: &str = wgsl!(lighting);
#[cfg(test)]
pub(crate) static SHADERS: &[&crate::shaders::Shader] = &[];

/// Near the most that a 16-bit float holds.
const BRIGHTEST: f32 = 60_000.0;

/// What all cameras share.
pub(crate) struct Lights {
    /// Shaders name a lamp by its index here.
    pub lamps: Vec<PlacedLamp>,
}

impl Lights {
    pub fn new(_gpu: &Gpu, _memory: &Memory) -> Self {
        Self { lamps: Vec::new() }
    }

    pub fn update(&mut self, _recorder: &mut Recorder<'_>, packet: &FramePacket, _errors: &mut Vec<Error>) {
        if packet.lamps_changed {
            self.lamps.clone_from(&packet.lamps);
        }
    }
}

impl Resources for Lights {
    fn resource(&self, _name: &str) -> Option<BindingResource<'_>> {
        None
    }
}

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

/// The light as one camera sees it.
pub(crate) struct CameraLight {
    uniform: Buffer,
}

impl CameraLight {
    pub fn new(memory: &Memory) -> Self {
        Self { uniform: memory.uniform::<LightUniform>("light") }
    }

    pub fn prepare(&mut self, recorder: &mut Recorder<'_>, context: &Context<'_>) {
        let (shot, sky) = (context.shot, &context.shot.sky);
        let (sun, to_sun) =
            shot.sun.map_or((Vec3::ZERO, Vec3::Y), |(sun, to_sun)| (sun.color * sun.illuminance, to_sun));
        let uniform = LightUniform {
            to_sun: to_sun.into(),
            exposure: context.camera.camera.exposure,
            sun: sun.into(),
            white: if shot.settings.tone_map == ToneMap::None { 1.0 } else { BRIGHTEST },
            sky: [sky.zenith, sky.horizon, sky.ground]
                .map(|color| (color * sky.intensity).extend(0.0).into()),
        };
        recorder.write(&self.uniform, 0, &[uniform]);
    }

    pub fn variant(&self) -> Variant {
        Variant::empty()
    }

    pub fn assign_lamps(&self, _recorder: &mut Recorder<'_>, _shading: Shading<'_>) {}
}

impl Resources for CameraLight {
    fn resource(&self, name: &str) -> Option<BindingResource<'_>> {
        (name == "light").then(|| self.uniform.as_entire_binding())
    }
}
