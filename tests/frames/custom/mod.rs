//! Materials with WGSL of their own.
