//! A real window. Run it with `xvfb-run cargo test --workspace --test frames window -- --ignored`.

use std::{
    sync::Arc,
    thread::{self, ThreadId},
};

use mastaba::{
    Renderer,
    wgpu::rwh::{DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle},
};
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    platform::x11::EventLoopBuilderExtX11,
    window::{Window, WindowId},
};

use super::*;
use crate::rig::{Path, Rig, assert_same_pixels};

/// A window that only one thread may call, as on macOS.
struct Jealous(Arc<Window>, ThreadId);

impl HasWindowHandle for Jealous {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        assert_eq!(thread::current().id(), self.1);
        self.0.window_handle()
    }
}

impl HasDisplayHandle for Jealous {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        assert_eq!(thread::current().id(), self.1);
        self.0.display_handle()
    }
}

struct Script;

impl ApplicationHandler for Script {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let window = Arc::new(events.create_window(Window::default_attributes()).unwrap());
        let (gpu, surface) = Gpu::for_window(Jealous(window.clone(), thread::current().id())).unwrap();
        let mut rig = Rig::on(&gpu, Path::Floor.settings(WIDTH, HEIGHT));
        rig.spawn_box([0.0, 0.0, -3.0], [1.0; 3], [0.5, 0.2, 0.05]);
        let in_memory = rig.render().image;

        use wgpu::PresentMode::*;
        for (size, mode) in [([80, 60], Fifo), ([0, 0], Fifo), ([1, 1], Mailbox), ([4097, 3], Immediate)] {
            // A new renderer can take the window over.
            rig.renderer =
                Renderer::with_target(&gpu, &rig.assets, rig.renderer.settings, surface.clone()).unwrap();
            _ = window.request_inner_size(PhysicalSize::<u32>::from(size.map(|side: u32| side.max(1))));
            // The window changes before the game hears of it.
            rig.submit();
            (rig.renderer.settings.size, rig.renderer.settings.present_mode) = (size.into(), mode);
            let last = [(); 3].map(|()| rig.submit())[2];
            rig.renderer.finish().unwrap();
            let report = rig.renderer.latest_report().unwrap();
            assert_eq!((report.frame, report.stats.latency.is_zero()), (last, false));
        }
        _ = window.request_inner_size(PhysicalSize::new(WIDTH, HEIGHT));
        rig.resize(WIDTH, HEIGHT);
        assert_same_pixels(&in_memory, &rig.render().image);
        rig.renderer.shut_down().unwrap();
        events.exit();
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}

#[test]
#[ignore = "needs an X display"]
fn a_window_survives_resizes_and_present_modes_and_is_called_only_by_its_own_thread() {
    EventLoop::builder().with_x11().with_any_thread(true).build().unwrap().run_app(&mut Script).unwrap();
}
