//! The `mastaba` command. It uses only the library's public API.

mod bench;
mod console;
mod export;
mod info;
mod render;
mod settings;
mod source;
mod stats;
mod view;

use std::{process::ExitCode, time::Instant};

use clap::{Parser, error::ErrorKind};

const FAILURE: u8 = 1;
const BAD_USAGE: u8 = 2;

/// Shows, draws, times, describes and exports scenes with the mastaba renderer.
#[derive(Parser)]
#[command(name = "mastaba", version, args_override_self = true)]
enum Command {
    /// Show a scene in a window
    View(view::Args),
    /// Draw a scene to PNG files, without a window
    Render(render::Args),
    /// Time the frames along a scene's camera path
    Bench(bench::Args),
    /// Count a scene's instances, triangles, meshes, materials and lights
    Info(info::Args),
    /// Write a scene as a glTF binary, with its lights and camera path
    Export(export::Args),
}

fn main() -> ExitCode {
    let launched = Instant::now();
    let outcome = match Command::try_parse() {
        Ok(Command::View(args)) => view::run(&args),
        Ok(Command::Render(args)) => render::run(&args),
        Ok(Command::Bench(args)) => bench::run(&args, launched),
        Ok(Command::Info(args)) => info::run(&args),
        Ok(Command::Export(args)) => export::run(&args),
        Err(usage) => return explain_usage(&usage),
    };
    outcome.map_or_else(|error| fail(&format!("{error:#}"), FAILURE), |()| ExitCode::SUCCESS)
}

fn explain_usage(usage: &clap::Error) -> ExitCode {
    if !usage.use_stderr() || usage.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        usage.exit();
    }
    let text = usage.to_string();
    let paragraphs = text.trim_start_matches("error: ").split("\n\n");
    let cause: Vec<_> =
        paragraphs.take_while(|p| !p.starts_with("Usage:") && !p.starts_with("For more")).collect();
    fail(&cause.join("; "), BAD_USAGE)
}

fn fail(cause: &str, status: u8) -> ExitCode {
    console::note("error", cause);
    ExitCode::from(status)
}
