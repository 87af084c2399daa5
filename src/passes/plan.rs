//! The small steps between passes: summing counts into places, and sizing the next dispatch.

use crate::{
    gpu::{Kernel, Recorder, Resources, Workgroups},
    shaders::{Shader, Variant, wgsl},
    view::Stage,
};

pub(crate) static PLAN_SHADER: Shader = Shader::new("plan", &[wgsl!(scene view lists prefix plan)]);
pub(crate) static SCAN_SHADER: Shader = Shader::new("scan", &[wgsl!(lists prefix scan)]);

static PLAN: Kernel = Kernel { shader: &PLAN_SHADER, entry: "plan" };
static SCAN_VALUES: Kernel = Kernel { shader: &SCAN_SHADER, entry: "scan_values" };
static SCAN_BLOCKS: Kernel = Kernel { shader: &SCAN_SHADER, entry: "scan_blocks" };

/// Sizes every planned dispatch from the lists as they now stand.
pub(super) fn size_dispatches(recorder: &mut Recorder<'_>, stage: Stage<'_>) {
    recorder.dispatch(&PLAN, stage.view.variant, &stage, Workgroups::Row(1));
}

/// `blocks` is a workgroup for each [`shaders::PREFIX_BLOCK`] counts.
pub(super) fn prefix_sum(recorder: &mut Recorder<'_>, prefix: &wgpu::Buffer, blocks: Workgroups<'_>) {
    let resources: &dyn Resources = &("prefix", prefix);
    recorder.dispatch(&SCAN_VALUES, Variant::empty(), resources, blocks);
    recorder.dispatch(&SCAN_BLOCKS, Variant::empty(), resources, Workgroups::Row(1));
}
