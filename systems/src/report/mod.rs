//! The message from the render thread to the simulation: what a frame cost, and what it saw.

mod frame;
pub mod raw;
mod stats;
mod view;

pub use frame::*;
pub use stats::*;
pub use view::*;
