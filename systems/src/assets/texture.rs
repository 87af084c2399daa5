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

/// How a texture's bytes are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureFormat {
    /// Four bytes a texel.
    Rgba8,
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
}
