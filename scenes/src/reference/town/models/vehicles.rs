//! A small round car and a van. They face +Z.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Quat, Vec2, Vec3, vec3};

use crate::reference::kit::{Shape, rgb};

/// A solid through level rounded rectangles, each (height, half width, back, front), from the bottom up.
fn loft(s: &mut Shape, color: Vec3, levels: &[(f32, f32, f32, f32)]) {
    const POINTS: usize = 24;
    s.surface([POINTS, levels.len()], true, |_, point, level| {
        let (y, half_width, back, front) = levels[level];
        let round = Vec2::from_angle(TAU * (point as f32 + 0.5) / POINTS as f32);
        let square = round.signum() * round.abs().powf(0.38);
        (vec3(square.y * half_width, y, (back + front + square.x * (front - back)) / 2.0), color)
    });
}

/// The glossy part: paint, and glass that is nearly black under any paint.
pub fn body(s: &mut Shape, van: bool) {
    let (roof, back, front) = if van { (1.78, -1.72, 0.75) } else { (1.4, -1.0, 0.35) };
    let hull = [
        (0.22, 0.66, -1.7, 1.7),
        (0.34, 0.76, -1.85, 1.85),
        (0.68, 0.78, -1.85, 1.82),
        (0.87, 0.72, -1.75, 1.6),
    ];
    loft(s, Vec3::ONE, &[&hull[..], &[(0.95, 0.62, -1.6, 1.0), (0.96, 0.0, 0.0, 0.0)]].concat());
    let (sill_back, sill_front) = ((back - 0.5f32).max(-1.74), front + 0.5);
    loft(s, Vec3::splat(0.03), &[(0.88, 0.69, sill_back, sill_front), (roof, 0.58, back, front)]);
    let cap =
        [(roof - 0.04, 0.61, back - 0.05, front + 0.06), (roof + 0.06, 0.53, back + 0.08, front - 0.08)];
    loft(s, Vec3::ONE, &[cap[0], cap[1], (roof + 0.11, 0.0, -0.3, -0.3)]);
    s.paint(Vec3::ONE);
    for side in [-1.0, 1.0] {
        for (sill, top) in [(sill_back + 0.17, back + 0.12), (-0.3, -0.3), (sill_front - 0.17, front - 0.12)]
        {
            let inset = if sill == top { 1.0 } else { 0.9 };
            s.rod([side * 0.69 * inset, 0.87, sill], [side * 0.58 * inset, roof, top], 0.05);
        }
    }
}

/// Wheels, bumpers and lights.
pub fn fittings(s: &mut Shape, van: bool) {
    let radius = if van { 0.33 } else { 0.3 };
    for side in [-1.0f32, 1.0] {
        for z in [-1.15, 1.15] {
            s.within([side * 0.58, radius - 0.01, z], Quat::from_rotation_z(-side * FRAC_PI_2), |s| {
                let tyre = [(0.0, 0.0), (radius, 0.0), (radius, 0.19), (radius - 0.05, 0.23), (0.18, 0.22)];
                s.paint(rgb(0x202020)).lathe(&tyre, 14);
                s.paint(rgb(0xc8cacc)).lathe(&[(0.18, 0.22), (0.0, 0.26)], 14);
            });
        }
        s.paint(rgb(0xfff6dc)).ball([side * 0.48, 0.67, 1.75], [0.11, 0.11, 0.08], 7, 0.0);
        s.paint(rgb(0xb01c14)).ball([side * 0.52, 0.68, -1.77], [0.07, 0.1, 0.06], 6, 0.0);
    }
    s.around(2, |s, _| {
        s.paint(rgb(0xc8cacc)).block([-0.68, 0.33, 1.7], [0.68, 0.41, 1.92]);
        s.paint(rgb(0xf0ece0)).block([-0.2, 0.45, 1.75], [0.2, 0.56, 1.87]);
    });
}
