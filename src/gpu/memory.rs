//! Buffers and textures that count toward a renderer's GPU memory for as long as they live.

use std::{
    ops::Deref,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use glam::UVec2;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

#[derive(Clone)]
pub(crate) struct Memory {
    device: wgpu::Device,
    bytes: Arc<AtomicU64>,
}

struct Charge {
    total: Arc<AtomicU64>,
    bytes: u64,
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.total.fetch_sub(self.bytes, Relaxed);
    }
}

pub(crate) struct Buffer {
    raw: wgpu::Buffer,
    _charge: Charge,
}

impl Deref for Buffer {
    type Target = wgpu::Buffer;

    fn deref(&self) -> &wgpu::Buffer {
        &self.raw
    }
}

pub(crate) struct Texture {
    pub view: wgpu::TextureView,
    pub size: UVec2,
    _charge: Charge,
}

impl Texture {
    pub fn binding(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::TextureView(&self.view)
    }
}

impl Memory {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), bytes: Arc::default() }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    /// A buffer of zeros that can be copied to and from. It is never too small to bind.
    pub fn buffer(&self, label: &str, bytes: u64, usage: BufferUsages) -> Buffer {
        let size = bytes.max(256).next_multiple_of(16);
        let usage = usage | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        Buffer { raw: self.device.create_buffer(&descriptor), _charge: self.charge(size) }
    }

    pub fn storage(&self, label: &str, bytes: u64) -> Buffer {
        self.buffer(label, bytes, BufferUsages::STORAGE)
    }

    pub fn uniform<T>(&self, label: &str) -> Buffer {
        self.buffer(label, size_of::<T>() as u64, BufferUsages::UNIFORM)
    }

    /// A texture that shaders can read.
    pub fn texture(
        &self,
        label: &str,
        size: UVec2,
        format: TextureFormat,
        samples: u32,
        usage: TextureUsages,
    ) -> Texture {
        self.new_texture(label, size, 1, format, samples, usage)
    }

    /// An array of two or more such textures.
    pub fn layers(
        &self,
        label: &str,
        size: UVec2,
        layers: u32,
        format: TextureFormat,
        usage: TextureUsages,
    ) -> Texture {
        self.new_texture(label, size, layers, format, 1, usage)
    }

    fn new_texture(
        &self,
        label: &str,
        size: UVec2,
        layers: u32,
        format: TextureFormat,
        samples: u32,
        usage: TextureUsages,
    ) -> Texture {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: layers },
            mip_level_count: 1,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let bytes = format.theoretical_memory_footprint(texture.size()) * u64::from(samples);
        Texture { view: texture.create_view(&Default::default()), size, _charge: self.charge(bytes) }
    }

    fn charge(&self, bytes: u64) -> Charge {
        self.bytes.fetch_add(bytes, Relaxed);
        Charge { total: self.bytes.clone(), bytes }
    }
}
