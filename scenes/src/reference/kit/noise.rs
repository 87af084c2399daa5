use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{FloatExt, IVec2, Vec2, Vec3};

/// Random choices that are the same on every platform.
pub trait Dice {
    /// A number from `low` to `high`.
    fn between(&mut self, low: f32, high: f32) -> f32;
    /// True for this share of calls.
    fn chance(&mut self, share: f32) -> bool;
    /// One of `choices`.
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T;

    /// Radians, all round the circle.
    fn angle(&mut self) -> f32 {
        self.between(0.0, TAU)
    }

    /// A unit vector, evenly over the sphere.
    fn direction(&mut self) -> Vec3 {
        let y = self.between(-1.0, 1.0);
        let level = Vec2::from_angle(self.angle()) * (1.0 - y * y).sqrt();
        Vec3::new(level.x, y, level.y)
    }
}

impl Dice for Rng {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        low.lerp(high, self.f32())
    }

    fn chance(&mut self, share: f32) -> bool {
        self.f32() < share
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.u32(..choices.len() as u32) as usize]
    }
}

/// A generator that belongs to one cell of a grid, whatever the order in which cells are visited.
pub fn cell_rng(seed: u64, cell: IVec2) -> Rng {
    let key = (u64::from(cell.x as u32) << 32) | u64::from(cell.y as u32);
    Rng::with_seed(Rng::with_seed(seed ^ key.wrapping_mul(0x9e37_79b9_7f4a_7c15)).u64(..))
}

/// Smooth noise from -1 to 1, with features about one unit across.
pub fn noise(seed: u64, at: Vec2) -> f32 {
    let cell = at.floor();
    let corner = |x, y| cell_rng(seed, cell.as_ivec2() + IVec2::new(x, y)).between(-1.0, 1.0);
    let blend = (at - cell).map(|t| super::ramp(0.0, 1.0, t));
    corner(0, 0).lerp(corner(1, 0), blend.x).lerp(corner(0, 1).lerp(corner(1, 1), blend.x), blend.y)
}

/// Layers of [`noise`], each half the size of the last. It stays within -1 to 1.
pub fn fractal(seed: u64, mut at: Vec2, layers: u32) -> f32 {
    let (mut sum, mut weight) = (0.0, 0.5);
    for _ in 0..layers {
        sum += noise(seed, at) * weight;
        // Turning each layer hides the grid.
        at = Vec2::new(1.6, 1.2).rotate(at) + 7.3;
        weight *= 0.5;
    }
    sum
}
