//! The game's end of the render thread.

mod thread;

use std::{any::Any, thread::JoinHandle, time::Instant};

use hecs::{Entity, World};
use mastaba_systems::{
    Assets, FrameReport,
    sync::{Problem, WorldSync},
};

use self::thread::{Link, Message};
use crate::{Error, Gpu, Image, Settings, scene::Scene, shot::Job};

/// Draws a [`World`] on a thread of its own, and reports what it saw.
///
/// The world is only borrowed for the length of [`submit`](Self::submit), which copies out what changed.
pub struct Renderer {
    /// How the next frame is drawn.
    pub settings: Settings,
    gpu: Gpu,
    assets: Assets,
    sync: WorldSync,
    /// `None` once the thread has been told to stop.
    link: Option<Link>,
    thread: Option<JoinHandle<Result<(), Error>>>,
    /// Why the thread stopped.
    fault: Option<Error>,
    /// Jobs that are back from the render thread.
    spare_jobs: Vec<Box<Job>>,
    jobs_out: usize,
    upload_everything: bool,
}

impl Renderer {
    /// Starts a render thread that draws to memory.
    pub fn new(gpu: &Gpu, assets: &Assets, settings: Settings) -> Result<Self, Error> {
        gpu.check(&settings)?;
        let mut sync = WorldSync::new(assets);
        sync.set_instance_limit(Scene::instance_limit(gpu));
        let (link, thread) = thread::spawn(gpu.clone());
        Ok(Self {
            settings,
            gpu: gpu.clone(),
            assets: assets.clone(),
            sync,
            link: Some(link),
            thread: Some(thread),
            fault: None,
            spare_jobs: Vec::with_capacity(2),
            jobs_out: 0,
            upload_everything: false,
        })
    }

    /// Sends the world's changes to be drawn, and returns the frame's number.
    ///
    /// It waits only while the render thread is [`Settings::frames_in_flight`] frames behind. An error may
    /// come from an earlier frame, in which case this one has still been sent.
    pub fn submit(&mut self, world: &mut World) -> Result<u64, Error> {
        let frame = self.send_frame(world, false)?;
        self.next_error().map(|()| frame)
    }

    /// Draws a frame, waits for it and returns its pixels. Its report is then the latest.
    pub fn capture(&mut self, world: &mut World) -> Result<Image, Error> {
        if self.settings.size.min_element() == 0 {
            return Err(Error::InvalidSetting("a picture needs a size of at least 1x1"));
        }
        self.send_frame(world, true)?;
        let image = self.link()?.pictures.recv().map_err(|_| self.stop_on_fault())?;
        self.next_error().and(image)
    }

    /// Waits until every frame submitted has been drawn and has a report.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.send(Message::Finish)?;
        self.link()?.finished.recv().map_err(|_| self.stop_on_fault())?;
        self.next_error()
    }

    /// Waits until every asset added so far is built, and has the next frame upload them all.
    pub fn wait_for_assets(&mut self) {
        self.assets.wait();
        self.upload_everything = true;
    }

    /// The oldest report not yet read, if one has come. Only the last few are kept for a slow reader.
    pub fn next_report(&mut self) -> Option<&FrameReport> {
        let link = self.link.as_ref()?;
        let mut raw = link.reports.try_recv().ok()?;
        let report = self.sync.read(&mut raw);
        link.recycle(raw);
        Some(report)
    }

    /// The newest report, passing over older ones. `None` if none has come since the last was read.
    pub fn latest_report(&mut self) -> Option<&FrameReport> {
        self.link.as_ref()?.skip_to_newest_report();
        self.next_report()
    }

    /// The report that was read last.
    pub fn report(&self) -> Option<&FrameReport> {
        self.sync.report()
    }

    /// Some of the entities that the last frame skipped, and why.
    pub fn problems(&self) -> &[(Entity, Problem)] {
        self.sync.problems()
    }

    /// The device that it draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Finishes the frames in flight, ends the thread and returns its error. Dropping does the same silently.
    pub fn shut_down(mut self) -> Result<(), Error> {
        let finished = self.finish();
        self.stop().and(finished)
    }

    fn send_frame(&mut self, world: &mut World, capture: bool) -> Result<u64, Error> {
        self.gpu.check(&self.settings)?;
        let submitted = Instant::now();
        let mut job = self.free_job()?;
        let start = Instant::now();
        if let Err(cause) = self.sync.fill(world, &mut job.packet) {
            self.spare_jobs.push(job);
            return Err(cause.into());
        }
        job.sync_time = start.elapsed();
        (job.settings, job.capture, job.submitted) = (self.settings, capture, submitted);
        job.upload_everything = std::mem::take(&mut self.upload_everything);
        let frame = job.packet.frame;
        self.jobs_out += 1;
        self.send(Message::Frame(job)).map(|()| frame)
    }

    /// This is the back-pressure.
    fn free_job(&mut self) -> Result<Box<Job>, Error> {
        while self.jobs_out >= self.settings.frames_in_flight as usize {
            let job = self.link()?.spent_jobs.recv().map_err(|_| self.stop_on_fault())?;
            self.spare_jobs.push(job);
            self.jobs_out -= 1;
        }
        Ok(self.spare_jobs.pop().unwrap_or_default())
    }

    fn send(&mut self, message: Message) -> Result<(), Error> {
        self.link()?.messages.send(message).map_err(|_| self.stop_on_fault())
    }

    fn link(&self) -> Result<&Link, Error> {
        self.link
            .as_ref()
            .ok_or_else(|| self.fault.clone().expect("only a fault stops a renderer that is still in use"))
    }

    fn next_error(&self) -> Result<(), Error> {
        self.link()?.errors.try_recv().map_or(Ok(()), Err)
    }

    /// A closed channel means that the thread has ended, which it does only with an error.
    fn stop_on_fault(&mut self) -> Error {
        self.stop().expect_err("the render thread ended by itself")
    }

    fn stop(&mut self) -> Result<(), Error> {
        self.link = None;
        if let Some(thread) = self.thread.take() {
            self.fault =
                thread.join().unwrap_or_else(|panic| Err(error_from_panic(&self.gpu, &*panic))).err();
        }
        self.fault.clone().map_or(Ok(()), Err)
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        // Whoever wants the error calls `shut_down`.
        _ = self.stop();
    }
}

fn error_from_panic(gpu: &Gpu, panic: &(dyn Any + Send)) -> Error {
    // wgpu panics in some calls on a lost device.
    if gpu.is_lost() {
        return Error::DeviceLost;
    }
    let message =
        panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
    Error::Panicked(message.unwrap_or("no message").to_owned())
}
