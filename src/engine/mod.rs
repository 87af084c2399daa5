//! The render side, whichever thread it runs on: jobs in, commands and reports out.

mod canvas;
mod readback;

use std::{collections::VecDeque, time::Instant};

use mastaba_systems::raw::RawReport;

use self::{
    canvas::Canvas,
    readback::{Readback, Ticket},
};
use crate::{
    Error, Gpu, Image,
    gpu::{BindGroups, Memory, Recorder, Staging, Timer},
    scene::Scene,
    shot::{Job, Shot},
    view::Lists,
};

#[cfg(test)]
pub(crate) static SHADERS: &[&crate::shaders::Shader] = &[];

/// The memory that one frame uses until the GPU has finished it.
#[derive(Default)]
struct Slot {
    staging: Staging,
    timed: Vec<&'static str>,
    readback: Readback,
}

/// What became of a finished frame.
pub(crate) enum Outcome {
    /// Its report is filled in. If it was a capture, here is the picture.
    Reported(Option<Result<Image, Error>>),
    /// A list overflowed and has grown. Call [`Engine::record`] without a job.
    NeedsRedrawing,
}

pub(crate) struct Engine {
    /// What went wrong without stopping the renderer. The owner drains it.
    pub errors: Vec<Error>,
    gpu: Gpu,
    memory: Memory,
    bind_groups: BindGroups,
    timer: Timer,
    scene: Scene,
    lists: Lists,
    canvas: Canvas,
    shot: Shot,
    ticket: Ticket,
    in_flight: VecDeque<Slot>,
    idle: Vec<Slot>,
}

impl Engine {
    pub fn new(gpu: &Gpu) -> Self {
        let memory = Memory::new(gpu.device());
        Self {
            errors: Vec::new(),
            gpu: gpu.clone(),
            bind_groups: BindGroups::default(),
            timer: Timer::new(gpu, &memory),
            scene: Scene::new(gpu, &memory),
            lists: Lists::new(gpu, &memory),
            canvas: Canvas::default(),
            shot: Shot::default(),
            ticket: Ticket::default(),
            in_flight: VecDeque::with_capacity(4),
            idle: Vec::with_capacity(4),
            memory,
        }
    }

    pub fn frames_in_flight(&self) -> usize {
        self.in_flight.len()
    }

    /// Records a job's frame or, without one, the last frame again.
    pub fn record(&mut self, encoder: &mut wgpu::CommandEncoder, job: Option<&Job>) -> Result<(), Error> {
        let mut slot = self.idle.pop().unwrap_or_default();
        let (staging, timed) = (&mut slot.staging, &mut slot.timed);
        let mut recorder = Recorder::new(
            &self.gpu,
            &self.memory,
            encoder,
            &mut self.bind_groups,
            staging,
            &self.timer,
            timed,
        );

        if let Some(job) = job {
            self.shot.copy_from(job);
            self.scene.update(&mut recorder, &job.packet, job.upload_everything, &mut self.errors);
            self.ticket = Ticket::of(job, &self.scene);
        }
        self.canvas.draw(&mut recorder, &mut self.scene, &mut self.lists, &self.shot);

        self.ticket.stats.uploaded_bytes += recorder.uploaded_bytes;
        self.ticket.stats.gpu_memory_bytes =
            self.memory.bytes() + self.canvas.pyramid_bytes() + self.scene.textures.memory_bytes();
        slot.readback.record(recorder, &self.canvas, self.scene.totals.groups, &self.ticket)?;
        self.in_flight.push_back(slot);
        Ok(())
    }

    /// Charges the time since `start` to the frame just recorded.
    pub fn charge_cpu_time(&mut self, start: Instant) {
        if let Some(slot) = self.in_flight.back_mut() {
            slot.readback.ticket.stats.render_cpu_time += start.elapsed();
        }
    }

    pub fn oldest_is_finished(&self) -> Result<bool, Error> {
        self.in_flight.front().map_or(Ok(false), |slot| slot.readback.is_ready())
    }

    /// Reads back the oldest frame, which must be finished.
    pub fn collect(&mut self, report: &mut RawReport) -> Result<Outcome, Error> {
        let start = Instant::now();
        let mut slot = self.in_flight.pop_front().expect("a frame is in flight");
        let mut too_large = None;
        let image = slot.readback.read(&self.timer, &slot.timed, report, |counters| {
            too_large = self.lists.observe(counters).err().or(too_large.take());
        })?;
        report.stats.render_cpu_time += start.elapsed();
        self.idle.push(slot);

        Ok(match (too_large, image) {
            (Some(error), Some(_)) => Outcome::Reported(Some(Err(error))),
            (Some(error), None) => {
                self.errors.push(error);
                Outcome::Reported(None)
            }
            // A newer frame already has the scene, and will take this one's place on screen.
            (None, _) if report.overflowed && self.in_flight.is_empty() => Outcome::NeedsRedrawing,
            (None, image) => Outcome::Reported(image.map(Ok)),
        })
    }
}
