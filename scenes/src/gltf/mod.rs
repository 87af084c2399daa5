//! glTF import and export.
//!
//! A game loads a [`Model`] once and spawns it as often as it likes. [`open`] makes a whole scene of a
//! file, ready to look at, and [`export`] writes a scene for other renderers.
//!
//! An import runs from `container` (JSON) through `views` and `reader` (binary data) to `geometry`,
//! `materials`, `hierarchy` and `rigging`, which `load` puts together.

mod codes;
mod container;
mod error;
mod export;
mod geometry;
mod hierarchy;
mod load;
mod material_schema;
mod materials;
mod model;
mod open;
mod reader;
mod rigging;
mod schema;
mod source;
mod spawn;
mod staging;
mod tangents;
mod vertices;
mod views;

pub use error::ImportError;
pub use export::{ExportError, export};
pub use model::Model;
pub use open::{open, open_with};
pub use source::Options;
pub use spawn::Spawned;
