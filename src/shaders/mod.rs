//! The WGSL, embedded. A shader is a list of files that are joined behind a prelude of constants.

mod prelude;
mod variant;

use std::sync::OnceLock;

pub(crate) use prelude::*;
pub(crate) use variant::Variant;

pub(crate) struct Shader {
    pub name: &'static str,
    files: &'static [&'static str],
    /// The switches that its files mention.
    switches: OnceLock<Variant>,
}

macro_rules! shaders {
    ($($name:ident = $($file:ident)+;)+) => {
        $(pub(crate) static $name: Shader = Shader {
            name: stringify!($name),
            files: &[$(include_str!(concat!("../../shaders/", stringify!($file), ".wgsl"))),+],
            switches: OnceLock::new(),
        };)+

        #[cfg(test)]
        static ALL: &[&Shader] = &[$(&$name),+];
    };
}

shaders! {
    SCATTER = scatter;
    REFIT = scene lists refit;
    SCAN = lists prefix scan;
    PLAN = scene view lists prefix plan;
    CLEAR = lists clear;
    CULL = scene geometry pose view lists prefix occlusion cull_tests detail cull;
    ROUTE = scene geometry pose view lists occlusion cull_tests triangle setup raster_none triangles;
    RASTER = scene geometry pose view lists occlusion cull_tests triangle setup textures maps cutout raster triangles;
    HANDOVER = scene view lists prefix handover;
    PREPASS = scene geometry pose view lists triangle textures maps cutout prepass;
    SHADE = scene geometry pose view lists triangle textures maps surface samples lighting resolve shade;
    TONE_MAP = lists resolve tone_map;
}

impl Shader {
    /// Drops the switches that make no difference to this shader, so that it is not compiled again for them.
    pub fn narrow(&self, variant: Variant) -> Variant {
        variant & *self.switches.get_or_init(|| Variant::mentioned_in(&self.files.concat()))
    }

    pub fn parse(&self, variant: Variant) -> Result<(naga::Module, naga::valid::ModuleInfo), String> {
        let body = self.files.concat();
        let source = constants() + &variant.declarations(&body) + &body;
        let module = naga::front::wgsl::parse_str(&source).map_err(|error| error.emit_to_string(&source))?;
        let mut validator = naga::valid::Validator::new(
            naga::valid::ValidationFlags::all(),
            naga::valid::Capabilities::all(),
        );
        let info = validator.validate(&module).map_err(|error| error.emit_to_string(&source))?;
        Ok((module, info))
    }
}

#[cfg(test)]
mod tests;
