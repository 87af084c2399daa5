use std::{ops::RangeInclusive, sync::Arc};

use crate::MaterialError;

/// A shader of the host's, with one material's parameters. `mastaba::CustomShader::with` makes one.
#[derive(Clone, Debug, PartialEq)]
pub struct Custom {
    /// The shader.
    pub code: Arc<ShaderCode>,
    /// The bytes of its `Parameters`.
    pub parameters: Vec<u8>,
    /// The farthest that `displace` moves a vertex, in the mesh's units. Longer moves are cut to this.
    pub reach: Option<f32>,
}

/// WGSL that has passed the renderer's checks, ready to be joined with its own.
#[doc(hidden)]
#[derive(Debug, PartialEq)]
pub struct ShaderCode {
    /// Never 0, and no two share one.
    pub id: u32,
    pub wgsl: String,
    /// Without and with the padding that WGSL puts at the end of a struct.
    pub parameter_bytes: RangeInclusive<usize>,
    pub shades: bool,
    pub displaces: bool,
}

impl Custom {
    /// The same with a [`reach`](Self::reach), which a shader that displaces must have.
    pub fn reaching(self, reach: f32) -> Self {
        Self { reach: Some(reach), ..self }
    }

    pub(super) fn validate(&self) -> Result<(), MaterialError> {
        let (given, wanted) = (self.parameters.len(), &self.code.parameter_bytes);
        if !wanted.contains(&given) {
            return Err(MaterialError::ParameterSize { given, wanted: *wanted.end() });
        }
        if self.code.displaces && !self.reach.is_some_and(|reach| reach.is_finite() && reach >= 0.0) {
            return Err(MaterialError::NoReach);
        }
        Ok(())
    }
}
