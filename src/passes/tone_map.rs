//! Maps a camera's light to screen colours, in its viewport of the picture.

use bytemuck::{Pod, Zeroable};

use crate::{
    camera::{Context, Shading},
    gpu::{Buffer, Kernel, Memory, Recorder, Resources, Texture, Workgroups},
    shaders::{Shader, wgsl},
};

pub(crate) static TONE_MAP_SHADER: Shader = Shader::new("tone map", &[wgsl!(lists resolve glow tone_map)]);

static TONE_MAP: Kernel = Kernel { shader: &TONE_MAP_SHADER, entry: "tone_map" };

/// `Tone` in `tone_map.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ToneUniform {
    corner: [u32; 2],
    curve: u32,
    unused: u32,
}

pub(crate) struct ToneMapping {
    tone: Buffer,
}

impl ToneMapping {
    pub fn new(memory: &Memory) -> Self {
        Self { tone: memory.uniform::<ToneUniform>("tone") }
    }

    pub fn prepare(&self, recorder: &mut Recorder<'_>, context: &Context<'_>) {
        let (corner, curve) = (context.area.corner.into(), context.shot.settings.tone_map as u32);
        recorder.write(&self.tone, 0, &[ToneUniform { corner, curve, unused: 0 }]);
    }

    pub(super) fn record(&self, recorder: &mut Recorder<'_>, shading: Shading<'_>, picture: &Texture) {
        recorder.begin("tone map");
        let resources: [&dyn Resources; 3] = [&("tone", &*self.tone), &("picture", &picture.view), &shading];
        let size = Workgroups::Covering(shading.camera.area.size, [16, 8]);
        recorder.dispatch(&TONE_MAP, shading.variant(), &resources, size);
    }
}
