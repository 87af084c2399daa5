//! `DepthPyramid` and its occlusion test, used as any wgpu program would, on a device with default limits.

mod depth;
mod gpu;
mod lifecycle;
mod occlusion;
mod reduction;
