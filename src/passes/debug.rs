//! Paints a [`DebugView`] over a camera's viewport, from its ids.

use glam::{DVec3, Vec3};

use super::{Line, find_surfaces};
use crate::{
    Culling, DebugView, Projection,
    camera::{Context, Shading},
    gpu::{Kernel, Recorder, Resources, Texture, Workgroups},
    scene::Scene,
    shaders::{self, Shader, wgsl},
    view::{Lists, Request, View},
};

pub(crate) static DEBUG_SHADER: Shader =
    Shader::new("debug", &[shaders::VIEW, shaders::TRIANGLE, wgsl!(samples screen viewport debug)]);

/// How far the outline of a frozen perspective view reaches.
const OUTLINE_METRES: f32 = 20.0;

#[derive(Default)]
pub(crate) struct Debugging {
    shown: DebugView,
    /// It culls and rasterises from where the camera was, only for its verdicts.
    pub frozen: Option<View>,
}

impl Debugging {
    pub fn prepare(&mut self, recorder: &mut Recorder<'_>, lists: &mut Lists, context: &Context<'_>) {
        self.shown = if context.camera.target == 0 { context.shot.settings.debug } else { DebugView::Off };
        self.frozen.take_if(|_| self.shown != DebugView::FrozenCulling);
        if self.shown == DebugView::FrozenCulling {
            let (scene, live) = (context.scene, context.request);
            let frozen =
                self.frozen.get_or_insert_with(|| View::new(recorder.gpu, recorder.memory, scene, live));
            frozen.prepare(recorder, scene, lists, Request { lens: frozen.request.lens, ..live });
        }
    }

    /// The edges of the frozen view.
    pub fn outline(&self) -> impl Iterator<Item = Line> {
        self.frozen.iter().flat_map(|view| {
            let Request { lens, size, .. } = view.request;
            let [near, far] = match lens.projection {
                Projection::Perspective { near, .. } => [near, near + OUTLINE_METRES],
                Projection::Orthographic { near, far, .. } => [near, far],
            };
            let place = |corner: DVec3| {
                let (pixel, distance) = (lens.pixel_size(size), if corner.z == 0.0 { near } else { far });
                let across =
                    (corner.as_vec3().truncate() - 0.5) * size.as_vec2() * (pixel.x * distance + pixel.y);
                lens.eye + (lens.rotation * across.extend(-distance)).as_dvec3()
            };
            Line::edges(place, Vec3::new(1.0, 1.0, 0.0))
        })
    }

    pub(super) fn cull_frozen_view(&self, recorder: &mut Recorder<'_>, scene: &Scene, lists: &Lists) {
        if let Some(view) = &self.frozen {
            recorder.as_one_pass("frozen view", |recorder| _ = find_surfaces(recorder, scene, lists, view));
        }
    }

    pub(super) fn record(&self, recorder: &mut Recorder<'_>, shading: Shading<'_>, picture: &Texture) {
        let camera = shading.camera;
        let entry = match self.shown {
            DebugView::Off => return,
            DebugView::Pyramid(_) if camera.view.request.culling != Culling::Occlusion => return,
            DebugView::Pyramid(_) => "show_pyramid",
            DebugView::Phases => "show_phases",
            DebugView::Lod => "show_levels",
            DebugView::Clusters => "show_clusters",
            DebugView::Rasteriser => "show_rasterisers",
            DebugView::FrozenCulling => "show_verdicts",
        };
        recorder.begin("debug view");
        let verdicts = &self.frozen.as_ref().unwrap_or(&camera.view).bits;
        let resources: [&dyn Resources; 3] =
            [&("verdicts", &**verdicts), &("picture", &picture.view), &shading];
        let size = Workgroups::Covering(camera.area.size, [8, 8]);
        recorder.dispatch(&Kernel { shader: &DEBUG_SHADER, entry }, shading.variant(), &resources, size);
    }
}
