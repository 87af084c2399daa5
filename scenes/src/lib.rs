//! Whatever fills a `World`: reference scenes, and glTF import and export.

mod scene;

pub use scene::Scene;
