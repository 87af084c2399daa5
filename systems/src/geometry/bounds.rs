//! Boxes and spheres round vertices, at rest and in a pose.

use glam::{Affine3A, Vec3, Vec3A};

use super::{Bounds, Geometry};
use crate::Pose;

/// Growth, as a share of a coordinate, that covers the rounding of a few operations on it.
pub(super) const ROUNDING: f32 = 4.0 * f32::EPSILON;

impl Bounds {
    /// The least box that holds the points, or the origin if there are none.
    pub(super) fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().map(Self::at).reduce(Self::union).unwrap_or_default()
    }

    pub(super) fn at(point: Vec3) -> Self {
        Self { min: point, max: point }
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The centre and half the size, rounded outwards.
    pub(super) fn center_and_half_size(self) -> (Vec3, Vec3) {
        let center = self.min * 0.5 + self.max * 0.5;
        (center, (self.max - center).max(center - self.min) * (1.0 + ROUNDING))
    }

    /// The box that holds every sum of a point of each.
    fn plus(self, other: Self) -> Self {
        Self { min: self.min + other.min, max: self.max + other.max }
    }

    fn scaled(self, factor: f32) -> Self {
        Self::at(self.min * factor).union(Self::at(self.max * factor))
    }

    fn transformed(self, matrix: &Affine3A) -> Self {
        let (center, half_size) = self.center_and_half_size();
        let center = matrix.transform_point3a(center.into());
        let half_size = matrix.matrix3.abs() * Vec3A::from(half_size);
        Self { min: (center - half_size).into(), max: (center + half_size).into() }
    }
}

impl Geometry {
    /// A box that holds every vertex once it is morphed and then skinned. The work is linear in joints
    /// and targets. A joint or a weight that the pose lacks is at rest.
    pub fn posed_bounds(&self, pose: &Pose) -> Bounds {
        let offsets = (self.morph_bounds.iter().zip(&pose.weights))
            .fold(Bounds::default(), |sum, (target, &weight)| sum.plus(target.scaled(weight)));
        // A skinned vertex is a weighted mean of points that each lie in one joint's moved box.
        let moved = self.joint_bounds.iter().enumerate().filter_map(|(joint, bounds)| {
            let matrix = pose.joints.get(joint).unwrap_or(&Affine3A::IDENTITY);
            Some(bounds.as_ref()?.plus(offsets).transformed(matrix))
        });
        let Bounds { min, max } = moved.reduce(Bounds::union).unwrap_or(self.bounds.plus(offsets));
        let margin = min.abs().max(max.abs()).max_element() * 4.0 * ROUNDING;
        Bounds { min: min - margin, max: max + margin }
    }
}

/// A sphere about the middle of the points' box that holds them all.
pub(super) fn sphere_around(points: impl Iterator<Item = Vec3> + Clone) -> [f32; 4] {
    let (center, _) = Bounds::around(points.clone()).center_and_half_size();
    let radius = points.map(|point| point.distance_squared(center)).fold(0.0, f32::max).sqrt();
    center.extend(radius * (1.0 + ROUNDING)).to_array()
}

/// A sphere that holds all of these.
pub(super) fn sphere_around_spheres(spheres: impl Iterator<Item = [f32; 4]> + Clone) -> [f32; 4] {
    let spheres = spheres.map(|sphere| (Vec3::from_slice(&sphere), sphere[3]));
    let corners = spheres.clone().flat_map(|(center, radius)| [center - radius, center + radius]);
    let (middle, _) = Bounds::around(corners).center_and_half_size();
    let radius = spheres.map(|(center, radius)| center.distance(middle) + radius).fold(0.0, f32::max);
    middle.extend(radius * (1.0 + ROUNDING)).to_array()
}
