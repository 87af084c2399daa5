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

    /// The inverse of [`Self::to_affine`]. Shear is lost; a mirror becomes a negative scale along X.
    pub fn from_affine(matrix: DAffine3) -> Self {
        let columns = [0, 1, 2].map(|axis| matrix.matrix3.col(axis));
        let mut scale = DVec3::from(columns.map(DVec3::length));
        if matrix.matrix3.determinant() < 0.0 {
            scale.x = -scale.x;
        }
        // Starting from the longest axis leaves a rotation even where the others are scaled to nothing.
        let first = scale.abs().max_position();
        let (second, third) = ((first + 1) % 3, (first + 2) % 3);
        let mut axes = [0, 1, 2].map(|axis| (columns[axis] / scale[axis]).normalize_or_zero());
        axes[first] = axes[first].normalize_or(DVec3::AXES[first]);
        axes[second] = (axes[second].reject_from_normalized(axes[first]).try_normalize())
            .or(axes[third].cross(axes[first]).try_normalize())
            .unwrap_or(axes[first].any_orthonormal_vector());
        axes[third] = axes[first].cross(axes[second]);
        let rotation = glam::DQuat::from_rotation_axes(axes[0], axes[1], axes[2]).as_quat().normalize();
        Self { translation: matrix.translation, rotation, scale: scale.as_vec3() }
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
