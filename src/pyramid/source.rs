//! What a pyramid is built from, and why a source may be refused.

use wgpu::{Buffer, BufferUsages, Limits, TextureFormat, TextureUsages, TextureView};

/// The depth that a [`DepthPyramid`](super::DepthPyramid) reduces.
#[derive(Clone, Copy, Debug)]
pub enum DepthSource<'a> {
    /// A 2D view of a depth texture with `TEXTURE_BINDING` usage and one mip level, multisampled or not.
    /// If the format has stencil too, the view's aspect must be `DepthOnly`.
    Texture(&'a TextureView),
    /// Samples that a compute shader wrote.
    Buffer(SampleBuffer<'a>),
    /// Both, alike in size and sample count. A sample's depth is the greater (the nearer) of the two.
    Both(&'a TextureView, SampleBuffer<'a>),
}

/// Depth samples in a storage buffer. Sample `s` of pixel `(x, y)` is number `(y * width + x) * samples + s`.
#[derive(Clone, Copy, Debug)]
pub struct SampleBuffer<'a> {
    /// Has `STORAGE` usage. The samples start at its first byte, and it may be longer than they need.
    pub buffer: &'a Buffer,
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Samples in a pixel: 1, 2, 4, 8 or 16.
    pub samples: u32,
    /// 32-bit words in a sample: 1 or 2. The last is its depth as an `f32`, so the high half of a `u64`.
    pub words_per_sample: u32,
}

/// Why a [`DepthSource`] was refused. The pyramid stays as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PyramidError {
    /// The texture's format has no depth.
    #[error("the pyramid's source has the format {0:?}, which holds no depth")]
    NotDepth(TextureFormat),
    /// The texture has this many mip levels, and a view does not tell which of them it shows.
    #[error("the pyramid's source texture has {0} mip levels; it must have one")]
    Mipmapped(u32),
    /// The texture or buffer lacks the named usage, without which a shader cannot read it.
    #[error("the pyramid's source was created without {0} usage")]
    MissingUsage(&'static str),
    /// The buffer's pixels have this unsupported number of samples.
    #[error("the sample buffer has {0} samples a pixel; it must have 1, 2, 4, 8 or 16")]
    SampleCount(u32),
    /// The buffer's samples have this unsupported number of words.
    #[error("the sample buffer has {0} words a sample; it must have 1 or 2")]
    WordsPerSample(u32),
    /// The buffer's picture is empty, or larger than a texture may be.
    #[error("the sample buffer is {width} x {height} pixels; each side must be from 1 to {limit}")]
    Size {
        /// In pixels.
        width: u32,
        /// In pixels.
        height: u32,
        /// The device's `max_texture_dimension_2d`.
        limit: u32,
    },
    /// The samples are more than the device can bind.
    #[error("the samples take {needed} bytes, but the device binds at most {limit}")]
    BindingTooLarge {
        /// Bytes that the samples take.
        needed: u64,
        /// The device's `max_storage_buffer_binding_size`.
        limit: u64,
    },
    /// The buffer ends before its last sample.
    #[error("the samples take {needed} bytes, but their buffer has {actual}")]
    BufferTooSmall {
        /// Bytes that the samples take.
        needed: u64,
        /// Bytes in the buffer.
        actual: u64,
    },
    /// The two halves of [`DepthSource::Both`] disagree.
    #[error("the texture's width, height and samples are {texture:?}, but the buffer's are {buffer:?}")]
    Mismatch {
        /// The texture's width, height and sample count.
        texture: [u32; 3],
        /// The buffer's width, height and sample count.
        buffer: [u32; 3],
    },
}

impl<'a> From<&'a TextureView> for DepthSource<'a> {
    fn from(view: &'a TextureView) -> Self {
        Self::Texture(view)
    }
}

impl<'a> From<SampleBuffer<'a>> for DepthSource<'a> {
    fn from(samples: SampleBuffer<'a>) -> Self {
        Self::Buffer(samples)
    }
}

/// A checked source. Two are equal when the same bind group serves both.
#[derive(Debug, PartialEq)]
pub(super) struct Source {
    pub size: [u32; 2],
    pub samples: u32,
    pub texture: Option<TextureView>,
    pub buffer: Option<BoundSamples>,
}

#[derive(Debug, PartialEq)]
pub(super) struct BoundSamples {
    pub buffer: Buffer,
    pub bytes: u64,
    pub words_per_sample: u32,
}

impl Source {
    pub fn check(source: DepthSource, limits: &Limits) -> Result<Self, PyramidError> {
        match source {
            DepthSource::Texture(view) => Self::check_texture(view),
            DepthSource::Buffer(samples) => Self::check_buffer(samples, limits),
            DepthSource::Both(view, samples) => {
                let (texture, buffer) = (Self::check_texture(view)?, Self::check_buffer(samples, limits)?);
                if texture.shape() != buffer.shape() {
                    return Err(PyramidError::Mismatch { texture: texture.shape(), buffer: buffer.shape() });
                }
                Ok(Self { buffer: buffer.buffer, ..texture })
            }
        }
    }

    fn shape(&self) -> [u32; 3] {
        [self.size[0], self.size[1], self.samples]
    }

    fn check_texture(view: &TextureView) -> Result<Self, PyramidError> {
        let texture = view.texture();
        if !texture.format().has_depth_aspect() {
            return Err(PyramidError::NotDepth(texture.format()));
        }
        if texture.mip_level_count() > 1 {
            return Err(PyramidError::Mipmapped(texture.mip_level_count()));
        }
        if !texture.usage().contains(TextureUsages::TEXTURE_BINDING) {
            return Err(PyramidError::MissingUsage("TEXTURE_BINDING"));
        }
        let size = [texture.width(), texture.height()];
        Ok(Self { size, samples: texture.sample_count(), texture: Some(view.clone()), buffer: None })
    }

    fn check_buffer(source: SampleBuffer, limits: &Limits) -> Result<Self, PyramidError> {
        let SampleBuffer { buffer, width, height, samples, words_per_sample } = source;
        if !matches!(samples, 1 | 2 | 4 | 8 | 16) {
            return Err(PyramidError::SampleCount(samples));
        }
        if !matches!(words_per_sample, 1 | 2) {
            return Err(PyramidError::WordsPerSample(words_per_sample));
        }
        let limit = limits.max_texture_dimension_2d;
        if width.min(height) == 0 || width.max(height) > limit {
            return Err(PyramidError::Size { width, height, limit });
        }
        let needed = u64::from(width) * u64::from(height) * u64::from(samples * words_per_sample * 4);
        let limit = limits.max_storage_buffer_binding_size;
        if needed > limit {
            return Err(PyramidError::BindingTooLarge { needed, limit });
        }
        if needed > buffer.size() {
            return Err(PyramidError::BufferTooSmall { needed, actual: buffer.size() });
        }
        if !buffer.usage().contains(BufferUsages::STORAGE) {
            return Err(PyramidError::MissingUsage("STORAGE"));
        }
        let buffer = BoundSamples { buffer: buffer.clone(), bytes: needed, words_per_sample };
        Ok(Self { size: [width, height], samples, texture: None, buffer: Some(buffer) })
    }
}
