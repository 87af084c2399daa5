//! Whatever fills a `World`: reference scenes, and glTF import and export.

pub mod reference;
pub mod image;
mod scene;

pub use scene::Scene;
