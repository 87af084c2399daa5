//! The render thread, and the channels to and from it. Every one is bounded.

use std::{
    collections::VecDeque,
    thread::JoinHandle,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};
use mastaba_systems::raw::RawReport;

use crate::{
    Error, Gpu, Image,
    engine::{Engine, Outcome},
    shot::Job,
};

/// Unread reports and errors that are kept.
const BACKLOG: usize = 8;
/// How often an idle thread looks whether the GPU has finished a frame.
const GLANCE: Duration = Duration::from_micros(500);

pub(super) enum Message {
    Frame(Box<Job>),
    /// Answered on `finished` once no frame is in flight.
    Finish,
}

/// The game's ends of the channels.
pub(super) struct Link {
    pub messages: Sender<Message>,
    pub spent_jobs: Receiver<Box<Job>>,
    pub reports: Receiver<RawReport>,
    pub pictures: Receiver<Result<Image, Error>>,
    pub errors: Receiver<Error>,
    pub finished: Receiver<()>,
    spent_reports: Sender<RawReport>,
}

impl Link {
    pub fn recycle(&self, report: RawReport) {
        _ = self.spent_reports.try_send(report);
    }

    pub fn skip_to_newest_report(&self) {
        while self.reports.len() > 1
            && let Ok(stale) = self.reports.try_recv()
        {
            self.recycle(stale);
        }
    }
}

/// The thread's ends. Sending fails only when the game has gone, which the next receive notices.
struct Ends {
    messages: Receiver<Message>,
    spent_jobs: Sender<Box<Job>>,
    reports: Sender<RawReport>,
    /// To take back the oldest report when the game is not reading them.
    unread_reports: Receiver<RawReport>,
    spent_reports: Receiver<RawReport>,
    pictures: Sender<Result<Image, Error>>,
    errors: Sender<Error>,
    finished: Sender<()>,
}

pub(super) fn spawn(gpu: Gpu) -> (Link, JoinHandle<Result<(), Error>>) {
    let (messages, spent_jobs, pictures, finished) = (bounded(2), bounded(2), bounded(1), bounded(1));
    let (reports, spent_reports, errors) = (bounded(BACKLOG), bounded(BACKLOG), bounded(BACKLOG));
    let link = Link {
        messages: messages.0,
        spent_jobs: spent_jobs.1,
        reports: reports.1.clone(),
        pictures: pictures.1,
        errors: errors.1,
        finished: finished.1,
        spent_reports: spent_reports.0,
    };
    let ends = Ends {
        messages: messages.1,
        spent_jobs: spent_jobs.0,
        reports: reports.0,
        unread_reports: reports.1,
        spent_reports: spent_reports.1,
        pictures: pictures.0,
        errors: errors.0,
        finished: finished.0,
    };
    let run = move || {
        let engine = gpu.catching_faults(|| Ok(Engine::new(&gpu)))?;
        RenderThread { gpu, engine, ends, submissions: VecDeque::with_capacity(4) }.run()
    };
    let thread = std::thread::Builder::new().name("mastaba render".into()).spawn(run);
    (link, thread.expect("the system can start a thread"))
}

struct RenderThread {
    gpu: Gpu,
    engine: Engine,
    ends: Ends,
    /// One for each frame in flight.
    submissions: VecDeque<wgpu::SubmissionIndex>,
}

impl RenderThread {
    fn run(mut self) -> Result<(), Error> {
        while let Some(message) = self.next_message()? {
            match message {
                Message::Frame(job) => {
                    let capture = job.capture;
                    self.wait_until_in_flight(job.settings.frames_in_flight as usize - 1)?;
                    self.draw(Some(job))?;
                    if capture {
                        self.wait_until_in_flight(0)?;
                    }
                }
                Message::Finish => {
                    self.wait_until_in_flight(0)?;
                    _ = self.ends.finished.send(());
                }
            }
        }
        self.wait_until_in_flight(0)
    }

    /// Reports frames as they finish while it waits. `None` when the game has gone.
    fn next_message(&mut self) -> Result<Option<Message>, Error> {
        while self.engine.frames_in_flight() > 0 {
            match self.ends.messages.recv_timeout(GLANCE) {
                Err(RecvTimeoutError::Timeout) => self.poll(wgpu::PollType::Poll)?,
                received => return Ok(received.ok()),
            }
        }
        Ok(self.ends.messages.recv().ok())
    }

    fn wait_until_in_flight(&mut self, frames: usize) -> Result<(), Error> {
        while self.engine.frames_in_flight() > frames {
            self.poll(wgpu::PollType::Wait {
                submission_index: self.submissions.front().cloned(),
                timeout: None,
            })?;
        }
        Ok(())
    }

    fn draw(&mut self, job: Option<Box<Job>>) -> Result<(), Error> {
        let start = Instant::now();
        let submission = self.gpu.catching_faults(|| {
            let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
            self.engine.record(&mut encoder, job.as_deref())?;
            // The game can refill it while wgpu encodes.
            if let Some(job) = job {
                _ = self.ends.spent_jobs.send(job);
            }
            Ok(self.gpu.queue().submit([encoder.finish()]))
        })?;
        self.submissions.push_back(submission);
        self.engine.charge_cpu_time(start);
        self.forward_errors();
        Ok(())
    }

    fn poll(&mut self, how: wgpu::PollType) -> Result<(), Error> {
        self.gpu.device().poll(how).map_err(|_| Error::DeviceLost)?;
        while self.engine.oldest_is_finished()? {
            self.submissions.pop_front();
            let mut report = self.spare_report();
            match self.gpu.catching_faults(|| self.engine.collect(&mut report))? {
                Outcome::NeedsRedrawing => self.draw(None)?,
                Outcome::Reported(picture) => {
                    self.forward_errors();
                    _ = self.ends.reports.try_send(report);
                    if let Some(picture) = picture {
                        _ = self.ends.pictures.send(picture);
                    }
                }
            }
        }
        Ok(())
    }

    /// Also leaves room in the channel for it.
    fn spare_report(&self) -> RawReport {
        let oldest =
            || self.ends.reports.is_full().then(|| self.ends.unread_reports.try_recv().ok()).flatten();
        oldest().or_else(|| self.ends.spent_reports.try_recv().ok()).unwrap_or_default()
    }

    fn forward_errors(&mut self) {
        for error in self.engine.errors.drain(..) {
            _ = self.ends.errors.try_send(error);
        }
    }
}
