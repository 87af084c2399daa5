//! Generated scenes for tests, benchmarks and pictures. They need no files.
//!
//! ```
//! use mastaba_scenes::reference::{self, Options};
//!
//! let assets = mastaba_systems::Assets::new();
//! let mut town = reference::build("town", &assets, Options { size: 0.04, ..Options::default() })?;
//! town.seek(town.duration / 2.0);
//! # Ok::<(), reference::SceneError>(())
//! ```

mod crowd;
mod far_coplanar;
mod forest;
mod interior;
mod kit;
mod multitudes;
mod orrery;
mod pbr_sweep;
mod shadows;
mod statues;
mod terrain;
mod textured;
mod town;

use glam::DVec3;
use mastaba_systems::{AssetError, Assets, limits::MAX_COORDINATE};

use crate::Scene;
use kit::Stage;
use town::Hour;

type Builder = fn(Stage) -> Result<Scene, AssetError>;

const SCENES: &[(&str, Builder)] = &[
    ("town", |stage| town::build(stage, Hour::Afternoon)),
    ("town-night", |stage| town::build(stage, Hour::Night)),
    ("town-lamps", |stage| town::build(stage, Hour::Festival)),
    ("orrery", orrery::build),
    ("pbr-sweep", pbr_sweep::build),
    ("far-coplanar", far_coplanar::build),
    ("interior", interior::build),
    ("statues", statues::build),
    ("terrain", terrain::build),
    ("cubes", multitudes::cubes),
    ("field", multitudes::field),
    ("texture-wall", textured::wall),
    ("minification", textured::minification),
    ("forest", forest::build),
    ("shadows", shadows::build),
    ("crowd", crowd::build),
];

/// The names that [`build`] knows.
pub const NAMES: [&str; SCENES.len()] = {
    let mut names = [""; SCENES.len()];
    let mut i = 0;
    while i < names.len() {
        names[i] = SCENES[i].0;
        i += 1;
    }
    names
};

/// The largest [`Options::size`]. There, `cubes` nearly reaches the limit on instances.
pub const MAX_SIZE: f32 = 32.0;

/// How to vary a reference scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The same seed gives the same scene.
    pub seed: u64,
    /// Where the middle of the scene is.
    pub origin: DVec3,
    /// Scales the amount of content: above 0, and at most [`MAX_SIZE`].
    pub size: f32,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 1, origin: DVec3::ZERO, size: 1.0 }
    }
}

/// Why a reference scene could not be built.
#[derive(Debug, thiserror::Error)]
pub enum SceneError {
    /// The name is not in [`NAMES`].
    #[error("there is no scene named {0:?}; the scenes are {names}", names = NAMES.join(", "))]
    UnknownName(String),
    /// [`Options::size`] is out of range.
    #[error("a scene's size must be above 0 and at most {MAX_SIZE}, not {0}")]
    Size(f32),
    /// [`Options::origin`] is out of range.
    #[error("a scene's origin must be within {MAX_COORDINATE} m along each axis, not at {0}")]
    Origin(DVec3),
    /// The store refused an asset.
    #[error(transparent)]
    Asset(#[from] AssetError),
}

/// Generates the scene called `name`, at time 0, and adds what it needs to `assets`.
pub fn build(name: &str, assets: &Assets, options: Options) -> Result<Scene, SceneError> {
    let Some((_, builder)) = SCENES.iter().find(|scene| scene.0 == name) else {
        return Err(SceneError::UnknownName(name.to_owned()));
    };
    if !(options.size > 0.0 && options.size <= MAX_SIZE) {
        return Err(SceneError::Size(options.size));
    }
    if !options.origin.abs().cmple(DVec3::splat(MAX_COORDINATE)).all() {
        return Err(SceneError::Origin(options.origin));
    }
    Ok(builder(Stage::new(assets, options))?)
}
