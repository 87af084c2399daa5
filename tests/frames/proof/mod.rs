//! Culling never changes a pixel, and faults never hang or crash the host.
