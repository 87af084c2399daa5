use std::sync::Arc;

use glam::{Quat, Vec3};

/// A named motion, such as a walk.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clip {
    /// What [`Animator::play`](super::Animator::play) knows it by.
    pub name: String,
    /// What it moves. It lasts until the last key of any of them.
    pub channels: Vec<Channel>,
}

/// The keyframes of one property of one bone.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// An index into the rig's bones.
    pub bone: usize,
    /// Seconds, in order. Channels that share one `Arc` are searched once.
    pub times: Arc<[f32]>,
    /// The value at each time.
    pub keys: Keys,
    /// What happens between two keys.
    pub interpolation: Interpolation,
}

impl Channel {
    /// A channel that moves evenly from key to key.
    pub fn linear(bone: usize, times: impl Into<Arc<[f32]>>, keys: Keys) -> Self {
        Self { bone, times: times.into(), keys, interpolation: Interpolation::Linear }
    }
}

/// A channel's values, relative to the bone's parent.
#[derive(Clone, Debug, PartialEq)]
pub enum Keys {
    /// Metres.
    Translation(Vec<Vec3>),
    /// Unit quaternions.
    Rotation(Vec<Quat>),
    /// Factors along each axis.
    Scale(Vec<Vec3>),
    /// For each key, as many morph weights as [`Bone::weights`](super::Bone::weights) has.
    Weights(Vec<f32>),
}

/// What happens between two keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Interpolation {
    /// A value holds until the next key.
    Step,
    /// Even motion; rotations take the shorter arc.
    #[default]
    Linear,
    /// A Hermite spline. Each time has three values: the slope coming in, the value, and the slope going out.
    CubicSpline,
}
