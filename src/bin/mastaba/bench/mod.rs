//! `mastaba bench`: times the camera's path through the real systems and render thread.

mod bob;
mod table;
mod tally;

use std::{alloc::System, fs, path::PathBuf, time::Instant};

use anyhow::{Context, Result};
use mastaba::{
    Camera, Queries, Region, Renderer,
    hecs::{Entity, World},
};
use mastaba_scenes::Scene;
use serde_json::{Value, json};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use self::tally::Tally;
use crate::{
    console,
    settings::SettingsArgs,
    source::{self, SceneArgs},
};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Frames in the untimed pass along the path, which grows the buffers.
const WARM_UP: u32 = 20;
/// Frames before and after the timed ones, which keep the queue full and the visibility history settled.
const LEAD: u32 = 4;
/// Every frame's times are kept for the percentiles.
const MAX_FRAMES: i64 = 1_000_000;

#[derive(clap::Args)]
#[command(mut_arg("size", |size| size.default_value("2560x1440")))]
pub struct Args {
    /// Time N frames, frame k at duration * k / N
    #[arg(long, value_name = "N", default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..=MAX_FRAMES))]
    frames: u32,
    /// Bob every round(1/F)-th instance up and down
    #[arg(long, value_name = "F", default_value_t = 0.0, value_parser = share)]
    moving: f64,
    /// Ask each frame how much of the picture every entity covers
    #[arg(long)]
    coverage: bool,
    /// Print one JSON object in place of the table
    #[arg(long)]
    json: bool,
    /// Write the result to a file, for a later --compare
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Show the result beside a saved one
    #[arg(long, value_name = "FILE")]
    compare: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(args: &Args, launched: Instant) -> Result<()> {
    let saved = args.compare.as_deref().map(table::read_saved).transpose()?;
    args.save.as_deref().map(console::check_folder).transpose()?;
    let (mut scene, renderer) = args.scene.start(args.settings.settings())?;
    bob::start(&mut scene.world, args.moving);
    if args.coverage {
        ask_for_coverage(&mut scene.world);
    }
    let conditions = conditions(args, &renderer);
    let mut result = conditions.clone();

    let mut driver = Driver { scene, renderer, frames: args.frames };
    let first_frame = driver.warm_up()?;
    driver.time(&mut result)?;
    result["peak_rss_bytes"] = peak_rss_bytes().into();
    result["first_frame_s"] = (first_frame - launched).as_secs_f64().into();
    source::warn_of_problems(&driver.renderer);
    driver.renderer.shut_down()?;

    // A failure to save must not lose the result, nor a failure to print the file.
    let save = |path| fs::write(path, format!("{result}\n")).with_context(|| console::cannot_write(path));
    let written = args.save.as_deref().map_or(Ok(()), save);
    if let Some(saved) = &saved {
        result["ratios"] = table::ratios(&result, saved).into();
    }
    let text =
        if args.json { result.to_string() } else { table::to_text(&conditions, &result, saved.as_ref()) };
    console::print(text).and(written)
}

fn ask_for_coverage(world: &mut World) {
    let cameras: Vec<_> = world.query_mut::<Entity>().with::<&Camera>().into_iter().collect();
    for camera in cameras {
        world.insert_one(camera, Queries::region(Region::ALL)).expect("the camera was just found");
    }
}

/// What was timed, and on what.
fn conditions(args: &Args, renderer: &Renderer) -> Value {
    let adapter = renderer.gpu().info();
    let mut conditions = json!({
        "adapter": adapter.name,
        "driver": format!("{} {} {}", adapter.backend, adapter.driver, adapter.driver_info),
        "scene": args.scene.describe(),
        "frames": args.frames,
        "moving": args.moving,
        "coverage": args.coverage,
    });
    args.settings.write_into(&mut conditions, renderer.gpu());
    conditions
}

struct Driver {
    scene: Scene,
    renderer: Renderer,
    frames: u32,
}

impl Driver {
    /// Goes along the path backwards, so that it ends at the start. Returns when the first frame finished.
    fn warm_up(&mut self) -> Result<Instant> {
        let (frames, steps) = (self.frames, WARM_UP.min(self.frames));
        let progress = console::progress("Warming up", steps + 1);
        let mut draw_whole = |frame| {
            self.draw(frame)?;
            self.renderer.finish()?;
            progress.inc(1);
            anyhow::Ok(Instant::now())
        };
        let first_frame = draw_whole(0)?;
        for step in (0..steps).rev() {
            draw_whole(step * frames / steps)?;
        }
        Ok(first_frame)
    }

    fn time(&mut self, result: &mut Value) -> Result<()> {
        let progress = console::progress("Timing", self.frames);
        let mut tally = Tally::new(self.frames);
        for _ in 1..LEAD {
            self.draw(0)?;
            self.read_reports(&mut tally);
        }
        self.draw_counted(0, &mut tally)?;

        let heap = stats_alloc::Region::new(ALLOCATOR);
        for frame in 0..self.frames {
            self.draw_counted(frame, &mut tally)?;
            progress.inc(1);
        }
        let heap = heap.change();

        for _ in 0..LEAD {
            self.draw(self.frames - 1)?;
            self.read_reports(&mut tally);
        }
        self.renderer.finish()?;
        self.read_reports(&mut tally);
        tally.write_into(result)?;
        result["allocations_per_frame"] =
            ((heap.allocations + heap.reallocations) as f64 / f64::from(self.frames)).into();
        Ok(())
    }

    /// Returns the renderer's number for the frame, and when it was submitted.
    fn draw(&mut self, frame: u32) -> Result<(u64, Instant)> {
        let seconds = source::time_of(&self.scene, frame, self.frames);
        self.scene.seek(seconds);
        bob::step(&mut self.scene.world, seconds);
        let submitted = Instant::now();
        Ok((self.renderer.submit(&mut self.scene.world)?, submitted))
    }

    fn draw_counted(&mut self, frame: u32, tally: &mut Tally) -> Result<()> {
        let (number, submitted) = self.draw(frame)?;
        tally.expect(number, submitted);
        self.read_reports(tally);
        Ok(())
    }

    fn read_reports(&mut self, tally: &mut Tally) {
        while let Some(report) = self.renderer.next_report() {
            tally.add(report);
        }
    }
}

/// Linux only.
fn peak_rss_bytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(peak.trim_end_matches("kB").trim().parse::<u64>().ok()? * 1024)
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("it must be a number from 0 to 1")
}
