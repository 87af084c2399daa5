//! What the reference scenes are built with: shapes, noise, camera paths and a stage to put them on.

mod noise;
mod path;
mod shape;
mod stage;

use glam::{Vec2, Vec3, Vec4};
use mastaba_systems::Texture;

pub use noise::*;
pub use path::*;
pub use shape::*;
pub use stage::*;

/// The linear colour for `0xRRGGBB`, on a plain gamma curve.
pub fn rgb(hex: u32) -> Vec3 {
    let [_, red, green, blue] = hex.to_be_bytes();
    (Vec3::new(red.into(), green.into(), blue.into()) / 255.0).powf(2.2)
}

/// The middles of `count` equal parts of a `length` that is centred on 0.
pub fn spread(count: usize, length: f32) -> impl Iterator<Item = f32> + Clone {
    (0..count).map(move |i| ((i as f32 + 0.5) / count as f32 - 0.5) * length)
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
pub fn ramp(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The middles of the cells of a square grid that is centred on the origin.
pub fn grid(rows: usize, pitch: f32) -> impl Iterator<Item = Vec2> {
    let row = spread(rows, rows as f32 * pitch);
    row.clone().flat_map(move |y| row.clone().map(move |x| Vec2::new(x, y)))
}

/// A bright colour from round the colour wheel, which repeats with each whole `turn`.
pub fn hue(turn: f32) -> Vec3 {
    Vec3::new(0.0, 1.0, 2.0).map(|third| 0.45 + 0.4 * (std::f32::consts::TAU * (turn - third / 3.0)).cos())
}

/// A square texture. `texel` gives sRGB and alpha for a point from (0, 0) to (1, 1).
pub fn picture(side: usize, texel: impl Fn(Vec2) -> Vec4) -> Texture {
    let texels = grid(side, 1.0 / side as f32).map(|at| texel(at + 0.5) * 255.0);
    Texture::color(side as u32, side as u32, texels.flat_map(|texel| texel.as_u8vec4().to_array()).collect())
}
