//! Materials, and the images that they use.

use std::collections::{BTreeSet, HashMap};

use glam::{Affine2, Vec2, Vec3, Vec4};
use mastaba_systems::{Alpha, Filter, Map, MapKind, Material, Texture, TextureHandle, Wrap};

use super::{
    codes::*,
    error::{Result, invalid},
    material_schema::{self as json, TextureUse},
    reader::Reader,
    schema::{Document, Int},
};

/// glTF's index of refraction of 0 stands for infinity. This one reflects as good as everything.
const MIRROR_IOR: f32 = 1000.0;

/// An image, and whether it is read as sRGB.
pub type ImageUse = (Int, bool);

/// Every map of a material that can be drawn: one with an image, on one of the two sets of coordinates.
pub fn maps<'a>(
    document: &Document,
    material: &'a json::Material,
    warnings: &mut BTreeSet<String>,
) -> Result<Vec<(MapKind, &'a TextureUse, ImageUse)>> {
    let (pbr, more) = (&material.pbr_metallic_roughness, &material.extensions);
    let slots = [
        (MapKind::BaseColor, &pbr.base_color_texture),
        (MapKind::MetallicRoughness, &pbr.metallic_roughness_texture),
        (MapKind::Normal, &material.normal_texture),
        (MapKind::Occlusion, &material.occlusion_texture),
        (MapKind::Emissive, &material.emissive_texture),
        (MapKind::Specular, &more.specular.specular_texture),
        (MapKind::SpecularColor, &more.specular.specular_color_texture),
        (MapKind::Clearcoat, &more.clearcoat.clearcoat_texture),
        (MapKind::ClearcoatRoughness, &more.clearcoat.clearcoat_roughness_texture),
        (MapKind::ClearcoatNormal, &more.clearcoat.clearcoat_normal_texture),
    ];
    let mut maps = Vec::new();
    for (kind, used) in slots.into_iter().filter_map(|(kind, used)| Some((kind, used.as_ref()?))) {
        let texture = used.index.pick(&document.textures, "texture")?;
        let srgb = matches!(kind, MapKind::BaseColor | MapKind::Emissive | MapKind::SpecularColor);
        match texture.extensions.basisu.source.or(texture.extensions.webp.source).or(texture.source) {
            Some(image) if used.uv_set() < 2 => maps.push((kind, used, (image, srgb))),
            Some(_) => {
                _ = warnings.insert(format!("maps that follow TEXCOORD_{} are left out", used.uv_set()))
            }
            None => _ = warnings.insert(format!("texture {} has no image and is left out", used.index.0)),
        }
    }
    Ok(maps)
}

/// The set of coordinates that a material's normal map follows, if it has one.
pub fn normal_map_uv_set(material: &json::Material) -> Option<usize> {
    let clearcoat = material.extensions.clearcoat.clearcoat_normal_texture.as_ref();
    material.normal_texture.as_ref().or(clearcoat).map(TextureUse::uv_set).filter(|&set| set < 2)
}

pub fn decode_image(reader: &Reader, (index, srgb): ImageUse) -> Result<Texture> {
    let image = index.pick(&reader.document.images, "image")?;
    let decoded = match (image.buffer_view, &image.uri) {
        (Some(view), _) => crate::image::decode(reader.view(view)?, srgb),
        (None, Some(uri)) => crate::image::decode(&reader.source.fetch(uri)?, srgb),
        (None, None) => return Err(invalid!("image {} has neither a URI nor a buffer view", index.0)),
    };
    let texture = decoded.map_err(|error| invalid!("image {}: {error}", index.0))?;
    reader.source.admit_image(texture.levels.iter().map(Vec::len).sum())?;
    Ok(texture)
}

/// `textures` holds the image of each of the material's [`maps`].
pub fn convert(
    document: &Document,
    material: &json::Material,
    textures: &HashMap<ImageUse, TextureHandle>,
) -> Result<Material> {
    let (pbr, more) = (&material.pbr_metallic_roughness, &material.extensions);
    let share = |factor: Option<f32>| factor.unwrap_or(1.0).clamp(0.0, 1.0);
    let scale = |used: &Option<TextureUse>| used.as_ref().and_then(|used| used.scale);
    let alpha = match material.alpha_mode.as_deref().unwrap_or("OPAQUE") {
        "OPAQUE" => Alpha::Opaque,
        "MASK" => Alpha::Mask(material.alpha_cutoff.unwrap_or(0.5)),
        "BLEND" => Alpha::Blend,
        other => return Err(invalid!("{other:?} is not an alpha mode")),
    };
    let map = |(kind, used, image)| convert_map(document, used, Map::new(kind, textures[&image]));
    let maps = maps(document, material, &mut BTreeSet::new())?.into_iter().map(map).collect::<Result<_>>()?;
    Ok(Material {
        base_color: pbr.base_color_factor.map_or(Vec4::ONE, Vec4::from).max(Vec4::ZERO),
        metallic: share(pbr.metallic_factor),
        roughness: share(pbr.roughness_factor),
        emissive: Vec3::from(material.emissive_factor) * more.emission.emissive_strength.unwrap_or(1.0),
        unlit: more.unlit.is_some(),
        double_sided: material.double_sided,
        alpha,
        ior: more.refraction.ior.map_or(1.5, |ior| if ior == 0.0 { MIRROR_IOR } else { ior.max(1.0) }),
        specular: share(more.specular.specular_factor),
        specular_color: more.specular.specular_color_factor.map_or(Vec3::ONE, Vec3::from),
        clearcoat: share(Some(more.clearcoat.clearcoat_factor)),
        clearcoat_roughness: share(Some(more.clearcoat.clearcoat_roughness_factor)),
        normal_scale: scale(&material.normal_texture).unwrap_or(1.0),
        clearcoat_normal_scale: scale(&more.clearcoat.clearcoat_normal_texture).unwrap_or(1.0),
        occlusion_strength: share(scale(&material.occlusion_texture)),
        maps,
        custom: None,
    })
}

fn convert_map(document: &Document, used: &TextureUse, map: Map) -> Result<Map> {
    let sampler =
        document.textures[used.index.0].sampler.map(|index| index.pick(&document.samplers, "sampler"));
    let sampler = sampler.transpose()?.copied().unwrap_or_default();
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|code| match code.0 {
        CLAMP_TO_EDGE => Wrap::Clamp,
        MIRRORED_REPEAT => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let filter = Filter {
        nearest_when_enlarged: sampler.mag_filter.0 == NEAREST,
        nearest_when_shrunk: matches!(
            sampler.min_filter.0,
            NEAREST | NEAREST_MIPMAP_NEAREST | NEAREST_MIPMAP_LINEAR
        ),
        no_mips: matches!(sampler.min_filter.0, NEAREST | LINEAR),
    };
    let json::TextureTransform { offset, rotation, scale, .. } = used.extensions.transform;
    // glTF turns counter-clockwise as seen with v pointing down.
    let transform =
        Affine2::from_scale_angle_translation(scale.map_or(Vec2::ONE, Vec2::from), -rotation, offset.into());
    Ok(Map { uv_set: used.uv_set() as u8, transform, wrap, filter, ..map })
}
