//! A texture's full chain of levels, each in a format that the device has an atlas for.

use std::borrow::Cow;

use glam::UVec2;
use mastaba_systems::{Texture, TextureFormat};

pub struct Level<'a> {
    pub size: UVec2,
    pub format: TextureFormat,
    pub bytes: Cow<'a, [u8]>,
}

impl Level<'_> {
    /// The 4 x 4 texels of a compressed block, as RGBA.
    fn block(&self, at: UVec2) -> [[u8; 4]; 16] {
        let index = at.y * self.format.blocks(self.size).x + at.x;
        let block = &self.bytes[index as usize * self.format.block_bytes()..];
        let (mut rgba, mut narrow) = ([[0; 4]; 16], [0; 32]);
        match self.format {
            TextureFormat::Rgba8 => unreachable!("RGBA has no blocks"),
            TextureFormat::Bc1 => bcdec_rs::bc1(block, rgba.as_flattened_mut(), 16),
            TextureFormat::Bc3 => bcdec_rs::bc3(block, rgba.as_flattened_mut(), 16),
            TextureFormat::Bc7 => bcdec_rs::bc7(block, rgba.as_flattened_mut(), 16),
            TextureFormat::Bc4 => {
                bcdec_rs::bc4(block, &mut narrow, 4, false);
                rgba = std::array::from_fn(|texel| [narrow[texel], 0, 0, 255]);
            }
            TextureFormat::Bc5 => {
                bcdec_rs::bc5(block, &mut narrow, 8, false);
                rgba = std::array::from_fn(|texel| [narrow[2 * texel], narrow[2 * texel + 1], 0, 255]);
            }
        }
        rgba
    }

    pub fn texel(&self, at: UVec2) -> [u8; 4] {
        match self.format {
            TextureFormat::Rgba8 => self.bytes.as_chunks().0[(at.y * self.size.x + at.x) as usize],
            _ => self.block(at / 4)[(at.y % 4 * 4 + at.x % 4) as usize],
        }
    }

    fn to_rgba(&self) -> Vec<u8> {
        if self.format == TextureFormat::Rgba8 {
            return self.bytes.to_vec();
        }
        let width = self.size.x as usize;
        let mut texels = vec![[0; 4]; width * self.size.y as usize];
        for (band, y) in texels.chunks_mut(4 * width).zip(0..) {
            for x in 0..self.size.x.div_ceil(4) {
                let block = self.block(UVec2::new(x, y));
                for (row, decoded) in band.chunks_mut(width).zip(block.chunks(4)) {
                    row[4 * x as usize..].iter_mut().zip(decoded).for_each(|(texel, color)| *texel = *color);
                }
            }
        }
        texels.into_flattened()
    }

    fn into_stored(self, device_has_bc: bool) -> Self {
        let (format, bytes) = match self.format {
            TextureFormat::Rgba8 => return self,
            _ if !device_has_bc => (TextureFormat::Rgba8, self.to_rgba()),
            // A BC5 block is two BC4 blocks, so they can share an atlas.
            TextureFormat::Bc4 => {
                let doubled: Vec<_> =
                    self.bytes.as_chunks::<8>().0.iter().flat_map(|&half| [half; 2]).collect();
                (TextureFormat::Bc5, doubled.into_flattened())
            }
            _ => return self,
        };
        Self { size: self.size, format, bytes: bytes.into() }
    }
}

/// Every level of a valid texture. Those that it lacks are made as RGBA, even if it is compressed.
pub fn full_chain(texture: &Texture, device_has_bc: bool) -> Vec<Level<'_>> {
    let level = |number, format, bytes| Level { size: texture.level_size(number), format, bytes };
    let given = texture.levels.iter().enumerate();
    let mut levels: Vec<_> = given
        .map(|(number, bytes)| level(number, texture.format, bytes.into()).into_stored(device_has_bc))
        .collect();

    let last = levels.len() - 1;
    let (size, rgba) = (levels[last].size, levels[last].to_rgba());
    let tail = Texture { srgb: is_srgb(texture), ..Texture::data(size.x, size.y, rgba) }.with_mips();
    let made = tail.levels.into_iter().zip(last..).skip(1);
    levels.extend(made.map(|(bytes, number)| level(number, TextureFormat::Rgba8, bytes.into())));
    levels
}

/// BC4 and BC5 have no sRGB form.
pub fn is_srgb(texture: &Texture) -> bool {
    texture.srgb && !matches!(texture.format, TextureFormat::Bc4 | TextureFormat::Bc5)
}
