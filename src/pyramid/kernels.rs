//! The variants of the reduction shader, compiled when first needed.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::Reduction;

/// The side of a workgroup's tile, in texels of the first level that it writes.
pub(super) const TILE: u32 = 32;

/// One variant of `shaders/pyramid.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Kernel {
    pub input: Input,
    pub samples: u32,
    /// How many levels it writes.
    pub levels: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Input {
    /// A level of the pyramid itself.
    Level,
    Texture,
    Buffer {
        words_per_sample: u32,
    },
    Both {
        words_per_sample: u32,
    },
}

impl Kernel {
    fn wgsl(self, reduction: Reduction) -> String {
        let Self { input, samples, levels } = self;
        let depth_type = if samples > 1 { "texture_depth_multisampled_2d" } else { "texture_depth_2d" };
        let (readers, depth) = match input {
            Input::Level => (texture_reader("texture_2d<f32>"), "texture_depth(pixel, index)"),
            Input::Texture => (texture_reader(depth_type), "texture_depth(pixel, index)"),
            Input::Buffer { words_per_sample } => {
                (buffer_reader(samples, words_per_sample), "buffer_depth(pixel, index)")
            }
            Input::Both { words_per_sample } => (
                texture_reader(depth_type) + &buffer_reader(samples, words_per_sample),
                "max(texture_depth(pixel, index), buffer_depth(pixel, index))",
            ),
        };
        let keep_nearest = reduction == Reduction::Nearest;
        let body = include_str!("../../shaders/pyramid.wgsl");
        format!(
            "{body}{readers}
            const TILE = {TILE}u;
            const LEVELS = {levels}u;
            const SAMPLES = {samples}u;
            const KEEP_NEAREST = {keep_nearest};
            fn sample_depth(pixel: vec2u, index: u32) -> f32 {{ return {depth}; }}"
        )
    }
}

fn texture_reader(texture_type: &str) -> String {
    format!("{}alias SourceTexture = {texture_type};", include_str!("../../shaders/pyramid_texture.wgsl"))
}

fn buffer_reader(samples: u32, words_per_sample: u32) -> String {
    let (chunk, chunk_words) = match samples * words_per_sample {
        1 => ("array<u32, 1>", 1),
        2 => ("vec2u", 2),
        _ => ("vec4u", 4),
    };
    let body = include_str!("../../shaders/pyramid_buffer.wgsl");
    format!(
        "{body}
        alias Chunk = {chunk};
        const CHUNK_WORDS = {chunk_words}u;
        const WORDS_PER_SAMPLE = {words_per_sample}u;"
    )
}

/// What sibling pyramids share.
#[derive(Debug)]
pub(super) struct Kernels {
    pub device: wgpu::Device,
    pub limits: wgpu::Limits,
    reduction: Reduction,
    compiled: Mutex<HashMap<Kernel, wgpu::ComputePipeline>>,
}

impl Kernels {
    pub fn new(device: &wgpu::Device, reduction: Reduction) -> Self {
        Self { device: device.clone(), limits: device.limits(), reduction, compiled: Mutex::default() }
    }

    pub fn pipeline(&self, kernel: Kernel) -> wgpu::ComputePipeline {
        let mut compiled = self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        compiled.entry(kernel).or_insert_with(|| self.compile(kernel)).clone()
    }

    fn compile(&self, kernel: Kernel) -> wgpu::ComputePipeline {
        let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(super::LABEL),
            source: wgpu::ShaderSource::Wgsl(kernel.wgsl(self.reduction).into()),
        });
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(super::LABEL),
            layout: None,
            module: &module,
            entry_point: None,
            // The shader reads only the texels of a tile that it has written.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        })
    }
}

#[cfg(test)]
mod tests {
    use naga::back::{hlsl, msl};
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::*;

    #[test]
    fn every_kind_of_shader_translates_for_metal_and_dx12() {
        let inputs =
            [Input::Texture, Input::Buffer { words_per_sample: 1 }, Input::Both { words_per_sample: 2 }];
        let readers =
            inputs.into_iter().flat_map(|input| [(input, 1), (input, 4)]).chain([(Input::Level, 1)]);
        let kernels =
            readers.zip((1..=4).cycle()).map(|((input, samples), levels)| Kernel { input, samples, levels });
        for kernel in kernels {
            let wgsl = kernel.wgsl(Reduction::Farthest) + crate::DepthPyramid::OCCLUSION_WGSL;
            let module = naga::front::wgsl::parse_str(&wgsl).unwrap();
            let info =
                Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();

            let options = msl::Options { lang_version: (2, 0), ..Default::default() };
            let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
            assert!(metal.entry_point_names[0].is_ok(), "{kernel:?}");
            let dx12 = hlsl::Writer::new(String::new(), &Default::default(), &Default::default())
                .write(&module, &info, None);
            assert!(dx12.unwrap().entry_point_names[0].is_ok(), "{kernel:?}");
        }
    }
}
