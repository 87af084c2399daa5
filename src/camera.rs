//! What the render side keeps for each camera.

use glam::UVec2;
use hecs::Entity;
use mastaba_systems::packet::PlacedCamera;

use crate::{
    gpu::Recorder,
    passes::{Shade, ToneMapping},
    scene::Scene,
    shot::Shot,
    view::{Lens, Lists, Request, View},
};

/// A rectangle of the picture, in pixels.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Area {
    pub corner: UVec2,
    pub size: UVec2,
}

impl Area {
    /// Viewports that meet share an edge exactly. `None` if no pixel is left.
    pub fn of(camera: &PlacedCamera, target: UVec2) -> Option<Self> {
        let viewport = camera.camera.viewport;
        let [corner, end] =
            [viewport.min, viewport.max].map(|at| (at * target.as_vec2()).round().as_uvec2().min(target));
        end.cmpgt(corner).all().then(|| Self { corner, size: end - corner })
    }
}

pub(crate) struct CameraView {
    pub entity: Entity,
    pub area: Area,
    pub view: View,
    pub shade: Shade,
    pub tone_mapping: ToneMapping,
}

impl CameraView {
    pub fn new(
        recorder: &Recorder<'_>,
        scene: &Scene,
        shot: &Shot,
        camera: &PlacedCamera,
        area: Area,
    ) -> Self {
        Self {
            entity: camera.entity,
            area,
            view: View::new(recorder.gpu, recorder.memory, scene, request(shot, camera, area)),
            shade: Shade::new(recorder.memory, area.size),
            tone_mapping: ToneMapping::new(recorder.memory),
        }
    }

    /// Follows a change of size, and writes this frame's constants.
    pub fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        scene: &Scene,
        lists: &mut Lists,
        shot: &Shot,
        camera: &PlacedCamera,
        area: Area,
    ) {
        if area.size != self.area.size {
            self.shade = Shade::new(recorder.memory, area.size);
        }
        self.area = area;
        self.view.prepare(recorder, scene, lists, request(shot, camera, area));
        self.shade.prepare(recorder, shot, camera);
        self.tone_mapping.prepare(recorder, area.corner, shot.settings.tone_map);
    }
}

fn request(shot: &Shot, camera: &PlacedCamera, area: Area) -> Request {
    let settings = &shot.settings;
    Request {
        lens: Lens { eye: camera.position, rotation: camera.rotation, projection: camera.camera.projection },
        size: area.size,
        msaa: settings.msaa,
        culling: settings.culling,
        raster: settings.raster,
        lod_error: settings.lod_error,
        ids: true,
        layers: camera.camera.layers.0,
        excluded: 0,
    }
}
