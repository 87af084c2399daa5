use std::time::Duration;

/// What one frame drew and what it cost. Counts are summed over the cameras, and leave out shadows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FrameStats {
    /// Entities with a mesh.
    pub instances: u32,
    /// Entities left out because something about them is invalid.
    pub skipped: u32,
    /// Instances inside the view.
    pub in_frustum: u32,
    /// Those of them that are hidden behind others.
    pub occluded: u32,
    /// Instances drawn in phase one, because they were visible in the frame before.
    pub drawn_early: u32,
    /// Instances drawn in phase two, because they have just come into sight.
    pub drawn_late: u32,
    /// Clusters sent to either rasteriser.
    pub clusters: u32,
    /// The triangles of those clusters.
    pub triangles: u64,
    /// Those of them that never reached the hardware rasteriser, where the compute one is in use.
    pub triangles_compute: u64,
    /// Bytes of changes and assets sent to the GPU.
    pub uploaded_bytes: u64,
    /// Bytes of the renderer's buffers and textures.
    pub gpu_memory_bytes: u64,
    /// Assets that are still being built or uploaded.
    pub assets_pending: u32,
    /// GPU time by pass, in order. Empty where the device has no timestamps.
    pub passes: Vec<(&'static str, Duration)>,
    /// GPU time from the first pass to the last.
    pub gpu_time: Duration,
    /// The simulation thread's time in the renderer's systems, without waiting.
    pub sync_time: Duration,
    /// The render thread's time, without waiting.
    pub render_cpu_time: Duration,
    /// From the call to `submit` until the frame was finished and presented.
    pub latency: Duration,
}

impl FrameStats {
    /// Instances drawn in either phase.
    pub fn drawn(&self) -> u32 {
        self.drawn_early + self.drawn_late
    }
}
