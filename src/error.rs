use glam::UVec2;
use mastaba_systems::sync::SyncError;

/// Why a call failed.
///
/// Unless [`is_fatal`](Self::is_fatal), the renderer goes on and has lost no change. The world and the
/// assets survive any error, and a new renderer draws them again.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No GPU or software driver was found.
    #[error(
        "no graphics adapter found: install your GPU's Vulkan driver, or the software driver lavapipe \
         (the package mesa-vulkan-drivers on Debian, Ubuntu and Fedora)"
    )]
    NoAdapter,
    /// The adapter or the device lacks something.
    #[error("this GPU lacks {0}")]
    Unsupported(String),
    /// A setting is out of range.
    #[error("{0}")]
    InvalidSetting(&'static str),
    /// The target is larger than the device or the renderer allows.
    #[error("a target of {}x{} is too large: a side may have at most {limit} pixels", .size.x, .size.y)]
    TargetTooLarge {
        /// What was asked for.
        size: UVec2,
        /// The longest side allowed.
        limit: u32,
    },
    /// The world cannot be drawn as it is.
    #[error(transparent)]
    World(#[from] SyncError),
    /// Something is left out because the GPU has no room for it. It appears once room is freed.
    #[error("{0}")]
    DoesNotFit(String),
    /// A frame has more geometry in view than the GPU's lists can hold, so it was not shown.
    #[error("a frame needs more than {limit} {what}: raise the LOD error or turn culling on")]
    FrameTooLarge {
        /// Which list.
        what: &'static str,
        /// The most that it can hold.
        limit: u32,
    },
    /// A window cannot be drawn to. Each later frame tries again.
    #[error("cannot draw to the window: {0}")]
    Window(String),
    /// The host dropped or held back an encoder that an inline renderer had recorded into.
    #[error(
        "a frame was recorded into an encoder that was not submitted, so its changes never reached the GPU"
    )]
    FrameNotSubmitted,
    /// The device is gone: it was reset, removed or destroyed.
    #[error("the GPU device was lost")]
    DeviceLost,
    /// The driver has no memory left.
    #[error("the GPU is out of memory")]
    OutOfMemory,
    /// wgpu refused the renderer's work.
    #[error("the GPU refused a frame: {0}")]
    Rejected(String),
    /// A hook, or other code that records frames, panicked.
    #[error("drawing a frame panicked: {0}")]
    Panicked(String),
}

impl Error {
    /// Whether the renderer has stopped, so that every later call returns this error again.
    pub fn is_fatal(&self) -> bool {
        matches!(
            self,
            Self::FrameNotSubmitted
                | Self::DeviceLost
                | Self::OutOfMemory
                | Self::Rejected(_)
                | Self::Panicked(_)
        )
    }
}
