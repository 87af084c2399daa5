use glam::Vec2;

/// Put on a camera's entity, it has every frame's report say what is in these places.
///
/// Places are in pixels of the camera's target from its top left corner, as a cursor's position is, whatever
/// the viewport and the render scale. Blended surfaces are seen through.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Queries {
    /// Each is answered in [`ViewReport::picks`](crate::ViewReport::picks).
    pub picks: Vec<Vec2>,
    /// Each is answered in [`ViewReport::regions`](crate::ViewReport::regions).
    pub regions: Vec<Region>,
}

impl Queries {
    /// The most picks for one camera.
    pub const MAX_PICKS: usize = 65_536;
    /// The most regions for one camera.
    pub const MAX_REGIONS: usize = 256;

    /// Asks what is under one place.
    pub fn pick(place: impl Into<Vec2>) -> Self {
        Self { picks: vec![place.into()], ..Self::default() }
    }

    /// Asks what is in one region.
    pub fn region(region: Region) -> Self {
        Self { regions: vec![region], ..Self::default() }
    }
}

/// The pixels whose middles are in a rectangle. What lies outside the viewport is left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    /// The top left corner.
    pub min: Vec2,
    /// The bottom right corner.
    pub max: Vec2,
}

impl Region {
    /// The whole viewport, for each entity's coverage.
    pub const ALL: Self = Self { min: Vec2::ZERO, max: Vec2::INFINITY };

    /// The rectangle with these two opposite corners, such as the ends of a drag.
    pub fn between(a: impl Into<Vec2>, b: impl Into<Vec2>) -> Self {
        let (a, b) = (a.into(), b.into());
        Self { min: a.min(b), max: a.max(b) }
    }
}
