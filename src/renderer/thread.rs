//! The render thread, and the bounded channels that carry jobs to it and back.

use std::{thread::JoinHandle, time::Duration};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};

use super::{
    mail::Outbox,
    worker::{Worker, catching_panics},
};
use crate::{Error, Gpu, shot::Job};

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
    pub finished: Receiver<()>,
}

pub(super) fn spawn(gpu: Gpu, outbox: Outbox) -> (Link, JoinHandle<Result<(), Error>>) {
    let (messages, spent_jobs, finished) = (bounded(2), bounded(2), bounded(1));
    let link = Link { messages: messages.0, spent_jobs: spent_jobs.1, finished: finished.1 };
    let run = move || {
        catching_panics(&gpu, || {
            let worker = Worker::new(&gpu, outbox)?;
            RenderThread { worker, messages: messages.1, spent_jobs: spent_jobs.0, finished: finished.0 }
                .run()
        })
    };
    let thread = std::thread::Builder::new().name("mastaba render".into()).spawn(run);
    (link, thread.expect("the system can start a thread"))
}

/// Sending fails only when the game has gone, which the next receive notices.
struct RenderThread {
    worker: Worker,
    messages: Receiver<Message>,
    spent_jobs: Sender<Box<Job>>,
    finished: Sender<()>,
}

impl RenderThread {
    fn run(mut self) -> Result<(), Error> {
        while let Some(message) = self.next_message()? {
            match message {
                Message::Frame(mut job) => {
                    let capture = job.capture;
                    self.worker.admit(&mut job)?;
                    self.worker.draw(Some(job), |job| _ = self.spent_jobs.send(job))?;
                    if capture {
                        self.worker.wait_until_in_flight(0)?;
                    }
                }
                Message::Finish => {
                    self.worker.wait_until_in_flight(0)?;
                    _ = self.finished.send(());
                }
            }
        }
        self.worker.wait_until_in_flight(0)
    }

    /// Reports frames as they finish while it waits. `None` when the game has gone.
    fn next_message(&mut self) -> Result<Option<Message>, Error> {
        while self.worker.is_busy() {
            match self.messages.recv_timeout(GLANCE) {
                Err(RecvTimeoutError::Timeout) => self.worker.poll(wgpu::PollType::Poll)?,
                received => return Ok(received.ok()),
            }
        }
        Ok(self.messages.recv().ok())
    }
}
