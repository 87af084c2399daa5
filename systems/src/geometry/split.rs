//! Sorts triangles so that each run of them makes a compact cluster.

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::CLUSTER_TRIANGLES;
use super::records::Corners;

const TRIANGLES_PER_TASK: usize = 1 << 14;

struct Item {
    /// Where the triangle is, then which way it faces.
    key: [f32; 6],
    corners: Corners,
}

/// Reorders the triangles so that runs of [`CLUSTER_TRIANGLES`] lie close together and face alike.
/// A unit of difference in normal counts as a distance of `facing_weight`.
pub(super) fn sort_into_clusters(triangles: &mut [Corners], positions: &[Vec3], facing_weight: f32) {
    let mut items: Vec<_> = (triangles.par_iter().with_min_len(TRIANGLES_PER_TASK))
        .map(|&corners| {
            let [a, b, c] = corners.map(|vertex| positions[vertex as usize]);
            // The middle of the box is the same for both halves of a rectangle, so they stay together.
            let center = (a.min(b).min(c) + a.max(b).max(c)) / 2.0;
            let facing = (b - a).cross(c - a).normalize_or_zero() * facing_weight;
            Item { key: bytemuck::cast([center, facing]), corners }
        })
        .collect();
    split(&mut items);
    for (corners, item) in triangles.iter_mut().zip(items) {
        *corners = item.corners;
    }
}

/// Halves the items across their widest spread, at a whole number of clusters so that all are full.
fn split(items: &mut [Item]) {
    if items.len() <= CLUSTER_TRIANGLES {
        // Neighbours in a cluster then share corners while the hardware still remembers them.
        items.sort_unstable_by_key(|item| item.corners);
        return;
    }
    let axis = widest_axis(items);
    let middle = items.len().div_ceil(CLUSTER_TRIANGLES) / 2 * CLUSTER_TRIANGLES;
    // Ties are common on grids. Left to chance, they would fray the cut.
    items.select_nth_unstable_by(middle, |a, b| {
        a.key[axis].total_cmp(&b.key[axis]).then_with(|| a.corners.cmp(&b.corners))
    });
    let (low, high) = items.split_at_mut(middle);
    if middle > TRIANGLES_PER_TASK {
        rayon::join(|| split(low), || split(high));
    } else {
        split(low);
        split(high);
    }
}

fn widest_axis(items: &[Item]) -> usize {
    const SAMPLES: usize = 4096;
    let (mut least, mut most) = ([Vec3A::INFINITY; 2], [Vec3A::NEG_INFINITY; 2]);
    for item in items.iter().step_by(items.len().div_ceil(SAMPLES)) {
        for half in 0..2 {
            let key = Vec3A::from_slice(&item.key[3 * half..]);
            (least[half], most[half]) = (least[half].min(key), most[half].max(key));
        }
    }
    let [place, facing] = [0, 1].map(|half| most[half] - least[half]);
    if facing.max_element() > place.max_element() { 3 + facing.max_position() } else { place.max_position() }
}
