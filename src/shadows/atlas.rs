//! Shadow maps of one size: a view that draws each, and the layers of a texture that keep them.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use crate::{
    gpu::{Buffer, Kernel, Memory, Recorder, Resources, Texture, Workgroups},
    passes,
    scene::Scene,
    shaders::{Shader, Variant, wgsl},
    view::{Lists, Request, View},
};

pub(super) static KEEP_SHADER: Shader = Shader::new("shadow_keep", &[wgsl!(lists shadow_keep)]);

static KEEP: Kernel = Kernel { shader: &KEEP_SHADER, entry: "keep_map" };
static WITHHOLD: Kernel = Kernel { shader: &KEEP_SHADER, entry: "withhold_picture" };

/// A map depends on nothing else, so it is good for as long as this stays the same.
#[derive(Clone, Copy, PartialEq)]
struct Contents {
    request: Request,
    scene_version: u64,
    /// A map that overflowed a list is drawn again when the list has grown.
    capacity: [u32; 2],
}

struct Map {
    view: View,
    layer: Buffer,
    contents: Option<Contents>,
}

pub(super) struct Atlas {
    pub depths: Texture,
    /// For each layer, whether a list overflowed when it was drawn.
    overflows: Buffer,
    used_uniform: Buffer,
    maps: Vec<Option<Map>>,
    /// A bit for each layer that this frame reads, and for each that it must draw first.
    used: u32,
    stale: u32,
    /// What `used_uniform` holds.
    written: u32,
}

impl Atlas {
    /// With a side of 0 it is a placeholder.
    pub fn new(memory: &Memory, side: u32, layers: u32) -> Self {
        let (size, usage) = (UVec2::splat(side.max(1)), TextureUsages::STORAGE_BINDING);
        Self {
            depths: memory.layers("shadow maps", size, layers, TextureFormat::R32Float, usage),
            overflows: memory.storage("shadow overflows", 4 * u64::from(layers)),
            used_uniform: memory.uniform::<u32>("shadow maps in use"),
            maps: (0..layers).map(|_| None).collect(),
            used: 0,
            stale: 0,
            written: 0,
        }
    }

    /// Starts a frame with no map in use.
    pub fn reset(&mut self, memory: &Memory, side: u32) {
        if self.depths.size.x != side.max(1) {
            *self = Self::new(memory, side, self.maps.len() as u32);
        }
        (self.used, self.stale) = (0, 0);
    }

    /// Has `layer` hold what `request` sees by the time this frame is shaded.
    pub fn want(
        &mut self,
        recorder: &mut Recorder<'_>,
        scene: &Scene,
        lists: &mut Lists,
        layer: u32,
        request: Request,
    ) {
        let map = self.maps[layer as usize].get_or_insert_with(|| {
            let uniform = recorder.memory.uniform::<u32>("shadow layer");
            recorder.write(&uniform, 0, &[layer]);
            Map {
                view: View::new(recorder.gpu, recorder.memory, scene, request),
                layer: uniform,
                contents: None,
            }
        });
        lists.reserve(recorder, &scene.totals, request.size, request.variant(recorder.gpu, scene));
        let capacity = [lists.capacity.clusters, lists.capacity.tiles];
        let contents = Some(Contents { request, scene_version: scene.version, capacity });
        self.used |= 1 << layer;
        if std::mem::replace(&mut map.contents, contents) != contents {
            self.stale |= 1 << layer;
            map.view.prepare(recorder, scene, lists, request);
        }
    }

    /// Call it after the last [`Self::want`].
    pub fn finish(&mut self, recorder: &mut Recorder<'_>) {
        if std::mem::replace(&mut self.written, self.used) != self.used {
            recorder.write(&self.used_uniform, 0, &[self.used]);
        }
    }

    pub fn record(&self, recorder: &mut Recorder<'_>, scene: &Scene, lists: &Lists, camera: &View) {
        let overflows = ("overflows", &*self.overflows);
        for map in self.maps_in(self.stale) {
            let stage = passes::find_surfaces(recorder, scene, lists, &map.view);
            let resources: [&dyn Resources; 4] =
                [&("layer", &*map.layer), &("maps", &self.depths.view), &overflows, &stage];
            recorder.dispatch(
                &KEEP,
                map.view.variant,
                &resources,
                Workgroups::Covering(self.depths.size, [32, 8]),
            );
        }
        if self.used != 0 {
            let resources: [&dyn Resources; 3] =
                [&("used_layers", &*self.used_uniform), &("counters", &*camera.counters), &overflows];
            recorder.dispatch(&WITHHOLD, Variant::empty(), &resources, Workgroups::Row(1));
        }
    }

    pub fn used_views(&self) -> impl Iterator<Item = &View> {
        self.maps_in(self.used).map(|map| &map.view)
    }

    pub fn pyramid_bytes(&self) -> u64 {
        self.maps.iter().flatten().map(|map| map.view.pyramid.memory_bytes()).sum()
    }

    fn maps_in(&self, layers: u32) -> impl Iterator<Item = &Map> {
        let chosen = self.maps.iter().enumerate().filter(move |(layer, _)| layers >> layer & 1 != 0);
        chosen.filter_map(|(_, map)| map.as_ref())
    }
}
