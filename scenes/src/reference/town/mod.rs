//! A Mediterranean town on a grid, round a square with a dome and a bell tower. North is -Z.
//!
//! It is first planned as a list of pieces, each a [`Model`] in a [`Paint`]. Then every model and
//! paint that the plan uses becomes an asset.

mod birds;
mod country;
mod houses;
mod lighting;
mod models;
mod paint;
mod plan;
mod squares;
mod streets;

use std::{collections::HashMap, hash::Hash};

use glam::{IVec2, Vec3};
use mastaba_systems::{AssetError, Camera};

use super::kit::{CameraPath, Dice, Stage, cell_rng};
use crate::Scene;
pub use lighting::Hour;
use models::Model;
use paint::Paint;
use plan::{Plan, Spot};

/// Metres from the middle of one street to the next.
const PITCH: f32 = 50.0;
/// Metres from the middle of a block to its facades, which leaves streets of 12 m.
const FRONTAGE: f32 = 19.0;
/// Metres from the middle of a block to its kerb.
const KERB: f32 = 21.5;
/// The height of the pavements above the road.
const PAVEMENT: f32 = 0.14;

/// The grid of blocks.
#[derive(Clone, Copy)]
struct Grid {
    /// Blocks from the middle to the edge.
    half: i32,
}

impl Grid {
    fn blocks(self) -> impl Iterator<Item = IVec2> {
        (-self.half..self.half).flat_map(move |z| (-self.half..self.half).map(move |x| IVec2::new(x, z)))
    }

    /// Metres from the middle to the edge.
    fn reach(self) -> f32 {
        self.half as f32 * PITCH
    }

    /// Scales a number that suits 20 x 20 blocks.
    fn share(self, usual: usize) -> usize {
        usual * (self.half * self.half) as usize / 100
    }

    /// The Z of the street in which the camera starts.
    fn first_street(self) -> f32 {
        (self.half - 1).clamp(2, 4) as f32 * PITCH
    }

    /// Whether `point` is in a street that the camera walks, or in the square.
    fn is_on_route(self, point: Vec3) -> bool {
        let first_street = (point.z - self.first_street()).abs() < 7.0 && point.x.abs() < 2.0 * PITCH;
        let high_street = point.x.abs() < 7.0 && (0.0..self.first_street()).contains(&point.z);
        first_street || high_street || point.x.abs().max(point.z.abs()) < PITCH + 7.0
    }

    /// East, then north up the high street into the square, and from there round the dome.
    fn route(self) -> CameraPath {
        let (street, eye) = (self.first_street(), 1.9);
        let turn = (40.0 * 90.0 / (street + 52.0)).round();
        CameraPath::new([
            (0.0, [-90.0, eye, street], [-50.0, 6.0, street - 5.0]),
            (turn - 3.0, [-270.0 / turn, eye, street], [25.0, 6.0, street - 5.0]),
            (turn, [0.0, eye, street], [16.0, 5.5, street - 22.0]),
            (turn + 3.0, [0.0, eye, street - 270.0 / turn], [2.0, 8.0, street - 60.0]),
            (35.0, [-0.6, eye, 66.0], [4.0, 24.0, -20.0]),
            (40.0, [0.0, eye, 38.0], [7.0, 24.0, -20.0]),
            (44.0, [-20.0, 27.0, 32.0], [6.0, 26.0, -20.0]),
            (48.0, [-62.0, 38.0, 34.0], [6.0, 24.0, -20.0]),
            (55.0, [-125.0, 40.0, 95.0], [10.0, 18.0, -20.0]),
            (63.0, [-55.0, 42.0, 165.0], [10.0, 14.0, -20.0]),
            (72.0, [90.0, 47.0, 150.0], [0.0, 14.0, -20.0]),
            (80.0, [200.0, 54.0, 90.0], [0.0, 8.0, -20.0]),
        ])
    }
}

pub fn build(mut stage: Stage, hour: Hour) -> Result<Scene, AssetError> {
    let (grid, seed) = (Grid { half: stage.rows(10) as i32 }, stage.options.seed);
    let mut plan = Plan::new(stage.rng.fork());
    squares::main_square(&mut plan);
    for block in grid.blocks() {
        // A block depends on nothing but the seed, so a small town is the middle of a large one.
        plan.rng = cell_rng(seed, block);
        plan_block(&mut plan, grid, block);
    }
    plan.rng = stage.rng.fork();
    lighting::light(&mut stage, &mut plan, grid, hour);
    country::surround(&mut stage, &mut plan, grid, grid.share(244_256))?;

    let (mut meshes, mut materials) = (HashMap::new(), HashMap::new());
    for (transform, model, paint) in plan.pieces {
        let mesh = cached(&mut meshes, model, || stage.shape(|shape| model.draw(shape)))?;
        let material = cached(&mut materials, paint.wrapped(), || stage.material(paint.material(hour)))?;
        stage.place(transform, mesh, material);
    }

    let mut flocks = birds::Flocks::release(&mut stage, grid)?;
    let camera = Camera { exposure: hour.exposure(), ..Camera::perspective(55f32.to_radians()) };
    Ok(stage.film_with(camera, grid.route(), move |world, seconds| flocks.fly(world, seconds)))
}

fn plan_block(plan: &mut Plan, grid: Grid, block: IVec2) {
    let middle = (block.as_vec2() + 0.5) * PITCH;
    let road = Spot::at([middle.x, 0.0, middle.y]);
    plan.add(road, Model::Road, Paint::Paving);
    if middle.abs().max_element() < PITCH {
        return;
    }
    streets::line(plan, grid, road);
    let (ground, distance) = (road.moved([0.0, PAVEMENT, 0.0]), middle.length());
    // Two parks let the sun on to the camera's route. Towers keep clear of its flight.
    let is_on_route = [IVec2::new(-2, 4), IVec2::new(-1, 2)].contains(&block);
    if is_on_route || (distance > 3.0 * PITCH && plan.rng.chance(0.05)) {
        squares::park(plan, ground);
    } else if distance > 5.5 * PITCH && plan.rng.chance(0.035) {
        squares::parish(plan, ground);
    } else {
        houses::block(plan, ground);
    }
}

fn cached<K: Eq + Hash, V: Copy>(
    cache: &mut HashMap<K, V>,
    key: K,
    make: impl FnOnce() -> Result<V, AssetError>,
) -> Result<V, AssetError> {
    if let Some(&value) = cache.get(&key) {
        return Ok(value);
    }
    Ok(*cache.entry(key).or_insert(make()?))
}
