//! Turns the SCENE argument into a world, and starts a renderer for it.

use std::{path::PathBuf, thread};

use anyhow::{Context, Result, ensure};
use mastaba::{Assets, Gpu, Renderer, Settings, glam::DVec3};
use mastaba_scenes::{
    Scene,
    gltf::{self, Model},
    reference,
};

use crate::console;

#[derive(clap::Args)]
pub struct SceneArgs {
    #[arg(help = format!("A .gltf or .glb file, or a reference scene: {}", reference::NAMES.join(", ")))]
    scene: PathBuf,
    /// The same seed gives the same scene [default: 1]
    #[arg(long, help_heading = "Reference scenes")]
    seed: Option<u64>,
    /// Scales the amount of content [default: 1]
    #[arg(long, help_heading = "Reference scenes")]
    scale: Option<f32>,
    /// Where the scene's middle is, in metres [default: 0,0,0]
    #[arg(long, help_heading = "Reference scenes", value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true)]
    origin: Option<DVec3>,
}

impl SceneArgs {
    /// Builds the scene, or reads it and its model from a file. Its assets go on building in the background.
    pub fn load(&self, assets: &Assets) -> Result<(Scene, Option<Model>)> {
        let spinner = console::spinner("Loading");
        if let Some(name) = self.reference_name() {
            return Ok((reference::build(name, assets, self.reference_options())?, None));
        }
        ensure!(
            self.seed.is_none() && self.scale.is_none() && self.origin.is_none(),
            "--seed, --scale and --origin vary a reference scene, not a file"
        );
        let (scene, model) = gltf::open(&self.scene, assets)?;
        drop(spinner);
        for warning in model.warnings() {
            console::note("warning", warning);
        }
        Ok((scene, Some(model)))
    }

    /// Loads the scene while the GPU opens. The renderer's first frame will have every asset.
    pub fn start(&self, settings: Settings) -> Result<(Scene, Renderer)> {
        let assets = Assets::new();
        let (scene, renderer) = thread::scope(|scope| {
            let renderer = scope.spawn(|| Renderer::new(&Gpu::new()?, &assets, settings));
            (self.load(&assets).map(|(scene, _)| scene), renderer.join())
        });
        let (scene, mut renderer) = (scene?, renderer.ok().context("the graphics driver failed to start")??);
        let _spinner = console::spinner("Building meshes and textures");
        renderer.wait_for_assets();
        Ok((scene, renderer))
    }

    /// The scene and whatever varies it, as they would be typed.
    pub fn describe(&self) -> String {
        let words = [
            Some(self.scene.display().to_string()),
            self.seed.map(|seed| format!("--seed {seed}")),
            self.scale.map(|scale| format!("--scale {scale}")),
            self.origin.map(|at| format!("--origin {},{},{}", at.x, at.y, at.z)),
        ];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn reference_options(&self) -> reference::Options {
        let usual = reference::Options::default();
        reference::Options {
            seed: self.seed.unwrap_or(usual.seed),
            size: self.scale.unwrap_or(usual.size),
            origin: self.origin.unwrap_or(usual.origin),
        }
    }

    /// A bare word that is no file counts as a name, so that a mistyped one is answered with the list.
    fn reference_name(&self) -> Option<&str> {
        let is_bare = |word: &str| !word.contains(['.', '/', '\\']) && !self.scene.is_file();
        self.scene.to_str().filter(|word| reference::NAMES.contains(word) || is_bare(word))
    }
}

/// When frame `frame` of `frames` is, along the scene's path.
pub fn time_of(scene: &Scene, frame: u32, frames: u32) -> f32 {
    (f64::from(scene.duration) * f64::from(frame) / f64::from(frames)) as f32
}

/// Tells the user about entities that the last frame left out.
pub fn warn_of_problems(renderer: &Renderer) {
    if let Some((entity, problem)) = renderer.problems().first() {
        console::note("warning", &format!("some entities were left out, such as {entity:?}: {problem}"));
    }
}

fn point(text: &str) -> Result<DVec3, &'static str> {
    let numbers = text.split(',').map(|number| number.trim().parse().ok()).collect::<Option<Vec<f64>>>();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .map(DVec3::from_array)
        .ok_or("a point is three numbers, X,Y,Z")
}
