//! Mip levels for pictures that cameras render into textures.

use std::collections::HashMap;

use super::{
    atlas::{describe, memory_bytes},
    record::Record,
};

const WORKGROUP_SIDE: u32 = 8;

/// A pass cannot read and write one page of an atlas, so each such texture has a chain of levels outside.
#[derive(Default)]
pub struct Screens {
    /// For linear and for sRGB pictures, compiled when first needed.
    pipelines: [Option<wgpu::ComputePipeline>; 2],
    chains: HashMap<u32, Chain>,
}

struct Chain {
    texture: wgpu::Texture,
    /// For each level but the first: the one before, and itself.
    bindings: Vec<wgpu::BindGroup>,
}

impl Screens {
    /// Returns a copy of `source` with all its levels.
    pub fn make_mips(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        index: u32,
        record: &Record,
        source: &wgpu::Texture,
    ) -> &wgpu::Texture {
        let pipeline =
            self.pipelines[usize::from(record.srgb)].get_or_insert_with(|| compile(device, record.srgb));
        let chain = self.chains.entry(index).or_insert_with(|| Chain::new(device, pipeline, source.size()));
        encoder.copy_texture_to_texture(source.as_image_copy(), chain.texture.as_image_copy(), source.size());

        let descriptor = wgpu::ComputePassDescriptor { label: Some("screen mips"), timestamp_writes: None };
        for (bindings, level) in chain.bindings.iter().zip(&record.levels[1..]) {
            let groups = level.size.map(|side| side.div_ceil(WORKGROUP_SIDE));
            // In one pass for all levels, Vulkan's validation layer objects to their layouts.
            let mut pass = encoder.begin_compute_pass(&descriptor);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bindings, &[]);
            pass.dispatch_workgroups(groups.x, groups.y, 1);
        }
        &chain.texture
    }

    /// Drops the chain of a texture that was replaced or removed.
    pub fn forget(&mut self, index: u32) {
        self.chains.remove(&index);
    }

    pub fn memory_bytes(&self) -> u64 {
        self.chains.values().map(|chain| memory_bytes(&chain.texture)).sum()
    }
}

impl Chain {
    fn new(device: &wgpu::Device, pipeline: &wgpu::ComputePipeline, size: wgpu::Extent3d) -> Self {
        let mut descriptor = describe(wgpu::TextureFormat::Rgba8Unorm, size);
        descriptor.mip_level_count = size.max_mips(descriptor.dimension);
        descriptor.usage |= wgpu::TextureUsages::STORAGE_BINDING;
        let texture = device.create_texture(&descriptor);

        let view = |base_mip_level| {
            let mip_level_count = Some(1);
            texture.create_view(&wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count,
                ..Default::default()
            })
        };
        let layout = pipeline.get_bind_group_layout(0);
        let bind = |level: u32| {
            let views = [view(level - 1), view(level)];
            let entries = [0, 1].map(|binding| wgpu::BindGroupEntry {
                binding,
                resource: wgpu::BindingResource::TextureView(&views[binding as usize]),
            });
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &layout,
                entries: &entries,
            })
        };
        Self { bindings: (1..descriptor.mip_level_count).map(bind).collect(), texture }
    }
}

fn compile(device: &wgpu::Device, srgb: bool) -> wgpu::ComputePipeline {
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some("screen mips"),
        layout: None,
        module: &device.create_shader_module(wgpu::include_wgsl!("../../shaders/textures_shrink.wgsl")),
        entry_point: None,
        compilation_options: wgpu::PipelineCompilationOptions {
            constants: &[("SRGB", f64::from(u8::from(srgb)))],
            ..Default::default()
        },
        cache: None,
    })
}
