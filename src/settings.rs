use glam::UVec2;
use mastaba_systems::TextureFormat;

use crate::{Effects, Error, Gpu, ShadowSettings};

/// How frames are drawn. Any of it may change between any two frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// The target in pixels. While a side is 0, changes are taken in and nothing is drawn.
    pub size: UVec2,
    /// Cameras draw at this multiple of the target's size, from 0.25 to 2, and are resampled to it.
    pub render_scale: f32,
    /// Samples in a pixel.
    pub msaa: Msaa,
    /// What may be left undrawn. It never changes the picture.
    pub culling: Culling,
    /// How many pixels a simplified mesh may stray from the full one. 0 is full detail.
    pub lod_error: f32,
    /// Which rasteriser draws the triangles.
    pub raster: Raster,
    /// Whether and how finely lights cast shadows.
    pub shadows: ShadowSettings,
    /// What is done to the picture besides lighting it.
    pub effects: Effects,
    /// How light becomes screen colours.
    pub tone_map: ToneMap,
    /// How many frames the GPU may be working on.
    pub frames_in_flight: FramesInFlight,
    /// Room to make ahead of time for textures that will stream in.
    pub texture_reserve: Option<TextureReserve>,
    /// How a window's pictures meet the screen. One that the window lacks gives way to the nearest it has.
    pub present_mode: wgpu::PresentMode,
    /// What to show in place of the lit scene.
    pub debug: DebugView,
}

impl Settings {
    /// The defaults, at a size in pixels.
    pub fn sized(width: u32, height: u32) -> Self {
        Self { size: UVec2::new(width, height), ..Self::default() }
    }

    /// The size at which a camera that fills the target draws.
    pub fn render_size(&self) -> UVec2 {
        self.scaled(self.size)
    }

    pub(crate) fn scaled(&self, size: UVec2) -> UVec2 {
        (size.as_dvec2() * f64::from(self.render_scale)).round().as_uvec2().max(size.min(UVec2::ONE))
    }

    pub(crate) fn check(&self, gpu: &Gpu) -> Result<(), Error> {
        if !(0.25..=2.0).contains(&self.render_scale) {
            return Err(Error::InvalidSetting("the render scale must be from 0.25 to 2"));
        }
        gpu.check(&Self { size: self.size.max(self.render_size()), ..*self })
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: UVec2::new(1280, 720),
            render_scale: 1.0,
            msaa: Msaa::default(),
            culling: Culling::default(),
            lod_error: 1.0,
            raster: Raster::default(),
            shadows: ShadowSettings::default(),
            effects: Effects::default(),
            tone_map: ToneMap::default(),
            frames_in_flight: FramesInFlight::default(),
            texture_reserve: None,
            present_mode: wgpu::PresentMode::AutoVsync,
            debug: DebugView::default(),
        }
    }
}

/// GPU memory to set aside for textures. A driver holds up frames while it allocates much, so a game that streams
/// textures has that done while it loads. More can still be added.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureReserve {
    /// The format that they will have.
    pub format: TextureFormat,
    /// Their size in all, mips included.
    pub bytes: u64,
}

/// Samples in a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Msaa {
    /// One, in the middle.
    X1 = 1,
    /// Four, which smooths edges.
    #[default]
    X4 = 4,
}

/// What may be left undrawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Culling {
    /// Nothing.
    Off,
    /// What is outside the view.
    Frustum,
    /// That, and what is hidden behind something else.
    #[default]
    Occlusion,
}

/// Which rasteriser draws the triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Raster {
    /// Whichever suits the adapter. The choice is the same on every run.
    #[default]
    Auto,
    /// Multi-draw-indirect alone. It works on every supported device.
    Hardware,
    /// Compute for tiny triangles and the hardware for the rest. It needs 64-bit atomics.
    Split,
    /// Compute alone. It needs 64-bit atomics.
    Compute,
}

/// How light becomes screen colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToneMap {
    /// Light above 1 is clipped, and an unlit surface shows exactly its base colour.
    None,
    /// Khronos PBR Neutral, which keeps base colours true.
    #[default]
    Neutral,
    /// A film-like curve with more contrast.
    Aces,
}

/// How many frames the GPU may be working on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FramesInFlight {
    /// The least latency.
    One = 1,
    /// The most frames a second.
    #[default]
    Two = 2,
}

/// What to show in place of the lit scene. Only opaque and cut-out surfaces appear.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DebugView {
    /// The lit scene. This costs nothing.
    #[default]
    Off,
    /// This level of the depth pyramid, or its last, with near as white. It needs [`Culling::Occlusion`].
    Pyramid(u32),
    /// Instances that phase one drew in green, and those that phase two added in red.
    Phases,
    /// Levels of detail, from red for the finest through yellow, green and blue.
    Lod,
    /// A colour for each cluster.
    Clusters,
    /// What the hardware rasterised in blue, and what compute did in red.
    Rasteriser,
    /// What each camera culls from where it stood when this was chosen, while it moves on: possibly
    /// visible in green, occluded in red, and outside that view in grey.
    FrozenCulling,
}
