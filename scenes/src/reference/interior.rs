//! A grid of furnished rooms under skylights. The camera walks through their doorways.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec2, Vec3, vec3};
use mastaba_systems::{AssetError, Camera, Lamp, Material, Sun, Transform};

use super::kit::{CameraPath, Dice, Shape, Stage, grid, rgb, spread};
use crate::Scene;

/// Metres from the middle of one room to the next.
const ROOM: f32 = 8.0;
const HEIGHT: f32 = 3.6;
const SHELVES: [f32; 4] = [0.3, 0.85, 1.4, 1.95];

pub fn build(mut stage: Stage) -> Result<Scene, AssetError> {
    let rows = stage.rows(8);
    let last = (rows - 1) as f32 * ROOM / 2.0;
    let (shell, bookcase, table) =
        (stage.shape(floor_and_ceiling)?, stage.shape(bookcase)?, stage.shape(table)?);
    let walls = [stage.shape(|s| wall(s, false))?, stage.shape(|s| wall(s, true))?];
    let book = stage.shape(|s| s.pillar(Vec3::ZERO, [0.09, 0.36, 0.24]))?;
    let vase =
        stage.shape(|s| s.lathe(&[(0.1, 0.0), (0.22, 0.25), (0.07, 0.5), (0.12, 0.62), (0.0, 0.55)], 24))?;
    let (plain, colors) = (stage.material(Material::default())?, stage.rainbow(12)?);
    let plaster =
        [0xe8d8b8, 0xb8ccc4, 0xd8a890, 0xb4bcd4].map(|color| stage.material(Material::matte(rgb(color))));
    let plaster = plaster.into_iter().collect::<Result<Vec<_>, _>>()?;

    for room in grid(rows, ROOM) {
        let (middle, plaster) = (vec3(room.x, 0.0, room.y), stage.rng.pick(&plaster));
        stage.place(Transform::at(middle), shell, plain);
        stage.spawn(
            Transform::at(middle + Vec3::Y * 3.0),
            (Lamp { color: rgb(0xffe0b8), ..Lamp::point(5.0, 6.0) },),
        );
        for side in 0..4 {
            let turn = Quat::from_rotation_y(FRAC_PI_2 * side as f32);
            let at = |offset: Vec3| Transform::at(middle + turn * offset).with_rotation(turn);
            let has_door = (middle + turn * Vec3::NEG_Z * ROOM).abs().max_element() < last + 1.0;
            stage.place(at(vec3(0.0, 0.0, 0.15 - ROOM / 2.0)), walls[usize::from(has_door)], plaster);

            let case = vec3(-2.3, 0.0, 0.36 - ROOM / 2.0);
            stage.place(at(case), bookcase, plain);
            for (y, x) in SHELVES.into_iter().flat_map(|y| spread(14, 1.7).map(move |x| (y, x))) {
                let (height, color) = (stage.rng.between(0.7, 1.2), stage.rng.pick(&colors));
                let offset = vec3(x, y, stage.rng.between(-0.03, 0.03));
                if stage.rng.chance(0.8) {
                    stage.place(at(case + offset).with_scale([1.0, height, 1.0]), book, color);
                }
            }
            let color = stage.rng.pick(&colors);
            stage.place(at(vec3(2.2, 0.0, -2.7)), table, plain);
            stage.place(at(vec3(2.2, 0.8, -2.7)), vase, color);
        }
    }

    stage.sun([-0.4, 0.8, 0.5], Sun::default());
    // North through one row of rooms and east through another, at a room every four seconds.
    let (lane, leg) = (if rows > 2 { last - ROOM } else { last }, 4.0 * (rows - 1).min(6) as f32);
    let (x, z, far) = (-lane, -lane, ROOM * leg / 4.0 - lane);
    let path = [
        (0.0, [x, 1.6, far], [x + 1.5, 1.5, far - 6.0]),
        (leg - 1.0, [x, 1.6, z + 2.0], [x + 1.0, 1.5, z - 4.0]),
        (leg + 1.0, [x + 2.0, 1.6, z], [x + 8.0, 1.5, z - 1.0]),
        (2.0 * leg, [far, 1.6, z], [far + 6.0, 1.5, z + 2.0]),
    ];
    Ok(stage.film(Camera::default(), CameraPath::new(path)))
}

fn floor_and_ceiling(s: &mut Shape) {
    for (i, at) in grid(8, 1.0).enumerate() {
        s.paint(rgb(if (i + i / 8) % 2 == 0 { 0xd8d0c0 } else { 0x6c6460 })).floor(at - 0.5, at + 0.5, 0.0);
    }
    let skylight = [(0.0, HEIGHT + 0.3), (-2.4, HEIGHT + 0.3), (-2.4, HEIGHT), (0.0, HEIGHT)];
    s.paint(rgb(0xf0ece4)).moulding(Vec2::splat(ROOM / 2.0), &skylight);
}

/// One room's side of a wall, which faces +Z and is 0.15 m thick.
fn wall(s: &mut Shape, has_door: bool) {
    // It stops where the next wall's face begins, so that the two do not overlap.
    let (end, jamb) = (ROOM / 2.0 - 0.15, if has_door { 0.8 } else { 0.0 });
    s.at([0.0, 0.0, -0.15], |s| {
        s.ledge([-end, -0.1], [-jamb, HEIGHT + 0.1], 0.15);
        s.ledge([jamb, -0.1], [end, HEIGHT + 0.1], 0.15);
        if has_door {
            s.ledge([-jamb, 2.5], [jamb, HEIGHT + 0.1], 0.15);
            s.paint(rgb(0x8a6848)).ledge([-0.95, 2.45], [0.95, 2.65], 0.2);
            [-0.85, 0.85].into_iter().for_each(|x| s.ledge([x - 0.1, -0.05], [x + 0.1, 2.45], 0.2));
        }
    });
}

fn bookcase(s: &mut Shape) {
    s.paint(rgb(0x6a4a30));
    [-0.92, 0.92].into_iter().for_each(|x| s.pillar([x, 0.0, 0.0], [0.06, 2.55, 0.38]));
    for y in SHELVES.into_iter().chain([2.5]) {
        s.block([-0.9, y - 0.04, -0.17], [0.9, y, 0.17]);
    }
}

fn table(s: &mut Shape) {
    s.paint(rgb(0x8a6848))
        .lathe(&[(0.35, 0.0), (0.07, 0.12), (0.07, 0.74), (0.6, 0.74), (0.6, 0.8), (0.0, 0.8)], 24);
}
