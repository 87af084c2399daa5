//! What the reference scenes are built with: shapes, noise, camera paths and a stage to put them on.

mod noise;
mod path;
mod shape;
mod stage;

use glam::Vec3;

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
