//! Measures how a coarser level looks by drawing it, small and from all sides, beside the full mesh.
//!
//! A distance cannot say that: a row of thin posts is near to nothing, and a buried face is far from
//! everything. Areas here are in the mesh's units, averaged over the views and weighted by contrast.

use glam::{Mat3, Quat, Vec2, Vec3, Vec3Swizzles, Vec4};
use rayon::prelude::*;

use super::Bounds;
use super::patch::Patch;
use super::tuning::{LOST_COVERAGE, NORMAL_CONTRAST, UV_CONTRAST};

const VIEWS: usize = 20;
const SIDE: usize = 40;
/// A triangle that no sample hit may still show between the samples, by about this many.
const UNSEEN_SAMPLES: f32 = 0.3;

/// A triangle is buried if it faces more than this many samples for each at which it shows, plus one.
const BURIED_RATIO: u32 = 2;

/// The full mesh from all sides.
pub(super) struct Pictures {
    views: Vec<(View, Vec<Option<Look>>)>,
}

/// How a level differs from the full mesh.
pub(super) struct Comparison {
    pub changed_area: f32,
    /// For each triangle, about what leaving it out would add to `changed_area`.
    pub worth: Vec<f32>,
}

/// What the views have found out about one triangle.
#[derive(Clone, Copy, Default)]
struct Tally {
    worth: f32,
    samples_faced: u32,
    samples_shown: u32,
}

/// An orthographic camera whose picture the mesh just fills.
struct View {
    center: Vec3,
    view_from_mesh: Mat3,
    corner: Vec2,
    sample_size: Vec2,
    shows_backs: bool,
}

/// What shading depends on.
#[derive(Clone, Copy)]
struct Look {
    normal: Vec3,
    /// Colour and texture coordinates, summed. A `Vec4` would add half as much again in padding.
    paint: [f32; 4],
}

#[derive(Clone, Copy)]
struct Hit {
    nearness: f32,
    triangle: u32,
    barycentric: Vec2,
}

const MISS: Hit = Hit { nearness: f32::NEG_INFINITY, triangle: u32::MAX, barycentric: Vec2::ZERO };

impl Pictures {
    pub fn of(full: &Patch, shows_backs: bool) -> Self {
        let views = (0..VIEWS).into_par_iter().map(|index| {
            let view = View::new(index, &full.positions, shows_backs);
            let looks = view.draw(full, |_| ()).iter().map(|[front, _]| front.look(full)).collect();
            (view, looks)
        });
        Self { views: views.collect() }
    }

    pub fn compare(&self, level: &Patch) -> Comparison {
        let sample_area = |view: &View| view.sample_size.element_product() / VIEWS as f32;
        let unseen = self.views.iter().map(|(view, _)| sample_area(view)).sum::<f32>() / VIEWS as f32;
        let mut tallies = vec![Tally::default(); level.triangles.len()];
        let mut changed_area = 0.0;
        for (view, wanted) in &self.views {
            let area = sample_area(view);
            let samples = view.draw(level, |triangle| tallies[triangle as usize].samples_faced += 1);
            for ([front, behind], &wanted) in samples.iter().zip(wanted) {
                let changed = change(wanted, front.look(level));
                changed_area += changed * area;
                if let Some(tally) = tallies.get_mut(front.triangle as usize) {
                    tally.samples_shown += 1;
                    tally.worth += (change(wanted, behind.look(level)) - changed) * area;
                }
            }
        }
        let mut worth = share_worth(&tallies, level);
        worth.iter_mut().for_each(|worth| *worth = worth.max(0.0) + UNSEEN_SAMPLES * unseen);
        Comparison { changed_area, worth }
    }
}

/// The exposed triangles of a sheet get one worth, so that they go together and no pinhole opens in it.
fn share_worth(tallies: &[Tally], level: &Patch) -> Vec<f32> {
    let is_buried = |tally: &Tally| tally.samples_faced > BURIED_RATIO * (tally.samples_shown + 1);
    let sheets = level.sheets();
    let mut sums = vec![(0.0, 0.0); level.positions.len()];
    for (tally, &sheet) in tallies.iter().zip(&sheets).filter(|(tally, _)| !is_buried(tally)) {
        sums[sheet] = (sums[sheet].0 + tally.worth, sums[sheet].1 + 1.0);
    }
    let shares = tallies
        .iter()
        .zip(sheets)
        .map(|(tally, sheet)| if is_buried(tally) { tally.worth } else { sums[sheet].0 / sums[sheet].1 });
    shares.collect()
}

fn change(wanted: Option<Look>, seen: Option<Look>) -> f32 {
    match (wanted, seen) {
        (None, None) => 0.0,
        (None, Some(_)) => 1.0,
        (Some(_), None) => LOST_COVERAGE,
        (Some(a), Some(b)) => (NORMAL_CONTRAST * a.normal.distance_squared(b.normal)
            + Vec4::from(a.paint).distance_squared(b.paint.into()))
        .min(1.0),
    }
}

impl Hit {
    fn look(&self, patch: &Patch) -> Option<Look> {
        let corners = patch.triangles.get(self.triangle as usize)?;
        let shares = [1.0 - self.barycentric.element_sum(), self.barycentric.x, self.barycentric.y];
        let (mut normal, mut paint) = (Vec3::ZERO, Vec4::ZERO);
        for (&vertex, share) in corners.iter().zip(shares) {
            let traits = &patch.traits[vertex as usize];
            normal += traits.normal * share;
            paint +=
                (Vec4::from(traits.color) + Vec4::from((traits.uvs[0], traits.uvs[1])) * UV_CONTRAST) * share;
        }
        if normal == Vec3::ZERO {
            let [a, b, c] = corners.map(|vertex| patch.positions[vertex as usize]);
            normal = (b - a).cross(c - a);
        }
        Some(Look { normal: normal.normalize_or_zero(), paint: paint.into() })
    }
}

impl View {
    /// The views lie on a golden spiral. Each is rolled, so that no row of bars lines up with its samples.
    fn new(index: usize, positions: &[Vec3], shows_backs: bool) -> Self {
        let turn = 2.399_963 * (index as f32 + 0.3);
        let pitch = ((2 * index + 1) as f32 / VIEWS as f32 - 1.0).asin();
        let roll = 0.1 + 0.01 * index as f32;
        let rotation =
            Quat::from_rotation_z(roll) * Quat::from_rotation_x(pitch) * Quat::from_rotation_y(turn);
        let (view_from_mesh, center) = (Mat3::from_quat(rotation), positions[0]);
        let Bounds { min, max } = Bounds::around(positions.iter().map(|&at| view_from_mesh * (at - center)));
        // A coarser level may bulge a little.
        let margin = (max - min).xy() * 0.03;
        let sample_size = ((max - min).xy() + 2.0 * margin) / SIDE as f32;
        Self {
            center,
            view_from_mesh,
            corner: min.xy() - margin + sample_size / 2.0,
            sample_size,
            shows_backs,
        }
    }

    /// The nearest two surfaces at each sample. `faces` hears of every sample that a triangle's front covers.
    fn draw(&self, patch: &Patch, mut faces: impl FnMut(u32)) -> Vec<[Hit; 2]> {
        let mut samples = vec![[MISS; 2]; SIDE * SIDE];
        let (corner, scale) = (self.corner.extend(0.0), self.sample_size.recip().extend(1.0));
        let project = |&position: &Vec3| (self.view_from_mesh * (position - self.center) - corner) * scale;
        let projected: Vec<_> = patch.positions.iter().map(project).collect();
        for (corners, triangle) in patch.triangles.iter().zip(0..) {
            let [a, b, c] = corners.map(|vertex| projected[vertex as usize]);
            let (ab, ac) = (b - a, c - a);
            let doubled_area = ab.xy().perp_dot(ac.xy());
            if !(doubled_area > 0.0 || self.shows_backs && doubled_area < 0.0) {
                continue;
            }
            let (per_x, per_y) =
                (Vec2::new(ac.y, -ab.y) / doubled_area, Vec2::new(-ac.x, ab.x) / doubled_area);
            let three = |two: Vec2, sum: f32| two.extend(sum - two.element_sum());
            let slopes = three(per_x, 0.0);
            for y in samples_between(a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y)) {
                let row_start = per_y * (y as f32 - a.y) - per_x * a.x;
                // The row is inside the triangle where all three barycentric coordinates are positive.
                let zeros = -three(row_start, 1.0) / slopes;
                let left = Vec3::select(slopes.cmpgt(Vec3::ZERO), zeros, Vec3::NEG_INFINITY).max_element();
                let right = Vec3::select(slopes.cmplt(Vec3::ZERO), zeros, Vec3::INFINITY).min_element();
                for x in samples_between(left, right) {
                    if doubled_area > 0.0 {
                        faces(triangle);
                    }
                    let barycentric = row_start + per_x * x as f32;
                    let hit =
                        Hit { nearness: a.z + barycentric.dot(Vec2::new(ab.z, ac.z)), triangle, barycentric };
                    let layers = &mut samples[y * SIDE + x];
                    if hit.nearness > layers[0].nearness {
                        *layers = [hit, layers[0]];
                    } else if hit.nearness > layers[1].nearness {
                        layers[1] = hit;
                    }
                }
            }
        }
        samples
    }
}

fn samples_between(low: f32, high: f32) -> std::ops::Range<usize> {
    let next = |at: f32| ((at + 1.0) as u32 as usize).min(SIDE);
    next(low)..next(high)
}
