use crate::Error;

/// Whether and how finely lights cast shadows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShadowSettings {
    /// Whether there are any. Without them no time or memory is spent.
    pub enabled: bool,
    /// Texels along a side of each of the sun's maps: a power of two from 256 to 4096. A lamp's have a
    /// quarter as many. A small viewport gets fewer, since it could not show more.
    pub resolution: u32,
    /// How many metres ahead of the camera the sun's shadows reach. The shorter, the finer they all are.
    pub distance: f32,
}

impl ShadowSettings {
    /// No shadows.
    pub const OFF: Self = Self { enabled: false, resolution: 2048, distance: 1200.0 };

    pub(crate) fn check(&self) -> Result<(), Error> {
        if !(self.resolution.is_power_of_two() && (256..=4096).contains(&self.resolution)) {
            return Err(Error::InvalidSetting(
                "the shadow resolution must be a power of two from 256 to 4096",
            ));
        }
        if !(1e-6..=1e7).contains(&self.distance) {
            return Err(Error::InvalidSetting("the shadow distance must be from a micrometre to 10,000 km"));
        }
        Ok(())
    }
}

impl Default for ShadowSettings {
    fn default() -> Self {
        Self { enabled: true, ..Self::OFF }
    }
}
