//! Depth images on the CPU, and their twins in buffers and textures.

use std::sync::LazyLock;

use fastrand::Rng;
use glam::Vec4;
use mastaba::SampleBuffer;
use wgpu::{BindingResource, TextureFormat, TextureUsages, TextureView};

use crate::gpu;

#[derive(Clone)]
pub struct Depth {
    pub size: [u32; 2],
    pub samples: u32,
    pub values: Vec<f32>,
}

impl Depth {
    pub fn from_fn(size: [u32; 2], samples: u32, value: impl FnMut() -> f32) -> Self {
        let values = std::iter::repeat_with(value).take((size[0] * size[1] * samples) as usize).collect();
        Self { size, samples, values }
    }

    pub fn noise(rng: &mut Rng, size: [u32; 2], samples: u32) -> Self {
        Self::from_fn(size, samples, || rng.f32())
    }

    pub fn pixel(&self, x: u32, y: u32) -> &[f32] {
        &self.values[((y * self.size[0] + x) * self.samples) as usize..][..self.samples as usize]
    }

    /// With two words a sample, the first is a decoy.
    pub fn upload(&self, words_per_sample: u32) -> Uploaded {
        let buffer = match words_per_sample {
            1 => gpu::upload(&self.values),
            _ => gpu::upload(&self.values.iter().map(|&depth| [-depth, depth]).collect::<Vec<_>>()),
        };
        Uploaded { buffer, size: self.size, samples: self.samples, words_per_sample }
    }

    /// Every sample of a depth texture.
    pub fn read(view: &TextureView) -> Self {
        static READERS: LazyLock<[wgpu::ComputePipeline; 2]> = LazyLock::new(|| {
            [("texture_depth_2d", 1), ("texture_depth_multisampled_2d", 4)].map(|(texture, samples)| {
                gpu::compute_pipeline(&format!(
                    "@group(0) @binding(0) var depth: {texture};
                    @group(0) @binding(1) var<storage, read_write> values: array<f32>;
                    @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
                        let row = textureDimensions(depth).x * {samples};
                        if id.x < row {{
                            values[id.y * row + id.x] = textureLoad(depth, vec2u(id.x / {samples}, id.y), id.x % {samples});
                        }}
                    }}"
                ))
            })
        });
        let texture = view.texture();
        let (width, height, samples) = (texture.width(), texture.height(), texture.sample_count());
        let values = gpu::zeroed(width * height * samples);
        let resources = [BindingResource::TextureView(view), values.as_entire_binding()];
        gpu::dispatch(
            &READERS[usize::from(samples > 1)],
            &resources,
            [(width * samples).div_ceil(64), height],
        );
        Self { size: [width, height], samples, values: gpu::download(&values) }
    }
}

pub struct Uploaded {
    buffer: wgpu::Buffer,
    size: [u32; 2],
    samples: u32,
    words_per_sample: u32,
}

impl Uploaded {
    pub fn source(&self) -> SampleBuffer<'_> {
        let Self { ref buffer, size: [width, height], samples, words_per_sample } = *self;
        SampleBuffer { buffer, width, height, samples, words_per_sample }
    }
}

pub fn target_descriptor([width, height]: [u32; 2], samples: u32) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format: TextureFormat::Depth32Float,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    }
}

/// Draws triangles, given in clip space, into a new 1x or 4x depth texture. Later ones cover earlier ones.
pub fn rasterise(size: [u32; 2], samples: u32, vertices: &[Vec4]) -> TextureView {
    static PIPELINES: LazyLock<[wgpu::RenderPipeline; 2]> = LazyLock::new(|| [1, 4].map(depth_pipeline));
    let view =
        gpu::device().create_texture(&target_descriptor(size, samples)).create_view(&Default::default());
    gpu::submit(|encoder| {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &view,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(0.0),
                    store: wgpu::StoreOp::Store,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&PIPELINES[usize::from(samples > 1)]);
        pass.set_vertex_buffer(0, gpu::upload(vertices).slice(..));
        pass.draw(0..vertices.len() as u32, 0..1);
    });
    view
}

/// A sloping backdrop under overlapping triangles of all sizes.
pub fn random_triangles(rng: &mut Rng, size: [u32; 2], samples: u32) -> TextureView {
    let mut vertices =
        [(-1.0, -1.0), (3.0, -1.0), (-1.0, 3.0)].map(|(x, y)| Vec4::new(x, y, rng.f32(), 1.0)).to_vec();
    for triangle in 1..300 {
        let mut signed = || rng.f32() * 2.0 - 1.0;
        let (x, y, radius) = (signed(), signed(), 2.0 / (triangle as f32).sqrt());
        for _ in 0..3 {
            vertices.push(Vec4::new(x + signed() * radius, y + signed() * radius, signed().abs(), 1.0));
        }
    }
    rasterise(size, samples, &vertices)
}

fn depth_pipeline(samples: u32) -> wgpu::RenderPipeline {
    let wgsl = "@vertex fn main(@location(0) clip: vec4f) -> @builtin(position) vec4f { return clip; }";
    gpu::device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module: &gpu::shader(wgsl),
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Vec4>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &wgpu::vertex_attr_array![0 => Float32x4],
            })],
        },
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: TextureFormat::Depth32Float,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
        fragment: None,
        multiview_mask: None,
        cache: None,
    })
}
