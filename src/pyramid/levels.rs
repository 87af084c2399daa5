//! The pyramid's texture, and the dispatches that fill it from one source.

use std::num::NonZeroU64;
use std::ops::Range;

use wgpu::{BindGroupEntry, BindingResource, TextureUsages, TextureView};

use super::LABEL;
use super::kernels::{Input, Kernel, Kernels, TILE};
use super::source::Source;

/// How many levels one dispatch writes, from 1 to [`OUTPUTS`].
const LEVELS_PER_DISPATCH: u32 = 4;

/// The shader's storage textures: as many as default limits allow. They take the first bindings.
const OUTPUTS: u32 = 4;
const SIZE_BINDING: u32 = 4;
const TEXTURE_BINDING: u32 = 5;
const BUFFER_BINDING: u32 = 6;

#[derive(Debug)]
pub(super) struct Levels {
    /// A view of every level.
    pub view: TextureView,
    /// Bound to the outputs that a dispatch does not write: no two may be the same view.
    spare: wgpu::Texture,
}

#[derive(Debug)]
pub(super) struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    workgroups: [u32; 2],
}

pub(super) fn halved(size: [u32; 2], times: u32) -> [u32; 2] {
    size.map(|side| (side >> times).max(1))
}

/// The levels of each dispatch. The first takes the odd few: it reads the most, so its fringe costs the most.
fn batches(level_count: u32) -> impl Iterator<Item = Range<u32>> {
    let ends = (1..level_count + 1).rev().step_by(LEVELS_PER_DISPATCH as usize).rev();
    ends.map(|end| end.saturating_sub(LEVELS_PER_DISPATCH)..end)
}

impl Levels {
    pub fn new(device: &wgpu::Device, size: [u32; 2]) -> Self {
        Self {
            view: mip_chain(device, size).create_view(&Default::default()),
            spare: mip_chain(device, [1 << (OUTPUTS - 1), 1]),
        }
    }

    pub fn bind(&self, kernels: &Kernels, source: &Source) -> Vec<Dispatch> {
        let batches = batches(self.view.texture().mip_level_count());
        batches.map(|levels| self.bind_batch(kernels, source, levels)).collect()
    }

    fn bind_batch(&self, kernels: &Kernels, source: &Source, levels: Range<u32>) -> Dispatch {
        let pyramid = self.view.texture();
        let (input, samples, texture, buffer) = match levels.start.checked_sub(1) {
            Some(below) => (Input::Level, 1, Some(level_view(pyramid, below)), None),
            None => (input_of(source), source.samples, source.texture.clone(), source.buffer.as_ref()),
        };
        let kernel = Kernel { input, samples, levels: levels.end - levels.start };
        let pipeline = kernels.pipeline(kernel);

        // Never rewritten, so builds recorded earlier in the same submission keep their own size.
        let size = kernels.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(LABEL),
            size: size_of::<[u32; 2]>() as u64,
            usage: wgpu::BufferUsages::UNIFORM,
            mapped_at_creation: true,
        });
        // A lost device maps nothing. wgpu reports that itself, but `create_buffer_init` would panic.
        if let Ok(mut bytes) = size.get_mapped_range_mut(..) {
            bytes.copy_from_slice(bytemuck::bytes_of(&halved(source.size, levels.start)));
        }
        size.unmap();
        let written = levels.clone().map(|level| level_view(pyramid, level));
        let unused = (kernel.levels..OUTPUTS).map(|output| level_view(&self.spare, output));
        let outputs: Vec<_> = written.chain(unused).collect();

        let mut resources: Vec<_> = (0..).zip(outputs.iter().map(BindingResource::TextureView)).collect();
        resources.push((SIZE_BINDING, size.as_entire_binding()));
        resources.extend(texture.as_ref().map(|view| (TEXTURE_BINDING, BindingResource::TextureView(view))));
        resources.extend(buffer.map(|samples| {
            let size = NonZeroU64::new(samples.bytes);
            let binding = wgpu::BufferBinding { buffer: &samples.buffer, offset: 0, size };
            (BUFFER_BINDING, BindingResource::Buffer(binding))
        }));
        let entries: Vec<_> =
            resources.into_iter().map(|(binding, resource)| BindGroupEntry { binding, resource }).collect();
        let bindings = kernels.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(LABEL),
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries,
        });

        let last_tile = TILE >> (kernel.levels - 1);
        let workgroups = halved(source.size, levels.end).map(|side| side.div_ceil(last_tile));
        Dispatch { pipeline, bindings, workgroups }
    }
}

impl Dispatch {
    pub fn record(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(self.workgroups[0], self.workgroups[1], 1);
    }
}

fn input_of(source: &Source) -> Input {
    match (&source.texture, &source.buffer) {
        (_, None) => Input::Texture,
        (None, Some(samples)) => Input::Buffer { words_per_sample: samples.words_per_sample },
        (Some(_), Some(samples)) => Input::Both { words_per_sample: samples.words_per_sample },
    }
}

fn mip_chain(device: &wgpu::Device, [width, height]: [u32; 2]) -> wgpu::Texture {
    let size = wgpu::Extent3d { width, height, depth_or_array_layers: 1 };
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some(LABEL),
        size,
        mip_level_count: size.max_mips(wgpu::TextureDimension::D2),
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::R32Float,
        usage: TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}

fn level_view(texture: &wgpu::Texture, level: u32) -> TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        base_mip_level: level,
        mip_level_count: Some(1),
        ..Default::default()
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_1440p_pyramid_takes_three_dispatches() {
        assert_eq!(super::batches(11).collect::<Vec<_>>(), [0..3, 3..7, 7..11]);
    }
}
