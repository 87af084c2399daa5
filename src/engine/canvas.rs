//! The picture, and the cameras that draw into it.

use glam::UVec2;
use wgpu::{LoadOp, TextureFormat, TextureUsages};

use crate::{
    camera::{Area, CameraView, Context},
    gpu::{Memory, Recorder, Texture},
    passes,
    scene::Scene,
    shot::Shot,
    view::Lists,
};

#[derive(Default)]
pub(super) struct Canvas {
    /// The cameras drawn this frame, in order.
    pub cameras: Vec<CameraView>,
    /// sRGB bytes. Compute cannot write to an sRGB format, so the tone map encodes them itself.
    pub picture: Option<Texture>,
    /// The viewports that the picture holds.
    painted: Vec<Area>,
}

impl Canvas {
    pub fn draw(&mut self, recorder: &mut Recorder<'_>, scene: &mut Scene, lists: &mut Lists, shot: &Shot) {
        self.prepare_cameras(recorder, scene, lists, shot);
        self.prepare_picture(recorder, shot.settings.size);
        if let Some(picture) = &self.picture {
            for camera in &self.cameras {
                passes::draw_camera(recorder, scene, lists, camera, picture);
            }
        }
    }

    pub fn pyramid_bytes(&self) -> u64 {
        self.cameras.iter().map(|camera| camera.pyramid_bytes()).sum()
    }

    /// Each camera keeps its own history for as long as it is drawn.
    fn prepare_cameras(
        &mut self,
        recorder: &mut Recorder<'_>,
        scene: &Scene,
        lists: &mut Lists,
        shot: &Shot,
    ) {
        let mut count = 0;
        for camera in &shot.cameras {
            let Some(area) = Area::of(camera, shot.settings.size) else { continue };
            let context = Context::new(scene, shot, camera, area);
            let known = self.cameras[count..].iter().position(|view| view.entity == camera.entity);
            let index = known.map(|index| count + index).unwrap_or_else(|| {
                self.cameras.push(CameraView::new(recorder, &context));
                self.cameras.len() - 1
            });
            self.cameras.swap(count, index);
            self.cameras[count].prepare(recorder, lists, &context);
            count += 1;
        }
        self.cameras.truncate(count);
    }

    fn prepare_picture(&mut self, recorder: &mut Recorder<'_>, size: UVec2) {
        if self.picture.as_ref().map(|picture| picture.size) != Some(size) {
            self.picture = (size.min_element() > 0).then(|| new_picture(recorder.memory, size));
            self.painted.clear();
        }
        let areas = self.cameras.iter().map(|camera| camera.area);
        let layout_changed = self.painted.is_empty() || !areas.clone().eq(self.painted.iter().copied());
        if let Some(picture) = self.picture.as_ref().filter(|_| layout_changed) {
            // What no viewport covers is black.
            recorder.render_pass(Some((&picture.view, LoadOp::Clear(wgpu::Color::BLACK))), None);
            self.painted.clear();
            self.painted.extend(areas);
        }
    }
}

fn new_picture(memory: &Memory, size: UVec2) -> Texture {
    let usage = TextureUsages::STORAGE_BINDING | TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
    memory.texture("picture", size, TextureFormat::Rgba8Unorm, 1, usage)
}
