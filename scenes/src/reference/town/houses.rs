//! A block of houses round a courtyard.

use std::f32::consts::FRAC_PI_2;

use glam::vec2;

use super::{
    FRONTAGE, Model, Paint, Plan, Spot,
    models::{Building, Head, Opening, Roof, Shutters, Window, floor_level},
};
use crate::reference::kit::{Dice, spread};

/// The width and depth of a corner house.
const CORNER: u8 = 10;
/// The ways to share the 18 m between two corner houses.
const ROWS: [&[u8]; 7] = [&[9, 9], &[7, 11], &[11, 7], &[7, 11], &[11, 7], &[6, 6, 6], &[18]];

/// What the windows of one house have in common.
#[derive(Clone, Copy)]
struct Style {
    head: Head,
    /// The colour of its woodwork.
    color: u8,
    has_shutters: bool,
    /// The storeys with balconies, as bits.
    balconies: u8,
    has_shops: bool,
}

pub fn block(plan: &mut Plan, ground: Spot) {
    let usual_storeys = plan.rng.pick(&[3, 4, 4, 5]);
    for (turn, side) in ground.sides().into_iter().enumerate() {
        // The last row is one palazzo. Two of those must not meet, or their eaves would share a plane.
        let row = plan.rng.pick(&ROWS[..ROWS.len() - turn % 2]);
        let mut left = -FRONTAGE;
        for (index, &width) in [CORNER].iter().chain(row).enumerate() {
            let is_corner = index == 0;
            let storeys = (usual_storeys + plan.rng.pick(&[-1, 0, 0, 0, 1, 1, 2i8])).clamp(3, 6) as u8;
            let pitched = if is_corner || width > 11 { Roof::Hipped } else { Roof::Gabled };
            let roof = if plan.rng.chance(0.2) { Roof::Terrace } else { pitched };
            let building = Building { width, depth: if is_corner { CORNER } else { 9 }, storeys, roof };

            // Neighbours overlap a little. Each is set back and sunk by its own amount, so that
            // their walls and ledges never share a plane.
            let step = [0.0, 2.0, 1.0, 3.0][index];
            let x = left + f32::from(width) / 2.0;
            let spot = side.moved([x, -0.044 * step, FRONTAGE - building.half().y - 0.165 * step]);
            house(plan, spot, building, is_corner);
            left += f32::from(width);
        }
        for x in [-13.0, 6.0] {
            if plan.rng.chance(0.16) {
                plan.add(side.moved([x, 0.0, FRONTAGE]), Model::Bunting, Paint::Plain);
            }
        }
        if plan.rng.chance(0.4) {
            let tree = plan.rng.pick(&[Model::Cypress, Model::Plane, Model::Pine]);
            plan.plant(side.moved([3.0, 0.0, 3.0]), tree, 1.35);
        }
    }
}

fn house(plan: &mut Plan, spot: Spot, building: Building, is_corner: bool) {
    let (plaster, rng) = (Paint::Plaster(plan.rng.u8(..)), &mut plan.rng);
    let style = Style {
        head: rng.pick(&[Head::Plain, Head::Cornice, Head::Pediment, Head::Arch]),
        color: rng.u8(..5),
        has_shutters: rng.chance(0.85),
        balconies: rng.pick(&[0b10, 0b110, 0b1010, 0b11110, 0b100, 0]),
        has_shops: rng.chance(0.65),
    };
    let (stone, grand) = (Paint::Stone(rng.u8(..)), style.head != Head::Plain && rng.chance(0.6));
    plan.add(spot, Model::Walls(building), plaster);
    plan.add(spot, Model::Stonework(Building { roof: Roof::Hipped, ..building }, grand), stone);
    roof(plan, spot, building, plaster);

    let ([front, _, back, left], half) = (spot.sides(), building.half());
    facade(plan, front.moved([0.0, 0.0, half.y]), building, style);
    if is_corner {
        facade(plan, left.moved([0.0, 0.0, half.x]), building, style);
    } else {
        let plain = Style { head: Head::Plain, ..style };
        for storey in building.storeys - 2..building.storeys {
            for x in building.bays() {
                window(plan, back.moved([x, floor_level(storey), half.y]), plain, false);
            }
        }
    }
}

fn facade(plan: &mut Plan, wall: Spot, building: Building, style: Style) {
    let bays = building.bays().count();
    let (door, awning) = (plan.rng.u32(..bays as u32) as usize, plan.rng.u8(..8));
    for (bay, x) in building.bays().enumerate() {
        let foot = wall.moved([x, 0.0, 0.0]);
        if bay == door {
            plan.add(foot, Model::Door(style.color), Paint::Plain);
            plan.ornament(foot.moved([1.25, 0.0, 0.5]), Model::Pot, Paint::Plain);
        } else if style.has_shops {
            shop(plan, foot, style, awning);
        } else {
            window(plan, foot.moved([0.0, 0.6, 0.0]), Style { head: Head::Plain, ..style }, false);
        }
        for storey in 1..building.storeys {
            let spot = foot.moved([0.0, floor_level(storey), 0.0]);
            let has_balcony = style.balconies >> storey & 1 == 1 && (storey == 1 || bay % 2 == bays / 2 % 2);
            // As in a palazzo, the ornament thins out towards the top.
            let head = if style.head == Head::Pediment && storey > 1 { Head::Cornice } else { style.head };
            window(plan, spot, Style { head, ..style }, has_balcony);
            let flowers = plan.rng.u8(..3);
            if has_balcony {
                plan.add(spot, Model::Balcony, Paint::Plain);
                plan.ornament(spot.moved([0.0, 0.25, 0.8]), Model::Flowers(flowers), Paint::Plain);
            } else if plan.rng.chance(0.3) {
                plan.ornament(spot, Model::Flowers(flowers), Paint::Plain);
            }
        }
    }
    if plan.rng.chance(0.18) {
        let blooms = plan.rng.chance(0.6);
        plan.add(
            wall.moved([building.half().x - 0.5, 0.0, 0.0]),
            Model::Creeper { blooms },
            Paint::Foliage(0),
        );
    }
}

fn window(plan: &mut Plan, spot: Spot, style: Style, tall: bool) {
    let shutters = match style.has_shutters && style.head != Head::Arch {
        true => plan.rng.pick(&[Shutters::Open, Shutters::Open, Shutters::Ajar, Shutters::Closed]),
        false => Shutters::None,
    };
    let color = if shutters == Shutters::None { 0 } else { style.color };
    let window = Window { head: style.head, shutters, tall, color };
    plan.add(spot, Model::Window(window), Paint::Plain);
    if shutters != Shutters::Closed {
        glaze(plan, spot, window.opening(), 0.4);
    }
}

fn glaze(plan: &mut Plan, spot: Spot, opening: Opening, share_lit: f32) {
    let shade = plan.rng.u8(..);
    let glass = if plan.rng.chance(share_lit) { Paint::LitGlass(shade) } else { Paint::Glass(shade) };
    plan.add(spot, Model::Pane(opening), glass);
}

fn shop(plan: &mut Plan, foot: Spot, style: Style, awning: u8) {
    plan.add(foot, Model::Shopfront(style.color), Paint::Plain);
    glaze(plan, foot, Opening::Shop, 0.7);
    if awning < 6 {
        plan.add(foot, Model::Awning(awning), Paint::Plain);
    } else {
        plan.ornament(foot.moved([1.3, 0.0, 0.0]), Model::Sign(style.color), Paint::Plain);
    }
    match awning % 3 {
        0 => plan.ornament(foot.moved([0.0, 0.0, 0.9]), Model::CafeTable, Paint::Plain),
        1 if plan.rng.bool() => plan.ornament(foot.moved([0.0, 0.0, 0.7]), Model::Produce, Paint::Plain),
        _ => {}
    }
}

fn roof(plan: &mut Plan, spot: Spot, building: Building, plaster: Paint) {
    let (eaves, half) = (spot.moved([0.0, floor_level(building.storeys), 0.0]), building.half());
    let is_terrace = building.roof == Roof::Terrace;
    let cover = if is_terrace { Paint::Plain } else { Paint::Tiles(plan.rng.u8(..)) };
    plan.add(eaves, Model::Roof(Building { storeys: 0, ..building }), cover);

    let terrace = [Model::Pergola, Model::Parasol(0), Model::Parasol(3), Model::WaterTank, Model::Laundry];
    for (index, x) in spread(2 + usize::from(building.width) / 10, 2.0 * half.x - 1.5).enumerate() {
        let z = plan.rng.between(1.0, half.y - 2.2) * if index % 2 == 0 { -1.0 } else { 1.0 };
        let foot = eaves.moved([x, building.roof_height(vec2(x, z)), z]);
        let foot = foot.turned(plan.rng.pick(&[0.0, FRAC_PI_2]));
        let (model, paint) = match (is_terrace, index) {
            (true, 0) => (Model::Stairhead, plaster),
            (true, _) => (plan.rng.pick(&terrace), Paint::Plain),
            (false, 1) if plan.rng.chance(0.4) => (Model::Aerial, Paint::Plain),
            (false, _) => (Model::Chimney { pots: plan.rng.u8(1..4) }, plaster),
        };
        plan.add(foot, model, paint);
        if is_terrace {
            plan.ornament(eaves.moved([x, 0.2, half.y - 0.9]).scaled(1.3), Model::Pot, Paint::Plain);
        }
    }
}
