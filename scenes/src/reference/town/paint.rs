use glam::Vec3;
use mastaba_systems::Material;

use super::Hour;
use crate::reference::kit::rgb;

const PLASTER: [u32; 12] = [
    0xe9c47f, 0xf0dfbc, 0xdc9868, 0xe8b598, 0xf3e9d6, 0xe2ad5c, 0xc9775a, 0xefd39c, 0xb9c6bd, 0xe5cdb0,
    0xf0cfa8, 0xd9a08c,
];
const STONE: [u32; 3] = [0xf2e9d8, 0xe2d3b6, 0xd5c7b2];
const TILES: [u32; 6] = [0xc8714a, 0xb8603f, 0xd48758, 0xa9664c, 0xc27c5a, 0x9c5a44];
const GLASS: [u32; 4] = [0x8c9498, 0x5c6c7c, 0x343c44, 0xa89c88];
const GLOW: [u32; 4] = [0xffb866, 0xffd08e, 0xe8964a, 0xd0ac7c];
const CARS: [u32; 7] = [0xb5312a, 0xece4d0, 0x7fb0b8, 0x2f4a6b, 0xe0b040, 0x4d6b4c, 0xb8bcc0];
const FOLIAGE: [u32; 4] = [0xffffff, 0xfff4cc, 0xdcebe0, 0xe6e6c8];

/// A material of the town. Its colour multiplies a model's own. A number picks from a palette, and
/// wraps round.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Paint {
    /// Leaves a model's colours as they are.
    Plain,
    /// The same underfoot, where it is wet at night.
    Paving,
    Plaster(u8),
    Stone(u8),
    Tiles(u8),
    Foliage(u8),
    Car(u8),
    Glass(u8),
    /// Glass with a lit room behind it at night.
    LitGlass(u8),
    Lantern,
    Water,
}

impl Paint {
    /// The same paint with its number wrapped, so that equal colours share a material.
    pub fn wrapped(self) -> Self {
        let wrap = |number: u8, palette: &[u32]| number % palette.len() as u8;
        match self {
            Self::Plaster(number) => Self::Plaster(wrap(number, &PLASTER)),
            Self::Stone(number) => Self::Stone(wrap(number, &STONE)),
            Self::Tiles(number) => Self::Tiles(wrap(number, &TILES)),
            Self::Foliage(number) => Self::Foliage(wrap(number, &FOLIAGE)),
            Self::Car(number) => Self::Car(wrap(number, &CARS)),
            Self::Glass(number) => Self::Glass(wrap(number, &GLASS)),
            Self::LitGlass(number) => Self::LitGlass(wrap(number, &GLOW)),
            Self::Plain | Self::Paving | Self::Lantern | Self::Water => self,
        }
    }

    pub fn material(self, hour: Hour) -> Material {
        let pick = |number: u8, palette: &[u32]| rgb(palette[usize::from(number) % palette.len()]);
        let glossy = |color, roughness| Material { roughness, ..Material::matte(color) };
        // A window mirrors from both faces of two panes.
        let glass = |color| Material { ior: 2.4, ..glossy(color, 0.1) };
        let glow = |color: Vec3| if hour == Hour::Afternoon { Vec3::ZERO } else { color / hour.exposure() };
        match self {
            Self::Paving if hour != Hour::Afternoon => {
                Material { ior: 1.7, ..glossy(Vec3::splat(0.6), 0.22) }
            }
            Self::Plain | Self::Paving => glossy(Vec3::ONE, 0.8),
            Self::Plaster(number) => Material::matte(pick(number, &PLASTER)),
            Self::Stone(number) => Material::matte(pick(number, &STONE)),
            Self::Tiles(number) => glossy(pick(number, &TILES), 0.8),
            Self::Foliage(number) => Material { specular: 0.2, ..Material::matte(pick(number, &FOLIAGE)) },
            Self::Car(number) => Material { ior: 1.8, ..glossy(pick(number, &CARS), 0.2) },
            Self::Glass(number) => glass(pick(number, &GLASS)),
            Self::LitGlass(number) => {
                Material { emissive: glow(pick(number, &GLOW) * 1.7), ..glass(rgb(0x988c78)) }
            }
            Self::Lantern => Material { emissive: glow(rgb(0xffcf94) * 12.0), ..glossy(rgb(0xf4ead2), 0.3) },
            Self::Water => glossy(rgb(0x1f6478), 0.15),
        }
    }
}
