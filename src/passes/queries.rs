//! Answers a camera's [`Queries`] from its ids.
//!
//! The answers are words: how many entries all regions have, each pick, each region's number of entries, and
//! then the entries, which are a slot and its samples. The room for entries follows what frames have needed.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec2, Vec2, Vec3};
use hecs::{Entity, World};
use mastaba_systems::{
    Camera, Queries, Region,
    packet::GROUP_SLOTS,
    raw::{RawHit, RawView},
};

use crate::{
    Error,
    camera::{Context, Shading},
    gpu::{Buffer, Kernel, Memory, Recorder, Resources, Workgroups},
    scene::Table,
    shaders::{self, Shader, wgsl},
};

pub(crate) static QUERIES_SHADER: Shader =
    Shader::new("queries", &[shaders::VIEW, shaders::TRIANGLE, wgsl!(samples queries)]);

static PICK: Kernel = Kernel { shader: &QUERIES_SHADER, entry: "pick" };
static TALLY: Kernel = Kernel { shader: &QUERIES_SHADER, entry: "tally" };
static LIST: Kernel = Kernel { shader: &QUERIES_SHADER, entry: "list_tallies" };

const PICK_WORDS: usize = 7;
const NO_SLOT: u32 = u32::MAX;
const FIRST_ENTRIES: u64 = 4096;
/// Pixels that one workgroup counts.
const TILE: [u32; 2] = [16, 32];

/// The queries of all cameras, in lists that can be recycled.
#[derive(Default)]
pub(crate) struct Questions {
    /// A camera, its picks and its regions.
    askers: Vec<(Entity, Range<usize>, Range<usize>)>,
    picks: Vec<Vec2>,
    regions: Vec<Region>,
}

impl Questions {
    pub fn gather(&mut self, world: &mut World) -> Result<(), Error> {
        self.askers.clear();
        self.picks.clear();
        self.regions.clear();
        for (entity, queries, _) in world.query_mut::<(Entity, &Queries, &Camera)>() {
            if queries.picks.len() > Queries::MAX_PICKS || queries.regions.len() > Queries::MAX_REGIONS {
                return Err(Error::InvalidSetting(
                    "a camera may ask for at most 65,536 picks and 256 regions",
                ));
            }
            let (picks, regions) = (self.picks.len(), self.regions.len());
            self.picks.extend(&queries.picks);
            self.regions.extend(&queries.regions);
            self.askers.push((entity, picks..self.picks.len(), regions..self.regions.len()));
        }
        Ok(())
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.askers.clone_from(&other.askers);
        self.picks.clone_from(&other.picks);
        self.regions.clone_from(&other.regions);
    }

    fn of(&self, camera: Entity) -> (&[Vec2], &[Region]) {
        let asked = self.askers.iter().find(|(asker, ..)| *asker == camera);
        asked.map_or((&[], &[]), |(_, picks, regions)| {
            (&self.picks[picks.clone()], &self.regions[regions.clone()])
        })
    }
}

/// `Region` in `queries.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct RegionUniform {
    least: [u32; 2],
    size: [u32; 2],
    length_at: u32,
    entries_at: u32,
    capacity: u32,
    unused: u32,
}

/// What it takes to read one frame's answers.
#[derive(Clone, Copy, Default)]
pub(crate) struct AnswerLayout {
    picks: usize,
    regions: usize,
    capacity: u32,
    eye: DVec3,
}

impl AnswerLayout {
    /// 0 if nothing was asked.
    pub fn bytes(&self) -> u64 {
        let words =
            if self.picks + self.regions == 0 { 0 } else { self.entries_at() + 2 * self.capacity as usize };
        (4 * words as u64).next_multiple_of(16)
    }

    /// How many entries the regions have, if there was no room for them all.
    pub fn shortfall(&self, words: &[u32]) -> Option<u32> {
        words.first().copied().filter(|&total| total > self.capacity)
    }

    pub fn read(&self, words: &[u32], raw: &mut RawView) {
        raw.picks.clear();
        raw.regions.resize_with(self.regions, Vec::new);
        if words.is_empty() {
            return;
        }
        raw.picks.extend(words[1..self.lengths_at()].chunks(PICK_WORDS).map(|pick| {
            let [offset, normal] = [1, 4].map(|at| Vec3::from_slice(bytemuck::cast_slice(&pick[at..])));
            (pick[0] != NO_SLOT).then(|| RawHit {
                slot: pick[0],
                position: self.eye + offset.as_dvec3(),
                normal: normal.as_dvec3().normalize_or_zero().as_vec3(),
            })
        }));
        let mut entries =
            words[self.entries_at()..].as_chunks().0.iter().map(|&[slot, samples]| (slot, samples));
        for (region, &length) in raw.regions.iter_mut().zip(&words[self.lengths_at()..]) {
            region.clear();
            region.extend(entries.by_ref().take(length as usize));
            // The GPU lists them in whatever order its threads arrive.
            region.sort_unstable_by_key(|&(slot, _)| slot);
        }
    }

    fn lengths_at(&self) -> usize {
        1 + PICK_WORDS * self.picks
    }

    fn entries_at(&self) -> usize {
        self.lengths_at() + self.regions
    }
}

pub(crate) struct Answering {
    pub layout: AnswerLayout,
    pub answers: Table,
    /// The most entries that a frame has had no room for.
    peak: u32,
    pixels: Vec<UVec2>,
    picks: Table,
    /// A uniform and a size for each region.
    regions: Vec<(Buffer, UVec2)>,
    tallies: Table,
}

impl Answering {
    pub fn new(memory: &Memory) -> Self {
        Self {
            layout: AnswerLayout::default(),
            answers: Table::new(memory, "answers"),
            peak: 0,
            pixels: Vec::new(),
            picks: Table::new(memory, "picks"),
            regions: Vec::new(),
            tallies: Table::new(memory, "tallies"),
        }
    }

    /// Makes room for this many entries in later frames. It is an error if no buffer could hold them.
    pub fn grow(&mut self, entries: u32, binding_limit: u64) -> Result<(), Error> {
        let limit = Self::most_entries(binding_limit);
        if u64::from(entries) > limit {
            return Err(Error::DoesNotFit(format!(
                "a camera's regions hold more than {limit} entities in all"
            )));
        }
        self.peak = self.peak.max(entries);
        Ok(())
    }

    pub fn prepare(&mut self, recorder: &mut Recorder<'_>, context: &Context<'_>) {
        let (picks, regions) = context.shot.questions.of(context.camera.entity);
        let slots = u64::from(context.scene.totals.groups) * u64::from(GROUP_SLOTS);
        let capacity = (2 * u64::from(self.peak))
            .max(FIRST_ENTRIES)
            .min(slots * regions.len() as u64)
            .min(Self::most_entries(recorder.gpu.binding_limit())) as u32;
        let layout = AnswerLayout {
            picks: picks.len(),
            regions: regions.len(),
            capacity,
            eye: context.camera.position,
        };
        self.layout = layout;
        if layout.bytes() == 0 {
            return;
        }
        self.answers.reserve(recorder, layout.bytes());
        recorder.encoder().clear_buffer(&self.answers, 0, Some(4 * layout.entries_at() as u64));

        let (area, size) = (context.area, context.request.size.as_vec2());
        let in_view = |place: Vec2| (place - area.corner.as_vec2()) * (size / area.size.as_vec2());
        self.pixels.clear();
        self.pixels.push(UVec2::splat(picks.len() as u32));
        self.pixels.extend(picks.iter().map(|&place| {
            let place = in_view(place);
            if place.cmpge(Vec2::ZERO).all() { place.as_uvec2() } else { UVec2::MAX }
        }));
        self.picks.reserve(recorder, size_of_val(&*self.pixels) as u64);
        recorder.write(&self.picks, 0, &self.pixels);

        self.tallies.reserve(recorder, if regions.is_empty() { 0 } else { 4 * slots });
        self.regions
            .resize_with(regions.len(), || (recorder.memory.uniform::<RegionUniform>("region"), UVec2::ZERO));
        for (index, (region, (uniform, extent))) in regions.iter().zip(&mut self.regions).enumerate() {
            let [least, end] = [region.min, region.max]
                .map(|place| in_view(place).round().as_uvec2().min(context.request.size));
            *extent = end.saturating_sub(least);
            let region = RegionUniform {
                least: least.into(),
                size: (*extent).into(),
                length_at: (layout.lengths_at() + index) as u32,
                entries_at: layout.entries_at() as u32,
                capacity,
                unused: 0,
            };
            recorder.write(uniform, 0, &[region]);
        }
    }

    pub(super) fn record(&self, recorder: &mut Recorder<'_>, shading: Shading<'_>) {
        if self.layout.bytes() == 0 {
            return;
        }
        recorder.begin("queries");
        let (answers, variant) = (("answers", &*self.answers), shading.variant());
        if self.layout.picks > 0 {
            let resources: [&dyn Resources; 3] = [&answers, &("picks", &*self.picks), &shading];
            recorder.dispatch(
                &PICK,
                variant,
                &resources,
                Workgroups::Row(self.layout.picks.div_ceil(64) as u32),
            );
        }
        for (uniform, size) in self.regions.iter().filter(|(_, size)| size.min_element() > 0) {
            let resources: [&dyn Resources; 4] =
                [&answers, &("region", &**uniform), &("tallies", &*self.tallies), &shading];
            recorder.dispatch(&TALLY, variant, &resources, Workgroups::Covering(*size, TILE));
            recorder.dispatch(
                &LIST,
                variant,
                &resources,
                Workgroups::Folded(shading.stage.scene.totals.groups),
            );
        }
    }

    /// Half of a binding is left for the picks and for the rest of the readback.
    fn most_entries(binding_limit: u64) -> u64 {
        binding_limit / 2 / 8
    }
}
