//! A mesh as the GPU holds it: clusters of triangles, at several levels of detail.

mod format;

pub use format::*;
