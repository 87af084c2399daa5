//! What the town is paved with. Markings are stones of another colour, so nothing lies flat on anything.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec2, Vec3, Vec3Swizzles, vec3};

use crate::reference::{
    kit::{Dice, Shape, compass, grid, rgb},
    town::{FRONTAGE, KERB, PAVEMENT, PITCH},
};

/// Square stones of `size`, out to `half` from the origin, wherever `color` gives one.
fn pave(s: &mut Shape, half: f32, size: f32, y: f32, color: impl Fn(Vec2) -> Option<u32>) {
    for at in grid((2.0 * half / size).round() as usize, size) {
        // Snapping gives neighbours the same corners, so that no cracks open between them.
        let corner = |side: f32| ((at + side * size / 2.0) * 4.0).round() / 4.0;
        if let Some(color) = color(at) {
            s.paint_worn(rgb(color), 0.2).floor(corner(-1.0), corner(1.0), y);
        }
    }
}

/// The half streets round one block, with a crossing at each end.
pub fn road(s: &mut Shape) {
    pave(s, PITCH / 2.0, 0.5, 0.0, |at| {
        let (across, along) = (at.abs().max_element(), at.abs().min_element());
        let stripe = if at.x.abs() > at.y.abs() { at.x } else { at.y };
        let is_crossing = (18.0..20.5).contains(&along) && stripe.rem_euclid(1.0) < 0.5;
        let stone = if across < KERB + 0.5 { 0x94846e } else { 0xb09e86 };
        (across > KERB - 0.5).then_some(if is_crossing { 0xe6e0d2 } else { stone })
    });
}

fn kerb(s: &mut Shape, half: f32) {
    let profile =
        [(0.22, -0.1), (0.2, PAVEMENT), (0.16, PAVEMENT + 0.02), (0.0, PAVEMENT + 0.02), (0.0, 0.0)];
    s.paint(rgb(0xd2c8b6)).moulding(Vec2::splat(half), &profile.map(|(out, y)| (out - 0.1, y)));
}

pub fn pavement(s: &mut Shape) {
    const YARD: f32 = FRONTAGE - 1.5;
    pave(s, KERB, 1.0, PAVEMENT, |at| (at.abs().max_element() > YARD).then_some(0xd4bf9e));
    s.paint(rgb(0xbca888)).floor([-YARD; 2], [YARD; 2], PAVEMENT);
    kerb(s, KERB);
}

/// The floor of the main square: brick, with a lattice of pale stone.
pub fn piazza(s: &mut Shape) {
    let half = PITCH / 2.0 + KERB;
    pave(s, half, 1.0, PAVEMENT, |at| {
        let is_lattice = at.to_array().iter().any(|along| (along + 4.5).rem_euclid(8.0) < 1.0);
        Some(if is_lattice { 0xe4d9c2 } else { 0xbf9c7e })
    });
    kerb(s, half);
}

/// Four mounds of grass that leave room for a cross of paths and a ring round the pond.
pub fn lawns(s: &mut Shape) {
    const POINTS: usize = 11;
    s.around(4, |s, _| {
        s.surface([POINTS, POINTS], false, |rng, column, row| {
            let out = compass(FRAC_PI_2 * column as f32 / (POINTS - 1) as f32);
            let (near, far) = (out * 5.0, out / out.xz().max_element() * (FRONTAGE - 2.7));
            let is_edge = column % (POINTS - 1) == 0 || row % (POINTS - 1) == 0;
            let y = if is_edge { -0.05 } else { rng.between(0.16, 0.24) };
            let point: Vec3 = far.lerp(near, row as f32 / (POINTS - 1) as f32) + vec3(2.2, y, 2.2);
            (point, rgb(0x6a8c3c).lerp(rgb(0x8ca04a), rng.f32()))
        });
    });
}
