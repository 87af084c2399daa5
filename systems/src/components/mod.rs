//! What a game puts on its entities.

mod camera;
mod instance;
mod light;
mod transform;

pub use camera::*;
pub use instance::*;
pub use light::*;
pub use transform::*;
