//! Culls boxes against last frame's depth pyramid, with plain wgpu and no window.
//!
//! A camera rises from behind a wall. Whatever comes into view is drawn a frame late; a renderer
//! mends that by testing the rejected boxes again, against this frame's pyramid.

use glam::camera::rh::{proj::directx, view::look_at_mat4};
use glam::{Mat4, Vec3};
use mastaba::{DepthPyramid, Reduction};
use wgpu::util::{DeviceExt, DownloadBuffer, DrawIndirectArgs};
use wgpu::{BindingResource, BufferUsages};

const BOXES: u32 = 1024;

const SHADER: &str = "
struct Cameras { now: mat4x4f, last: mat4x4f }
struct Draw { vertices: u32, instances: atomic<u32> }
struct Box { center: vec3f, half_axes: mat3x3f }

@group(0) @binding(0) var<uniform> cameras: Cameras;
@group(0) @binding(1) var pyramid: texture_2d<f32>;
@group(0) @binding(2) var<storage, read_write> survivors: array<u32>;
@group(0) @binding(3) var<storage, read_write> draw: Draw;

// A wall, and a field of crates behind it.
fn scene(index: u32) -> Box {
    if index == 0u {
        return Box(vec3f(0, 2, 0), mat3x3f(30, 0, 0, 0, 3, 0, 0, 0, 0.2));
    }
    let center = vec3f(f32(index % 32u) - 15.5, 0, -10.0 - 2.0 * f32(index / 32u));
    return Box(center, mat3x3f(0.3, 0, 0, 0, 0.3, 0, 0, 0, 0.3));
}

@compute @workgroup_size(64)
fn cull(@builtin(global_invocation_id) id: vec3u) {
    let box = scene(id.x);
    // The pyramid shows what last frame's camera saw.
    if !box_is_occluded(pyramid, cameras.last, box.center, box.half_axes) {
        survivors[atomicAdd(&draw.instances, 1u)] = id.x;
    }
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, @location(0) index: u32) -> @builtin(position) vec4f {
    let strip = array(0u, 1, 2, 3, 7, 1, 5, 0, 4, 2, 6, 7, 4, 5);
    let corner = vec3f((vec3u(strip[vertex]) >> vec3u(0, 1, 2)) % 2u) * 2.0 - 1.0;
    let box = scene(index);
    return cameras.now * vec4f(box.center + box.half_axes * corner, 1.0);
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let (cull, rasterise) = pipelines(&device);
    let depth = depth_target(&device);

    let buffer = |bytes: u32, usage| {
        let (contents, usage) = (&vec![0; bytes as usize], usage | BufferUsages::COPY_DST);
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    };
    let cameras = buffer(128, BufferUsages::UNIFORM);
    let survivors = buffer(BOXES * 4, BufferUsages::STORAGE | BufferUsages::VERTEX);
    let draw = buffer(16, BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_SRC);

    // Preparing makes the texture, so that it can be bound. Until it is built it hides nothing.
    let mut pyramid = DepthPyramid::new(&device, Reduction::Farthest);
    pyramid.prepare(&depth)?;
    let resources = [
        cameras.as_entire_binding(),
        BindingResource::TextureView(pyramid.view().expect("it is prepared")),
        survivors.as_entire_binding(),
        draw.as_entire_binding(),
    ];
    let cull_bindings = bind(&device, &cull.get_bind_group_layout(0), &resources);
    let rasterise_bindings = bind(&device, &rasterise.get_bind_group_layout(0), &resources[..1]);

    let projection = directx::perspective_infinite_reverse(1.2, 16.0 / 9.0, 0.1);
    let mut last = Mat4::IDENTITY;
    for frame in 0..8 {
        let eye = Vec3::new(0.0, 4.0 + frame as f32 * 0.7, 10.0);
        let now = projection * look_at_mat4(eye, Vec3::new(0.0, 0.0, -40.0), Vec3::Y);
        queue.write_buffer(&cameras, 0, bytemuck::bytes_of(&[now, last]));
        queue.write_buffer(&draw, 0, DrawIndirectArgs { vertex_count: 14, ..Default::default() }.as_bytes());
        last = now;

        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&cull);
        pass.set_bind_group(0, &cull_bindings, &[]);
        pass.dispatch_workgroups(BOXES / 64, 1, 1);
        drop(pass);

        let mut pass = begin_depth_pass(&mut encoder, &depth);
        pass.set_pipeline(&rasterise);
        pass.set_bind_group(0, &rasterise_bindings, &[]);
        pass.set_vertex_buffer(0, survivors.slice(..));
        pass.draw_indirect(&draw, 0);
        drop(pass);

        pyramid.build(&mut encoder, &depth)?;
        queue.submit([encoder.finish()]);

        DownloadBuffer::read_buffer(&device, &queue, &draw.slice(4..8), move |count| {
            let drawn: u32 = bytemuck::pod_read_unaligned(&count.expect("the count is readable"));
            println!("frame {frame}: {drawn:4} drawn, {:4} occluded", BOXES - drawn);
        });
        device.poll(wgpu::PollType::wait_indefinitely())?;
    }
    Ok(())
}

fn pipelines(device: &wgpu::Device) -> (wgpu::ComputePipeline, wgpu::RenderPipeline) {
    let source = wgpu::ShaderSource::Wgsl([DepthPyramid::OCCLUSION_WGSL, SHADER].concat().into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let cull = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module,
        entry_point: Some("cull"),
        compilation_options: Default::default(),
        cache: None,
    });
    let buffers = &[Some(wgpu::VertexBufferLayout {
        array_stride: 4,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Uint32],
    })];
    let rasterise = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("place"),
            compilation_options: Default::default(),
            buffers,
        },
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: wgpu::TextureFormat::Depth32Float,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: 4, ..Default::default() },
        fragment: None,
        multiview_mask: None,
        cache: None,
    });
    (cull, rasterise)
}

fn depth_target(device: &wgpu::Device) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 640, height: 360, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 4,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Depth32Float,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

fn begin_depth_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    // Depth is reversed, so it is cleared to 0.
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store: wgpu::StoreOp::Store });
    let depth_stencil_attachment =
        Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() })
}

fn bind(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: &[BindingResource],
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = (0..).zip(resources.iter().cloned()).map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}
