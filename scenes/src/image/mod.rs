//! Turns the bytes of an image file into a [`Texture`] or an [`Environment`].

mod ktx;

use std::io::Cursor;

use ::image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, codecs::hdr::HdrDecoder};
use mastaba_systems::{Environment, EnvironmentError, Texture, TextureError};

/// Why an image file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ImageError {
    /// It is not in a format that is read.
    #[error("the image is not a PNG, JPEG, WebP or KTX2 file")]
    UnknownFormat,
    /// It is cut short or damaged.
    #[error("the image is damaged: {0}")]
    Damaged(String),
    /// It is a kind of KTX2 file that a material cannot use.
    #[error("KTX2 with {0} is not supported")]
    Unsupported(String),
    /// Its size or its levels are out of range.
    #[error(transparent)]
    Texture(#[from] TextureError),
    /// It is not in the format that environments are read from.
    #[error("the environment is not a Radiance .hdr file")]
    NotHdr,
    /// It cannot be an environment.
    #[error(transparent)]
    Environment(#[from] EnvironmentError),
}

impl ImageError {
    fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}

/// Decodes a PNG, JPEG, WebP or KTX2 file, with whatever mip levels it holds.
///
/// `srgb` says whether the texels are colours. It overrides what the file says, as glTF requires.
/// KTX2 stays compressed: Basis becomes BC7, and BC is kept as it is.
pub fn decode(bytes: &[u8], srgb: bool) -> Result<Texture, ImageError> {
    let texture = if bytes.starts_with(&ktx2::MAGIC) { ktx::decode(bytes)? } else { decode_plain(bytes)? };
    texture.validate()?;
    Ok(Texture { srgb, ..texture })
}

/// Decodes an equirectangular panorama from a Radiance `.hdr` file.
pub fn decode_environment(bytes: &[u8]) -> Result<Environment, ImageError> {
    if !bytes.starts_with(b"#?") {
        return Err(ImageError::NotHdr);
    }
    // The strict reader refuses files that start with `#?RGBE`, which many tools write.
    let decoder = HdrDecoder::new_nonstrict(bytes).map_err(ImageError::damaged)?;
    let (width, height) = decoder.dimensions();
    Environment::validate_size(width, height)?;
    let picture = DynamicImage::from_decoder(decoder).map_err(ImageError::damaged)?.into_rgb32f();
    Ok(Environment::new(width, height, bytemuck::cast_slice(picture.as_raw()))?)
}

fn decode_plain(bytes: &[u8]) -> Result<Texture, ImageError> {
    let Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::WebP)) =
        ::image::guess_format(bytes)
    else {
        return Err(ImageError::UnknownFormat);
    };
    let reader = ImageReader::with_format(Cursor::new(bytes), format);
    let decoder = reader.into_decoder().map_err(ImageError::damaged)?;
    let (width, height) = decoder.dimensions();
    Texture::validate_size(width, height)?;
    let picture = DynamicImage::from_decoder(decoder).map_err(ImageError::damaged)?;
    Ok(Texture::data(width, height, picture.into_rgba8().into_raw()))
}
