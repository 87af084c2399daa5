use glam::Vec3;

use crate::Environment;

/// Parallel light along -Z of its entity's transform. Where a world has several, the brightest shines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// Linear RGB.
    pub color: Vec3,
    /// Lux on a surface that faces it.
    pub illuminance: f32,
}

impl Sun {
    /// What ranks it among several suns.
    pub fn brightness(&self) -> f32 {
        self.illuminance * self.color.element_sum()
    }
}

impl Default for Sun {
    fn default() -> Self {
        Self { color: Vec3::new(1.0, 0.96, 0.9), illuminance: 3.0 }
    }
}

/// The background and the ambient light. A world without one has the default sky.
#[derive(Clone, Debug, PartialEq)]
pub struct Sky {
    /// Radiance straight up (linear RGB).
    pub zenith: Vec3,
    /// Radiance at the horizon.
    pub horizon: Vec3,
    /// Radiance straight down.
    pub ground: Vec3,
    /// A panorama that takes the place of those colours, of the clouds, and of the sun's glow and disc.
    pub environment: Option<Environment>,
    /// Multiplies the colours or the panorama.
    pub intensity: f32,
    /// How much the air glows around the [`Sun`]: 1 on a clear day. At 0 its disc is gone too.
    pub sun_glow: f32,
    /// The density of the air. A surface `1 / fog` metres away has faded 63% of the way into the sky.
    pub fog: f32,
    /// From 0 for a clear sky to 1 for an overcast one. Clouds show in the background, and change no light.
    pub clouds: f32,
}

impl Sky {
    /// The same radiance from every direction, with no sun to be seen and no fog.
    pub fn uniform(radiance: Vec3) -> Self {
        Self {
            zenith: radiance,
            horizon: radiance,
            ground: radiance,
            sun_glow: 0.0,
            fog: 0.0,
            ..Self::default()
        }
    }
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            zenith: Vec3::new(0.20, 0.36, 0.72),
            horizon: Vec3::new(0.66, 0.72, 0.80),
            ground: Vec3::new(0.24, 0.22, 0.20),
            environment: None,
            intensity: 1.0,
            sun_glow: 1.0,
            fog: 0.0003,
            clouds: 0.0,
        }
    }
}

/// A point or spot light at its entity's position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lamp {
    /// Linear RGB.
    pub color: Vec3,
    /// Candela.
    pub intensity: f32,
    /// Metres at which the light has faded to nothing. May be infinite.
    pub range: f32,
    /// Narrows the light to a cone about -Z.
    pub spot: Option<Spot>,
    /// Whether it asks for shadows.
    pub shadows: bool,
}

impl Lamp {
    /// A white point light without shadows.
    pub fn point(intensity: f32, range: f32) -> Self {
        Self { color: Vec3::ONE, intensity, range, spot: None, shadows: false }
    }
}

/// The cone of a spot light, in radians from its axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// Full brightness reaches this far.
    pub inner_angle: f32,
    /// The light ends here. At most π/2.
    pub outer_angle: f32,
}
