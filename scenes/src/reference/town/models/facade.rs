//! What hangs on a house's walls.

use std::f32::consts::PI;

use glam::{Quat, Vec2, Vec3, vec2, vec3};

use super::{IRON, LIMESTONE, LINEN, TIMBER, canvas, furniture::railing, woodwork};
use crate::reference::kit::{Dice, Shape, arch, gable, rectangle, rgb, spread};

/// Half the width of a window's opening.
const HALF: f32 = 0.55;
/// The height of the top of a window's opening.
const TOP: f32 = 2.45;
/// How far glass stands out of the wall, which is solid behind it.
const GLASS: f32 = 0.04;

const WARES: [u32; 5] = [0xa8844c, 0x8c4434, 0x5c7448, 0xb0a488, 0x50607c];

/// What crowns a window.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Head {
    Plain,
    Cornice,
    Pediment,
    Arch,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shutters {
    None,
    Open,
    Ajar,
    Closed,
}

/// Everything of a window but its glass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Window {
    pub head: Head,
    pub shutters: Shutters,
    /// Whether it reaches the floor.
    pub tall: bool,
    pub color: u8,
}

/// The outline of a pane of glass.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Opening {
    Window { arched: bool, tall: bool },
    Shop,
}

fn sill_height(tall: bool) -> f32 {
    if tall { 0.16 } else { 0.85 }
}

impl Opening {
    pub fn pane(self, s: &mut Shape) {
        s.paint(Vec3::splat(0.06));
        match self {
            Self::Window { arched: true, tall } => s.panel(&arch(HALF, sill_height(tall), TOP + 0.2), GLASS),
            Self::Window { tall, .. } => {
                // A dark room between two drawn curtains, which take the glass's own colour.
                let sill = sill_height(tall);
                let [a, b, c, d] = [vec2(-0.4, sill), vec2(0.4, sill), vec2(0.12, TOP), vec2(-0.12, TOP)];
                s.panel(&[a, b, c, d], GLASS);
                s.paint(Vec3::ONE).panel(&[vec2(-HALF, sill), a, d, vec2(-HALF, TOP)], GLASS);
                s.panel(&[b, vec2(HALF, sill), vec2(HALF, TOP), c], GLASS);
            }
            Self::Shop => s.panel(&rectangle([-1.05, 0.85], [1.05, 3.0]), GLASS),
        }
    }
}

impl Window {
    pub fn opening(self) -> Opening {
        Opening::Window { arched: self.head == Head::Arch, tall: self.tall }
    }

    pub fn draw(self, s: &mut Shape) {
        let sill = sill_height(self.tall);
        self.surround(s.paint(rgb(LIMESTONE)), sill);
        if self.shutters != Shutters::Closed {
            let top = if self.head == Head::Arch { TOP + 0.2 } else { TOP };
            s.paint(rgb(LINEN)).ledge([-0.035, sill], [0.035, top], 0.085);
            for y in [1.45, 2.0] {
                s.panel(&rectangle([-HALF, y - 0.022], [HALF, y + 0.022]), 0.065);
            }
        }
        let swings = match self.shutters {
            Shutters::None => return,
            Shutters::Open => [0.1, 0.06],
            Shutters::Ajar => [0.7, 0.3],
            Shutters::Closed => [PI, PI],
        };
        for (side, swing) in [-1.0f32, 1.0].into_iter().zip(swings) {
            let hinge =
                vec3(side * HALF, sill + 0.03, if self.shutters == Shutters::Closed { 0.08 } else { 0.16 });
            s.within(hinge, Quat::from_rotation_y(-side * swing), |s| {
                let size = vec2(HALF - 0.01, TOP - sill - 0.06);
                s.at([side * HALF / 2.0, 0.0, 0.0], |s| shutter(s, size, woodwork(self.color), swing > 2.0));
            });
        }
    }

    fn surround(self, s: &mut Shape, sill: f32) {
        let outer = HALF + 0.15;
        s.ledge([-outer - 0.08, sill - 0.11], [outer + 0.08, sill], 0.22);
        if self.head == Head::Arch {
            return archivolt(s, HALF, sill, TOP + 0.2, 0.17, 0.13);
        }
        s.ledge([-outer, sill], [-HALF, TOP], 0.12);
        s.ledge([HALF, sill], [outer, TOP], 0.12);
        s.ledge([-outer, TOP], [outer, TOP + 0.17], 0.12);
        if self.head != Head::Plain {
            s.ledge([-outer - 0.13, TOP + 0.17], [outer + 0.13, TOP + 0.27], 0.27);
        }
        if self.head == Head::Pediment {
            s.relief(&gable(outer + 0.1, TOP + 0.27, TOP + 0.62), 0.2);
        }
    }
}

/// A leaf with its louvres on the side that shows: +Z, or -Z once it is `closed`.
fn shutter(s: &mut Shape, size: Vec2, color: Vec3, closed: bool) {
    s.within(Vec3::ZERO, Quat::from_rotation_y(if closed { PI } else { 0.0 }), |s| {
        s.paint(color * 0.8).block([-size.x / 2.0, 0.0, -0.02], [size.x / 2.0, size.y, 0.02]);
        let (x, louvres) = (size.x / 2.0 - 0.07, (size.y / 0.2) as usize);
        for y in spread(louvres, size.y - 0.14).map(|y| y + size.y / 2.0) {
            let (low, high) = (vec3(x, y - 0.07, 0.065), vec3(x, y + 0.07, 0.02));
            s.paint(color * 1.15).polygon(&[low.with_x(-x), low, high, high.with_x(-x)]);
        }
    });
}

/// A stone frame, `width` wide and `depth` deep, round an [`arch`].
pub fn archivolt(s: &mut Shape, radius: f32, bottom: f32, top: f32, width: f32, depth: f32) {
    let (inner, outer) = (arch(radius, bottom, top), arch(radius + width, bottom, top + width));
    for i in 1..inner.len() {
        let j = (i + 1) % inner.len();
        let strip = |a: &[Vec2], az, b: &[Vec2], bz| {
            [a[i].extend(az), b[i].extend(bz), b[j].extend(bz), a[j].extend(az)]
        };
        s.polygon(&strip(&inner, 0.0, &inner, depth));
        s.polygon(&strip(&inner, depth, &outer, depth));
        s.polygon(&strip(&outer, depth, &outer, 0.0));
    }
}

pub fn balcony(s: &mut Shape) {
    s.paint(rgb(LIMESTONE)).ledge([-1.15, -0.1], [1.15, 0.03], 0.85);
    for x in [-0.85, 0.85] {
        s.ledge([x - 0.08, -0.28], [x + 0.08, -0.1], 0.62);
        s.ledge([x - 0.07, -0.5], [x + 0.07, -0.28], 0.3);
    }
    railing(s, [-1.1, 0.03, 0.79], [1.1, 0.03, 0.79], 1.0);
    for x in [-1.1, 1.1] {
        railing(s, [x, 0.03, 0.0], [x, 0.03, 0.79], 1.0);
    }
}

pub fn door(s: &mut Shape, color: u8) {
    archivolt(s.paint(rgb(LIMESTONE)), 0.75, 0.2, 3.2, 0.24, 0.2);
    s.ledge([-0.13, 3.15], [0.13, 3.56], 0.27);
    s.paint(rgb(LIMESTONE) * 0.7).ledge([-1.05, 0.0], [1.05, 0.2], 0.42);
    s.paint(woodwork(color) * 0.55).panel(&arch(0.75, 0.2, 3.2), 0.1);
    for x in [-0.37, 0.37] {
        for (low, high) in [(0.35, 1.05), (1.2, 2.4)] {
            s.paint(woodwork(color)).ledge([x - 0.27, low], [x + 0.27, high], 0.14);
        }
        s.paint(rgb(0xd0a850)).ledge([x * 0.15 - 0.025, 1.2], [x * 0.15 + 0.025, 1.36], 0.18);
    }
}

pub fn shopfront(s: &mut Shape, color: u8) {
    s.paint(woodwork(color));
    s.ledge([-1.05, 0.0], [1.05, 0.85], 0.15);
    for x in [-1.15, 1.15] {
        s.ledge([x - 0.1, 0.0], [x + 0.1, 3.0], 0.2);
        s.ledge([x * 0.32 - 0.025, 0.85], [x * 0.32 + 0.025, 3.0], 0.1);
    }
    s.ledge([-1.05, 2.4], [1.05, 2.46], 0.08);
    s.ledge([-1.28, 3.0], [1.28, 3.55], 0.24);
    // Wares on two shelves.
    for shelf in [0.87, 1.55] {
        s.paint(rgb(TIMBER)).panel(&rectangle([-1.05, shelf - 0.04], [1.05, shelf]), 0.075);
        for x in spread(9, 2.05) {
            let (size, ware) =
                (vec2(s.rng.between(0.05, 0.09), s.rng.between(0.15, 0.42)), s.rng.pick(&WARES));
            s.paint(rgb(ware)).panel(&rectangle([x - size.x, shelf], [x + size.x, shelf + size.y]), 0.07);
        }
    }
    // Strokes of gilt that read as lettering from across the street.
    for x in spread(9, 1.8) {
        let height = s.rng.pick(&[0.16, 0.16, 0.25]);
        s.paint(rgb(0xe8cf8c)).ledge([x - 0.06, 3.17], [x + 0.06, 3.17 + height], 0.27);
    }
}

pub fn awning(s: &mut Shape, color: u8) {
    const STRIPS: usize = 9;
    let (half, wall, hem) = (1.3 / STRIPS as f32, vec3(0.0, 3.05, 0.2), vec3(0.0, 2.5, 1.55));
    for (strip, x) in spread(STRIPS, 2.6).enumerate() {
        let (left, right, drop) = (Vec3::X * (x - half), Vec3::X * (x + half), Vec3::Y * 0.16);
        s.paint(canvas(color, strip)).sheet([wall + left, hem + left, hem + right, wall + right]);
        let scallop = hem + Vec3::X * x - drop * 1.5;
        s.sheet([hem + left, hem + left - drop, scallop, hem + right - drop, hem + right]);
    }
    for x in [-1.27, 1.27] {
        s.paint(rgb(IRON)).rod([x, 2.2, 0.1], hem.with_x(x), 0.02);
    }
}

pub fn sign(s: &mut Shape, color: u8) {
    s.paint(rgb(IRON)).rod([0.0, 3.7, 0.0], [0.0, 3.7, 1.15], 0.025);
    s.rod([0.0, 3.2, 0.0], [0.0, 3.7, 0.4], 0.018);
    s.paint(woodwork(color)).block([-0.03, 3.0, 0.45], [0.03, 3.67, 1.1]);
    s.paint(rgb(0xe8cf8c)).ball([0.0, 3.33, 0.78], [0.07, 0.2, 0.2], 8, 0.0);
}
