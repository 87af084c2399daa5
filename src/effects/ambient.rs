//! Ambient occlusion, at half size. The shading enlarges it for each surface.

use glam::UVec2;
use wgpu::{BindingResource, TextureFormat};

use super::{divided, over, target};
use crate::{
    camera::Shading,
    gpu::{Kernel, Memory, Recorder, Resources, Texture},
    shaders::{self, Shader, wgsl},
};

pub(super) static SHADER: Shader =
    Shader::new("ambient occlusion", &[shaders::VIEW, wgsl!(samples screen ambient_lookup ambient)]);

pub(super) struct AmbientOcclusion {
    distances: Texture,
    horizons: Texture,
    pub map: Texture,
}

impl AmbientOcclusion {
    pub fn new(memory: &Memory, size: UVec2) -> Self {
        let half = divided(size, 2);
        Self {
            distances: target(memory, "distances", half, TextureFormat::R32Float),
            horizons: target(memory, "horizons", half, TextureFormat::Rg32Uint),
            map: target(memory, "ambient occlusion", half, TextureFormat::Rg32Float),
        }
    }

    pub fn record(&self, recorder: &mut Recorder<'_>, shading: Shading<'_>) {
        recorder.begin("ambient occlusion");
        let resources: [&dyn Resources; 2] = [self, &shading];
        for entry in ["halve_depth", "find_horizons", "smooth_horizons"] {
            recorder.dispatch(
                &Kernel { shader: &SHADER, entry },
                shading.variant(),
                &resources,
                over(&self.map),
            );
        }
    }
}

impl Resources for AmbientOcclusion {
    fn resource(&self, name: &str) -> Option<BindingResource<'_>> {
        match name {
            "distances" | "distances_out" => Some(self.distances.binding()),
            "horizons" | "horizons_out" => Some(self.horizons.binding()),
            "ambient_map_out" => Some(self.map.binding()),
            _ => None,
        }
    }
}
