//! The viewer's camera: on the scene's path, flying or orbiting.

use std::f32::consts::FRAC_PI_2;

use mastaba::{
    Camera, Projection, Transform,
    glam::{DVec3, EulerRot, Quat, Vec2, Vec3},
};

use crate::settings::Named;

/// Radians for a drag across the window's height.
const TURN_RATE: f32 = 2.5;
/// Flight covers this share of the reach in a second.
const SPEED: f64 = 0.4;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Path,
    Fly,
    Orbit,
}

impl Named for Mode {
    const NAMES: &[(&str, Self)] = &[("path", Self::Path), ("fly", Self::Fly), ("orbit", Self::Orbit)];
}

pub struct Pilot {
    pub mode: Mode,
    pub place: Transform,
    pub camera: Camera,
    /// What steering turns the path into.
    free_mode: Mode,
    /// Metres ahead to the pivot. Speeds are in proportion, so they suit a scene of any size.
    reach: f64,
}

impl Pilot {
    pub fn new(camera: Camera, free_mode: Mode, reach: f64) -> Self {
        Self { mode: Mode::Path, place: Transform::IDENTITY, camera, free_mode, reach: reach.max(1e-6) }
    }

    pub fn follow(&mut self, path: Transform) {
        if self.mode == Mode::Path {
            self.place = path.with_scale(Vec3::ONE);
        }
    }

    pub fn next_mode(&mut self) {
        self.mode = match self.mode {
            Mode::Path => Mode::Fly,
            Mode::Fly => Mode::Orbit,
            Mode::Orbit => Mode::Path,
        };
    }

    /// Drags are in heights of the window, with Y down.
    pub fn turn(&mut self, drag: Vec2) {
        self.leave_path();
        let pivot = self.place.translation + self.to_pivot();
        let (yaw, pitch, _) = self.place.rotation.to_euler(EulerRot::YXZ);
        let pitch = (pitch - drag.y * TURN_RATE).clamp(0.001 - FRAC_PI_2, FRAC_PI_2 - 0.001);
        self.place.rotation = Quat::from_euler(EulerRot::YXZ, yaw - drag.x * TURN_RATE, pitch, 0.0);
        if self.mode == Mode::Orbit {
            self.place.translation = pivot - self.to_pivot();
        }
    }

    /// What is at the pivot stays under the cursor.
    pub fn pan(&mut self, drag: Vec2) {
        self.leave_path();
        let height = match self.camera.projection {
            Projection::Perspective { vertical_fov, .. } => {
                2.0 * (vertical_fov / 2.0).tan() * self.reach as f32
            }
            Projection::Orthographic { height, .. } => height,
        };
        self.place.translation += (self.place.rotation * Vec3::new(-drag.x, drag.y, 0.0) * height).as_dvec3();
    }

    /// `way` is right, up and back. Up is the world's.
    pub fn fly(&mut self, way: Vec3, seconds: f32) {
        self.leave_path();
        let way = self.place.rotation * way.with_y(0.0) + Vec3::Y * way.y;
        self.place.translation += (way * seconds).as_dvec3() * self.speed();
    }

    /// A `factor` above 1 moves an orbit in, and speeds a flight up.
    pub fn zoom(&mut self, factor: f32) {
        self.leave_path();
        let pivot = self.place.translation + self.to_pivot();
        let scale = if self.mode == Mode::Orbit { factor.recip() } else { factor };
        match &mut self.camera.projection {
            Projection::Orthographic { height, .. } => *height = (*height / factor).clamp(1e-6, 1e7),
            Projection::Perspective { .. } => self.reach = (self.reach * f64::from(scale)).clamp(1e-6, 1e7),
        }
        if self.mode == Mode::Orbit {
            self.place.translation = pivot - self.to_pivot();
        }
    }

    /// Orbits a sphere that fills most of the view.
    pub fn frame(&mut self, middle: DVec3, radius: f64) {
        let radius = radius.clamp(1e-6, 1e7);
        (self.mode, self.place) = (Mode::Orbit, self.place.looking_at(middle));
        self.reach = match &mut self.camera.projection {
            Projection::Perspective { vertical_fov, near } => {
                (1.2 * radius / f64::from(*vertical_fov / 2.0).sin()).max(radius + f64::from(*near))
            }
            Projection::Orthographic { height, near, far } => {
                *height = 2.4 * radius as f32;
                f64::from(near.midpoint(*far))
            }
        };
        self.place.translation = middle - self.to_pivot();
    }

    /// Metres a second.
    pub fn speed(&self) -> f64 {
        self.reach * SPEED
    }

    fn leave_path(&mut self) {
        if self.mode == Mode::Path {
            self.mode = self.free_mode;
        }
    }

    fn to_pivot(&self) -> DVec3 {
        (self.place.rotation * Vec3::NEG_Z).as_dvec3() * self.reach
    }
}
