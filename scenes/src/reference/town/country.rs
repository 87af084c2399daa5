//! The hills, the sea and the trees round the town.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles, vec2};
use mastaba_systems::{AssetError, Material};

use super::{Grid, Model, Paint, Plan, Spot};
use crate::reference::kit::{Dice, Shape, Stage, cell_rng, compass, fractal, noise, ramp, rgb};

const SEA_LEVEL: f32 = -6.0;
/// Metres from the edge of the town to the edge of the world.
const HORIZON: f32 = 9000.0;

struct Land {
    seed: u64,
    /// Metres from the middle of the town to its edge.
    reach: f32,
}

impl Land {
    fn metres_out_of_town(&self, at: Vec2) -> f32 {
        (at.abs() - self.reach).max(Vec2::ZERO).length()
    }

    fn point(&self, at: Vec2) -> Vec3 {
        let out = self.metres_out_of_town(at);
        let hills = ramp(40.0, 900.0, out) * (75.0 + 110.0 * fractal(self.seed, at / 620.0, 4));
        let ridges = 1.0 - 2.0 * fractal(self.seed ^ 1, at / 2600.0, 6).abs();
        let mountains = ramp(1200.0, 5500.0, out) * 620.0 * ridges;
        // The sea lies to the west, beyond a coast that bends round the town.
        let coast = -self.reach - 190.0 + 120.0 * fractal(self.seed ^ 2, at / 400.0, 3) - 0.3 * at.y.abs();
        let inland = at.x - coast;
        let y = (hills + mountains) * ramp(0.0, 700.0 + out * 0.3, inland) - 25.0 * ramp(40.0, -40.0, inland);
        Vec3::new(at.x, y - 0.3, at.y)
    }

    fn color(&self, point: Vec3) -> Vec3 {
        let (at, out) = (point.xz(), self.metres_out_of_town(point.xz()));
        let field = (vec2(0.8, 0.6).rotate(at) / vec2(130.0, 90.0)).floor().as_ivec2();
        let crop = rgb(cell_rng(self.seed, field).pick(&[0x8c9450, 0xb8a562, 0x74844a, 0x9c9a58, 0xa88c5c]));
        let scrub = rgb(0x56683e).lerp(rgb(0x8c8a66), 0.5 + fractal(self.seed ^ 3, at / 500.0, 4));
        let land =
            crop.lerp(scrub, ramp(500.0, 1500.0, out)).lerp(rgb(0x74879c), 0.7 * ramp(900.0, 6000.0, out));
        rgb(0x8a8072).lerp(land, ramp(0.0, 25.0, out)).lerp(rgb(0xd8c8a0), ramp(-0.5, -3.0, point.y))
    }

    /// Rings that widen with distance, so that their cells look about the same size from the town.
    fn draw(&self, s: &mut Shape) {
        const SPOKES: usize = 384;
        const RINGS: usize = 160;
        s.surface([SPOKES, RINGS + 1], true, |_, spoke, ring| {
            let outwards = 1.0 - ring as f32 / (RINGS - 1) as f32;
            let radius =
                if ring == RINGS { 0.0 } else { self.reach * (1.0 + HORIZON / self.reach).powf(outwards) };
            let point = self.point(compass(TAU * spoke as f32 / SPOKES as f32).xz() * radius);
            (point, self.color(point))
        });
    }
}

/// Adds the country, and with its trees brings the still instances to exactly `total`.
pub fn surround(stage: &mut Stage, plan: &mut Plan, grid: Grid, total: usize) -> Result<(), AssetError> {
    let land = Land { seed: stage.options.seed, reach: grid.reach() };
    let earth = Material { specular: 0.1, ..Material::default() };
    stage.place_unique(Shape::build(|s| land.draw(s)), earth)?;
    let total = total - 1;

    plan.add(Spot::at([0.0, SEA_LEVEL, 0.0]).scaled(4.0 * HORIZON), Model::Pool, Paint::Water);
    let hilltop = land.point(vec2(land.reach * 0.1 + 200.0, -land.reach - 620.0));
    plan.add(Spot::at(hilltop).turned(0.3).scaled(5.0), Model::Mastaba, Paint::Plaster(9));

    let mut ornaments = std::mem::take(&mut plan.ornaments);
    ornaments.sort_by_cached_key(|_| plan.rng.u32(..));
    ornaments.truncate(total.saturating_sub(plan.pieces.len() + grid.share(9000)));
    plan.pieces.append(&mut ornaments);

    while plan.pieces.len() < total {
        let distance = land.reach * 1.45 * plan.rng.f32() + 1100.0 * plan.rng.f32().powi(2);
        let at = compass(plan.rng.angle()).xz() * (land.reach + distance * 0.8);
        let (point, woodland) = (land.point(at), noise(land.seed ^ 4, at / 110.0));
        let is_clear = land.metres_out_of_town(at) > 8.0 && point.distance(hilltop) > 120.0;
        if is_clear && point.y > -1.0 && (woodland > 0.15 || plan.rng.chance(0.06)) {
            let tree = plan.rng.pick(&[Model::Cypress, Model::Olive, Model::Olive, Model::Pine]);
            plan.plant(Spot::at(point - Vec3::Y * 0.5), tree, 1.5);
        }
    }
    Ok(())
}
