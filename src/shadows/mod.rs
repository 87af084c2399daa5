//! Shadows of the sun and of lamps.

use wgpu::BindingResource;

use crate::{
    Gpu,
    camera::Context,
    gpu::{Memory, Recorder, Resources},
    scene::Scene,
    shaders::{Variant, wgsl},
    view::{Lists, View},
};

/// `sun_visibility` and `lamp_visibility`.
pub(crate) const WGSL: &str = wgsl!(shadows);
#[cfg(test)]
pub(crate) static SHADERS: &[&crate::shaders::Shader] = &[];

/// Whether and how finely lights cast shadows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShadowSettings {
    /// Whether there are any.
    pub enabled: bool,
}

impl ShadowSettings {
    /// No shadows.
    pub const OFF: Self = Self { enabled: false };
}

impl Default for ShadowSettings {
    fn default() -> Self {
        Self { enabled: true }
    }
}

pub(crate) struct Shadows;

impl Shadows {
    pub fn new(_gpu: &Gpu, _memory: &Memory) -> Self {
        Self
    }

    pub fn prepare(&mut self, _recorder: &mut Recorder<'_>, _lists: &mut Lists, _context: &Context<'_>) {}

    pub fn record(&self, _recorder: &mut Recorder<'_>, _scene: &Scene, _lists: &Lists) {}

    pub fn variant(&self) -> Variant {
        Variant::empty()
    }

    /// The views drawn this frame, whose counters tell whether a list overflowed.
    pub fn drawn_views(&self) -> impl Iterator<Item = &View> {
        std::iter::empty()
    }

    pub fn pyramid_bytes(&self) -> u64 {
        0
    }
}

impl Resources for Shadows {
    fn resource(&self, _name: &str) -> Option<BindingResource<'_>> {
        None
    }
}
