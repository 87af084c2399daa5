//! Two players in one world, each with a camera and a report. Red drives with WASD, and blue with the arrows.

mod window;

use mastaba::{
    Assets, Camera, Material, Mesh, Parent, Scenery, Sun, Transform, Viewport, Visibility,
    glam::{Quat, Vec2, Vec3},
    hecs::World,
};
use winit::keyboard::KeyCode::*;

fn main() -> anyhow::Result<()> {
    let (assets, mut world) = (Assets::new(), World::new());
    let cube = assets.add_mesh(Mesh::cube())?;
    let stone = assets.add_material(Material::matte([0.5, 0.48, 0.42]))?;
    let floor = Transform::at([0.0, -1.0, 0.0]).with_scale([100.0, 1.0, 100.0]);
    world.spawn((Scenery::new(floor, cube, stone),));
    for i in 0..64 {
        let pillar = Transform::at([f64::from(i % 8 * 10 - 35), 2.0, f64::from(i / 8 * 10 - 35)]);
        world.spawn((Scenery::new(pillar.with_scale([3.0, 6.0, 3.0]), cube, stone),));
    }
    world.spawn((Transform::at([2.0, 3.0, 1.0]).looking_at([0.0; 3]), Sun::default()));

    let mut join = |color: [f32; 3], place: [f64; 3], left_edge: f32| -> anyhow::Result<_> {
        let paint = assets.add_material(Material::matte(color))?;
        let car = world.spawn((Transform::at(place).looking_at([0.0; 3]), cube, paint));
        let viewport = Viewport { min: Vec2::new(left_edge, 0.0), max: Vec2::new(left_edge + 0.5, 1.0) };
        let behind = Transform::at([0.0, 2.5, 5.0]).looking_at([0.0, 0.0, -4.0]);
        Ok((car, world.spawn((behind, Parent(car), Camera { viewport, ..Camera::default() }))))
    };
    let (red, red_camera) = join([0.8, 0.05, 0.05], [0.0, 0.0, 6.0], 0.0)?;
    let (blue, blue_camera) = join([0.05, 0.1, 0.8], [0.0, 0.0, -6.0], 0.5)?;
    let controls = [(red, [KeyW, KeyA, KeyS, KeyD]), (blue, [ArrowUp, ArrowLeft, ArrowDown, ArrowRight])];

    window::run("Split screen", &assets, |frame| {
        for (car, [ahead, left, back, right]) in controls {
            let car = world.query_one_mut::<&mut Transform>(car)?;
            car.rotation *= Quat::from_rotation_y(frame.axis(right, left) * 2.0 * frame.step);
            let velocity = car.rotation * Vec3::NEG_Z * frame.axis(back, ahead) * 8.0;
            car.translation += (velocity * frame.step).as_dvec3();
        }
        if let Some(report) = frame.renderer.latest_report() {
            let [red, blue] = [(red_camera, blue), (blue_camera, red)].map(|(camera, other)| {
                let visibility = report.view(camera).map(|view| view.visibility(&world, other));
                if visibility == Some(Visibility::PossiblyVisible) { "sees" } else { "has lost" }
            });
            frame.window.set_title(&format!("Red {red} blue, and blue {blue} red"));
        }
        frame.renderer.submit(&mut world)?;
        Ok(())
    })
}
