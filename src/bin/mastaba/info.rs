//! `mastaba info`: what a scene holds. It needs no GPU.

use anyhow::Result;
use indicatif::HumanCount;
use mastaba::Assets;
use mastaba_scenes::Info;
use serde_json::json;

use crate::{console, source::SceneArgs};

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let assets = Assets::new();
    let (scene, model) = args.scene.load(&assets)?;
    // A file is described as it states itself, without the sun that it may have been lent.
    let info = model.map_or_else(|| Info::of(&scene.world, &assets), |model| model.info().clone());
    let counts = [
        ("instances", info.instances),
        ("triangles", info.triangles),
        ("meshes", info.meshes as u64),
        ("materials", info.materials as u64),
        ("lights", info.lights as u64),
    ];

    if args.json {
        let mut object = json!({ "scene": args.scene.describe() });
        for (name, count) in counts {
            object[name] = count.into();
        }
        object["bounds"] =
            info.bounds.map(|b| json!({ "min": b.min.to_array(), "max": b.max.to_array() })).into();
        object["duration_s"] = scene.duration.into();
        return console::print(object);
    }
    let counts: String =
        counts.iter().map(|&(name, count)| format!("{name:<11}{}\n", HumanCount(count))).collect();
    let bounds = info.bounds.map_or("none".into(), |b| format!("{:.3} to {:.3} m", b.min, b.max));
    console::print(format_args!("{counts}bounds     {bounds}\nduration   {:.2} s", scene.duration))
}
