//! Whatever fills a `World`: reference scenes, and glTF import and export.

pub mod image;
pub mod reference;
mod scene;

pub use scene::Scene;
