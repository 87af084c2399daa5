//! Draws see-through surfaces over the shaded picture.

use crate::{
    camera::{Context, Shading},
    gpu::{Memory, Recorder},
    view::Lists,
};

#[cfg(test)]
pub(crate) static SHADERS: &[&crate::shaders::Shader] = &[];

pub(crate) struct Blend;

impl Blend {
    pub fn new(_memory: &Memory) -> Self {
        Self
    }

    pub fn prepare(&mut self, _recorder: &mut Recorder<'_>, _lists: &Lists, _context: &Context<'_>) {}

    pub fn record(&self, _recorder: &mut Recorder<'_>, _shading: Shading<'_>) {}
}
