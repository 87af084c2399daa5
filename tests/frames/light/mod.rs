//! The sun, the sky and lamps.

mod air;
mod direct;
mod environment;
mod model;

use mastaba::{Image, glam::Vec3};

use crate::square::light_at;

/// Bytes are coarse in the light parts of a picture, so this allows a share of the light besides a fixed amount.
#[track_caller]
fn assert_near(image: &Image, x: u32, y: u32, expected: Vec3, share: f32) {
    let (found, expected) = (light_at(image, x, y), expected.min(Vec3::ONE));
    let is_near = (found - expected).abs().cmple(share * expected + 0.002).all();
    assert!(is_near, "pixel ({x}, {y}) is {found}, not {expected}");
}
