//! A GPU-driven renderer that a game embeds as its back end.

mod blend;
mod camera;
mod custom;
mod effects;
mod engine;
mod error;
mod gpu;
mod image;
mod lighting;
mod passes;
mod pyramid;
mod renderer;
mod scene;
mod settings;
mod shaders;
mod shadows;
mod shot;
mod textures;
mod view;

pub use custom::*;
pub use effects::Effects;
pub use error::Error;
pub use gpu::Gpu;
pub use image::Image;
pub use mastaba_systems::*;
pub use pyramid::{DepthPyramid, DepthSource, PyramidError, Reduction, SampleBuffer};
pub use renderer::Renderer;
pub use settings::*;
pub use shadows::ShadowSettings;
pub use {glam, hecs, wgpu};
