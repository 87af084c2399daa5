//! A hierarchy of clusters, for dense meshes whose detail should vary across them.
//!
//! Each round groups neighbouring clusters, halves each group's triangles without touching the vertices
//! that it shares with other groups, and cuts the result into new clusters. A group and its replacement
//! have the same rim, so either can be drawn without a crack. The next round's groups straddle those rims.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::bounds::{sphere_around, sphere_around_spheres};
use super::patch::{Goal, Patch, Vertices, adapter};
use super::records::{Corners, Draft, Lod};
use super::split::sort_into_clusters;
use super::tuning::{CLUSTERS_PER_GROUP, LOST_COVERAGE, MOST_KEPT, break_even_pixel};
use super::{CLUSTER_TRIANGLES, Geometry, vertices};
use crate::Mesh;

const FEWEST_TRIANGLES: usize = 32;
/// In place of a group's index, for a place that no group or several groups touch.
const UNTOUCHED: u32 = u32::MAX;
const SHARED: u32 = u32::MAX - 1;

struct Node {
    triangles: Vec<Corners>,
    /// The distinct places of its vertices.
    places: Vec<u32>,
    own: Lod,
    parent: Option<Lod>,
}

struct Builder<'a> {
    mesh: &'a Mesh,
    /// For each vertex, the first one at the same position.
    places: Vec<u32>,
    nodes: Vec<Node>,
}

pub(super) fn build(mesh: &Mesh) -> Geometry {
    let mut triangles = mesh.indices.as_chunks().0.to_vec();
    let ((places, mut geometry), ()) = rayon::join(
        || {
            rayon::join(
                || meshopt::generate_position_remap(&adapter(&mesh.positions)),
                || vertices::pack(mesh, 0..mesh.positions.len()),
            )
        },
        || sort_into_clusters(&mut triangles, &mesh.positions, 0.0),
    );
    let mut builder = Builder { mesh, places, nodes: Vec::new() };
    builder.nodes = triangles.par_chunks(CLUSTER_TRIANGLES).map(|run| builder.node(run, None)).collect();
    drop(triangles);

    let mut level_starts = vec![0, builder.nodes.len()];
    while [1.0, 4.0, 64.0].into_iter().any(|licence| builder.coarsen(licence)) {
        level_starts.push(builder.nodes.len());
    }

    geometry.is_hierarchy = true;
    let roots = builder.nodes.iter().filter(|node| node.parent.is_none());
    geometry.lod_sphere = sphere_around_spheres(roots.map(|node| node.own.sphere));
    geometry.triangles.reserve_exact(builder.nodes.iter().map(|node| node.triangles.len()).sum());
    for level in level_starts.windows(2) {
        let drafts = builder.nodes[level[0]..level[1]].iter().map(|node| Draft {
            triangles: &node.triangles,
            own: node.own,
            parent: node.parent.unwrap_or(Lod { error: f32::MAX, ..node.own }),
        });
        geometry.push_level(&drafts.collect::<Vec<_>>());
    }
    geometry
}

impl Builder<'_> {
    /// A cluster at full detail has no `lod` from a group.
    fn node(&self, triangles: &[Corners], lod: Option<Lod>) -> Node {
        let mut places: Vec<_> =
            triangles.as_flattened().iter().map(|&at| self.places[at as usize]).collect();
        places.sort_unstable();
        places.dedup();
        places.shrink_to_fit();
        let positions = places.iter().map(|&place| self.mesh.positions[place as usize]);
        let own = lod.unwrap_or_else(|| Lod { sphere: sphere_around(positions), error: 0.0 });
        Node { triangles: triangles.to_vec(), places, own, parent: None }
    }

    /// Adds a level, unless that would save next to nothing. A group that resists waits for the next round.
    fn coarsen(&mut self, licence: f32) -> bool {
        let roots: Vec<_> = (0..self.nodes.len()).filter(|&node| self.nodes[node].parent.is_none()).collect();
        let groups = self.group(&roots);
        let owners = self.owners(&groups);
        let is_shared = |vertex: u32| owners[self.places[vertex as usize] as usize].load(Relaxed) == SHARED;
        let replaced: Vec<_> = groups
            .par_iter()
            .filter_map(|group| Some((group, self.replace(group, licence, is_shared)?)))
            .collect();
        if replaced.iter().map(|(group, _)| group.len()).sum::<usize>() * 16 < roots.len() {
            return false;
        }
        for (group, parents) in replaced {
            for &child in group {
                self.nodes[child].parent = Some(parents[0].own);
            }
            self.nodes.extend(parents);
        }
        true
    }

    fn group(&self, nodes: &[usize]) -> Vec<Vec<usize>> {
        if nodes.len() <= CLUSTERS_PER_GROUP {
            return vec![nodes.to_vec()];
        }
        let places: Vec<_> = nodes.iter().map(|&node| &self.nodes[node].places[..]).collect();
        let counts: Vec<_> = places.iter().map(|places| places.len() as u32).collect();
        let mut group_of = vec![0; nodes.len()];
        let count = meshopt::partition_clusters_with_positions(
            &mut group_of,
            &places.concat(),
            &counts,
            &adapter(&self.mesh.positions),
            CLUSTERS_PER_GROUP,
        );
        let mut groups = vec![Vec::new(); count];
        for (&node, group) in nodes.iter().zip(group_of) {
            groups[group as usize].push(node);
        }
        groups
    }

    /// For each place, the group that touches it. Which thread comes first makes no difference.
    fn owners(&self, groups: &[Vec<usize>]) -> Vec<AtomicU32> {
        let owners: Vec<_> = self.places.par_iter().map(|_| AtomicU32::new(UNTOUCHED)).collect();
        groups.par_iter().enumerate().for_each(|(index, group)| {
            for &place in group.iter().flat_map(|&node| &self.nodes[node].places) {
                let owner = &owners[place as usize];
                let claim = owner.compare_exchange(UNTOUCHED, index as u32, Relaxed, Relaxed);
                if claim.is_err_and(|other| other != index as u32) {
                    owner.store(SHARED, Relaxed);
                }
            }
        });
        owners
    }

    /// The clusters that stand in for a group, with about half its triangles. Their error is at most
    /// `licence` times their size: a group that is hemmed in would meet its target by wrecking itself.
    fn replace(&self, group: &[usize], licence: f32, is_shared: impl Fn(u32) -> bool) -> Option<Vec<Node>> {
        let children = group.iter().map(|&node| &self.nodes[node]);
        let triangles: Vec<_> = children.clone().flat_map(|child| &child.triangles).copied().collect();
        let half = triangles.len() / 2;
        if half < FEWEST_TRIANGLES {
            return None;
        }
        let whole_clusters = (half + CLUSTER_TRIANGLES / 4) / CLUSTER_TRIANGLES;
        let target = if whole_clusters == 0 { half } else { whole_clusters * CLUSTER_TRIANGLES };
        let fine = Patch::new(self.mesh, &triangles);
        let area = fine.area();
        let goal = Goal { triangles: target, most_error: licence * (area / target as f32).sqrt() };
        let coarse = fine.simplified(goal, Vertices::Stay, is_shared);
        let kept = coarse.triangles.len();
        if kept == 0 || kept as f32 > triangles.len() as f32 * MOST_KEPT {
            return None;
        }

        // Thin parts vanish without straying far, but their area goes. On average a quarter of it shows.
        let lost_coverage = (area - coarse.area()) / 4.0;
        let step = coarse.error.max(break_even_pixel(LOST_COVERAGE * lost_coverage, triangles.len() - kept));
        let sphere = sphere_around_spheres(children.clone().map(|child| child.own.sphere));
        let inherited = children.map(|child| child.own.error).fold(0.0, f32::max);
        let error = inherited.hypot(step).max(inherited * 1.01).max(sphere[3] * f32::EPSILON);
        if !error.is_normal() {
            return None;
        }
        let mut triangles = coarse.source_triangles();
        sort_into_clusters(&mut triangles, &self.mesh.positions, 0.0);
        Some(
            triangles
                .chunks(CLUSTER_TRIANGLES)
                .map(|run| self.node(run, Some(Lod { sphere, error })))
                .collect(),
        )
    }
}
