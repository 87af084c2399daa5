//! What real models bring: see-through and cut-out surfaces, textures, poses, points and lines.

mod blending;
mod maps;
mod masks;
mod poses;
mod strokes;

use mastaba::{Alpha, Filter, Map, MapKind, Material, Texture};

use crate::{
    rig::{Path, Rig},
    square::SIDE,
};

/// A rig that knows of maps, masks and coats from its first frame, so that its tests share one set of shaders.
fn textured_rig(path: Path) -> Rig {
    println!("{path:?}");
    let rig = Rig::new(path, SIDE, SIDE);
    let material = Material { alpha: Alpha::Mask(0.5), clearcoat: 1.0, ..Material::default() };
    let map = sharp_map(&rig, MapKind::BaseColor, Texture::color(1, 1, vec![0; 4]));
    rig.assets.add_material(material.with_map(map)).unwrap();
    rig
}

/// Its texels are squares with sharp edges.
fn sharp_map(rig: &Rig, kind: MapKind, texture: Texture) -> Map {
    let filter = Filter { nearest_when_enlarged: true, ..Filter::default() };
    Map { filter, ..Map::new(kind, rig.assets.add_texture(texture).unwrap()) }
}
