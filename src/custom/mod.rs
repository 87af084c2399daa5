//! Materials whose surface the host writes in WGSL.
