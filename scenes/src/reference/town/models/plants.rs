//! Trees and flowers: lumpy masses, with loose leaves to break their outline.

use glam::{Vec3, vec3};

use super::TERRACOTTA;
use crate::reference::kit::{Dice, Shape, rgb, spread};

const BARK: u32 = 0x7d6852;
const LEAF: u32 = 0x4f7a34;

/// Leaves or petals, `size` across, scattered over an ellipsoid.
fn leaves(s: &mut Shape, centre: Vec3, radii: Vec3, count: usize, size: f32, color: Vec3) {
    for _ in 0..count {
        let out = s.rng.direction();
        let at = centre + out * radii * s.rng.between(0.95, 1.25);
        let facing = (out + Vec3::Y * 0.5 + s.rng.direction() * 0.7).normalize_or(out);
        let along = facing.cross(s.rng.direction()).normalize_or_zero() * size * 0.6;
        let across = facing.cross(along) * 0.55;
        s.paint_worn(color * (1.05 + 0.25 * out.y), 0.35).sheet([
            at + along,
            at + across,
            at - along,
            at - across,
        ]);
    }
}

/// A trunk that forks into `boughs`, each ending in a clump on the ellipsoid `crown`.
/// `dress` adds to a clump, given its centre and radii.
fn tree(
    s: &mut Shape,
    height: f32,
    crown: Vec3,
    boughs: usize,
    color: Vec3,
    dress: impl Fn(&mut Shape, Vec3, Vec3),
) {
    let (girth, fork) = (0.04 + height * 0.028, height - crown.y * 1.2);
    s.paint(rgb(BARK)).lathe(&[(girth * 1.4, -0.3), (girth, 0.5), (girth * 0.75, fork), (0.0, height)], 7);
    s.paint(color * 0.75).ball(Vec3::Y * height, crown * 0.72, 7, 0.15);
    for (bough, y) in spread(boughs, 1.5).enumerate() {
        // The golden angle spreads the clumps evenly.
        let (x, z) = (bough as f32 * 2.4).sin_cos();
        let centre = Vec3::Y * height + vec3(x, y + 0.2, z).normalize() * crown * 0.72;
        let radii = crown * s.rng.between(0.34, 0.48);
        s.paint(rgb(BARK)).rod(Vec3::Y * (fork - 0.2), centre, girth * 0.35);
        s.paint_worn(color * 0.85, 0.25).ball(centre, radii, 7, 0.2);
        dress(s, centre, radii);
    }
}

pub fn plane(s: &mut Shape) {
    let color = rgb(0x88a646);
    tree(s, 6.8, vec3(3.8, 3.0, 3.8), 14, color, |s, centre, radii| leaves(s, centre, radii, 70, 0.5, color));
}

/// Small enough for a pavement, and dotted with fruit or flowers.
pub fn street_tree(s: &mut Shape, color: u32, dots: u32) {
    tree(s, 3.7, vec3(1.35, 1.25, 1.35), 9, rgb(color), |s, centre, radii| {
        leaves(s, centre, radii, 48, 0.23, rgb(color) * 1.2);
        leaves(s, centre, radii, 6, 0.12, rgb(dots));
    });
}

pub fn olive(s: &mut Shape) {
    tree(s, 3.4, vec3(2.9, 2.0, 2.9), 5, rgb(0x76884e), |_, _, _| {});
}

/// A stone pine, with a crown like an umbrella.
pub fn pine(s: &mut Shape) {
    let color = rgb(0x4c6c38);
    tree(s, 9.5, vec3(4.2, 1.6, 4.2), 8, color, |s, centre, radii| leaves(s, centre, radii, 12, 0.7, color));
}

pub fn cypress(s: &mut Shape) {
    s.paint(rgb(BARK)).lathe(&[(0.22, -0.3), (0.16, 1.5)], 6);
    for (y, radius, half_height) in [(3.4, 1.05, 2.7), (6.0, 0.9, 2.9), (8.6, 0.52, 2.8)] {
        let (centre, radii) = (Vec3::Y * y, vec3(radius, half_height, radius));
        s.paint(rgb(0x3c5a32)).ball(centre, radii, 9, 0.16);
        leaves(s, centre, radii * 0.85, 20, 0.4, rgb(0x3c5a32));
    }
}

pub fn pot(s: &mut Shape) {
    s.paint(rgb(TERRACOTTA)).lathe(&[(0.14, 0.0), (0.24, 0.5), (0.27, 0.58), (0.0, 0.55)], 8);
    let (centre, radii) = (Vec3::Y * 0.95, vec3(0.3, 0.42, 0.3));
    s.paint(rgb(LEAF)).ball(centre, radii, 6, 0.2);
    leaves(s, centre, radii, 24, 0.16, rgb(LEAF) * 1.3);
}

/// A window box, which hangs just under a sill.
pub fn flowers(s: &mut Shape, color: u8) {
    s.paint(rgb(TERRACOTTA)).block([-0.52, 0.6, 0.07], [0.52, 0.81, 0.4]);
    for x in spread(3, 1.08) {
        let (centre, radii) = (vec3(x, s.rng.between(0.82, 0.92), 0.3), vec3(0.25, 0.19, 0.19));
        s.paint(rgb(LEAF)).ball(centre, radii, 5, 0.2);
        leaves(s, centre, radii, 12, 0.15, rgb([0xe8302c, 0xf070a8, 0xfadc70][usize::from(color)]));
    }
}

/// Ivy or bougainvillea that climbs a wall and spreads along the first floor.
pub fn creeper(s: &mut Shape, blooms: bool) {
    s.paint(rgb(BARK)).rod([0.1, 0.0, 0.25], [-0.1, 3.0, 0.15], 0.05);
    for clump in 0..18 {
        let up = clump as f32 / 17.0;
        let width = 0.2 + 1.5 * (1.0 - (2.0 * up - 0.9).abs()).max(0.0);
        let centre = vec3(-s.rng.between(-0.2, width), 1.8 + 5.2 * up, 0.18);
        let radii = vec3(0.55, 0.55, 0.32) * s.rng.between(0.7, 1.2);
        s.paint(rgb(LEAF) * 0.7).ball(centre, radii, 5, 0.2);
        leaves(s, centre, radii, 36, 0.24, rgb(if blooms && clump % 4 != 0 { 0xd83c8c } else { 0x628c3a }));
    }
}
