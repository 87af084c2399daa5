//! What a frame looks at and how, as against what changed. It is kept so that a frame can be drawn again.

use std::time::{Duration, Instant};

use glam::Vec3;
use mastaba_systems::{
    Sky, Sun,
    packet::{FramePacket, PlacedCamera},
};

use crate::{
    Settings, Target,
    hooks::{SceneHook, UiHook},
    passes::{Line, Questions},
};

/// What the game has asked for, to be done just before a frame.
pub(crate) enum Order {
    Target(Target),
    SceneHook(Option<SceneHook>),
    UiHook(Option<UiHook>),
    Run(Box<dyn FnOnce() + Send>),
}

/// What goes to the render thread for one frame. Jobs are recycled.
pub(crate) struct Job {
    pub packet: FramePacket,
    pub settings: Settings,
    pub orders: Vec<Order>,
    pub lines: Vec<Line>,
    pub questions: Questions,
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
            orders: Vec::new(),
            lines: Vec::new(),
            questions: Questions::default(),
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
    pub lines: Vec<Line>,
    pub questions: Questions,
    pub has_scene_hook: bool,
}

impl Shot {
    pub fn copy_from(&mut self, job: &Job) {
        self.settings = job.settings;
        self.cameras.clone_from(&job.packet.cameras);
        self.sun = job.packet.sun;
        self.sky.clone_from(&job.packet.sky);
        self.lines.clone_from(&job.lines);
        self.questions.copy_from(&job.questions);
    }
}
