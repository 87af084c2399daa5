//! Finds a custom shader's mistakes while it is still alone, so that they have the host's line numbers.

use std::error::Error;

use naga::{
    Module, Span,
    valid::{Capabilities, ModuleInfo, ShaderStages, ValidationFlags, Validator},
};

use super::{ShaderError, parameters::Parameters};
use crate::shaders::wgsl;

const INTERFACE: &str = wgsl!(custom_interface);
/// What the code that is appended to a shader declares or calls.
const RESERVED: [&str; 7] = [
    "custom_look",
    "custom_offset",
    "custom_material",
    "custom_point",
    "custom_standard",
    "custom_vertex",
    "parameter_word",
];

pub(super) struct Checked {
    pub parameters: Option<Parameters>,
    pub shades: bool,
    pub displaces: bool,
}

/// A place in the source, and what is wrong there.
pub(super) type Mistake = (Span, String);

pub(super) fn check(source: &str) -> Result<Checked, ShaderError> {
    let whole = format!("{source}\n{INTERFACE}");
    examine(&whole, source.len()).map_err(|(span, message)| {
        // What is left open at the end is noticed only in the text that follows.
        let offset = span.to_range().map_or(0, |range| range.start).min(source.trim_end().len());
        ShaderError { line: 1 + source[..offset].matches('\n').count() as u32, message }
    })
}

fn examine(whole: &str, own_length: usize) -> Result<Checked, Mistake> {
    let is_own = |span: &Span| span.to_range().is_some_and(|range| range.start < own_length);
    let module = naga::front::wgsl::parse_str(whole).map_err(|error| {
        let spans = || error.labels().map(|(span, _)| span);
        (spans().find(is_own).or(spans().next()).unwrap_or_default(), error.message().to_owned())
    })?;
    let info =
        Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).map_err(|error| {
            let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |&cause| cause.source());
            let innermost = error.spans().map(|(span, _)| *span).filter(is_own).last();
            (innermost.unwrap_or_default(), causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
        })?;
    if let Some(start) = RESERVED.iter().find_map(|name| whole.find(name)) {
        let message = format!("the names {} are the renderer's", RESERVED.join(", "));
        return Err((Span::new(start as u32, start as u32 + 1), message));
    }
    refuse_what_cannot_be_shared(&module, &info, whole)?;

    let parameters = Parameters::of(&module)?;
    let last = parameters.as_ref().map(|_| "Parameters");
    let shades = has_function(&module, "surface", &["SurfacePoint", "Look"], last, "Look")?;
    let displaces = has_function(&module, "displace", &["MeshVertex"], last, "vec3f")?;
    if !shades && !displaces {
        return Err((Span::UNDEFINED, "there is neither a `surface` nor a `displace` function".into()));
    }
    Ok(Checked { parameters, shades, displaces })
}

/// The functions run inside the renderer's own shaders, in any stage.
fn refuse_what_cannot_be_shared(module: &Module, info: &ModuleInfo, source: &str) -> Result<(), Mistake> {
    let globals = module.global_variables.iter().map(|(global, _)| module.global_variables.get_span(global));
    let overrides = module.overrides.iter().map(|(constant, _)| module.overrides.get_span(constant));
    if let Some(span) = globals.chain(overrides).next() {
        return Err((span, "a material can have no global `var` or `override`: use `Parameters`".into()));
    }
    if let Some(entry) = module.entry_points.first() {
        let start = source.find(&format!("fn {}", entry.name)).unwrap_or_default() as u32;
        return Err((Span::new(start, start + 1), "a material can have no entry point".into()));
    }
    let stages = ShaderStages::VERTEX | ShaderStages::FRAGMENT | ShaderStages::COMPUTE;
    match module.functions.iter().find(|&(function, _)| !info[function].available_stages.contains(stages)) {
        Some((function, _)) => Err((
            module.functions.get_span(function),
            "this function uses `discard`, a derivative or a barrier: use alpha and `uv_width`".into(),
        )),
        None => Ok(()),
    }
}

fn has_function(
    module: &Module,
    name: &str,
    arguments: &[&str],
    last_argument: Option<&str>,
    result: &str,
) -> Result<bool, Mistake> {
    let Some((handle, function)) = module.functions.iter().find(|(_, it)| it.name.as_deref() == Some(name))
    else {
        return Ok(false);
    };
    let name_of = |ty: naga::Handle<naga::Type>| match module.types[ty].inner {
        naga::TypeInner::Vector { size: naga::VectorSize::Tri, scalar: naga::Scalar::F32 } => "vec3f",
        _ => module.types[ty].name.as_deref().unwrap_or_default(),
    };
    let wanted: Vec<_> = arguments.iter().copied().chain(last_argument).collect();
    let takes_them =
        function.arguments.iter().map(|argument| name_of(argument.ty)).eq(wanted.iter().copied());
    if takes_them && function.result.as_ref().map(|it| name_of(it.ty)) == Some(result) {
        return Ok(true);
    }
    let message = format!("`{name}` must take ({}) and return {result}", wanted.join(", "));
    Err((module.functions.get_span(handle), message))
}
