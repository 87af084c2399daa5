//! What is done to a camera's picture besides lighting it.

use wgpu::BindingResource;

use crate::{
    Gpu,
    camera::{Context, Shading},
    gpu::{Memory, Recorder, Resources},
    shaders::Variant,
    view::View,
};

#[cfg(test)]
pub(crate) static SHADERS: &[&crate::shaders::Shader] = &[];

/// What is done to the picture besides lighting it. Each costs nothing when it is off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effects {
    /// Shows the sun in the sky.
    pub sun_disc: bool,
    /// Fades far surfaces into the sky.
    pub fog: bool,
}

impl Effects {
    /// All of them off.
    pub const NONE: Self = Self { sun_disc: false, fog: false };
}

impl Default for Effects {
    fn default() -> Self {
        Self { sun_disc: true, fog: true }
    }
}

pub(crate) struct ScreenEffects;

impl ScreenEffects {
    pub fn new(_gpu: &Gpu, _memory: &Memory) -> Self {
        Self
    }

    pub fn prepare(&mut self, _recorder: &mut Recorder<'_>, _context: &Context<'_>, _view: &View) {}

    pub fn occlude_ambient(&self, _recorder: &mut Recorder<'_>, _shading: Shading<'_>) {}

    pub fn reflect(&self, _recorder: &mut Recorder<'_>, _shading: Shading<'_>) {}

    pub fn bloom(&self, _recorder: &mut Recorder<'_>, _shading: Shading<'_>) {}

    pub fn variant(&self) -> Variant {
        Variant::empty()
    }

    pub fn pyramid_bytes(&self) -> u64 {
        0
    }
}

impl Resources for ScreenEffects {
    fn resource(&self, _name: &str) -> Option<BindingResource<'_>> {
        None
    }
}
