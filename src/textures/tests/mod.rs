//! The store and its shader on a real device, probed through a compute shader of their own.

mod sampling;
mod streaming;

use std::sync::{Arc, LazyLock};

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4};
use mastaba_systems::Texture;
use pollster::block_on;
use wgpu::{BufferUsages, util::DeviceExt};

use super::{Progress, TextureStore, TextureStoreError, atlas::Family};

const SHADER: &str = concat!(include_str!("../../../shaders/textures.wgsl"), include_str!("probe.wgsl"));
/// What the probe is given for a texture that is not resident.
const ABSENT: Vec4 = Vec4::NEG_ONE;

struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipeline: wgpu::ComputePipeline,
}

static USUAL: LazyLock<Gpu> = LazyLock::new(|| Gpu::new(wgpu::Features::TEXTURE_COMPRESSION_BC, 256));
/// Has no BC, and two pages to an atlas.
static POOR: LazyLock<Gpu> = LazyLock::new(|| Gpu::new(wgpu::Features::empty(), 2));

impl Gpu {
    fn new(required_features: wgpu::Features, max_texture_array_layers: u32) -> Self {
        let adapter = block_on(
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
                .request_adapter(&Default::default()),
        )
        .unwrap();
        let required_limits = wgpu::Limits { max_texture_array_layers, ..Default::default() };
        let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let (device, queue) = block_on(adapter.request_device(&descriptor)).unwrap();
        let source = wgpu::ShaderSource::Wgsl(SHADER.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        Self { device, queue, pipeline }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
struct Probe {
    uv: Vec2,
    duv_dx: Vec2,
    duv_dy: Vec2,
    index: u32,
    sampler_bits: u32,
}

impl Probe {
    /// For a square pixel that is `across` wide in texture coordinates.
    fn new(index: u32, uv: Vec2, across: f32) -> Self {
        Self { uv, duv_dx: Vec2::X * across, duv_dy: Vec2::Y * across, index, sampler_bits: 0 }
    }
}

struct Rig {
    gpu: &'static Gpu,
    store: TextureStore,
    /// Fetched again after every frame, as a renderer would.
    views: Vec<wgpu::TextureView>,
}

impl Rig {
    fn new(gpu: &'static Gpu) -> Self {
        let mut rig = Self { gpu, store: TextureStore::new(&gpu.device, &gpu.queue), views: Vec::new() };
        rig.rebind();
        rig
    }

    /// With these textures resident, from index 1 on.
    fn with(gpu: &'static Gpu, textures: impl IntoIterator<Item = Texture>) -> Self {
        let mut rig = Self::new(gpu);
        textures.into_iter().zip(1..).for_each(|(texture, index)| rig.set(index, texture));
        rig.frame(true).unwrap();
        rig
    }

    fn set(&mut self, index: u32, texture: Texture) {
        self.store.set(index, Some(Arc::new(texture)));
    }

    fn rebind(&mut self) {
        // The shader declares the table first.
        let mut families = Family::ALL;
        families.rotate_right(1);
        let view = |&(name, _): &(&str, _)| match self.store.binding(name) {
            Some(wgpu::BindingResource::TextureView(view)) => view.clone(),
            _ => panic!("{name} is not a view"),
        };
        self.views = families.iter().flat_map(|family| family.views()).map(view).collect();
    }

    fn submit<T>(&mut self, record: impl FnOnce(&mut TextureStore, &mut wgpu::CommandEncoder) -> T) -> T {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let result = record(&mut self.store, &mut encoder);
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        result
    }

    fn frame(&mut self, everything: bool) -> Result<Progress, TextureStoreError> {
        let progress = self.submit(|store, encoder| store.upload(encoder, everything))?;
        self.rebind();
        Ok(progress)
    }

    /// What `sample_texture` and `sample_alpha` give.
    fn sample(&mut self, probes: &[Probe]) -> Vec<(Vec4, f32)> {
        let Gpu { device, pipeline, .. } = self.gpu;
        let buffer = |usage| {
            let contents = bytemuck::cast_slice(probes);
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        };
        // An answer is as large as a probe.
        let (input, output) =
            (buffer(BufferUsages::STORAGE), buffer(BufferUsages::STORAGE | BufferUsages::COPY_SRC));
        let readback = buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST);

        let own = [(0, input.as_entire_binding()), (1, output.as_entire_binding())];
        let views =
            [40].into_iter().chain(42..).zip(self.views.iter().map(wgpu::BindingResource::TextureView));
        let entries: Vec<_> = (own.into_iter().chain(views))
            .chain([(41, self.store.binding("atlas_sampler").unwrap())])
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let layout = &pipeline.get_bind_group_layout(0);
        let bindings =
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });

        let (mapped, wait) = crossbeam_channel::bounded(1);
        self.submit(|_, encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            pass.dispatch_workgroups(probes.len().div_ceil(64) as u32, 1, 1);
            drop(pass);
            encoder.copy_buffer_to_buffer(&output, 0, &readback, 0, None);
            encoder.map_buffer_on_submit(&readback, wgpu::MapMode::Read, .., move |done| {
                mapped.send(done).unwrap()
            });
        });
        wait.recv().unwrap().unwrap();
        let answers: Vec<[Vec4; 2]> = bytemuck::pod_collect_to_vec(&readback.get_mapped_range(..).unwrap());
        answers.into_iter().map(|[color, alpha]| (color, alpha.x)).collect()
    }

    /// The bytes at the middle of each of these linear textures, if it is resident.
    fn colors(&mut self, indices: impl IntoIterator<Item = u32>) -> Vec<Option<[u8; 4]>> {
        let probes: Vec<_> =
            indices.into_iter().map(|index| Probe::new(index, Vec2::splat(0.5), 0.0)).collect();
        let bytes = |color: Vec4| (color * 255.0).round().as_u8vec4().to_array();
        self.sample(&probes).into_iter().map(|(color, _)| (color != ABSENT).then(|| bytes(color))).collect()
    }
}

fn paint(width: u32, height: u32, mut texel: impl FnMut(u32, u32) -> [u8; 4]) -> Texture {
    Texture::data(width, height, (0..width * height).flat_map(|at| texel(at % width, at / width)).collect())
}

fn flat(width: u32, height: u32, color: [u8; 4]) -> Texture {
    Texture::data(width, height, color.repeat((width * height) as usize))
}

fn noise(width: u32, height: u32) -> Texture {
    let mut random = fastrand::Rng::with_seed(u64::from(width * height));
    paint(width, height, |_, _| random.u32(..).to_le_bytes())
}

#[test]
fn the_store_binds_every_variable_of_the_shader() {
    let rig = Rig::new(&USUAL);
    let module = naga::front::wgsl::parse_str(SHADER).unwrap();
    for (_, variable) in module.global_variables.iter() {
        let name = variable.name.as_deref().unwrap();
        assert_eq!(rig.store.binding(name).is_some(), name.starts_with("atlas_"), "{name}");
    }
}

#[test]
fn the_shader_translates_to_hlsl_and_works_in_a_fragment_stage() {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let fragment = "@fragment fn cut(@location(0) uv: vec2f) -> @location(0) vec4f {
        return sample_texture(1u, 0u, uv, dpdx(uv), dpdy(uv), vec4(1.0)) * sample_alpha(1u, 0u, uv, 0u); }";
    let module = naga::front::wgsl::parse_str(&[SHADER, fragment].concat()).unwrap();
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
    let mut hlsl = String::new();
    naga::back::hlsl::Writer::new(&mut hlsl, &Default::default(), &Default::default())
        .write(&module, &info, None)
        .unwrap();
    assert!(hlsl.contains("SampleLevel"));
}
