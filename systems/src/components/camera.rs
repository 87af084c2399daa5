use glam::Vec2;

use crate::{Layers, Texture, TextureHandle};

/// Looks along -Z of its entity's transform, ignoring scale. Every camera that is not hidden is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The lens. Its aspect ratio is the viewport's.
    pub projection: Projection,
    /// Multiplies light before the tone map. At 1, white under a sun of about 3 lux is white.
    pub exposure: f32,
    /// The part of the target that it fills.
    pub viewport: Viewport,
    /// Where viewports overlap, the higher order is on top.
    pub order: i32,
    /// The layers that it sees.
    pub layers: Layers,
    /// A texture to draw into instead of the renderer's target, for a screen in the world. Make it with
    /// [`Texture::screen`].
    pub target: Option<TextureHandle>,
}

impl Camera {
    /// A perspective camera with a vertical field of view in radians.
    pub fn perspective(vertical_fov: f32) -> Self {
        Self { projection: Projection::Perspective { vertical_fov, near: 0.1 }, ..Self::default() }
    }

    /// An orthographic camera that shows `height` metres, out to `far` metres.
    pub fn orthographic(height: f32, far: f32) -> Self {
        Self { projection: Projection::Orthographic { height, near: 0.0, far }, ..Self::default() }
    }
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            projection: Projection::Perspective { vertical_fov: 60f32.to_radians(), near: 0.1 },
            exposure: 1.0,
            viewport: Viewport::FULL,
            order: 0,
            layers: Layers::ALL,
            target: None,
        }
    }
}

impl Texture {
    /// A black texture for a [`Camera::target`]. A size that no texture may have is refused when it is added.
    pub fn screen(width: u32, height: u32) -> Self {
        let texels = Self::validate_size(width, height).map_or(0, |()| width as usize * height as usize);
        Self::color(width, height, [0, 0, 0, 255].repeat(texels))
    }
}

/// A camera's lens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Sees from `near` to infinity.
    Perspective {
        /// Radians, between 0 and π.
        vertical_fov: f32,
        /// Metres, above 0.
        near: f32,
    },
    /// Sees a box.
    Orthographic {
        /// Metres from the bottom of the picture to the top.
        height: f32,
        /// Metres to the front of the box.
        near: f32,
        /// Metres to the back of the box, above `near`.
        far: f32,
    },
}

/// A rectangle in fractions of the target, from its top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// The top left corner.
    pub min: Vec2,
    /// The bottom right corner.
    pub max: Vec2,
}

impl Viewport {
    /// The whole target.
    pub const FULL: Self = Self { min: Vec2::ZERO, max: Vec2::ONE };
}
