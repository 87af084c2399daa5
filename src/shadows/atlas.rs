//! Shadow maps of one size, in the layers of a texture.
//!
//! One view draws the calm groups, into the maps whose lens has moved, and another draws the restless groups
//! into all of them. So a town's walls are drawn once in a while, and only its birds on every frame.

use glam::UVec2;
use wgpu::{BindingResource, TextureFormat, TextureUsages};

use crate::{
    gpu::{Buffer, Kernel, Memory, Recorder, Resources, Texture, Workgroups},
    passes,
    scene::Scene,
    shaders::{MOST_LENSES, Shader, Variant, wgsl},
    view::{Drawing, Lists, Request, View},
};

pub(super) static KEEP_SHADER: Shader = Shader::new("shadow_keep", &[wgsl!(lists shadow_keep)]);

static KEEP: Kernel = Kernel { shader: &KEEP_SHADER, entry: "keep_maps" };
static WITHHOLD: Kernel = Kernel { shader: &KEEP_SHADER, entry: "withhold_picture" };

/// `Keep` in `shadow_keep.wgsl`.
type KeepUniform = [[u32; 4]; 1 + MOST_LENSES as usize];

/// The calm or the restless casters of every map.
struct Casters {
    view: View,
    /// What each layer was drawn for.
    drawn: [Option<Request>; MOST_LENSES as usize],
    /// The scene's version and the lists' count of overflows when they were.
    as_of: [u64; 2],
    /// The lenses that this frame draws.
    stale: Vec<(u32, Request)>,
}

impl Casters {
    fn new(recorder: &Recorder<'_>, scene: &Scene, request: Request, layers: u32) -> Self {
        let view = View::with_layers(recorder.gpu, recorder.memory, scene, request, layers);
        Self { view, drawn: [None; _], as_of: [0; 2], stale: Vec::with_capacity(layers as usize) }
    }

    fn prepare(
        &mut self,
        recorder: &mut Recorder<'_>,
        scene: &Scene,
        lists: &mut Lists,
        wanted: &[(u32, Request)],
        restless: bool,
    ) {
        let as_of = [scene.versions[usize::from(restless)], lists.overflows];
        let starts_afresh = std::mem::replace(&mut self.as_of, as_of) != as_of;
        // A layer that is not wanted now may be lost, as when the rasteriser changes.
        let before = std::mem::take(&mut self.drawn);
        self.stale.clear();
        for &(layer, request) in wanted {
            self.drawn[layer as usize] = Some(request);
            self.stale.extend(
                (starts_afresh || before[layer as usize] != Some(request)).then_some((layer, request)),
            );
        }
        if !self.stale.is_empty() {
            self.view.prepare_layers(
                recorder,
                scene,
                lists,
                &self.stale,
                Drawing { restless, starts_afresh },
            );
        }
    }
}

pub(super) struct Atlas {
    pub depths: Texture,
    /// The maps that this frame reads, in rising order of layer.
    pub wanted: Vec<(u32, Request)>,
    calm: Option<Casters>,
    restless: Option<Casters>,
    keep: Buffer,
    /// How many maps this frame writes.
    changed: u32,
}

impl Atlas {
    /// With a side of 0 it is a placeholder.
    pub fn new(memory: &Memory, side: u32, layers: u32) -> Self {
        let (size, usage) = (UVec2::splat(side.max(1)), TextureUsages::STORAGE_BINDING);
        Self {
            depths: memory.layers("shadow maps", size, layers, TextureFormat::R32Float, usage),
            wanted: Vec::with_capacity(layers as usize),
            calm: None,
            restless: None,
            keep: memory.uniform::<KeepUniform>("shadow layers"),
            changed: 0,
        }
    }

    /// Starts a frame with no map in use.
    pub fn reset(&mut self, memory: &Memory, side: u32) {
        if self.depths.size.x != side.max(1) {
            *self = Self::new(memory, side, self.layers());
        }
        self.wanted.clear();
    }

    /// Has the maps that are [wanted](Self::wanted) up to date by the time this frame is shaded.
    pub fn prepare(&mut self, recorder: &mut Recorder<'_>, scene: &Scene, lists: &mut Lists) {
        let (Some(&(_, first)), layers) = (self.wanted.first(), self.layers()) else { return };
        // The last restless groups can only go by joining the calm ones, which are then all drawn again.
        self.restless.take_if(|_| !scene.has_restless_groups());
        let mut changed = 0u32;
        for (casters, restless) in [(&mut self.calm, false), (&mut self.restless, true)] {
            if !restless || scene.has_restless_groups() {
                let casters = casters.get_or_insert_with(|| Casters::new(recorder, scene, first, layers));
                casters.prepare(recorder, scene, lists, &self.wanted, restless);
                changed |= casters.stale.iter().map(|(layer, _)| 1 << layer).sum::<u32>();
            }
        }

        self.changed = changed.count_ones();
        if changed != 0 {
            let mut uniform = KeepUniform::default();
            let layers = (0..layers).filter(|layer| changed >> layer & 1 != 0);
            for (entry, value) in
                uniform.iter_mut().zip([self.restless.is_some().into()].into_iter().chain(layers))
            {
                entry[0] = value;
            }
            recorder.write(&self.keep, 0, &uniform);
        }
    }

    pub fn record(&self, recorder: &mut Recorder<'_>, scene: &Scene, lists: &Lists, camera: &View) {
        let Some(variant) = self.used_views().next().map(|view| view.variant) else { return };
        for casters in self.calm.iter().chain(&self.restless).filter(|casters| !casters.stale.is_empty()) {
            passes::find_surfaces(recorder, scene, lists, &casters.view);
        }
        if self.changed > 0 {
            let texels = self.depths.size * UVec2::new(1, self.changed);
            recorder.dispatch(&KEEP, variant, self, Workgroups::Covering(texels, [32, 8]));
        }
        let resources: [&dyn Resources; 2] = [&("counters", &*camera.counters), self];
        recorder.dispatch(&WITHHOLD, Variant::empty(), &resources, Workgroups::Row(1));
    }

    pub fn used_views(&self) -> impl Iterator<Item = &View> {
        self.calm
            .iter()
            .chain(&self.restless)
            .filter(|_| !self.wanted.is_empty())
            .map(|casters| &casters.view)
    }

    fn layers(&self) -> u32 {
        self.depths.view.texture().depth_or_array_layers()
    }
}

impl Resources for Atlas {
    fn resource(&self, name: &str) -> Option<BindingResource<'_>> {
        let calm = &self.calm.as_ref()?.view;
        let restless = self.restless.as_ref().map_or(calm, |casters| &casters.view);
        Some(match name {
            "maps" => self.depths.binding(),
            "keep" => self.keep.as_entire_binding(),
            "calm_depth" => calm.samples.depth.binding(),
            "calm_samples" => calm.samples.packed.as_entire_binding(),
            "calm_counters" => calm.counters.as_entire_binding(),
            "restless_depth" => restless.samples.depth.binding(),
            "restless_samples" => restless.samples.packed.as_entire_binding(),
            "restless_counters" => restless.counters.as_entire_binding(),
            _ => return None,
        })
    }
}
