use hecs::World;

/// Moves a world to a time in seconds.
type Motion = Box<dyn FnMut(&mut World, f32) + Send>;

/// A world with a camera in it, and what moves it.
pub struct Scene {
    /// The entities.
    pub world: World,
    /// Seconds until the motion ends or repeats; 0 for a still scene.
    pub duration: f32,
    motion: Motion,
}

impl Scene {
    /// A scene in which nothing moves.
    pub fn still(world: World) -> Self {
        Self::moving(world, 0.0, |_, _| {})
    }

    /// A scene that `motion` moves. The result must depend on the time alone, not on earlier calls.
    pub fn moving(world: World, duration: f32, motion: impl FnMut(&mut World, f32) + Send + 'static) -> Self {
        Self { world, duration, motion: Box::new(motion) }
    }

    /// Puts everything where it is at `seconds`.
    pub fn seek(&mut self, seconds: f32) {
        (self.motion)(&mut self.world, seconds);
    }
}
