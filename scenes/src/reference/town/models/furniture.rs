//! What stands in the streets and squares.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3, vec3};

use super::{IRON, LIMESTONE, LINEN, TIMBER, canvas};
use crate::reference::kit::{Dice, Shape, compass, grid, rgb, spread};

/// The bottom of a street lamp's glass, from the foot of its post.
pub const LANTERN: Vec3 = Vec3::new(0.0, 4.1, 0.95);

pub fn lamp_post(s: &mut Shape) {
    s.paint(rgb(0x26332e));
    s.lathe(
        &[(0.17, 0.0), (0.15, 0.25), (0.1, 0.35), (0.09, 1.0), (0.12, 1.05), (0.06, 1.2), (0.045, 4.75)],
        8,
    );
    let neck = |i: usize| {
        let (rise, back) = (PI * i as f32 / 6.0).sin_cos();
        vec3(0.0, 4.75 + 0.42 * rise, LANTERN.z * (1.0 - back) / 2.0)
    };
    (0..6).for_each(|i| s.rod(neck(i), neck(i + 1), 0.035));
    s.at(LANTERN, |s| {
        s.lathe(&[(0.0, 0.43), (0.3, 0.43), (0.1, 0.6), (0.0, 0.7)], 6);
        s.around(6, |s, _| s.rod([0.0, 0.0, 0.13], [0.0, 0.44, 0.24], 0.014));
    });
}

pub fn lantern(s: &mut Shape) {
    s.at(LANTERN, |s| s.lathe(&[(0.0, 0.0), (0.125, 0.0), (0.235, 0.45)], 6));
}

/// Iron bars between two points on the floor.
pub fn railing(s: &mut Shape, from: impl Into<Vec3>, to: impl Into<Vec3>, height: f32) {
    let (from, to) = (from.into(), to.into());
    s.paint(rgb(IRON));
    for (y, radius) in [(0.1, 0.018), (height, 0.03)] {
        s.rod(from + Vec3::Y * y, to + Vec3::Y * y, radius);
    }
    for along in spread((from.distance(to) / 0.16) as usize, 1.0) {
        let foot = from.lerp(to, along + 0.5);
        s.rod(foot, foot + Vec3::Y * height, 0.014);
    }
}

pub fn bench(s: &mut Shape) {
    for slat in spread(3, 0.45) {
        s.paint_worn(rgb(TIMBER), 0.2).block([-0.9, 0.42, slat - 0.06], [0.9, 0.46, slat + 0.06]);
        s.block([-0.9, 0.7 + slat, -0.3], [0.9, 0.81 + slat, -0.26]);
    }
    for x in [-0.75, 0.75] {
        s.paint(rgb(IRON)).rod([x, 0.0, -0.32], [x, 0.95, -0.32], 0.03);
        s.rod([x, 0.0, 0.2], [x, 0.42, 0.18], 0.03);
        s.rod([x, 0.4, -0.32], [x, 0.4, 0.2], 0.025);
    }
}

/// The kerb round a street tree.
pub fn planter(s: &mut Shape) {
    s.paint(rgb(LIMESTONE) * 0.7).lathe(&[(0.5, 0.0), (0.5, 0.16), (0.4, 0.16), (0.4, 0.08)], 10);
    s.paint(rgb(0x4a3a2c)).lathe(&[(0.4, 0.08), (0.0, 0.11)], 10);
}

/// A string of flags that crosses the street from a wall at Z = 0.
pub fn bunting(s: &mut Shape) {
    const FLAGS: usize = 24;
    let string = |flags: f32| {
        let t = flags / FLAGS as f32;
        vec3(2.5 * t, 8.2 - 5.0 * t * (1.0 - t), 13.0 * t - 0.5)
    };
    for flag in 0..FLAGS {
        let at = flag as f32;
        s.paint(rgb(IRON)).rod(string(at), string(at + 1.0), 0.012);
        let tip = string(at + 0.5) + vec3(s.rng.between(-0.15, 0.15), -0.5, 0.0);
        s.paint(rgb([0xd8402e, LINEN, 0xf0b838, 0x3f7fb8][flag % 4]));
        s.sheet([string(at + 0.12), string(at + 0.88), tip]);
    }
}

/// With two chairs.
pub fn cafe_table(s: &mut Shape) {
    s.paint(rgb(IRON)).lathe(&[(0.22, 0.0), (0.035, 0.2), (0.035, 0.8)], 6);
    s.paint(rgb(LINEN)).lathe(&[(0.0, 0.79), (0.38, 0.79), (0.38, 0.83), (0.0, 0.83)], 12);
    s.around(2, |s, _| {
        s.paint(rgb(0xb98a50)).block([0.5, 0.5, -0.19], [0.88, 0.54, 0.19]);
        s.block([0.87, 0.76, -0.18], [0.91, 0.98, 0.18]);
        for z in [-0.17, 0.17] {
            s.paint(rgb(IRON)).rod([0.5, 0.0, z], [0.53, 0.5, z], 0.016);
            s.rod([0.86, 0.0, z], [0.89, 0.8, z], 0.016);
        }
    });
}

pub fn parasol(s: &mut Shape, color: u8) {
    s.paint(rgb(TIMBER)).rod(Vec3::ZERO, Vec3::Y * 2.85, 0.025);
    s.around(10, |s, strip| {
        let [left, right] = [0.0, TAU / 10.0].map(|angle| compass(angle) * 1.5 + Vec3::Y * 2.25);
        s.paint(canvas(color, strip)).sheet([left, right, Vec3::Y * 2.75]);
        s.sheet([left, left - Vec3::Y * 0.14, right - Vec3::Y * 0.14, right]);
    });
}

pub fn stall(s: &mut Shape, color: u8) {
    s.around(2, |s, _| {
        for x in [-1.6, 1.6] {
            s.paint(rgb(TIMBER)).rod([x, 0.0, 1.15], [x, 2.25, 1.15], 0.04);
        }
        for (strip, x) in spread(9, 3.6).enumerate() {
            let [left, right] = [x - 0.2, x + 0.2].map(|x| vec3(x, 2.2, 1.35));
            s.paint(canvas(color, strip)).sheet([
                left,
                right,
                vec3(right.x, 2.9, 0.0),
                vec3(left.x, 2.9, 0.0),
            ]);
            s.sheet([left, left - Vec3::Y * 0.2, right - Vec3::Y * 0.2, right]);
        }
    });
}

/// Crates of fruit on a trestle.
pub fn produce(s: &mut Shape) {
    s.paint(rgb(TIMBER)).pillar(Vec3::ZERO, [1.9, 0.7, 0.5]);
    for (x, fruit) in spread(3, 2.0).zip([0xf09020, 0x86b03c, 0xcc3024]) {
        s.within([x, 0.78, 0.05], Quat::from_rotation_x(0.3), |s| {
            s.paint(rgb(0xc8a474)).block([-0.3, -0.1, -0.3], [0.3, 0.06, 0.3]);
            for at in grid(3, 0.18) {
                s.paint_worn(rgb(fruit), 0.3).ball([at.x, 0.1, at.y], Vec3::splat(0.09), 5, 0.0);
            }
        });
    }
}
