//! What a frame looks at and how, as against what changed. It is kept so that a frame can be drawn again.

use std::time::{Duration, Instant};

use glam::Vec3;
use mastaba_systems::{
    Sky, Sun,
    packet::{FramePacket, PlacedCamera},
};

use crate::Settings;

/// What goes to the render thread for one frame. Jobs are recycled.
pub(crate) struct Job {
    pub packet: FramePacket,
    pub settings: Settings,
    /// Whether the host wants the picture in memory.
    pub capture: bool,
    /// Whether to upload every waiting asset now, whatever the budget.
    pub upload_everything: bool,
    pub submitted: Instant,
    pub sync_time: Duration,
}

impl Default for Job {
    fn default() -> Self {
        Self {
            packet: FramePacket::default(),
            settings: Settings::default(),
            capture: false,
            upload_everything: false,
            submitted: Instant::now(),
            sync_time: Duration::ZERO,
        }
    }
}

#[derive(Default)]
pub(crate) struct Shot {
    pub settings: Settings,
    pub cameras: Vec<PlacedCamera>,
    /// The sun, and the direction toward it.
    pub sun: Option<(Sun, Vec3)>,
    pub sky: Sky,
}

impl Shot {
    pub fn copy_from(&mut self, job: &Job) {
        self.settings = job.settings;
        self.cameras.clone_from(&job.packet.cameras);
        self.sun = job.packet.sun;
        self.sky.clone_from(&job.packet.sky);
    }
}
