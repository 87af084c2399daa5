//! The window and the loop that several examples share. `cubes.rs` shows the least that a game needs of it.

#![allow(dead_code, reason = "no example reads all of a `Frame`")]

use std::{collections::HashSet, sync::Arc, time::Instant};

use anyhow::Result;
use mastaba::{Assets, Renderer, Settings, glam::Vec2};
use winit::{
    application::ApplicationHandler,
    event::{ElementState, KeyEvent, MouseButton, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop},
    keyboard::{KeyCode, PhysicalKey},
    window::{Window, WindowId},
};

pub struct Frame {
    pub renderer: Renderer,
    pub window: Arc<Window>,
    /// Seconds since the first frame.
    pub time: f32,
    /// Seconds since the last.
    pub step: f32,
    /// In physical pixels.
    pub cursor: Vec2,
    /// Whether the left button has gone down since the last frame.
    pub clicked: bool,
    held: HashSet<KeyCode>,
    start: Instant,
}

impl Frame {
    /// -1, 0 or 1, as the two keys are held.
    pub fn axis(&self, less: KeyCode, more: KeyCode) -> f32 {
        f32::from(self.held.contains(&more)) - f32::from(self.held.contains(&less))
    }
}

/// Opens a window, and calls `draw` for each frame until it is closed.
pub fn run(title: &str, assets: &Assets, draw: impl FnMut(&mut Frame) -> Result<()>) -> Result<()> {
    let mut host = Host { title, assets, draw, frame: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut host)?;
    host.outcome
}

struct Host<'a, Draw> {
    title: &'a str,
    assets: &'a Assets,
    draw: Draw,
    frame: Option<Frame>,
    outcome: Result<()>,
}

impl<Draw> Host<'_, Draw> {
    fn open(&self, events: &ActiveEventLoop) -> Result<Frame> {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title(self.title))?);
        let renderer = Renderer::for_window(window.clone(), self.assets, Settings::default())?;
        let (cursor, held, start) = (Vec2::ZERO, HashSet::new(), Instant::now());
        Ok(Frame { renderer, window, time: 0.0, step: 0.0, cursor, clicked: false, held, start })
    }

    fn stop(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        (self.frame, self.outcome) = (None, outcome);
        events.exit();
    }
}

impl<Draw: FnMut(&mut Frame) -> Result<()>> ApplicationHandler for Host<'_, Draw> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match self.open(events) {
            Ok(frame) => self.frame = Some(frame),
            Err(error) => self.stop(events, Err(error)),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(frame) = &mut self.frame else { return };
        match event {
            WindowEvent::RedrawRequested => {
                let now = frame.start.elapsed().as_secs_f32();
                (frame.time, frame.step) = (now, now - frame.time);
                frame.renderer.settings.size = <[u32; 2]>::from(frame.window.inner_size()).into();
                if let Err(error) = (self.draw)(frame) {
                    return self.stop(events, Err(error));
                }
                frame.clicked = false;
                frame.window.request_redraw();
            }
            WindowEvent::CursorMoved { position, .. } => frame.cursor = <[f32; 2]>::from(position).into(),
            WindowEvent::MouseInput { button: MouseButton::Left, state: ElementState::Pressed, .. } => {
                frame.clicked = true;
            }
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, .. },
                ..
            } => _ = if state.is_pressed() { frame.held.insert(key) } else { frame.held.remove(&key) },
            WindowEvent::CloseRequested => self.stop(events, Ok(())),
            _ => {}
        }
    }
}
