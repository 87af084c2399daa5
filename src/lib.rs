//! A GPU-driven renderer that a game embeds as its back end.

mod camera;
mod engine;
mod error;
mod gpu;
mod image;
mod passes;
mod pyramid;
mod renderer;
mod scene;
mod settings;
mod shaders;
mod shot;
mod textures;
mod view;

pub use error::Error;
pub use gpu::Gpu;
pub use image::Image;
pub use mastaba_systems::*;
pub use pyramid::{DepthPyramid, DepthSource, PyramidError, Reduction, SampleBuffer};
pub use renderer::Renderer;
pub use settings::*;
pub use {glam, hecs, wgpu};
