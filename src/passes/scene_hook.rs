//! Hands a camera's scene to the host, with a depth attachment made from its samples.

use glam::Mat4;
use wgpu::{LoadOp, TextureUsages};

use crate::{
    SceneFrame,
    camera::{Context, Shading},
    gpu::{Draw, DrawState, Recorder, Texture},
    hooks::SceneHook,
    shaders::{Shader, wgsl},
};

pub(crate) static HOST_DEPTH_SHADER: Shader =
    Shader::new("host depth", &[wgsl!(scene view samples whole_screen host_depth)]);

static HOST_DEPTH: Draw = Draw {
    shader: &HOST_DEPTH_SHADER,
    vertex: "whole_screen",
    state: |_| DrawState {
        fragment: Some("nearest_depth"),
        color: None,
        depth: Some(wgpu::DepthStencilState {
            format: SceneFrame::DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        samples: 1,
    },
};

/// It holds nothing while there is no scene hook.
#[derive(Default)]
pub(crate) struct HostScene {
    depth: Option<Texture>,
    exposure: f32,
}

impl HostScene {
    pub fn prepare(&mut self, recorder: &Recorder<'_>, context: &Context<'_>) {
        let (size, usage) = (context.request.size, TextureUsages::RENDER_ATTACHMENT);
        self.exposure = context.camera.camera.exposure;
        self.depth.take_if(|depth| depth.size != size || !context.shot.has_scene_hook);
        if context.shot.has_scene_hook && self.depth.is_none() {
            self.depth =
                Some(recorder.memory.texture("host depth", size, SceneFrame::DEPTH_FORMAT, 1, usage));
        }
    }

    pub(super) fn record(
        &self,
        recorder: &mut Recorder<'_>,
        shading: Shading<'_>,
        hook: Option<&mut SceneHook>,
    ) {
        let (Some(depth), Some(hook)) = (&self.depth, hook) else { return };
        recorder.begin("host depth");
        let mut pass = recorder.render_pass(None, Some((&depth.view, LoadOp::Clear(0.0))));
        recorder.bind(&mut pass, &HOST_DEPTH, HOST_DEPTH_SHADER.narrow(shading.variant()), &shading);
        pass.draw(0..3, 0..1);
        drop(pass);

        let (camera, lens) = (shading.camera, shading.camera.view.request.lens);
        hook(SceneFrame {
            gpu: recorder.gpu,
            encoder: recorder.encoder(),
            color: &camera.shade.radiance.view,
            depth: &depth.view,
            size: depth.size,
            camera: camera.entity,
            eye: lens.eye,
            view_from_world: Mat4::from_quat(lens.rotation.inverse()),
            clip_from_world: lens.clip_from_world(depth.size),
            exposure: self.exposure,
        });
    }
}
