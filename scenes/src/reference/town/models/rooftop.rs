//! What stands on the roofs. Whatever suits a slope reaches below its foot.

use glam::{Vec2, Vec3, vec3};

use super::{IRON, LINEN, TERRACOTTA, TIMBER, woodwork};
use crate::reference::kit::{Dice, Shape, rgb, spread};

pub fn chimney(s: &mut Shape, pots: u8) {
    let length = 0.2 + 0.36 * f32::from(pots);
    s.paint(Vec3::splat(0.85)).pillar([0.0, -0.5, 0.0], [length, 1.75, 0.55]);
    s.paint(Vec3::splat(0.65)).block([-length / 2.0 - 0.08, 1.2, -0.35], [length / 2.0 + 0.08, 1.33, 0.35]);
    for x in spread(pots.into(), length - 0.1) {
        s.paint(rgb(TERRACOTTA) * 1.2);
        s.at([x, 1.33, 0.0], |s| s.lathe(&[(0.14, 0.0), (0.1, 0.42), (0.0, 0.3)], 6));
    }
}

pub fn aerial(s: &mut Shape) {
    s.paint(rgb(0x70747a)).rod([0.0, -0.3, 0.0], [0.0, 2.6, 0.0], 0.025);
    s.rod([-0.7, 2.4, 0.0], [0.7, 2.4, 0.0], 0.018);
    for x in spread(5, 1.5) {
        let half = 0.32 + x * 0.15;
        s.rod([x, 2.4, -half], [x, 2.4, half], 0.012);
    }
}

/// The hut where the stairs come out on a terrace.
pub fn stairhead(s: &mut Shape) {
    s.paint(Vec3::splat(0.95)).pillar(Vec3::ZERO, [1.9, 2.3, 1.9]);
    s.paint(rgb(TERRACOTTA) * 1.2).moulding(Vec2::splat(0.95), &[(-0.1, 2.22), (0.2, 2.25), (-0.95, 2.8)]);
    s.paint(woodwork(0)).at([0.0, 0.0, 0.95], |s| s.ledge([-0.4, 0.05], [0.4, 1.95], 0.05));
}

pub fn water_tank(s: &mut Shape) {
    s.paint(rgb(IRON)).around(4, |s, _| s.rod([0.5, 0.0, 0.5], [0.4, 0.85, 0.4], 0.04));
    s.paint(rgb(0xaab0b0)).lathe(&[(0.0, 0.8), (0.7, 0.8), (0.7, 1.9), (0.0, 2.2)], 14);
}

/// With a vine on top.
pub fn pergola(s: &mut Shape) {
    s.paint(rgb(TIMBER)).around(4, |s, _| s.pillar([1.1, 0.0, 1.1], [0.12, 2.3, 0.12]));
    for z in [-1.1, 1.1] {
        s.block([-1.4, 2.22, z - 0.04], [1.4, 2.36, z + 0.04]);
    }
    for x in spread(6, 2.7) {
        s.paint(rgb(TIMBER)).block([x - 0.035, 2.33, -1.4], [x + 0.035, 2.44, 1.4]);
        let centre = vec3(x, 2.5, s.rng.between(-0.9, 0.9));
        s.paint_worn(rgb(0x6c923c), 0.3).ball(centre, [0.5, 0.25, 0.65], 6, 0.25);
    }
}

pub fn laundry(s: &mut Shape) {
    s.paint(rgb(IRON)).around(2, |s, _| s.rod([1.4, 0.0, 0.0], [1.4, 2.0, 0.0], 0.025));
    s.rod([-1.4, 1.95, 0.0], [1.4, 1.95, 0.0], 0.01);
    for (x, color) in spread(4, 2.6).zip([LINEN, 0x7fa8cc, LINEN, 0xd8705c]) {
        let hang = vec3(0.0, -s.rng.between(0.6, 1.1), s.rng.between(0.05, 0.3));
        let [left, right] = [x - 0.28, x + 0.28].map(|x| vec3(x, 1.95, 0.0));
        s.paint(rgb(color)).sheet([left, left + hang, right + hang, right]);
    }
}
