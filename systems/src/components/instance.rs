use glam::{Affine3A, Vec4};

use crate::{MaterialHandle, MeshHandle, Transform};

/// Takes an entity and its descendants out of the picture. It works on cameras and lights too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hidden;

/// An instance that stands still and costs nothing per frame.
///
/// The next frame takes this component off the entity and keeps it privately, so that it cannot be
/// edited unnoticed. To change it, insert another; [`Scenery::of`] reads it back and
/// [`Scenery::remove`] takes it off. [`Hidden`] works on it. Any other component of an instance, such as a
/// [`Transform`] or a [`Tint`], turns it into an ordinary entity.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scenery {
    /// Relative to the world.
    pub transform: Transform,
    /// Its shape.
    pub mesh: MeshHandle,
    /// Its surface.
    pub material: MaterialHandle,
    /// Which cameras see it.
    pub layers: Layers,
    /// Whether it casts and receives shadows.
    pub shadows: Shadows,
}

impl Scenery {
    /// On the default layer, casting and receiving shadows.
    pub fn new(transform: Transform, mesh: MeshHandle, material: MaterialHandle) -> Self {
        Self { transform, mesh, material, layers: Layers::default(), shadows: Shadows::default() }
    }
}

/// A mask of 16 layers. A camera sees the instances that share a layer with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layers(pub u16);

impl Layers {
    /// Every layer.
    pub const ALL: Self = Self(u16::MAX);
}

impl Default for Layers {
    /// The first layer alone.
    fn default() -> Self {
        Self(1)
    }
}

/// Opts an instance out of shadows. Without this component it casts and receives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shadows {
    /// Whether it darkens what lies behind it.
    pub cast: bool,
    /// Whether shadows darken it.
    pub receive: bool,
}

impl Default for Shadows {
    fn default() -> Self {
        Self { cast: true, receive: true }
    }
}

/// Multiplies one instance's base colour and alpha (linear RGBA).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tint(pub Vec4);

/// Four numbers that one instance hands to a custom material.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct UserData(pub Vec4);

/// Keeps an instance's +Z facing each camera. Its rotation is then relative to that camera.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Billboard;

/// How a skinned or morphed mesh is bent. Without this component the mesh is drawn at rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// For each joint, the matrix from the mesh at rest to the entity's own space.
    pub joints: Vec<Affine3A>,
    /// The weight of each morph target.
    pub weights: Vec<f32>,
}
