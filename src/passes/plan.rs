//! The small steps between passes: summing counts into places, and sizing the next dispatch.

use crate::{
    gpu::{Kernel, Recorder, Resources, Workgroups},
    shaders::{Shader, wgsl},
    view::Stage,
};

pub(crate) static PLAN_SHADER: Shader = Shader::new("plan", &[wgsl!(scene view lists prefix scan plan)]);

static PLAN: Kernel = Kernel { shader: &PLAN_SHADER, entry: "plan" };
static SCAN_VALUES: Kernel = Kernel { shader: &PLAN_SHADER, entry: "scan_values" };
static SCAN_BLOCKS: Kernel = Kernel { shader: &PLAN_SHADER, entry: "scan_blocks" };
static SCAN_BLOCKS_AND_PLAN: Kernel = Kernel { shader: &PLAN_SHADER, entry: "scan_blocks_and_plan" };

/// Sizes every planned dispatch from the lists as they now stand.
pub(super) fn size_dispatches(recorder: &mut Recorder<'_>, stage: Stage<'_>) {
    recorder.dispatch(&PLAN, stage.view.variant, &stage, Workgroups::Row(1));
}

/// Gives each listed group's clusters their places, and then sizes the dispatches too.
///
/// `blocks` is a workgroup for each [`PREFIX_BLOCK`](crate::shaders::PREFIX_BLOCK) counts.
pub(super) fn place_clusters(recorder: &mut Recorder<'_>, stage: Stage<'_>, blocks: Workgroups<'_>) {
    recorder.dispatch(&SCAN_VALUES, stage.view.variant, &stage, blocks);
    recorder.dispatch(&SCAN_BLOCKS_AND_PLAN, stage.view.variant, &stage, Workgroups::Row(1));
}

/// Gives the triangles for the hardware their places in the index buffer.
pub(super) fn place_triangles(recorder: &mut Recorder<'_>, stage: Stage<'_>, blocks: Workgroups<'_>) {
    let resources: &dyn Resources = &("prefix", &*stage.lists.triangle_prefix);
    recorder.dispatch(&SCAN_VALUES, stage.view.variant, resources, blocks);
    recorder.dispatch(&SCAN_BLOCKS, stage.view.variant, resources, Workgroups::Row(1));
}
