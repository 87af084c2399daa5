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
    /// Whether it is one of the lenses of a view that draws what blocks light.
    pub casters: bool,
    /// Metres ahead beyond which things may be culled although the lens sees them. It can be infinite.
    pub range: f32,
}

impl Request {
    /// The switches for the shaders that draw it.
    pub fn variant(&self, gpu: &Gpu, scene: &Scene, layers: u32) -> Variant {
        let pixel_bytes = self.msaa as u64 * u64::from(layers) * if self.ids { 8 } else { 4 };
        let raster = match gpu.fitting_raster(self.raster, self.size, pixel_bytes) {
            // Depth alone is what hardware is best at, and two sets of maps would double their memory.
            Raster::Split if self.casters => Raster::Hardware,
            raster => raster,
        };
        scene.features
            | Variant::LAYERED.when(self.casters)
            | Variant::MSAA.when(self.msaa == Msaa::X4)
            | Variant::IDS.when(self.ids)
            | Variant::HARDWARE.when(raster != Raster::Compute)
            | Variant::COMPUTE.when(raster != Raster::Hardware)
    }
}

/// What a layered view draws this time.
#[derive(Clone, Copy)]
pub(crate) struct Drawing {
    /// The restless groups, or else the calm ones.
    pub restless: bool,
    /// Whether nothing that it drew before is still in use.
    pub starts_afresh: bool,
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
    pub lens_count: u32,
    pub layer: u32,
    pub group_capacity: u32,
    pub unused: u32,
}

/// Each phase's uniform is padded to this, the coarsest alignment that a device may ask for.
const UNIFORM_STRIDE: u64 = (size_of::<ViewUniform>() as u64).next_multiple_of(256);
const LENSES_BYTES: u64 = shaders::MOST_LENSES as u64 * size_of::<ViewUniform>() as u64;

pub(crate) struct View {
    pub request: Request,
    pub variant: Variant,
    pub samples: Samples,
    pub pyramid: DepthPyramid,
    /// A [`GroupBits`] for each group: next frame's guess, and this frame's report.
    pub bits: Table,
    pub counters: Buffer,
    /// Phase one's, then phase two's for each lens.
    uniforms: Buffer,
    /// A bit for each layer that a lens draws into. The lenses are in this order.
    layers: u32,
    /// The eye and the matrix that the pyramid's depths were drawn with.
    pyramid_lens: Option<(DVec3, Mat4)>,
}

impl View {
    pub fn new(gpu: &Gpu, memory: &Memory, scene: &Scene, request: Request) -> Self {
        Self::with_layers(gpu, memory, scene, request, 1)
    }

    pub fn with_layers(gpu: &Gpu, memory: &Memory, scene: &Scene, request: Request, layers: u32) -> Self {
        let variant = request.variant(gpu, scene, layers);
        Self {
            request,
            variant,
            samples: Samples::new(memory, request.size, layers, variant),
            pyramid: gpu.new_pyramid(),
            bits: Table::new(memory, "visibility bits"),
            counters: memory.storage("counters", size_of::<Counters>() as u64),
            uniforms: memory.buffer("view", UNIFORM_STRIDE + LENSES_BYTES, wgpu::BufferUsages::UNIFORM),
            layers: 1,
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
        self.adopt(recorder, scene, lists, request);
        self.bits.reserve(recorder, u64::from(scene.totals.groups) * size_of::<GroupBits>() as u64);
        recorder.encoder().clear_buffer(&self.counters, 0, None);

        let late = self.uniform(scene, lists, request);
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

    /// The same for a layered view. `lenses` are in rising order of layer, and differ only in `lens` and `range`.
    ///
    /// Other layers keep what they hold. So unless it `starts_afresh`, it still tells of an earlier overflow.
    pub fn prepare_layers(
        &mut self,
        recorder: &mut Recorder<'_>,
        scene: &Scene,
        lists: &mut Lists,
        lenses: &[(u32, Request)],
        Drawing { restless, starts_afresh }: Drawing,
    ) {
        self.layers = lenses.iter().map(|(layer, _)| 1 << layer).sum();
        self.adopt(recorder, scene, lists, lenses[0].1);
        let kept_from = (!starts_afresh).then_some(std::mem::offset_of!(Counters, overflowed) as u64);
        recorder.encoder().clear_buffer(&self.counters, 0, kept_from);
        for (index, &(layer, request)) in lenses.iter().enumerate() {
            let mut uniform = ViewUniform { layer, ..self.uniform(scene, lists, request) };
            uniform.flags |= shaders::flags([(shaders::VIEW_RESTLESS, restless)]);
            recorder.write(
                &self.uniforms,
                UNIFORM_STRIDE + (index * size_of::<ViewUniform>()) as u64,
                &[uniform],
            );
        }
    }

    pub fn lens_count(&self) -> u32 {
        self.layers.count_ones()
    }

    /// The layer of each lens.
    pub fn layers(&self) -> impl Iterator<Item = u32> {
        (0..u32::BITS).filter(|layer| self.layers >> layer & 1 != 0)
    }

    pub fn has_two_phases(&self) -> bool {
        self.request.culling == Culling::Occlusion
    }

    fn adopt(&mut self, recorder: &mut Recorder<'_>, scene: &Scene, lists: &mut Lists, request: Request) {
        let layers = self.samples.depth_layers.len() as u32;
        recorder.program.clone_from(&scene.program);
        (self.request, self.variant) = (request, request.variant(recorder.gpu, scene, layers));
        lists.reserve(recorder, &scene.totals, request.size, self.lens_count(), self.variant);
        if !self.samples.suits(request.size, self.variant) {
            self.samples = Samples::new(recorder.memory, request.size, layers, self.variant);
            (self.pyramid, self.pyramid_lens) = (recorder.gpu.new_pyramid(), None);
        }
    }

    fn uniform(&self, scene: &Scene, lists: &Lists, request: Request) -> ViewUniform {
        let Request { lens, size, culling, lod_error, layers, excluded, range, .. } = request;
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
            lens_count: self.lens_count(),
            layer: 0,
            group_capacity: lists.capacity.groups,
            unused: 0,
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
            "view" | "views" => BindingResource::Buffer(wgpu::BufferBinding {
                buffer: &view.uniforms,
                offset: self.phase as u64 * UNIFORM_STRIDE,
                size: wgpu::BufferSize::new(LENSES_BYTES),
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
