//! The shell of a house: walls, stonework and roof.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec2, Vec3, vec2, vec3};

use crate::reference::kit::{Dice, Shape, gable, ramp, rgb, spread};

/// Rise over run.
const SLOPE: f32 = 0.42;
/// How far the eaves overhang the walls.
const EAVES: f32 = 0.62;
/// The height of a roof above the wall, at the wall.
const RAFTERS: f32 = 0.36;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Roof {
    Hipped,
    Gabled,
    Terrace,
}

/// A house that faces +Z, in whole metres.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Building {
    pub width: u8,
    pub depth: u8,
    pub storeys: u8,
    pub roof: Roof,
}

/// The height of a storey's floor. The ground storey is taller than the rest.
pub fn floor_level(storey: u8) -> f32 {
    if storey == 0 { 0.0 } else { 0.9 + 3.25 * f32::from(storey) }
}

impl Building {
    /// Half its plan, which is a little larger than its plot so that no light gets between neighbours.
    pub fn half(self) -> Vec2 {
        vec2(self.width.into(), self.depth.into()) / 2.0 + 0.03
    }

    /// The X of each column of windows.
    pub fn bays(self) -> impl Iterator<Item = f32> {
        spread(
            (usize::from(self.width) + 1) * 2 / 7 + usize::from(self.width == 9),
            f32::from(self.width) - 0.5,
        )
    }

    /// The height of the roof above the top of the walls.
    pub fn roof_height(self, at: Vec2) -> f32 {
        let inside = self.half() - at.abs();
        match self.roof {
            Roof::Hipped => RAFTERS + SLOPE * inside.min_element(),
            Roof::Gabled => RAFTERS + SLOPE * inside.y,
            Roof::Terrace => 0.2,
        }
    }

    /// Plaster that is blotchy, and darker towards the street.
    pub fn walls(self, s: &mut Shape) {
        let (half, top, rows) = (self.half(), floor_level(self.storeys), usize::from(self.storeys));
        s.on_walls(half, |s, length| {
            s.surface([4, rows + 1], false, |rng, column, row| {
                let y = floor_level(row as u8);
                let shade = rng.between(0.84, 1.0) * (0.8 + 0.2 * ramp(0.0, 9.0, y));
                (vec3((column as f32 / 3.0 - 0.5) * length, y, 0.0), Vec3::splat(shade))
            });
        });
        s.paint(Vec3::splat(0.92));
        match self.roof {
            Roof::Terrace => {
                let parapet =
                    [(0.0, 0.0), (0.0, 0.95), (0.07, 0.95), (0.07, 1.07), (-0.35, 1.07), (-0.35, 0.0)];
                s.moulding(half, &parapet.map(|(out, y)| (out, top + y)));
            }
            Roof::Gabled => {
                s.moulding(half, &[(0.0, top), (0.0, top + RAFTERS - 0.08)]);
                s.within(Vec3::Y * (top + RAFTERS - 0.08), Quat::from_rotation_y(FRAC_PI_2), |s| {
                    s.around(2, |s, _| s.panel(&gable(half.y, 0.0, SLOPE * half.y), half.x));
                });
            }
            Roof::Hipped => s.moulding(half, &[(0.0, top), (0.0, top + RAFTERS - 0.08)]),
        }
    }

    pub fn stonework(self, s: &mut Shape, grand: bool) {
        let (half, top) = (self.half(), floor_level(self.storeys));
        s.paint(Vec3::splat(0.55)).moulding(half, &[(0.075, 0.0), (0.075, 0.72), (0.0, 0.8)]);
        s.paint(Vec3::ONE);
        for storey in 1..if grand { self.storeys } else { 2 } {
            let y = floor_level(storey);
            s.moulding(half, &[(0.0, y - 0.3), (0.13, y - 0.2), (0.13, y - 0.08), (0.0, y - 0.04)]);
        }
        let cornice = [(0.0, -0.42), (0.1, -0.38), (0.12, -0.2), (0.42, -0.1), (0.42, 0.03), (0.0, 0.1)];
        s.moulding(half, &cornice.map(|(out, y)| (out, top + y)));
        if !grand {
            return;
        }
        s.on_walls(half, |s, length| {
            for x in spread((length / 0.9) as usize, length) {
                s.ledge([x - 0.09, top - 0.36], [x + 0.09, top - 0.09], 0.33);
            }
        });
        // Quoins, long and short by turns, up the two front corners.
        for course in 0..((top - 1.3) / 0.54) as usize {
            let size = if course % 2 == 0 { vec3(0.62, 0.47, 0.36) } else { vec3(0.36, 0.47, 0.62) };
            for side in [-1.0, 1.0] {
                let corner = vec3(side * (half.x + 0.05), 0.84 + 0.54 * course as f32, half.y + 0.05);
                s.paint_worn(Vec3::ONE, 0.2).pillar(corner - vec3(side * size.x, 0.0, size.z) / 2.0, size);
            }
        }
    }

    /// The roof, from the top of the walls.
    pub fn cover(self, s: &mut Shape) {
        match self.roof {
            Roof::Terrace => s.paint(rgb(0xc49a78)).floor(0.1 - self.half(), self.half() - 0.1, 0.2),
            Roof::Hipped => {
                s.at(Vec3::Y * (RAFTERS - SLOPE * EAVES), |s| hipped_roof(s, self.half() + EAVES, Vec3::ONE))
            }
            Roof::Gabled => {
                let half = self.half() + vec2(0.22, EAVES);
                s.at(Vec3::Y * (RAFTERS - SLOPE * EAVES), |s| gabled_roof(s, half, Vec3::ONE));
            }
        }
    }
}

/// Four slopes over a plan that is no deeper than it is wide, with their eaves at Y = 0.
pub fn hipped_roof(s: &mut Shape, half: Vec2, color: Vec3) {
    s.on_walls(half, |s, length| {
        tiled_slope(s, length, color, |x| (length / 2.0 - x.abs()).min(half.y));
        s.paint(color * 0.9).rod(
            [length / 2.0, 0.05, 0.0],
            [length / 2.0 - half.y, SLOPE * half.y + 0.05, -half.y],
            0.15,
        );
    });
    s.paint(color * 0.4).moulding(half, &[(-EAVES - 0.1, -0.06), (0.0, -0.06), (0.0, 0.02)]);
    ridge(s, half.x - half.y + 0.1, half.y, color);
}

/// Two slopes with a ridge along X and their eaves at Y = 0.
pub fn gabled_roof(s: &mut Shape, half: Vec2, color: Vec3) {
    s.around(2, |s, _| {
        s.at([0.0, 0.0, half.y], |s| tiled_slope(s, 2.0 * half.x, color, |_| half.y));
        let (eave, top) = (vec3(half.x, -0.03, half.y), vec3(half.x, SLOPE * half.y - 0.03, 0.0));
        let mirror = vec3(-1.0, 1.0, 1.0);
        s.paint(color * 0.4).polygon(&[eave, eave * mirror, top * mirror, top]);
    });
    ridge(s, half.x, half.y, color);
}

fn ridge(s: &mut Shape, half_length: f32, run: f32, color: Vec3) {
    let y = SLOPE * run + 0.06;
    s.paint(color * 0.9).rod([-half_length, y, 0.0], [half_length, y, 0.0], 0.16);
}

/// Ribs of barrel tiles that climb towards -Z, each as far as `run` says for its X.
fn tiled_slope(s: &mut Shape, length: f32, color: Vec3, run: impl Fn(f32) -> f32) {
    const COURSES: usize = 4;
    let columns = 2 * (length / 0.46) as usize;
    s.surface([columns + 1, COURSES + 1], false, |rng, column, course| {
        let x = (column as f32 / columns as f32 - 0.5) * length;
        let up = run(x).max(0.0) * course as f32 / COURSES as f32;
        let (rib, shade) = if column % 2 == 1 { (0.09, rng.between(0.72, 1.0)) } else { (0.0, 0.62) };
        (vec3(x, SLOPE * up + rib, -up), color * shade)
    });
}
