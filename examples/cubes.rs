//! A window with spinning cubes.

use std::{sync::Arc, time::Instant};

use mastaba::{Assets, Camera, Material, Mesh, MeshHandle, Renderer, Settings, Sun, Transform};
use mastaba::{glam::Quat, hecs::World};
use winit::{application::ApplicationHandler, event::WindowEvent, event_loop::*, window::*};

struct Game {
    assets: Assets,
    world: World,
    start: Instant,
    screen: Option<(Arc<Window>, Renderer)>,
}

impl ApplicationHandler for Game {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let window = Arc::new(events.create_window(Window::default_attributes()).unwrap());
        let renderer = Renderer::for_window(window.clone(), &self.assets, Settings::default()).unwrap();
        self.screen = Some((window, renderer));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Game { world, start, screen: Some((window, renderer)), .. } = self else { return };
        if event == WindowEvent::RedrawRequested {
            for cube in world.query_mut::<&mut Transform>().with::<&MeshHandle>() {
                cube.rotation = Quat::from_rotation_y(start.elapsed().as_secs_f32());
            }
            renderer.settings.size = <[u32; 2]>::from(window.inner_size()).into();
            renderer.submit(world).unwrap();
            window.request_redraw();
        } else if event == WindowEvent::CloseRequested {
            self.screen = None;
            events.exit();
        }
    }
}

fn main() -> anyhow::Result<()> {
    let (assets, mut world) = (Assets::new(), World::new());
    let cube = assets.add_mesh(Mesh::cube())?;
    let clay = assets.add_material(Material::matte([0.8, 0.2, 0.1]))?;
    for i in 0..400 {
        world.spawn((Transform::at([f64::from(i % 20 * 2 - 19), 0.0, f64::from(i / 20 * -2)]), cube, clay));
    }
    world.spawn((Transform::at([0.0, 5.0, 6.0]).looking_at([0.0, 0.0, -6.0]), Camera::default()));
    world.spawn((Transform::at([2.0, 3.0, 1.0]).looking_at([0.0; 3]), Sun::default()));
    Ok(EventLoop::new()?.run_app(&mut Game { assets, world, start: Instant::now(), screen: None })?)
}
