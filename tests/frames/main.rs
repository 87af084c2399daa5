//! Whole frames, through the public API. These tests share one program so that they share compiled shaders.

mod content;
mod custom;
mod effects;
mod embedding;
mod light;
mod proof;
mod rasterisers;
mod rig;
mod shadows;
mod square;
