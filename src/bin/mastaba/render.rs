//! `mastaba render`: frames to PNG files.

use std::{
    collections::VecDeque,
    fs::File,
    io::Write,
    path::PathBuf,
    thread::{self, Scope, ScopedJoinHandle},
};

use anyhow::{Context, Result};
use mastaba::{FrameStats, Image, Renderer};
use mastaba_scenes::Scene;

use crate::{
    console::{self, cannot_write, check_folder},
    settings::{Named, SettingsArgs, not_negative},
    source::{self, SceneArgs},
    stats,
};

/// The first frame has no occluders to start from, and the second starts from all that the first drew.
const SETTLING_FRAMES: u32 = 2;
const FRAME_NUMBER: &str = "{}";

#[derive(clap::Args)]
pub struct Args {
    /// The picture to write. A {} in it stands for the frame's number and keeps every frame, not just the last
    #[arg(short, long, value_name = "OUT.png")]
    output: String,
    /// Draw the scene as it is at this time [default: 0]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = not_negative, conflicts_with = "frames")]
    time: Option<f32>,
    /// Draw N consecutive frames, frame k at duration * k / N
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Write a line of JSON for each frame
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

impl Args {
    fn frame_count(&self) -> u32 {
        self.frames.unwrap_or(1)
    }

    fn keeps(&self, frame: u32) -> bool {
        frame + 1 == self.frame_count() || self.output.contains(FRAME_NUMBER)
    }

    fn picture_path(&self, frame: u32) -> PathBuf {
        self.output.replace(FRAME_NUMBER, &frame.to_string()).into()
    }
}

pub fn run(args: &Args) -> Result<()> {
    check_folder(&args.picture_path(0))?;
    let (mut scene, mut renderer) = args.scene.start(args.settings.settings())?;
    let last = thread::scope(|scope| {
        let mut encoders = Encoders { scope, running: VecDeque::new() };
        let last = draw(args, &mut scene, &mut renderer, &mut encoders)?;
        encoders.wait_until_at_most(0).map(|()| last)
    })?;
    source::warn_of_problems(&renderer);

    let (gpu, settings) = (renderer.gpu(), &renderer.settings);
    let (size, raster) = (settings.size, gpu.raster_for(settings).name());
    let heading =
        format!("{}: {}x{} on {}, {raster} rasteriser", args.output, size.x, size.y, gpu.info().name);
    renderer.shut_down()?;
    console::print(format_args!("{heading}\n{}", stats::to_text(&last)))
}

/// Returns the last frame's stats.
fn draw(
    args: &Args,
    scene: &mut Scene,
    renderer: &mut Renderer,
    encoders: &mut Encoders,
) -> Result<FrameStats> {
    let create = |path| File::create(path).map(|file| (file, path)).with_context(|| cannot_write(path));
    let mut stats_file = args.stats.as_deref().map(create).transpose()?;
    let settling = if args.frames.is_some() { 0 } else { SETTLING_FRAMES };
    let progress = console::progress("Drawing", args.frame_count() + settling);
    let mut last = FrameStats::default();

    for frame in 0..args.frame_count() {
        let seconds = args.time.unwrap_or(source::time_of(scene, frame, args.frame_count()));
        scene.seek(seconds);
        for _ in 0..settling + u32::from(!args.keeps(frame)) {
            // Waiting for each frame lets one that outgrows a GPU list be redrawn, so its stats are whole.
            renderer.submit(&mut scene.world)?;
            renderer.finish()?;
            progress.inc(1);
        }
        if args.keeps(frame) {
            encoders.save(renderer.capture(&mut scene.world)?, args.picture_path(frame))?;
            progress.inc(1);
        }
        last.clone_from(&renderer.latest_report().context("the frame has no report")?.stats);
        if let Some((file, path)) = &mut stats_file {
            let line = format!("{}\n", stats::to_json(frame, seconds, &last));
            file.write_all(line.as_bytes()).with_context(|| cannot_write(path))?;
        }
    }
    Ok(last)
}

/// Encodes pictures beside the drawing, at most one for each core.
struct Encoders<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    running: VecDeque<ScopedJoinHandle<'scope, Result<()>>>,
}

impl Encoders<'_, '_> {
    fn save(&mut self, image: Image, path: PathBuf) -> Result<()> {
        self.wait_until_at_most(rayon::current_num_threads() - 1)?;
        let encode = move || image.save_png(&path).with_context(|| cannot_write(&path));
        self.running.push_back(self.scope.spawn(encode));
        Ok(())
    }

    fn wait_until_at_most(&mut self, running: usize) -> Result<()> {
        let excess = self.running.len().saturating_sub(running);
        self.running
            .drain(..excess)
            .try_for_each(|encoder| encoder.join().ok().context("the PNG encoder failed")?)
    }
}
