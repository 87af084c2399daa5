use glam::Vec3;
use mastaba_systems::Transform;

/// A time in seconds, where the camera is then, and what it looks at.
pub type Waypoint = (f32, [f32; 3], [f32; 3]);

/// A camera's route: straight lines between waypoints, with the corners rounded off.
pub struct CameraPath(Vec<Waypoint>);

impl CameraPath {
    /// A route through `waypoints`, which start at time 0 and are in order.
    pub fn new(waypoints: impl Into<Vec<Waypoint>>) -> Self {
        Self(waypoints.into())
    }

    /// Seconds to the last waypoint, where the camera stays.
    pub fn duration(&self) -> f32 {
        self.0.last().map_or(0.0, |last| last.0)
    }

    /// The camera at `seconds`.
    pub fn at(&self, seconds: f32) -> Transform {
        // A cubic B-spline through the route at whole seconds: it has no jolts, and never overshoots.
        let second = seconds.floor();
        let (t, s) = (seconds - second, 1.0 - (seconds - second));
        let inner = |t: f32| 4.0 + t * t * (3.0 * t - 6.0);
        let (mut eye, mut target) = (Vec3::ZERO, Vec3::ZERO);
        for (offset, weight) in [(-1.0, s * s * s), (0.0, inner(t)), (1.0, inner(s)), (2.0, t * t * t)] {
            let (corner_eye, corner_target) = self.unrounded(second + offset);
            eye += corner_eye * weight / 6.0;
            target += corner_target * weight / 6.0;
        }
        Transform::at(eye).looking_at(target)
    }

    fn unrounded(&self, seconds: f32) -> (Vec3, Vec3) {
        let next = self.0.partition_point(|waypoint| waypoint.0 <= seconds);
        let (from, to) = (self.0[next.saturating_sub(1)], self.0[next.min(self.0.len() - 1)]);
        let t = if to.0 > from.0 { (seconds - from.0) / (to.0 - from.0) } else { 0.0 };
        (Vec3::from(from.1).lerp(to.1.into(), t), Vec3::from(from.2).lerp(to.2.into(), t))
    }
}
