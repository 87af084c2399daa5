//! Maps a camera's light to screen colours, in its viewport of the picture.

use bytemuck::{Pod, Zeroable};
use wgpu::BindingResource;

use crate::{
    DebugView,
    camera::{Context, Shading},
    gpu::{Buffer, Kernel, Memory, Recorder, Resources, Texture, Workgroups},
    shaders::{Shader, wgsl},
};

pub(crate) static TONE_MAP_SHADER: Shader =
    Shader::new("tone map", &[wgsl!(lists resolve glow viewport tone_map)]);

static TONE_MAP: Kernel = Kernel { shader: &TONE_MAP_SHADER, entry: "tone_map" };
static TONE_MAP_SCALED: Kernel = Kernel { shader: &TONE_MAP_SHADER, entry: "tone_map_scaled" };

/// `Viewport` in `viewport.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ViewportUniform {
    corner: [u32; 2],
    size: [u32; 2],
    curve: u32,
    pyramid_level: u32,
}

pub(crate) struct ToneMapping {
    viewport: Buffer,
}

impl ToneMapping {
    pub fn new(memory: &Memory) -> Self {
        Self { viewport: memory.uniform::<ViewportUniform>("viewport") }
    }

    pub fn prepare(&self, recorder: &mut Recorder<'_>, context: &Context<'_>) {
        let settings = &context.shot.settings;
        let uniform = ViewportUniform {
            corner: context.area.corner.into(),
            size: context.area.size.into(),
            curve: settings.tone_map as u32,
            pyramid_level: if let DebugView::Pyramid(level) = settings.debug { level } else { 0 },
        };
        recorder.write(&self.viewport, 0, &[uniform]);
    }

    pub(super) fn record(&self, recorder: &mut Recorder<'_>, shading: Shading<'_>, picture: &Texture) {
        recorder.begin("tone map");
        let size = shading.camera.area.size;
        let kernel = if size == shading.camera.view.request.size { &TONE_MAP } else { &TONE_MAP_SCALED };
        let resources: [&dyn Resources; 2] = [&("picture", &picture.view), &shading];
        recorder.dispatch(kernel, shading.variant(), &resources, Workgroups::Covering(size, [16, 8]));
    }
}

impl Resources for ToneMapping {
    fn resource(&self, name: &str) -> Option<BindingResource<'_>> {
        (name == "viewport").then(|| self.viewport.as_entire_binding())
    }
}
