use std::f32::consts::FRAC_PI_2;

use fastrand::Rng;
use glam::{Quat, Vec3};
use mastaba_systems::Transform;

use super::{Model, Paint};
use crate::reference::kit::Dice;

/// One still instance.
pub type Piece = (Transform, Model, Paint);

/// The town as plain data.
pub struct Plan {
    /// What will be built.
    pub pieces: Vec<Piece>,
    /// What will be built as far as the number of instances allows.
    pub ornaments: Vec<Piece>,
    /// Where a street lamp could stand, facing the road.
    pub lamp_spots: Vec<Spot>,
    pub rng: Rng,
}

impl Plan {
    pub fn new(rng: Rng) -> Self {
        Self { pieces: Vec::new(), ornaments: Vec::new(), lamp_spots: Vec::new(), rng }
    }

    pub fn add(&mut self, spot: Spot, model: Model, paint: Paint) {
        self.pieces.push((spot.transform(), model, paint));
    }

    pub fn ornament(&mut self, spot: Spot, model: Model, paint: Paint) {
        self.ornaments.push((spot.transform(), model, paint));
    }

    /// Adds something that grew: at any angle, and at about `scale`.
    pub fn plant(&mut self, spot: Spot, model: Model, scale: f32) {
        let spot = spot.turned(self.rng.angle()).scaled(scale * self.rng.between(0.85, 1.15));
        let paint = Paint::Foliage(self.rng.u8(..));
        self.add(spot, model, paint);
    }
}

/// A place and the way it faces, from which other places are measured.
#[derive(Clone, Copy)]
pub struct Spot {
    pub position: Vec3,
    rotation: Quat,
    scale: f32,
}

impl Spot {
    pub fn at(position: impl Into<Vec3>) -> Self {
        Self { position: position.into(), rotation: Quat::IDENTITY, scale: 1.0 }
    }

    /// Moved along its own axes.
    pub fn moved(self, by: impl Into<Vec3>) -> Self {
        Self { position: self.position + self.rotation * by.into() * self.scale, ..self }
    }

    pub fn turned(self, angle: f32) -> Self {
        Self { rotation: self.rotation * Quat::from_rotation_y(angle), ..self }
    }

    pub fn scaled(self, by: f32) -> Self {
        Self { scale: self.scale * by, ..self }
    }

    /// Turned to face each side in turn: +Z, +X, -Z, -X.
    pub fn sides(self) -> [Self; 4] {
        [0.0, 1.0, 2.0, 3.0].map(|quarters| self.turned(quarters * FRAC_PI_2))
    }

    pub fn transform(self) -> Transform {
        Transform::at(self.position).with_rotation(self.rotation).with_scale(Vec3::splat(self.scale))
    }
}
