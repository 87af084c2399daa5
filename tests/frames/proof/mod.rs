//! Culling never changes a pixel, and faults never hang or crash the host.

mod bad_input;
mod detail;
mod edits;
mod faults;
mod lists;
mod occlusion;
mod oracle;
mod props;
mod random;
mod rays;
mod reference;
mod reports;
#[cfg(target_os = "linux")]
mod resources;
mod surfaces;
