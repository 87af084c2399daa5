//! A GPU-driven renderer that a game embeds as its back end.

mod pyramid;
#[allow(dead_code, unused_imports)]
mod textures;

pub use mastaba_systems::*;
pub use pyramid::{DepthPyramid, DepthSource, PyramidError, Reduction, SampleBuffer};
pub use {glam, hecs, wgpu};
