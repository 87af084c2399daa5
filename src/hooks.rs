//! Where the host draws into a frame.

use std::sync::Weak;

use glam::{DVec3, Mat4, UVec2};
use hecs::Entity;
use parking_lot::Mutex;
use wgpu::TextureFormat;

use crate::{Gpu, passes::Shade, view::Samples};

/// Names a hook's state for [`Renderer::update_hook`](crate::Renderer::update_hook).
pub struct Hook<State>(pub(crate) Weak<Mutex<State>>);

pub(crate) type SceneHook = Box<dyn FnMut(SceneFrame<'_>) + Send>;
pub(crate) type UiHook = Box<dyn FnMut(UiFrame<'_>) + Send>;

#[derive(Default)]
pub(crate) struct Hooks {
    pub scene: Option<SceneHook>,
    pub ui: Option<UiHook>,
}

/// One camera's lit scene, before bloom and the tone map.
///
/// "World" space is centred on [`eye`](Self::eye): subtract it in `f64` first, and nothing loses precision.
#[non_exhaustive]
pub struct SceneFrame<'a> {
    /// The device.
    pub gpu: &'a Gpu,
    /// The frame's commands.
    pub encoder: &'a mut wgpu::CommandEncoder,
    /// Linear light times [`exposure`](Self::exposure), in [`Self::COLOR_FORMAT`]. Alpha scales the bloom.
    pub color: &'a wgpu::TextureView,
    /// The nearest opaque surface in each pixel, in [`Self::DEPTH_FORMAT`]. Nearer is greater, and the sky is 0.
    pub depth: &'a wgpu::TextureView,
    /// The size of both, which have one sample a pixel.
    pub size: UVec2,
    /// The camera's entity.
    pub camera: Entity,
    /// Where the camera is.
    pub eye: DVec3,
    /// The camera's rotation, inverted.
    pub view_from_world: Mat4,
    /// The projection times `view_from_world`.
    pub clip_from_world: Mat4,
    /// The camera's [`exposure`](crate::Camera::exposure).
    pub exposure: f32,
}

impl SceneFrame<'_> {
    /// The format of [`color`](Self::color).
    pub const COLOR_FORMAT: TextureFormat = Shade::FORMAT;
    /// The format of [`depth`](Self::depth).
    pub const DEPTH_FORMAT: TextureFormat = Samples::DEPTH_FORMAT;

    /// Begins a pass over the colour and the depth. Drop it before the hook returns.
    pub fn render_pass(&mut self) -> wgpu::RenderPass<'static> {
        pass_over(self.encoder, self.color, Some(self.depth))
    }
}

/// The finished picture of all cameras, at the target's size.
#[non_exhaustive]
pub struct UiFrame<'a> {
    /// The device.
    pub gpu: &'a Gpu,
    /// The frame's commands.
    pub encoder: &'a mut wgpu::CommandEncoder,
    /// sRGB bytes in [`Self::FORMAT`], whatever the target's format is.
    pub color: &'a wgpu::TextureView,
    /// Its size.
    pub size: UVec2,
}

impl UiFrame<'_> {
    /// The format of [`color`](Self::color).
    pub const FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;

    /// Begins a pass over the picture. Drop it before the hook returns.
    pub fn render_pass(&mut self) -> wgpu::RenderPass<'static> {
        pass_over(self.encoder, self.color, None)
    }
}

fn pass_over(
    encoder: &mut wgpu::CommandEncoder,
    color: &wgpu::TextureView,
    depth: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'static> {
    let store = wgpu::StoreOp::Store;
    let descriptor = wgpu::RenderPassDescriptor {
        label: Some("hook"),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: color,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Load, store },
        })],
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Load, store }),
            stencil_ops: None,
        }),
        ..Default::default()
    };
    encoder.begin_render_pass(&descriptor).forget_lifetime()
}
