//! Lists the clusters that a phase draws. `cull.wgsl` tells how.

use glam::UVec2;

use super::plan::{place_clusters, size_dispatches};
use crate::{
    gpu::{Kernel, Recorder, Workgroups},
    shaders::{self, GROUP_LANES, PREFIX_BLOCK, Shader, wgsl},
    view::{Phase, Planned, Stage},
};

pub(crate) static CULL_SHADER: Shader =
    Shader::new("cull", &[shaders::VIEW, wgsl!(prefix occlusion cull_tests detail cull)]);

static GROUPS: Kernel = Kernel { shader: &CULL_SHADER, entry: "cull_groups" };
static INSTANCES: Kernel = Kernel { shader: &CULL_SHADER, entry: "cull_instances" };
static CLUSTERS: Kernel = Kernel { shader: &CULL_SHADER, entry: "cull_clusters" };

pub(super) fn record(recorder: &mut Recorder<'_>, stage: Stage<'_>) {
    recorder.begin(if stage.phase == Phase::Early { "cull early" } else { "cull late" });
    let (lists, variant) = (stage.lists, stage.view.variant);
    // An empty scene still resets the lists.
    let sightings = UVec2::new(stage.scene.totals.groups.max(1), stage.view.lens_count());

    recorder.dispatch(&GROUPS, variant, &stage, Workgroups::Covering(sightings, [GROUP_LANES, 1]));
    size_dispatches(recorder, stage);
    recorder.dispatch(&INSTANCES, variant, &stage, lists.planned(Planned::Groups));
    place_clusters(recorder, stage, Workgroups::Folded(sightings.element_product().div_ceil(PREFIX_BLOCK)));
    recorder.dispatch(&CLUSTERS, variant, &stage, lists.planned(Planned::Clusters));
    size_dispatches(recorder, stage);
}
