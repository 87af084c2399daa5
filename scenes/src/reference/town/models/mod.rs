//! The town's meshes. Whatever hangs on a wall has the wall at Z = 0 and its storey's floor at Y = 0.

mod building;
mod facade;
mod furniture;
mod ground;
mod landmarks;
mod plants;
mod rooftop;
mod vehicles;

use glam::Vec3;

use crate::reference::kit::{Shape, rgb};
pub use building::{Building, Roof, floor_level};
pub use facade::{Head, Opening, Shutters, Window};
pub use furniture::LANTERN;

const IRON: u32 = 0x2b2e30;
const LIMESTONE: u32 = 0xeee3cc;
const LINEN: u32 = 0xf4ecda;
const TERRACOTTA: u32 = 0xb9653f;
const TIMBER: u32 = 0x7d5a3c;

/// The paint of shutters, doors and shopfronts.
fn woodwork(color: u8) -> Vec3 {
    rgb([0x3f6b52, 0x4f7f9c, 0x6e4a34, 0x86a596, 0x8a3a30][usize::from(color)])
}

/// The colour of one strip of canvas. The first three are striped.
fn canvas(color: u8, strip: usize) -> Vec3 {
    let dye = [0xb8362c, 0x2f6a4c, 0x2f5a8c, LINEN, 0xdc9a34, 0x8c2c34][usize::from(color)];
    rgb(if color < 3 && strip % 2 == 1 { LINEN } else { dye })
}

/// A mesh of the town. A bare number picks a colour.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Model {
    Walls(Building),
    /// Plinth, string courses and cornice; if true, also quoins and brackets.
    Stonework(Building, bool),
    Roof(Building),
    Window(Window),
    Pane(Opening),
    Balcony,
    Door(u8),
    Shopfront(u8),
    Awning(u8),
    Sign(u8),
    Chimney {
        pots: u8,
    },
    Aerial,
    Stairhead,
    WaterTank,
    Pergola,
    Laundry,
    Road,
    Pavement,
    Piazza,
    Lawns,
    /// A disc of radius 1.
    Pool,
    LampPost,
    Lantern,
    Bench,
    Fence,
    Planter,
    Bunting,
    CafeTable,
    Parasol(u8),
    Stall(u8),
    Produce,
    CarBody {
        van: bool,
    },
    CarFittings {
        van: bool,
    },
    Plane,
    Orange,
    Blossom,
    Olive,
    Pine,
    Cypress,
    Pot,
    Flowers(u8),
    Creeper {
        blooms: bool,
    },
    Church,
    BellTower,
    Fountain,
    Mastaba,
}

impl Model {
    pub fn draw(self, s: &mut Shape) {
        match self {
            Self::Walls(building) => building.walls(s),
            Self::Stonework(building, grand) => building.stonework(s, grand),
            Self::Roof(building) => building.cover(s),
            Self::Window(window) => window.draw(s),
            Self::Pane(opening) => opening.pane(s),
            Self::Balcony => facade::balcony(s),
            Self::Door(color) => facade::door(s, color),
            Self::Shopfront(color) => facade::shopfront(s, color),
            Self::Awning(color) => facade::awning(s, color),
            Self::Sign(color) => facade::sign(s, color),
            Self::Chimney { pots } => rooftop::chimney(s, pots),
            Self::Aerial => rooftop::aerial(s),
            Self::Stairhead => rooftop::stairhead(s),
            Self::WaterTank => rooftop::water_tank(s),
            Self::Pergola => rooftop::pergola(s),
            Self::Laundry => rooftop::laundry(s),
            Self::Road => ground::road(s),
            Self::Pavement => ground::pavement(s),
            Self::Piazza => ground::piazza(s),
            Self::Lawns => ground::lawns(s),
            Self::Pool => s.lathe(&[(1.0, 0.0), (0.0, 0.0)], 24),
            Self::LampPost => furniture::lamp_post(s),
            Self::Lantern => furniture::lantern(s),
            Self::Bench => furniture::bench(s),
            Self::Fence => furniture::railing(s, [-1.5, 0.0, 0.0], [1.5, 0.0, 0.0], 1.2),
            Self::Planter => furniture::planter(s),
            Self::Bunting => furniture::bunting(s),
            Self::CafeTable => furniture::cafe_table(s),
            Self::Parasol(color) => furniture::parasol(s, color),
            Self::Stall(color) => furniture::stall(s, color),
            Self::Produce => furniture::produce(s),
            Self::CarBody { van } => vehicles::body(s, van),
            Self::CarFittings { van } => vehicles::fittings(s, van),
            Self::Plane => plants::plane(s),
            Self::Orange => plants::street_tree(s, 0x6a9440, 0xf09a28),
            Self::Blossom => plants::street_tree(s, 0xd87aa6, 0xf6d2e0),
            Self::Olive => plants::olive(s),
            Self::Pine => plants::pine(s),
            Self::Cypress => plants::cypress(s),
            Self::Pot => plants::pot(s),
            Self::Flowers(color) => plants::flowers(s, color),
            Self::Creeper { blooms } => plants::creeper(s, blooms),
            Self::Church => landmarks::church(s),
            Self::BellTower => landmarks::bell_tower(s),
            Self::Fountain => landmarks::fountain(s),
            Self::Mastaba => landmarks::mastaba(s),
        }
    }
}
