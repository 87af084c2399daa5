//! `mastaba view`: a window, and its events.

mod controls;
mod gui;
mod loading;
mod meter;
mod options;
mod panel;
mod pilot;
mod selection;
mod stage;
mod viewer;

use anyhow::{Context, Result};
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    window::WindowId,
};

use self::viewer::Viewer;
use crate::{settings::SettingsArgs, source::SceneArgs};

#[derive(clap::Args)]
#[command(mut_arg("scene", |scene| scene.required(false).default_value("town")))]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    settings: SettingsArgs,
}

pub fn run(args: &Args) -> Result<()> {
    // winit's own message is mostly a path in its source.
    let events = EventLoop::new().ok().context(
        "cannot open a window: no display was found (DISPLAY or WAYLAND_DISPLAY), or its libraries are \
         missing; `mastaba render` needs none",
    )?;
    let mut app = App { args, viewer: None, outcome: Ok(()) };
    events.run_app(&mut app).context("the display went away")?;
    app.outcome
}

struct App<'a> {
    args: &'a Args,
    viewer: Option<Viewer>,
    outcome: Result<()>,
}

impl App<'_> {
    fn stop(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        (self.viewer, self.outcome) = (None, outcome);
        events.exit();
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match Viewer::open(events, &self.args.scene, self.args.settings.settings()) {
            Ok(viewer) => self.viewer = Some(viewer),
            Err(error) => self.stop(events, Err(error)),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(viewer) = &mut self.viewer else { return };
        if event == WindowEvent::CloseRequested {
            self.stop(events, Ok(()));
        } else if let Err(error) = viewer.handle(&event) {
            self.stop(events, Err(error));
        }
    }
}
