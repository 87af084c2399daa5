//! Assigns lamps to a view's clusters. `light.wgsl` tells how.

use glam::UVec2;
use wgpu::BindingResource;

use crate::{
    Gpu,
    camera::Shading,
    gpu::{Kernel, Memory, Recorder, Resources, Workgroups},
    scene::Table,
    shaders::{self, LAMP_SLICES, Shader, Variant, wgsl},
};

pub(crate) static BANDS_SHADER: Shader = Shader::new("lamp bands", &[shaders::VIEW, wgsl!(light lamp_bands)]);

static PLACE: Kernel = Kernel { shader: &BANDS_SHADER, entry: "place_lamps" };
static FILL: Kernel = Kernel { shader: &BANDS_SHADER, entry: "fill_lamp_bands" };

/// The size of `PlacedLamp` in `light.wgsl`.
const PLACED_LAMP_BYTES: u64 = 64;
const LEAST_BAND_PIXELS: u32 = 16;
/// Columns, or rows. A larger view has wider ones.
const MOST_BANDS: u32 = 256;
/// One word of a summary stands for a block of this many lamps, and together they take this many bytes of a band.
const BLOCK_LAMPS: u32 = 32 * 32;
const BLOCK_BYTES: u64 = 4 * 33;
const PLACE_LANES: u32 = 64;

/// The most lamps whose bands can be bound, whatever the size of the view.
pub(super) fn lamp_limit(gpu: &Gpu) -> usize {
    let blocks = gpu.binding_limit() / (BLOCK_BYTES * u64::from(2 * MOST_BANDS + LAMP_SLICES));
    (blocks * u64::from(BLOCK_LAMPS)).min(u64::from(u16::MAX) * u64::from(PLACE_LANES)) as usize
}

#[derive(Clone, Copy, Default)]
pub(super) struct BandLayout {
    /// Columns and rows.
    pub grid: UVec2,
    pub band_pixels: u32,
    pub lamp_count: u32,
}

impl BandLayout {
    pub fn new(size: UVec2, lamp_count: u32) -> Self {
        let band_pixels = size.max_element().div_ceil(MOST_BANDS).next_multiple_of(LEAST_BAND_PIXELS);
        Self { grid: size.map(|side| side.div_ceil(band_pixels)), band_pixels, lamp_count }
    }

    fn bands(self) -> u32 {
        self.grid.element_sum() + LAMP_SLICES
    }

    fn blocks(self) -> u32 {
        self.lamp_count.div_ceil(BLOCK_LAMPS)
    }
}

pub(super) struct LampBands {
    layout: BandLayout,
    placed: Table,
    bits: Table,
}

impl LampBands {
    pub fn new(memory: &Memory) -> Self {
        let [placed, bits] = ["placed lamps", "lamp bands"].map(|label| Table::new(memory, label));
        Self { layout: BandLayout::default(), placed, bits }
    }

    pub fn prepare(&mut self, recorder: &mut Recorder<'_>, layout: BandLayout) {
        self.layout = layout;
        self.placed.reserve(recorder, u64::from(layout.lamp_count) * PLACED_LAMP_BYTES);
        self.bits.reserve(recorder, u64::from(layout.bands() * layout.blocks()) * BLOCK_BYTES);
    }

    pub fn record(&self, recorder: &mut Recorder<'_>, shading: Shading<'_>) {
        recorder.begin("lamps");
        let lamps = Workgroups::Row(self.layout.lamp_count.div_ceil(PLACE_LANES));
        recorder.dispatch(&PLACE, Variant::empty(), &shading, lamps);
        let blocks = Workgroups::Covering(UVec2::new(self.layout.bands(), self.layout.blocks()), [8, 1]);
        recorder.dispatch(&FILL, Variant::empty(), &shading, blocks);
    }
}

impl Resources for LampBands {
    fn resource(&self, name: &str) -> Option<BindingResource<'_>> {
        match name {
            "placed_lamps" => Some(self.placed.as_entire_binding()),
            "lamp_bands" => Some(self.bits.as_entire_binding()),
            _ => None,
        }
    }
}
