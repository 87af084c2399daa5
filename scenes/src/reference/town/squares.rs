//! The open places: the main square, parishes and parks.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::Vec3;

use super::{FRONTAGE, KERB, Model, PAVEMENT, PITCH, Paint, Plan, Spot};
use crate::reference::kit::{Dice, spread};

pub const BELL_TOWER: Vec3 = Vec3::new(28.0, PAVEMENT, -24.0);

/// The four middle blocks. The church closes the view up the high street.
pub fn main_square(plan: &mut Plan) {
    let ground = Spot::at([0.0, PAVEMENT, 0.0]);
    plan.add(Spot::at(Vec3::ZERO), Model::Piazza, Paint::Paving);
    church(plan, ground.moved([0.0, 0.0, -22.0]), Spot::at(BELL_TOWER));
    fountain(plan, ground.moved([0.0, 0.0, 20.0]));
    for side in ground.sides() {
        let edge = side.moved([0.0, 0.0, PITCH / 2.0 + KERB - 2.5]);
        for x in [-40.0, -28.0, -16.0, 16.0, 28.0] {
            if edge.moved([x, 0.0, 0.0]).position.z < 40.0 || x.abs() > 20.0 {
                plan.plant(edge.moved([x, 0.0, -1.0]), Model::Plane, 1.0);
            }
        }
        for x in [-34.0, -22.0, 22.0, 34.0] {
            plan.add(edge.moved([x, 0.0, -2.0]).turned(PI), Model::Bench, Paint::Plain);
            plan.lamp_spots.push(edge.moved([x, 0.0, 1.5]));
        }
    }
    for x in [-11.0, 11.0] {
        let inwards = -FRAC_PI_2 * f32::signum(x);
        plan.lamp_spots.extend([2.0, 16.0, 30.0].map(|z| ground.moved([x, 0.0, z]).turned(inwards)));
    }
    plan.lamp_spots.extend([-19.0, 19.0].map(|x| ground.moved([x, 0.0, -4.0])));
    // A market to the west of the fountain, and cafés to the east.
    for (x, z) in spread(3, 18.0).flat_map(|x| spread(4, 26.0).map(move |z| (x, z + 19.0))) {
        let (stall, color) = (ground.moved([x - 25.0, 0.0, z]).turned(FRAC_PI_2), plan.rng.u8(..6));
        plan.add(stall, Model::Stall(color), Paint::Plain);
        plan.add(stall.moved([0.0, 0.0, 0.6]), Model::Produce, Paint::Plain);
        let table = ground.moved([x * 0.8 + 22.0, 0.0, z * 0.8 + 4.0]).turned(plan.rng.angle());
        let color = plan.rng.pick(&[0, 3]);
        plan.add(table, Model::CafeTable, Paint::Plain);
        plan.add(table, Model::Parasol(color), Paint::Plain);
    }
}

/// A block with a smaller church, to break the skyline.
pub fn parish(plan: &mut Plan, ground: Spot) {
    let ground = plan.rng.pick(&ground.sides());
    let tower = ground.moved([13.0, 0.0, 8.0]).scaled(plan.rng.between(0.6, 0.8));
    church(plan, ground.moved([-4.0, 0.0, -4.0]).scaled(0.68), tower);
    for z in spread(4, 20.0) {
        plan.plant(ground.moved([15.0, 0.0, z - 8.0]), Model::Cypress, 1.0);
    }
}

/// Four lawns, with paths that meet at a pond.
pub fn park(plan: &mut Plan, ground: Spot) {
    plan.add(ground, Model::Lawns, Paint::Foliage(0));
    fountain(plan, ground);
    for side in ground.sides() {
        for (x, z) in [(6.0, 15.5), (15.0, 15.0), (15.5, 6.0), (9.5, 9.5)] {
            let tree =
                plan.rng.pick(&[Model::Plane, Model::Plane, Model::Pine, Model::Cypress, Model::Blossom]);
            plan.plant(side.moved([x, 0.0, z]), tree, if tree == Model::Blossom { 1.6 } else { 1.1 });
        }
        for x in [-1.5, 1.5] {
            plan.add(side.moved([x, 0.0, 12.0]).turned(-FRAC_PI_2 * x.signum()), Model::Bench, Paint::Plain);
        }
        for x in spread(12, 2.0 * FRONTAGE - 2.0).filter(|x| x.abs() > 3.0) {
            plan.add(side.moved([x, 0.0, FRONTAGE - 0.2]), Model::Fence, Paint::Plain);
        }
        for bed in 1..5 {
            let spot = side.turned(TAU * bed as f32 / 20.0).moved([0.0, -0.7, 9.0]).scaled(1.3);
            plan.add(spot, Model::Flowers(bed % 3), Paint::Plain);
        }
    }
}

fn church(plan: &mut Plan, nave: Spot, tower: Spot) {
    plan.add(nave, Model::Church, Paint::Plain);
    plan.add(tower, Model::BellTower, Paint::Plain);
}

fn fountain(plan: &mut Plan, spot: Spot) {
    plan.add(spot, Model::Fountain, Paint::Stone(0));
    plan.add(spot.moved([0.0, 0.45, 0.0]).scaled(4.7), Model::Pool, Paint::Water);
}
