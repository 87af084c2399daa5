//! Meshes are checked, packed and given levels of detail without losing anything.

mod clusters;
mod levels;
mod meshes;
mod packing;
mod validation;
