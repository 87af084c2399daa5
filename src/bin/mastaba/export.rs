//! `mastaba export`: a scene as a GLB file, so that other renderers can draw the same work.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use indicatif::HumanBytes;
use mastaba::Assets;
use mastaba_scenes::gltf;

use crate::{console, source::SceneArgs};

#[derive(clap::Args)]
pub struct Args {
    /// The file to write
    #[arg(short, long, value_name = "OUT.glb")]
    output: PathBuf,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: &Args) -> Result<()> {
    console::check_folder(&args.output)?;
    let assets = Assets::new();
    let (mut scene, _) = args.scene.load(&assets)?;

    let spinner = console::spinner("Exporting");
    // In memory first, so that a scene that cannot be exported leaves an older file as it was.
    let mut glb = Vec::new();
    gltf::export(&mut scene, &assets, &mut glb)?;
    fs::write(&args.output, &glb).with_context(|| console::cannot_write(&args.output))?;
    drop(spinner);
    console::print(format_args!("{}: {}", args.output.display(), HumanBytes(glb.len() as u64)))
}
