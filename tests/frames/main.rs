//! Whole frames, through the public API. These tests share one program so that they share compiled shaders.

mod rasterisers;
mod rig;
