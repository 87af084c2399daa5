//! Maps a camera's light to screen colours, in its viewport of the picture.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use crate::{
    ToneMap,
    gpu::{Buffer, Kernel, Memory, Recorder, Resources, Texture, Workgroups},
    shaders,
    view::Stage,
};

static TONE_MAP: Kernel = Kernel { shader: &shaders::TONE_MAP, entry: "tone_map" };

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

    pub fn prepare(&self, recorder: &mut Recorder<'_>, corner: UVec2, curve: ToneMap) {
        recorder.write(
            &self.tone,
            0,
            &[ToneUniform { corner: corner.into(), curve: curve as u32, unused: 0 }],
        );
    }

    pub(super) fn record(
        &self,
        recorder: &mut Recorder<'_>,
        stage: Stage<'_>,
        radiance: &Texture,
        picture: &Texture,
    ) {
        recorder.begin("tone map");
        let resources: [&dyn Resources; 4] =
            [&("tone", &*self.tone), &("radiance", &radiance.view), &("picture", &picture.view), &stage];
        recorder.dispatch(
            &TONE_MAP,
            stage.view.variant,
            &resources,
            Workgroups::Covering(radiance.size, [16, 8]),
        );
    }
}
