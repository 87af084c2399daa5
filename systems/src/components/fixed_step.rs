use std::time::Duration;

use hecs::World;

use crate::Transform;

/// The most time that one call catches up on, so that a slow simulation does not fall ever further behind.
const LONGEST_FRAME: Duration = Duration::from_millis(250);

/// Runs a simulation in equal steps, and draws [`Interpolated`] entities between its last two.
#[derive(Clone, Debug)]
pub struct FixedStep {
    step: Duration,
    unsimulated: Duration,
}

/// Has [`FixedStep`] smooth this entity's [`Transform`].
///
/// A step sees and writes the simulated transform. Outside one, the entity has the transform to draw, and
/// writing another teleports it. To teleport within a step, also insert a new `Interpolated`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Interpolated(Option<History>);

#[derive(Clone, Copy, Debug)]
struct History {
    before: Transform,
    simulated: Transform,
    shown: Transform,
}

impl History {
    fn resting_at(transform: Transform) -> Self {
        Self { before: transform, simulated: transform, shown: transform }
    }
}

impl FixedStep {
    /// This many steps a second. It is kept from 1 to 10,000.
    pub fn per_second(steps: u32) -> Self {
        Self { step: Duration::from_secs(1) / steps.clamp(1, 10_000), unsimulated: Duration::ZERO }
    }

    /// Calls `simulate` with the step in seconds for each step that `elapsed` completes, and then places
    /// the interpolated entities for drawing. At most a quarter of a second passes in one call.
    pub fn advance(
        &mut self,
        world: &mut World,
        elapsed: Duration,
        mut simulate: impl FnMut(&mut World, f32),
    ) {
        each(world, |transform, history| match history {
            Some(history) if history.shown == *transform => *transform = history.simulated,
            _ => *history = None,
        });
        self.unsimulated += elapsed.min(LONGEST_FRAME);
        while self.unsimulated >= self.step {
            self.unsimulated -= self.step;
            each(world, |transform, history| *history = Some(History::resting_at(*transform)));
            simulate(world, self.step.as_secs_f32());
        }
        let share = self.unsimulated.div_duration_f64(self.step);
        each(world, |transform, history| {
            let (before, simulated) = (history.map_or(*transform, |history| history.before), *transform);
            // What stands still must compare equal, or it would be uploaded again.
            if before != simulated {
                *transform = Transform {
                    translation: before.translation.lerp(simulated.translation, share),
                    rotation: before.unit_rotation().slerp(simulated.unit_rotation(), share as f32),
                    scale: before.scale.lerp(simulated.scale, share as f32),
                };
            }
            *history = Some(History { before, simulated, shown: *transform });
        });
    }
}

fn each(world: &mut World, mut visit: impl FnMut(&mut Transform, &mut Option<History>)) {
    for (transform, interpolated) in world.query_mut::<(&mut Transform, &mut Interpolated)>() {
        visit(transform, &mut interpolated.0);
    }
}
