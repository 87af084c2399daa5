//! Joins the custom shaders in use into the two functions that `custom.wgsl` calls.

use std::sync::Arc;

use mastaba_systems::ShaderCode;

use super::{check::Checked, rename::with_suffix};
use crate::gpu::Pipelines;

/// A set of custom shaders. The pipelines that hold its code go when it does.
pub(crate) struct Program {
    pub wgsl: String,
    pub pipelines: Pipelines,
    ids: Vec<u32>,
}

impl Program {
    pub fn new<'a>(shaders: impl IntoIterator<Item = &'a Arc<ShaderCode>>) -> Self {
        let mut shaders: Vec<_> = shaders.into_iter().collect();
        shaders.sort_unstable_by_key(|code| code.id);
        shaders.dedup_by_key(|code| code.id);
        let switch = |has: fn(&ShaderCode) -> bool, call: &str, arguments: &str, otherwise: &str| {
            let cases = shaders.iter().filter(|code| has(code)).map(|code| {
                format!("case {}u: {{ return {call}{}(material, {arguments}); }}\n", code.id, suffix(code.id))
            });
            let cases: String = cases.collect();
            format!("switch materials[material].shader {{\n{cases}default: {{ return {otherwise}; }} }}")
        };
        let look = switch(|code| code.shades, "custom_look", "point, standard", "standard");
        let offset = switch(|code| code.displaces, "custom_offset", "vertex", "vec3f(0.0)");
        let own: String = shaders.iter().map(|code| &*code.wgsl).collect();
        let wgsl = format!(
            "fn custom_look(material: u32, point: SurfacePoint, standard: Look) -> Look {{ {look} }}\n\
             fn custom_offset(material: u32, vertex: MeshVertex) -> vec3f {{ {offset} }}\n{own}"
        );
        Self { wgsl, pipelines: Pipelines::default(), ids: shaders.iter().map(|code| code.id).collect() }
    }

    pub fn newest_id(&self) -> Option<u32> {
        self.ids.last().copied()
    }

    pub fn has(&self, code: &ShaderCode) -> bool {
        self.ids.binary_search(&code.id).is_ok()
    }
}

/// A checked shader, with functions that fetch its parameters and call it.
pub(super) fn code(id: u32, source: &str, checked: &Checked) -> ShaderCode {
    let parameters = checked.parameters.as_ref().map_or("", |parameters| &parameters.value);
    let mut wgsl = format!("{source}\n");
    if checked.shades {
        wgsl += &format!(
            "fn custom_look(custom_material: u32, custom_point: SurfacePoint, custom_standard: Look) -> Look {{
                return surface(custom_point, custom_standard, {parameters});
            }}\n"
        );
    }
    if checked.displaces {
        wgsl += &format!(
            "fn custom_offset(custom_material: u32, custom_vertex: MeshVertex) -> vec3f {{
                return displace(custom_vertex, {parameters});
            }}\n"
        );
    }
    ShaderCode {
        id,
        wgsl: with_suffix(&wgsl, &suffix(id)),
        parameter_bytes: checked.parameters.as_ref().map_or(0..=0, |parameters| parameters.bytes.clone()),
        shades: checked.shades,
        displaces: checked.displaces,
    }
}

fn suffix(id: u32) -> String {
    format!("_of_shader_{id}")
}
