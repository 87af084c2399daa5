//! Puts a picture into a texture of the host's or a window's: by a copy if it can, or else by drawing.

use std::borrow::Cow;

use wgpu::{TextureFormat, TextureSampleType, TextureUsages};

use crate::{
    Gpu,
    gpu::Texture,
    shaders::{Shader, Variant, wgsl},
};

pub(crate) static DELIVER_SHADER: Shader = Shader::new("deliver", &[wgsl!(whole_screen deliver)]);

/// Whether a format stores the very bytes of a picture.
pub(super) fn matches_picture(format: TextureFormat) -> bool {
    format.remove_srgb_suffix() == TextureFormat::Rgba8Unorm
}

pub(super) fn can_copy_to(texture: &wgpu::Texture) -> bool {
    matches_picture(texture.format()) && texture.usage().contains(TextureUsages::COPY_DST)
}

pub(super) fn can_draw_to(texture: &wgpu::Texture) -> bool {
    texture.usage().contains(TextureUsages::RENDER_ATTACHMENT)
        && matches!(texture.format().sample_type(None, None), Some(TextureSampleType::Float { .. }))
}

#[derive(Default)]
pub(crate) struct Delivery {
    pipeline: Option<(TextureFormat, wgpu::RenderPipeline)>,
    source: Option<(wgpu::TextureView, wgpu::BindGroup)>,
}

impl Delivery {
    /// `target` has the picture's size.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        picture: &Texture,
        target: &wgpu::Texture,
    ) {
        if can_copy_to(target) {
            let source = picture.view.texture();
            return encoder.copy_texture_to_texture(
                source.as_image_copy(),
                target.as_image_copy(),
                source.size(),
            );
        }
        let format = target.format();
        if self.pipeline.as_ref().is_some_and(|(known, _)| *known != format) {
            *self = Self::default();
        }
        let (_, pipeline) = self.pipeline.get_or_insert_with(|| (format, compile(gpu, format)));
        self.source.take_if(|(known, _)| *known != picture.view);
        let (_, bindings) = self.source.get_or_insert_with(|| {
            let bindings = gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some("deliver"),
                layout: &pipeline.get_bind_group_layout(0),
                entries: &[wgpu::BindGroupEntry { binding: 0, resource: picture.binding() }],
            });
            (picture.view.clone(), bindings)
        });

        let view = target
            .create_view(&wgpu::TextureViewDescriptor { mip_level_count: Some(1), ..Default::default() });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("deliver"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &view,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations::default(),
            })],
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*bindings, &[]);
        pass.draw(0..3, 0..1);
    }
}

/// Whether what a shader writes to this format is taken as linear light.
fn takes_linear(format: TextureFormat) -> bool {
    use TextureFormat::{R16Float, R32Float, Rg11b10Ufloat, Rg16Float, Rg32Float, Rgba16Float, Rgba32Float};
    format.is_srgb()
        || matches!(
            format,
            R16Float | R32Float | Rg11b10Ufloat | Rg16Float | Rg32Float | Rgba16Float | Rgba32Float
        )
}

/// A [`Draw`](crate::gpu::Draw) has its format fixed, and this one is the host's to choose.
fn compile(gpu: &Gpu, format: TextureFormat) -> wgpu::RenderPipeline {
    let (module, _) = DELIVER_SHADER.parse(Variant::empty()).expect("the shader is valid");
    let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
    let module = &gpu.device().create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("deliver"),
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(if takes_linear(format) { "decoded" } else { "unchanged" }),
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}
