//! Materials that the host writes in WGSL.

mod check;
mod parameters;
mod program;
mod rename;

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use bytemuck::Pod;
use mastaba_systems::{Custom, ShaderCode};

pub(crate) use self::program::Program;

/// A material's `surface` and `displace` functions, checked and ready for any number of materials.
///
/// ```
/// use mastaba::{Assets, CustomShader, Material};
///
/// let stripes = CustomShader::new(
///     "struct Parameters { per_metre: f32 }
///      fn surface(point: SurfacePoint, standard: Look, parameters: Parameters) -> Look {
///          var look = standard;
///          look.roughness = step(0.5, fract(point.offset.y * parameters.per_metre));
///          return look;
///      }",
/// )?;
/// Assets::new().add_material(Material { custom: Some(stripes.with(&4.0f32)), ..Material::default() })?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct CustomShader(Arc<ShaderCode>);

/// A mistake in a custom shader.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct ShaderError {
    /// In the source as it was given, from 1.
    pub line: u32,
    /// What is wrong there.
    pub message: String,
}

impl CustomShader {
    /// Checks `source` at once, without a GPU. Each shader in use adds to the renderer's, so share them.
    pub fn new(source: &str) -> Result<Self, ShaderError> {
        static NEXT_ID: AtomicU32 = AtomicU32::new(1);
        let source = source.trim_start_matches('\u{feff}');
        let checked = check::check(source)?;
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Ok(Self(Arc::new(program::code(id, source, &checked))))
    }

    /// The shader with a value for its `Parameters`, or `&()` if it has none.
    pub fn with<P: Pod>(&self, parameters: &P) -> Custom {
        Custom { code: self.0.clone(), parameters: bytemuck::bytes_of(parameters).to_vec(), reach: None }
    }
}
