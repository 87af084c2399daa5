//! A plain wgpu device, and ways to get data on and off it.

use std::sync::{LazyLock, mpsc};

use bytemuck::Pod;
use mastaba::{DepthPyramid, DepthSource, Reduction};
use wgpu::util::{BufferInitDescriptor, DeviceExt, DownloadBuffer};
use wgpu::{BindingResource, Buffer, BufferUsages, CommandEncoder, ComputePipeline, Device, Queue};

static GPU: LazyLock<(Device, Queue)> = LazyLock::new(|| {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))
        .expect("no GPU adapter: install a Vulkan driver, such as Debian's mesa-vulkan-drivers (lavapipe)");
    pollster::block_on(adapter.request_device(&Default::default())).unwrap()
});

pub fn device() -> &'static Device {
    &GPU.0
}

/// An unbuilt pyramid. All tests share their compiled pipelines.
pub fn pyramid(reduction: Reduction) -> DepthPyramid {
    static ELDEST: LazyLock<[DepthPyramid; 2]> =
        LazyLock::new(|| [Reduction::Farthest, Reduction::Nearest].map(|r| DepthPyramid::new(device(), r)));
    ELDEST[usize::from(reduction == Reduction::Nearest)].sibling()
}

pub fn build<'a>(pyramid: &mut DepthPyramid, source: impl Into<DepthSource<'a>>) {
    submit(|encoder| pyramid.build(encoder, source).unwrap());
}

pub fn submit<T>(record: impl FnOnce(&mut CommandEncoder) -> T) -> T {
    let mut encoder = device().create_command_encoder(&Default::default());
    let result = record(&mut encoder);
    GPU.1.submit([encoder.finish()]);
    result
}

const USAGE: BufferUsages = BufferUsages::STORAGE
    .union(BufferUsages::VERTEX)
    .union(BufferUsages::COPY_SRC)
    .union(BufferUsages::COPY_DST);

pub fn upload<T: Pod>(data: &[T]) -> Buffer {
    let contents = bytemuck::cast_slice(data);
    device().create_buffer_init(&BufferInitDescriptor { label: None, contents, usage: USAGE })
}

pub fn zeroed(words: u32) -> Buffer {
    let size = u64::from(words) * 4;
    device().create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage: USAGE,
        mapped_at_creation: false,
    })
}

pub fn download<T: Pod + Send>(buffer: &Buffer) -> Vec<T> {
    let (sender, receiver) = mpsc::channel();
    DownloadBuffer::read_buffer(device(), &GPU.1, &buffer.slice(..), move |bytes| {
        sender.send(bytemuck::pod_collect_to_vec(&bytes.unwrap()[..])).unwrap();
    });
    device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    receiver.recv().unwrap()
}

pub fn shader(wgsl: &str) -> wgpu::ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(wgsl.into());
    device().create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}

pub fn compute_pipeline(wgsl: &str) -> ComputePipeline {
    device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &shader(wgsl),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}

/// Runs a shader whose bindings are `resources`, in order.
pub fn dispatch(pipeline: &ComputePipeline, resources: &[BindingResource], [x, y]: [u32; 2]) {
    let numbered = (0..).zip(resources.iter().cloned());
    let entries: Vec<_> =
        numbered.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    let layout = &pipeline.get_bind_group_layout(0);
    let bindings =
        device().create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
    submit(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(x, y, 1);
    });
}
