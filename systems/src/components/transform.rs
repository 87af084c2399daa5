use glam::{DAffine3, DVec3, Quat, Vec3};
use hecs::Entity;

/// Where an entity is: relative to its [`Parent`] if it has one, otherwise to the world.
///
/// Units are metres. The axes are glTF's: +Y is up, and cameras and lights face -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Double precision, so that a world may be as large as a planet.
    pub translation: DVec3,
    /// Normalised when it is used, if it is not a unit quaternion.
    pub rotation: Quat,
    /// May be uneven or negative.
    pub scale: Vec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { translation: DVec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// Unrotated and unscaled at `translation`.
    pub fn at(translation: impl Into<DVec3>) -> Self {
        Self { translation: translation.into(), ..Self::IDENTITY }
    }

    /// The same with another rotation.
    pub fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// The same with another scale.
    pub fn with_scale(self, scale: impl Into<Vec3>) -> Self {
        Self { scale: scale.into(), ..self }
    }

    /// Turned so that -Z faces `target`, with +Y as near to up as it can be.
    pub fn looking_at(self, target: impl Into<DVec3>) -> Self {
        let to = target.into() - self.translation;
        let yaw = if to.x == 0.0 && to.z == 0.0 { 0.0 } else { f64::atan2(-to.x, -to.z) };
        let pitch = f64::atan2(to.y, to.x.hypot(to.z));
        self.with_rotation(Quat::from_rotation_y(yaw as f32) * Quat::from_rotation_x(pitch as f32))
    }

    /// The matrix that scales, rotates and then translates.
    pub fn to_affine(&self) -> DAffine3 {
        let (scale, rotation) = (self.scale.as_dvec3(), self.unit_rotation().as_dquat());
        DAffine3::from_scale_rotation_translation(scale, rotation, self.translation)
    }

    /// The rotation, normalised if it has drifted. It is not finite if it has no direction.
    #[inline]
    pub(crate) fn unit_rotation(&self) -> Quat {
        if (self.rotation.length_squared() - 1.0).abs() <= 1e-5 {
            return self.rotation;
        }
        let rotation = self.rotation.as_dquat();
        (rotation / rotation.length()).as_quat()
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// Makes an entity's [`Transform`] relative to another entity, and hides it when that one is hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parent(pub Entity);
