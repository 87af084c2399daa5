//! Bloom. The tone map adds the glow that is made here.

use glam::UVec2;

use super::{divided, over, target};
use crate::{
    camera::Shading,
    gpu::{Kernel, Memory, Recorder, Resources, Texture},
    passes::Shade,
    shaders::{GLOW_PIXELS, Shader, Variant, wgsl},
};

pub(super) static SHADER: Shader = Shader::new("bloom", &[wgsl!(resolve glow bloom)]);

/// Levels are halved until they are no higher than this, so the glow reaches about as far at any size.
const COARSEST_HEIGHT: u32 = 24;

pub(super) struct Bloom {
    /// From fine to coarse. There are at least two.
    levels: Vec<Texture>,
    /// Each level but the first and the last, mixed with all that are coarser.
    merged: Vec<Texture>,
}

impl Bloom {
    pub fn new(memory: &Memory, size: UVec2) -> Self {
        let size_of = |level: usize| divided(size, GLOW_PIXELS << level);
        let texture = |level| target(memory, "bloom", size_of(level), Shade::FORMAT);
        let last = 1 + (1..).take_while(|&level| size_of(level).y > COARSEST_HEIGHT).count();
        Self { levels: (0..=last).map(texture).collect(), merged: (1..last).map(texture).collect() }
    }

    /// The finest level is free again by the time the result is ready.
    pub fn glow(&self) -> &Texture {
        &self.levels[0]
    }

    pub fn record(&self, recorder: &mut Recorder<'_>, shading: Shading<'_>) {
        recorder.begin("bloom");
        let mut run = |entry, inputs: &dyn Resources, output: &Texture| {
            let resources: [&dyn Resources; 3] =
                [inputs, &("level_out", &output.view), &shading.camera.effects];
            recorder.dispatch(&Kernel { shader: &SHADER, entry }, Variant::empty(), &resources, over(output));
        };
        run("gather_glow", &shading, &self.levels[0]);
        for [finer, coarser] in self.levels.array_windows() {
            run("shrink_glow", &("finer", &finer.view), coarser);
        }
        let mut coarser = &self.levels[self.levels.len() - 1];
        for (finer, merged) in self.levels[1..].iter().zip(&self.merged).rev() {
            run(
                "merge_glow",
                &[&("finer", &finer.view) as &dyn Resources, &("coarser", &coarser.view)],
                merged,
            );
            coarser = merged;
        }
        run("finish_glow", &("coarser", &coarser.view), self.glow());
    }
}
