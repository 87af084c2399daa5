//! A GPU-driven renderer that a game embeds as its back end.

pub use mastaba_systems::*;
pub use {glam, hecs, wgpu};
