//! Results go to standard output or to files; errors, warnings and progress to standard error.

use std::{
    fmt::Display,
    io::{self, Write},
    path::Path,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Unlike `println!`, it does not panic when the reader has gone.
pub fn print(text: impl Display) -> Result<()> {
    writeln!(io::stdout(), "{text}").context("cannot write to standard output")
}

/// Always one line, whatever the text holds.
pub fn note(kind: &str, text: &str) {
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    // There is nowhere left to report a failure to.
    _ = writeln!(io::stderr(), "{kind}: {}", lines.join(" "));
}

/// Shows, on a terminal only and until it is dropped, how many of `steps` are done.
pub fn progress(task: &'static str, steps: u32) -> ProgressBar {
    styled(ProgressBar::new(steps.into()), task, "{msg} {wide_bar} {pos}/{len}, {eta} left")
}

/// The same for work of unknown length.
pub fn spinner(task: &'static str) -> ProgressBar {
    let spinner = styled(ProgressBar::new_spinner(), task, "{spinner} {msg} ({elapsed})");
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(100));
    }
    spinner
}

fn styled(bar: ProgressBar, task: &'static str, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    bar.with_style(style).with_message(task).with_finish(ProgressFinish::AndClear)
}

/// Refuses an output that has nowhere to go before any long work is done for it.
pub fn check_folder(output: &Path) -> Result<()> {
    let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    ensure!(folder.is_dir(), "{}: there is no folder {}", cannot_write(output), folder.display());
    Ok(())
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
