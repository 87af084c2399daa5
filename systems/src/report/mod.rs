//! The message from the render thread to the simulation: what a frame cost, and what it saw.

pub mod raw;
mod stats;

pub use stats::*;
