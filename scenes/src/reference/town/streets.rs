//! What stands between the facades: pavements, lamps, trees and cars.

use std::f32::consts::FRAC_PI_2;

use super::{Grid, KERB, Model, PAVEMENT, Paint, Plan, Spot};
use crate::reference::kit::{Dice, spread};

/// Furnishes the four half streets round the block at `road`.
pub fn line(plan: &mut Plan, grid: Grid, road: Spot) {
    plan.add(road, Model::Pavement, Paint::Paving);
    for (index, side) in road.sides().into_iter().enumerate() {
        let kerb = side.moved([0.0, PAVEMENT, KERB]);
        // Seen from the two sides of a street, these make a zigzag.
        plan.lamp_spots.extend([-7.0, 18.0].map(|x| kerb.moved([x, 0.0, -0.45])));

        if plan.rng.chance(if grid.is_on_route(kerb.position) { 0.8 } else { 0.4 }) {
            for x in [-14.0, 1.0, 11.0] {
                plan.add(kerb.moved([x, 0.0, -0.65]), Model::Planter, Paint::Plain);
                let tree = plan.rng.pick(&[Model::Orange, Model::Orange, Model::Blossom]);
                plan.plant(kerb.moved([x, 0.0, -0.65]), tree, 0.95);
            }
        }
        // Cars park on one side of each street.
        for x in spread(if index < 2 { 6 } else { 0 }, 32.0) {
            if plan.rng.chance(0.5) {
                let bay = side.moved([x + plan.rng.between(-0.4, 0.4), 0.0, KERB + 1.0]);
                let spot = bay.turned(FRAC_PI_2 + plan.rng.between(-0.04, 0.04));
                let (van, paint) = (plan.rng.chance(0.25), Paint::Car(plan.rng.u8(..)));
                plan.add(spot, Model::CarBody { van }, paint);
                plan.add(spot, Model::CarFittings { van }, Paint::Plain);
            }
        }
    }
}
