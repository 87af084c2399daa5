//! The casters that shadows get wrong: thin, small, touching the ground, hidden and out of view.

use glam::{Vec3, vec3};
use mastaba_systems::{AssetError, Camera, Lamp, Material, Mesh, Spot, Sun, Transform};

use super::kit::{CameraPath, Shape, Stage, grid, rgb, spread};
use crate::Scene;

const TO_SUN: Vec3 = Vec3::new(-0.7, 0.5, 0.5);

pub fn build(mut stage: Stage) -> Result<Scene, AssetError> {
    let (cube, sphere) = (stage.assets.add_mesh(Mesh::cube())?, stage.assets.add_mesh(Mesh::sphere(16))?);
    let (chalk, colors) = (stage.material(Material::matte(rgb(0xe0dcd4)))?, stage.rainbow(6)?);
    stage.ground(300.0, rgb(0xc8c4b8))?;
    let mut stand = |mesh, material, foot: Vec3, size: Vec3| {
        // Sunk a little, so that its underside is not in the plane of the ground.
        stage.place(Transform::at(foot + Vec3::Y * (size.y * 0.49)).with_scale(size), mesh, material);
    };

    // Poles from 16 cm thick down to 1 cm, and cubes from 40 cm down to 2.5 cm.
    for (i, x) in spread(5, 4.0).enumerate() {
        let shrink = 0.5f32.powi(i as i32);
        stand(cube, colors[i], vec3(x - 4.0, 0.0, 2.5), vec3(0.16 * shrink, 2.2, 0.16 * shrink));
        stand(cube, colors[i], vec3(x - 2.5, 0.0, 5.0), Vec3::splat(0.4 * shrink));
    }
    for at in grid(6, 0.4) {
        stand(sphere, colors[3], vec3(at.x + 3.5, 0.0, at.y + 4.5), Vec3::splat(0.1));
    }
    // One sphere touches the ground and one floats.
    stand(sphere, colors[0], vec3(0.0, 0.0, 2.0), Vec3::splat(1.2));
    stand(sphere, colors[4], vec3(1.8, 0.9, 2.0), Vec3::splat(0.8));
    // A thin wall hides a post from the camera, but not the post's shadow.
    stand(cube, chalk, vec3(-6.0, 0.0, -2.0), vec3(5.0, 3.2, 0.05));
    stand(cube, colors[2], vec3(-5.8, 0.0, -5.0), vec3(0.3, 2.2, 0.3));
    // Behind the camera: a mast, and a ball 100 m towards the sun.
    stand(cube, chalk, vec3(-13.0, 0.0, 15.0), vec3(0.4, 14.0, 0.4));
    stand(sphere, chalk, vec3(6.5, -1.0, 2.5) + TO_SUN.normalize() * 100.0, Vec3::splat(2.0));
    // A ring of posts round the point lamp, and a block in the spot lamp's beam.
    for at in grid(2, 1.3) {
        stand(cube, colors[1], vec3(at.x + 1.0, 0.0, at.y - 4.0), vec3(0.2, 1.4, 0.2));
    }
    stand(cube, colors[5], vec3(5.0, 0.0, -4.0), Vec3::splat(0.7));

    // The lamps are in a shed, out of the sun.
    let shed = Shape::build(|s| {
        s.block([-2.2, 3.0, -7.2], [8.2, 3.2, -0.5]);
        s.pillar([3.0, 0.0, -6.9], [10.0, 3.1, 0.2]);
        s.pillar([-1.8, 0.0, -3.8], [0.2, 3.05, 6.2]);
        s.pillar([7.8, 0.0, -0.9], [0.2, 3.05, 0.2]);
    });
    stage.place_unique(shed, Material::matte(rgb(0xb0aca4)))?;
    let point = Lamp { color: rgb(0xffc080), shadows: true, ..Lamp::point(9.0, 9.0) };
    stage.spawn(Transform::at([1.0, 1.1, -4.0]), (point,));
    let cone = Some(Spot { inner_angle: 0.35, outer_angle: 0.5 });
    let spot = Lamp { color: rgb(0x90c0ff), intensity: 50.0, spot: cone, ..point };
    stage.spawn(Transform::at([6.8, 2.6, -2.2]).looking_at([5.0, 0.3, -4.0]), (spot,));

    stage.sun(TO_SUN, Sun::default());
    let path = [(0.0, [0.0, 4.2, 10.0], [0.0, 0.0, 1.0]), (10.0, [-1.5, 2.2, 9.0], [0.8, 0.5, 0.0])];
    Ok(stage.film(Camera::perspective(0.85), CameraPath::new(path)))
}
