//! What stands above the roofs.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Quat, Vec2, Vec3, vec2, vec3};

use super::{
    IRON, LIMESTONE, TIMBER,
    building::{gabled_roof, hipped_roof},
    facade::archivolt,
};
use crate::reference::kit::{Dice, Shape, arch, compass, gable, rgb, spread};

const SANDSTONE: u32 = 0xe4c99c;
const BRICK: u32 = 0xc4825c;
const TILES: u32 = 0xcc7048;
const COPPER: u32 = 0x6fae9a;
const GILT: u32 = 0xf0c050;
const DARK: u32 = 0x1e2228;

fn cornice(s: &mut Shape, half: Vec2, y: f32, size: f32) {
    let profile = [(0.0, -1.0), (0.25, -0.9), (0.3, -0.5), (0.9, -0.25), (0.9, 0.0), (-0.3, 0.15)];
    s.paint(rgb(LIMESTONE)).moulding(half, &profile.map(|(out, up)| (out * size, y + up * size)));
}

/// Walls in courses of slightly different shades.
fn masonry(s: &mut Shape, half: Vec2, bottom: f32, top: f32, color: u32) {
    let courses = ((top - bottom) / 0.8) as usize;
    let y = |course: usize| bottom + (top - bottom) * course as f32 / courses as f32;
    for course in 0..courses {
        s.paint_worn(rgb(color), 0.16).moulding(half, &[(0.0, y(course)), (0.0, y(course + 1))]);
    }
}

fn arched_opening(s: &mut Shape, x: f32, radius: f32, bottom: f32, top: f32, color: u32) {
    s.at([x, 0.0, 0.0], |s| {
        s.paint(rgb(color)).panel(&arch(radius, bottom, top), 0.08);
        archivolt(s.paint(rgb(LIMESTONE)), radius, bottom, top, radius * 0.3, 0.32);
        s.ledge([-radius * 1.45, bottom - 0.25], [radius * 1.45, bottom], 0.45);
    });
}

fn column(s: &mut Shape, foot: Vec3, radius: f32, height: f32) {
    let profile = [(1.35, 0.0), (1.35, 0.03), (1.0, 0.05), (0.82, 0.9), (1.3, 0.97), (1.3, 1.0)];
    s.paint(rgb(LIMESTONE)).at(foot, |s| s.lathe(&profile.map(|(r, y)| (r * radius, y * height)), 14));
}

/// A disc on a wall, in a stone ring.
fn roundel(s: &mut Shape, y: f32, radius: f32, color: u32) {
    s.within([0.0, y, 0.0], Quat::from_rotation_x(FRAC_PI_2), |s| {
        s.paint(rgb(LIMESTONE))
            .lathe(&[(radius * 1.25, 0.0), (radius * 1.2, 0.35), (radius, 0.3), (radius, 0.12)], 24);
        s.paint(rgb(color)).lathe(&[(radius, 0.12), (0.0, 0.12)], 24);
    });
}

fn finial(s: &mut Shape, y: f32) {
    s.paint(rgb(GILT)).ball([0.0, y + 0.3, 0.0], Vec3::splat(0.55), 10, 0.0);
    s.rod([0.0, y, 0.0], [0.0, y + 3.2, 0.0], 0.09);
    s.rod([-0.7, y + 2.3, 0.0], [0.7, y + 2.3, 0.0], 0.08);
}

/// A cross of naves under a dome, with a portico towards +Z.
pub fn church(s: &mut Shape) {
    let (aisles, nave) = (vec2(14.0, 13.0), vec2(17.0, 8.0));
    masonry(s, aisles, 0.0, 12.0, SANDSTONE);
    cornice(s, aisles, 12.0, 0.8);
    s.at(Vec3::Y * 12.1, |s| hipped_roof(s, aisles + 0.5, rgb(TILES)));
    s.on_walls(aisles, |s, _| {
        [-11.0, 11.0].into_iter().for_each(|x| arched_opening(s, x, 1.0, 4.0, 9.0, DARK))
    });
    for (turn, top) in [(0.0, 20.6), (FRAC_PI_2, 21.0)] {
        s.within(Vec3::ZERO, Quat::from_rotation_y(turn), |s| {
            masonry(s, nave, 0.0, top, SANDSTONE);
            cornice(s, nave, top, 1.0);
            s.at(Vec3::Y * (top + 0.2), |s| gabled_roof(s, nave + 0.8, rgb(TILES)));
            s.on_walls(nave, |s, length| {
                if length < 20.0 {
                    church_front(s, top);
                } else {
                    [-12.5, 12.5].into_iter().for_each(|x| arched_opening(s, x, 0.9, 15.2, 18.6, DARK));
                }
            });
        });
    }
    s.at([0.0, 0.0, nave.x], portico);
    s.at(Vec3::Y * 20.0, dome);
}

fn church_front(s: &mut Shape, top: f32) {
    s.paint(rgb(SANDSTONE)).panel(&gable(8.6, top, top + 3.75), 0.1);
    for x in [-7.3, 7.3] {
        s.paint(rgb(LIMESTONE)).ledge([x - 0.6, 0.0], [x + 0.6, top - 0.6], 0.4);
    }
    roundel(s, 17.2, 1.7, 0x2c3c5c);
    arched_opening(s, 0.0, 1.7, 1.1, 8.0, TIMBER);
    [-4.4, 4.4].into_iter().for_each(|x| arched_opening(s, x, 0.9, 3.0, 7.0, DARK));
}

fn portico(s: &mut Shape) {
    for step in 0..5 {
        let (top, tread) = (0.2 * (step + 1) as f32, 0.45 * (4 - step) as f32);
        s.paint_worn(rgb(LIMESTONE), 0.15).ledge([-8.3 - tread, top - 0.25], [8.3 + tread, top], 4.8 + tread);
    }
    spread(6, 16.8).for_each(|x| column(s, vec3(x, 1.0, 3.7), 0.55, 9.2));
    s.ledge([-7.75, 10.2], [7.75, 11.3], 4.4);
    s.ledge([-8.2, 11.3], [8.2, 11.65], 4.85);
    s.paint(rgb(SANDSTONE)).relief(&gable(7.7, 11.65, 14.4), 4.3);
    for side in [-1.0, 1.0] {
        let mut rake =
            [(8.3, 11.66), (8.3, 12.05), (0.0, 14.95), (0.0, 14.4)].map(|(x, y)| vec2(side * x, y));
        if side < 0.0 {
            rake.reverse();
        }
        s.paint(rgb(LIMESTONE)).relief(&rake, 4.95);
    }
}

fn dome(s: &mut Shape) {
    const RADIUS: f32 = 9.0;
    const RINGS: usize = 14;
    s.paint(rgb(SANDSTONE)).lathe(&[(10.2, 0.0), (10.2, 5.0), (RADIUS, 5.0), (RADIUS, 12.0)], 48);
    s.paint(rgb(LIMESTONE))
        .lathe(&[(RADIUS, 11.6), (10.1, 11.6), (10.5, 12.6), (9.3, 12.9), (9.3, 14.0), (8.5, 14.0)], 48);
    let shell = |ring: usize| {
        let (rise, out) = (1.36 * ring as f32 / RINGS as f32).sin_cos();
        (RADIUS * out, 14.0 + 11.5 * rise)
    };
    s.surface([48, RINGS + 1], true, |rng, side, ring| {
        let (radius, y) = shell(ring);
        (compass(TAU * side as f32 / 48.0) * radius + Vec3::Y * y, rgb(COPPER) * rng.between(0.78, 1.0))
    });
    s.around(12, |s, _| {
        s.at([0.0, 0.0, RADIUS], |s| arched_opening(s, 0.0, 0.85, 6.4, 10.4, DARK));
        let out = compass(TAU / 24.0);
        column(s, out * 9.6 + Vec3::Y * 5.0, 0.42, 6.7);
        let rib = |ring| out * shell(ring).0 + Vec3::Y * shell(ring).1;
        (0..RINGS).for_each(|ring| s.rod(rib(ring), rib(ring + 1), 0.3));
    });
    s.lathe(&[(2.5, 24.8), (2.5, 25.7), (0.0, 25.7)], 16);
    s.around(8, |s, _| column(s, vec3(0.0, 25.7, 1.7), 0.22, 3.2));
    s.paint(rgb(DARK)).lathe(&[(1.1, 25.7), (1.1, 28.9)], 12);
    s.paint(rgb(COPPER)).lathe(&[(0.0, 28.8), (2.3, 28.8), (1.5, 30.0), (0.5, 30.8), (0.0, 32.4)], 16);
    finial(s, 32.0);
}

pub fn bell_tower(s: &mut Shape) {
    let half = Vec2::splat(3.8);
    s.paint(rgb(LIMESTONE)).moulding(half, &[(0.55, 0.0), (0.55, 2.6), (0.0, 3.2)]);
    masonry(s, half, 0.0, 41.0, BRICK);
    [14.0, 27.0].into_iter().for_each(|y| cornice(s, half, y, 0.55));
    s.on_walls(half, |s, _| {
        for x in [-3.25, 3.25] {
            s.paint(rgb(BRICK)).ledge([x - 0.5, 3.0], [x + 0.5, 40.4], 0.22);
        }
        arched_opening(s, 0.0, 0.55, 8.0, 11.0, DARK);
        [-1.0, 1.0].into_iter().for_each(|x| arched_opening(s, x, 0.55, 19.0, 23.5, DARK));
        roundel(s, 34.5, 1.9, 0xf6f0e0);
        s.paint(rgb(IRON)).rod([0.0, 34.5, 0.22], [0.0, 36.1, 0.22], 0.08);
        s.rod([0.0, 34.5, 0.24], [1.0, 33.7, 0.24], 0.1);
    });
    cornice(s, half, 41.0, 1.0);
    masonry(s, half - 0.3, 41.0, 49.0, LIMESTONE);
    s.on_walls(half - 0.3, |s, _| spread(3, 6.3).for_each(|x| arched_opening(s, x, 0.68, 42.6, 47.2, DARK)));
    cornice(s, half - 0.3, 49.0, 1.0);
    s.paint(rgb(BRICK)).moulding(half - 0.7, &[(0.0, 49.0), (0.0, 51.5)]);
    s.paint(rgb(COPPER)).moulding(half - 0.7, &[(0.0, 51.4), (0.35, 51.5), (0.7 - half.x, 62.0)]);
    finial(s, 61.5);
}

/// Three basins, of which the lowest holds a pool of radius 4.7.
pub fn fountain(s: &mut Shape) {
    s.lathe(&[(5.5, 0.0), (5.5, 0.17), (5.0, 0.17), (5.0, 0.6), (5.15, 0.7), (4.6, 0.72), (4.6, 0.2)], 32);
    s.lathe(&[(1.0, 0.2), (0.8, 0.9), (0.4, 1.3), (0.5, 1.8), (2.0, 2.3), (2.1, 2.5), (0.35, 2.4)], 20);
    s.lathe(&[(0.35, 2.4), (0.22, 3.3), (1.0, 3.7), (1.05, 3.85), (0.2, 3.8), (0.12, 4.4), (0.0, 5.0)], 16);
    s.ball([0.0, 4.5, 0.0], Vec3::splat(0.28), 10, 0.0);
}

/// Mastabas one upon another, as at Saqqara.
pub fn mastaba(s: &mut Shape) {
    for step in 0..6 {
        let (half, y) = (vec2(15.0, 13.0) - 2.1 * step as f32, 2.6 * step as f32);
        let depth = if step == 0 { 8.0 } else { 0.1 };
        // A dark foot to each step keeps the steps apart from far off.
        s.paint(Vec3::splat(0.45)).moulding(half, &[(depth * 0.25, y - depth), (-0.2, y + 0.8)]);
        s.paint_worn(Vec3::splat(0.85), 0.15).moulding(half, &[(-0.2, y + 0.8), (-0.65, y + 2.6)]);
        s.floor(0.65 - half, half - 0.65, y + 2.6);
    }
}
