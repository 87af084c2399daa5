use std::sync::LazyLock;

use glam::{UVec2, Vec4};

use crate::limits::MAX_SIDE;

/// An image for a material.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// Texels across.
    pub width: u32,
    /// Texels down.
    pub height: u32,
    /// How the bytes are laid out.
    pub format: TextureFormat,
    /// Whether RGB is sRGB-encoded, as colours are, or linear, as normals and roughness are.
    pub srgb: bool,
    /// The bytes of each mip level, largest first, rows from the top. Missing levels are made.
    pub levels: Vec<Vec<u8>>,
}

/// How a texture's bytes are laid out. The BC formats store blocks of 4 x 4 texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureFormat {
    /// Four bytes a texel.
    Rgba8,
    /// RGB and one bit of alpha, in 8 bytes a block.
    Bc1,
    /// RGB and alpha, in 16 bytes a block.
    Bc3,
    /// One linear channel, read as grey, in 8 bytes a block.
    Bc4,
    /// The x and y of a normal map, in 16 bytes a block. Blue is read as the z that they imply.
    Bc5,
    /// RGB and alpha at high quality, in 16 bytes a block.
    Bc7,
}

impl TextureFormat {
    /// Texels along a side of a block.
    pub fn block_side(self) -> u32 {
        if self == Self::Rgba8 { 1 } else { 4 }
    }

    /// Bytes in a block.
    pub fn block_bytes(self) -> usize {
        match self {
            Self::Rgba8 => 4,
            Self::Bc1 | Self::Bc4 => 8,
            Self::Bc3 | Self::Bc5 | Self::Bc7 => 16,
        }
    }

    /// The blocks across and down that cover `size` texels.
    pub fn blocks(self, size: UVec2) -> UVec2 {
        size.map(|side| side.div_ceil(self.block_side()))
    }

    /// Bytes in a level of `size` texels.
    pub fn level_bytes(self, size: UVec2) -> usize {
        let blocks = self.blocks(size);
        blocks.x as usize * blocks.y as usize * self.block_bytes()
    }
}

/// Why a texture is refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TextureError {
    /// A side is 0 or too long.
    #[error("a texture is {width} x {height}, but each side must be from 1 to {MAX_SIDE}")]
    Size {
        /// Texels across.
        width: u32,
        /// Texels down.
        height: u32,
    },
    /// There is no level, or there are levels past 1 x 1.
    #[error("a texture has {found} mip levels, but its size allows from 1 to {most}")]
    LevelCount {
        /// How many it has.
        found: usize,
        /// How many reach 1 x 1.
        most: usize,
    },
    /// A level has the wrong length.
    #[error("level {level} of a texture has {found} bytes, but its size and format need {expected}")]
    LevelBytes {
        /// Which level, from 0.
        level: usize,
        /// Its length.
        found: usize,
        /// The right length.
        expected: usize,
    },
}

impl Texture {
    /// An sRGB image from four bytes a texel.
    pub fn color(width: u32, height: u32, rgba: Vec<u8>) -> Self {
        Self { width, height, format: TextureFormat::Rgba8, srgb: true, levels: vec![rgba] }
    }

    /// A linear image, such as a normal map, from four bytes a texel.
    pub fn data(width: u32, height: u32, rgba: Vec<u8>) -> Self {
        Self { srgb: false, ..Self::color(width, height, rgba) }
    }

    /// Texels across and down a level: each is half the one before, rounded down, and at least 1.
    pub fn level_size(&self, level: usize) -> UVec2 {
        (UVec2::new(self.width, self.height) >> level.min(31) as u32).max(UVec2::ONE)
    }

    /// How many levels it takes to reach 1 x 1.
    pub fn full_level_count(&self) -> usize {
        self.level_size(0).max_element().ilog2() as usize + 1
    }

    /// Checks a size, so that a decoder can refuse it before it allocates.
    pub fn validate_size(width: u32, height: u32) -> Result<(), TextureError> {
        let fits = [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side));
        fits.then_some(()).ok_or(TextureError::Size { width, height })
    }

    /// Checks the size, the number of levels and the length of each.
    pub fn validate(&self) -> Result<(), TextureError> {
        Self::validate_size(self.width, self.height)?;
        let (found, most) = (self.levels.len(), self.full_level_count());
        if !(1..=most).contains(&found) {
            return Err(TextureError::LevelCount { found, most });
        }
        self.levels.iter().enumerate().try_for_each(|(level, bytes)| {
            let (found, expected) = (bytes.len(), self.format.level_bytes(self.level_size(level)));
            (found == expected).then_some(()).ok_or(TextureError::LevelBytes { level, found, expected })
        })
    }

    /// The same with every level down to 1 x 1, averaged in linear light.
    ///
    /// An invalid texture is returned as it is. So is a compressed one, whose missing levels the
    /// renderer makes as it uploads.
    #[must_use]
    pub fn with_mips(mut self) -> Self {
        if self.format == TextureFormat::Rgba8 && self.validate().is_ok() {
            for level in self.levels.len()..self.full_level_count() {
                let (from, to) = (self.level_size(level - 1), self.level_size(level));
                self.levels.push(shrink(&self.levels[level - 1], from, to, self.srgb));
            }
        }
        self
    }
}

/// Steps in the table from linear light to sRGB: five to each of the darkest codes.
const LINEAR_STEPS: usize = 1 << 14;

static LINEAR_FROM_SRGB: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|code| match code as f32 / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4),
    })
});

static SRGB_FROM_LINEAR: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let encode = |linear: f32| match linear {
        ..=0.003_130_8 => linear * 12.92,
        _ => 1.055 * linear.powf(1.0 / 2.4) - 0.055,
    };
    (0..=LINEAR_STEPS).map(|step| (encode(step as f32 / LINEAR_STEPS as f32) * 255.0).round() as u8).collect()
});

/// The three texels of `from` that texel `at` of `to` can overlap, and its share of each. At an odd
/// size a texel covers a little more than two, so that every texel counts equally.
fn overlaps(at: u32, from: u32, to: u32) -> [(usize, f32); 3] {
    [0, 1, 2].map(|offset| {
        let source = 2 * at + offset;
        let shared = ((source + 1) * to).min((at + 1) * from).saturating_sub((source * to).max(at * from));
        (source.min(from - 1) as usize, shared as f32 / from as f32)
    })
}

/// The next level: a box filter, down and then across.
fn shrink(rgba: &[u8], from: UVec2, to: UVec2, srgb: bool) -> Vec<u8> {
    let (linear_from_srgb, srgb_from_linear) = (&*LINEAR_FROM_SRGB, &SRGB_FROM_LINEAR[..]);
    let decode = |&[r, g, b, a]: &[u8; 4]| {
        let color = |code: u8| if srgb { linear_from_srgb[code as usize] } else { code as f32 };
        Vec4::new(color(r), color(g), color(b), a as f32)
    };
    let encode = |mean: Vec4| {
        let round = |value: f32| (value + 0.5) as u8;
        let step = |value: f32| (value * LINEAR_STEPS as f32 + 0.5) as usize;
        let color = |value: f32| if srgb { srgb_from_linear[step(value)] } else { round(value) };
        [color(mean.x), color(mean.y), color(mean.z), round(mean.w)]
    };

    let (texels, width) = (rgba.as_chunks().0, from.x as usize);
    let columns: Vec<_> = (0..to.x).map(|x| overlaps(x, from.x, to.x)).collect();
    let mut sums = vec![Vec4::ZERO; width];
    let mut shrunk = Vec::with_capacity(to.element_product() as usize);
    for y in 0..to.y {
        sums.fill(Vec4::ZERO);
        for (row, share) in overlaps(y, from.y, to.y).into_iter().filter(|&(_, share)| share > 0.0) {
            for (sum, texel) in sums.iter_mut().zip(&texels[row * width..]) {
                *sum += decode(texel) * share;
            }
        }
        let mean = |taps: &[(usize, f32); 3]| taps.iter().map(|&(x, share)| sums[x] * share).sum();
        shrunk.extend(columns.iter().map(|taps| encode(mean(taps))));
    }
    shrunk.into_flattened()
}
