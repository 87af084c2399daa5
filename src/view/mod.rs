//! A view is one look at the scene, a camera's or a light's. It keeps what its culling remembers from
//! frame to frame, and the samples that its rasterisers write.

mod counters;
mod lens;
mod lists;
mod samples;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Mat4, UVec2};
use mastaba_systems::{packet::split_position, raw::GroupBits};
use wgpu::BindingResource;

#[cfg(test)]
pub(crate) use self::counters::PhaseCounters;
pub(crate) use self::{
    counters::Counters,
    lens::Lens,
    lists::{Lists, Planned},
    samples::Samples,
};
use crate::{
    Culling, DepthPyramid, Gpu, Msaa, Raster,
    gpu::{Buffer, Memory, Recorder, Resources},
    scene::{Scene, Table},
    shaders::{self, Variant},
};

/// With [`Raster::Split`], compute takes a triangle whose rectangle has at most this many pixels.
const SPLIT_PIXELS: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Phase {
    Early,
    Late,
}

/// What a view is to draw this frame.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Request {
    pub lens: Lens,
    pub size: UVec2,
    pub msaa: Msaa,
    pub culling: Culling,
    pub raster: Raster,
    pub lod_error: f32,
    /// Whether samples get a triangle id as well as depth.
    pub ids: bool,
    pub layers: u16,
    /// Instances with any of these flags are left out.
    pub excluded: u32,
    /// Whether it draws what blocks light: both sides of every triangle, and no blended surface or stroke.
    pub casters: bool,
    /// Metres ahead beyond which things may be culled although the lens sees them. It can be infinite.
    pub range: f32,
}

impl Request {
    /// The switches for the shaders that draw it.
    pub fn variant(&self, gpu: &Gpu, scene: &Scene) -> Variant {
        let pixel_bytes = self.msaa as u64 * if self.ids { 8 } else { 4 };
        let raster = gpu.fitting_raster(self.raster, self.size, pixel_bytes);
        scene.features
            | Variant::MSAA.when(self.msaa == Msaa::X4)
            | Variant::IDS.when(self.ids)
            | Variant::HARDWARE.when(raster != Raster::Compute)
            | Variant::COMPUTE.when(raster != Raster::Hardware)
    }
}

/// `View` in `view.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ViewUniform {
    pub clip_from_world: [f32; 16],
    pub pyramid_from_world: [f32; 16],
    pub world_from_view: [[f32; 4]; 3],
    pub planes: [[f32; 4]; 6],
    pub eye_cell: [i32; 3],
    pub phase: u32,
    pub eye_fraction: [f32; 3],
    pub flags: u32,
    pub size: [u32; 2],
    pub pixel_size: [f32; 2],
    pub lod_error: f32,
    pub layers: u32,
    pub excluded: u32,
    pub group_count: u32,
    pub cluster_capacity: u32,
    pub tile_capacity: u32,
    pub triangle_capacity: u32,
    pub compute_pixels: u32,
}

/// Each phase's uniform is padded to this, the coarsest alignment that a device may ask for.
const UNIFORM_STRIDE: u64 = (size_of::<ViewUniform>() as u64).next_multiple_of(256);

pub(crate) struct View {
    pub request: Request,
    pub variant: Variant,
    pub samples: Samples,
    pub pyramid: DepthPyramid,
    /// A [`GroupBits`] for each group: next frame's guess, and this frame's report.
    pub bits: Table,
    pub counters: Buffer,
    uniforms: Buffer,
    /// The eye and the matrix that the pyramid's depths were drawn with.
    pyramid_lens: Option<(DVec3, Mat4)>,
}

impl View {
    pub fn new(gpu: &Gpu, memory: &Memory, scene: &Scene, request: Request) -> Self {
        let variant = request.variant(gpu, scene);
        Self {
            request,
            variant,
            samples: Samples::new(memory, request.size, variant),
            pyramid: gpu.new_pyramid(),
            bits: Table::new(memory, "visibility bits"),
            counters: memory.storage("counters", size_of::<Counters>() as u64),
            uniforms: memory.buffer("view", 2 * UNIFORM_STRIDE, wgpu::BufferUsages::UNIFORM),
            pyramid_lens: None,
        }
    }

    /// Follows a change of size or settings, and writes this frame's constants.
    pub fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        scene: &Scene,
        lists: &mut Lists,
        request: Request,
    ) {
        (self.request, self.variant) = (request, request.variant(recorder.gpu, scene));
        lists.reserve(recorder, &scene.totals, request.size, self.variant);
        if !self.samples.suits(request.size, self.variant) {
            self.samples = Samples::new(recorder.memory, request.size, self.variant);
            (self.pyramid, self.pyramid_lens) = (recorder.gpu.new_pyramid(), None);
        }
        self.bits.reserve(recorder, u64::from(scene.totals.groups) * size_of::<GroupBits>() as u64);
        recorder.encoder().clear_buffer(&self.counters, 0, None);

        let late = self.uniform(scene, lists);
        let mut early =
            ViewUniform { phase: Phase::Early as u32, flags: late.flags & !shaders::VIEW_PYRAMID, ..late };
        if self.has_two_phases() {
            self.pyramid.prepare(self.samples.source()).expect("the renderer's own samples suit the pyramid");
            let lens = (request.lens.eye, Mat4::from_cols_array(&late.clip_from_world));
            if let Some((eye, clip_from_world)) = self.pyramid_lens.replace(lens) {
                let moved = Mat4::from_translation((request.lens.eye - eye).as_vec3());
                (early.pyramid_from_world, early.flags) =
                    ((clip_from_world * moved).to_cols_array(), late.flags);
            }
        }
        let mut both = [[0u8; UNIFORM_STRIDE as usize]; 2];
        for (padded, uniform) in both.iter_mut().zip([early, late]) {
            padded[..size_of::<ViewUniform>()].copy_from_slice(bytemuck::bytes_of(&uniform));
        }
        recorder.write(&self.uniforms, 0, both.as_flattened());
    }

    pub fn has_two_phases(&self) -> bool {
        self.request.culling == Culling::Occlusion
    }

    fn uniform(&self, scene: &Scene, lists: &Lists) -> ViewUniform {
        let Request { lens, size, culling, lod_error, layers, excluded, casters, range, .. } = self.request;
        let clip_from_world = lens.clip_from_world(size).to_cols_array();
        let (eye_cell, eye_fraction) = split_position(lens.eye);
        let [right, up, back, _] = Mat4::from_quat(lens.rotation).to_cols_array_2d();
        let mut planes = lens.planes(size).map(Into::into);
        if range.is_finite() {
            planes[5] = [back[0], back[1], back[2], range];
        }
        ViewUniform {
            clip_from_world,
            pyramid_from_world: clip_from_world,
            world_from_view: [right, up, back],
            planes,
            eye_cell,
            phase: Phase::Late as u32,
            eye_fraction,
            flags: shaders::flags([
                (shaders::VIEW_FRUSTUM, culling != Culling::Off),
                (shaders::VIEW_OCCLUSION | shaders::VIEW_PYRAMID, self.has_two_phases()),
                (shaders::VIEW_CASTERS, casters),
            ]),
            size: size.into(),
            pixel_size: lens.pixel_size(size).into(),
            lod_error,
            layers: layers.into(),
            excluded,
            group_count: scene.totals.groups,
            cluster_capacity: lists.capacity.clusters,
            tile_capacity: lists.capacity.tiles,
            triangle_capacity: lists.capacity.triangles,
            compute_pixels: SPLIT_PIXELS,
        }
    }
}

/// One phase of a view, with everything that its shaders can name.
#[derive(Clone, Copy)]
pub(crate) struct Stage<'a> {
    pub scene: &'a Scene,
    pub lists: &'a Lists,
    pub view: &'a View,
    pub phase: Phase,
}

impl Resources for Stage<'_> {
    fn resource(&self, name: &str) -> Option<BindingResource<'_>> {
        let view = self.view;
        Some(match name {
            "view" => BindingResource::Buffer(wgpu::BufferBinding {
                buffer: &view.uniforms,
                offset: self.phase as u64 * UNIFORM_STRIDE,
                size: wgpu::BufferSize::new(UNIFORM_STRIDE),
            }),
            "counters" => view.counters.as_entire_binding(),
            "bits" => view.bits.as_entire_binding(),
            "pyramid" => {
                BindingResource::TextureView(view.pyramid.view().unwrap_or(&self.lists.no_pyramid.view))
            }
            _ => {
                return view
                    .samples
                    .resource(name)
                    .or_else(|| self.lists.resource(name))
                    .or_else(|| self.scene.resource(name));
            }
        })
    }
}
