//! A hierarchical depth buffer for any wgpu program. It uses nothing else in this crate.

mod kernels;
mod levels;
mod source;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use kernels::Kernels;
use levels::{Dispatch, Levels, halved};
use source::Source;
pub use source::{DepthSource, PyramidError, SampleBuffer};

const LABEL: &str = "depth pyramid";

/// Which depth a texel keeps of those that it covers. Depth is reversed: 1 is near and 0 is far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// The minimum, for occlusion culling.
    Farthest,
    /// The maximum, for marching rays in screen space.
    Nearest,
}

/// An `R32Float` mip chain in which each texel bounds every depth sample in its share of the screen.
///
/// Level 0 is half the source, rounded down; each level halves the last, down to 1 x 1. At any size, the
/// texel `floor(uv * level_size)` covers the point `uv`. It needs no features and only default limits.
///
/// ```no_run
/// # use mastaba::{DepthPyramid, PyramidError, Reduction, wgpu};
/// # fn frame(device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, depth: &wgpu::TextureView)
/// # -> Result<(), PyramidError> {
/// let mut pyramid = DepthPyramid::new(device, Reduction::Farthest);
/// // Each frame, once the occluders are drawn:
/// pyramid.build(encoder, depth)?;
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct DepthPyramid {
    kernels: Arc<Kernels>,
    levels: Option<Levels>,
    source: Option<Source>,
    dispatches: Vec<Dispatch>,
    built: AtomicBool,
}

impl DepthPyramid {
    /// WGSL to join to a shader that culls against a [`Reduction::Farthest`] pyramid.
    ///
    /// It declares no bindings. Its other names all start with `occlusion`, in one case or another.
    ///
    /// ```wgsl
    /// fn rect_is_occluded(pyramid: texture_2d<f32>, uv_min: vec2f, uv_max: vec2f, nearest_depth: f32) -> bool
    /// fn box_is_occluded(pyramid: texture_2d<f32>, clip_from_world: mat4x4f, center: vec3f, half_axes: mat3x3f) -> bool
    /// ```
    pub const OCCLUSION_WGSL: &str = include_str!("../../shaders/occlusion.wgsl");

    /// An unbuilt pyramid. Nothing is compiled or allocated until it is given a source.
    pub fn new(device: &wgpu::Device, reduction: Reduction) -> Self {
        Self::sharing(Arc::new(Kernels::new(device, reduction)))
    }

    /// Another unbuilt pyramid with the same reduction, which shares this one's compiled pipelines.
    pub fn sibling(&self) -> Self {
        Self::sharing(self.kernels.clone())
    }

    fn sharing(kernels: Arc<Kernels>) -> Self {
        Self { kernels, levels: None, source: None, dispatches: Vec::new(), built: AtomicBool::new(false) }
    }

    /// Records a build in a compute pass of its own: [`prepare`](Self::prepare), then [`record`](Self::record).
    ///
    /// A submission may hold any number of builds, from different sources and of different sizes.
    pub fn build<'a>(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        source: impl Into<DepthSource<'a>>,
    ) -> Result<(), PyramidError> {
        self.prepare(source)?;
        let descriptor = wgpu::ComputePassDescriptor { label: Some(LABEL), timestamp_writes: None };
        self.record(&mut encoder.begin_compute_pass(&descriptor));
        Ok(())
    }

    /// Makes `source` the one that [`record`](Self::record) reads. Given the last one again, it creates nothing.
    ///
    /// Returns whether the pyramid has a new texture, as on first use and when its size changes. A new
    /// texture is all zeros, which hide nothing, and bind groups that hold the old view must be remade.
    pub fn prepare<'a>(&mut self, source: impl Into<DepthSource<'a>>) -> Result<bool, PyramidError> {
        let source = Source::check(source.into(), &self.kernels.limits)?;
        if self.source.as_ref() == Some(&source) {
            return Ok(false);
        }
        let size = halved(source.size, 1);
        let is_new = size != self.size();
        if is_new {
            self.levels = None;
            *self.built.get_mut() = false;
        }
        let levels = self.levels.get_or_insert_with(|| Levels::new(&self.kernels.device, size));
        self.dispatches = levels.bind(&self.kernels, &source);
        self.source = Some(source);
        Ok(is_new)
    }

    /// Records a build from the prepared source, or nothing if there is none yet.
    ///
    /// It leaves the pass with another pipeline and bind group 0.
    pub fn record(&self, pass: &mut wgpu::ComputePass) {
        for dispatch in &self.dispatches {
            dispatch.record(pass);
        }
        self.built.store(self.levels.is_some(), Ordering::Relaxed);
    }

    /// Whether a build into the present texture has been recorded.
    pub fn is_built(&self) -> bool {
        self.built.load(Ordering::Relaxed)
    }

    /// The width and height of level 0, or zeros before the first source.
    pub fn size(&self) -> [u32; 2] {
        self.texture().map_or([0; 2], |texture| [texture.width(), texture.height()])
    }

    /// How many levels there are, or zero before the first source.
    pub fn level_count(&self) -> u32 {
        self.texture().map_or(0, wgpu::Texture::mip_level_count)
    }

    /// A view of all levels, to bind as an unfilterable `texture_2d<f32>`.
    pub fn view(&self) -> Option<&wgpu::TextureView> {
        self.levels.as_ref().map(|levels| &levels.view)
    }

    /// The texture. It has `COPY_SRC` usage, so each level can be read back.
    pub fn texture(&self) -> Option<&wgpu::Texture> {
        self.view().map(wgpu::TextureView::texture)
    }

    /// The bytes in all levels, without any padding that the driver adds.
    pub fn memory_bytes(&self) -> u64 {
        let sizes = (0..self.level_count()).map(|level| halved(self.size(), level));
        sizes.map(|[width, height]| u64::from(width) * u64::from(height) * size_of::<f32>() as u64).sum()
    }
}
