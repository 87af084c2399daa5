//! Turns clusters of triangles into the records that culling and drawing read.

use bytemuck::Zeroable;
use glam::Vec3;
use rayon::prelude::*;

use super::{Bounds, CLUSTER_TRIANGLES, Cluster, Geometry, Level, Triangle};
use crate::Topology;

/// Three vertex indices.
pub(super) type Corners = [u32; 3];

/// Fewer clusters than this are not worth handing to another thread.
const CLUSTERS_PER_TASK: usize = 256;
const NO_CONE: [f32; 4] = [0.0, 0.0, 1.0, 2.0];

/// An error, and the sphere from which its distance is measured.
#[derive(Clone, Copy)]
pub(super) struct Lod {
    pub sphere: [f32; 4],
    pub error: f32,
}

/// A cluster before it is packed.
pub(super) struct Draft<'a> {
    pub triangles: &'a [Corners],
    pub own: Lod,
    pub parent: Lod,
}

impl Geometry {
    /// Adds a level of a chain. Its clusters are runs of the triangles.
    pub(super) fn push_whole_level(&mut self, triangles: &[Corners], error: f32, parent_error: f32) {
        let [own, parent] = [error, parent_error].map(|error| Lod { sphere: self.lod_sphere, error });
        let runs = triangles.chunks(CLUSTER_TRIANGLES);
        self.push_level(&runs.map(|triangles| Draft { triangles, own, parent }).collect::<Vec<_>>());
    }

    /// Adds a level that is coarser than those before it.
    pub(super) fn push_level(&mut self, drafts: &[Draft]) {
        let mut first_triangle = self.triangles.len();
        let mut triangles = std::mem::take(&mut self.triangles);
        let added: usize = drafts.iter().map(|draft| draft.triangles.len()).sum();
        triangles.resize(first_triangle + added, Triangle::zeroed());

        let mut rest = &mut triangles[first_triangle..];
        let mut jobs = Vec::with_capacity(drafts.len());
        for draft in drafts {
            let records;
            (records, rest) = rest.split_at_mut(draft.triangles.len());
            jobs.push((draft, first_triangle as u32, records));
            first_triangle += draft.triangles.len();
        }
        let clusters: Vec<_> = (jobs.into_par_iter().with_min_len(CLUSTERS_PER_TASK))
            .map(|(draft, first_triangle, records)| {
                self.share_corners(draft.triangles, records);
                self.cluster(draft, first_triangle)
            })
            .collect();

        self.levels.push(Level {
            first_cluster: self.clusters.len() as u32,
            cluster_count: clusters.len() as u32,
            least_error: clusters.iter().map(|cluster| cluster.error).reduce(f32::min).unwrap_or(0.0),
            greatest_parent_error: (clusters.iter().map(|cluster| cluster.parent_error))
                .reduce(f32::max)
                .unwrap_or(f32::MAX),
        });
        self.clusters.extend(clusters);
        self.triangles = triangles;
    }

    fn position(&self, vertex: u32) -> Vec3 {
        self.vertices[vertex as usize].position.into()
    }

    /// Whether the GPU leaves the vertices where they are in the mesh's space.
    fn is_rigid(&self) -> bool {
        self.topology == Topology::Triangles && self.skin.is_empty() && self.morphs.is_empty()
    }

    fn cluster(&self, draft: &Draft, first_triangle: u32) -> Cluster {
        let corners = draft.triangles.as_flattened().iter().map(|&vertex| self.position(vertex));
        let (center, half_size) = Bounds::around(corners).center_and_half_size();
        Cluster {
            center: center.to_array(),
            first_triangle,
            half_size: half_size.to_array(),
            triangle_count: draft.triangles.len() as u32,
            cone: if self.is_rigid() { self.cone(draft.triangles) } else { NO_CONE },
            lod_sphere: draft.own.sphere,
            parent_sphere: draft.parent.sphere,
            error: draft.own.error,
            parent_error: draft.parent.error,
            level: self.levels.len() as u32,
            unused: 0,
        }
    }

    fn cone(&self, triangles: &[Corners]) -> [f32; 4] {
        let (mut normals, mut count) = ([Vec3::ZERO; CLUSTER_TRIANGLES], 0);
        for corners in triangles {
            // Single precision gives a sliver the wrong normal.
            let [a, b, c] = corners.map(|vertex| self.position(vertex).as_dvec3());
            if let Some(normal) = (b - a).cross(c - a).try_normalize() {
                normals[count] = normal.as_vec3();
                count += 1;
            }
        }
        let normals = &normals[..count];
        let (middle, _) = Bounds::around(normals.iter().copied()).center_and_half_size();
        match middle.try_normalize() {
            Some(axis) if normals.iter().all(|normal| normal.dot(axis) > 0.05) => {
                let sine =
                    normals.iter().map(|normal| normal.cross(axis).length_squared()).fold(0.0, f32::max);
                axis.extend(sine.sqrt() + 1e-4).to_array()
            }
            _ => NO_CONE,
        }
    }

    fn share_corners(&self, triangles: &[Corners], records: &mut [Triangle]) {
        // A hash table on the stack that is at most half full.
        const SLOTS: usize = 4 * CLUSTER_TRIANGLES;
        const FREE: u16 = 0;
        let mut table = [FREE; SLOTS];
        let is_rigid = self.is_rigid();
        let place = |corner: u16| {
            let vertex = triangles[corner as usize / 4][corner as usize % 4];
            if is_rigid { self.vertices[vertex as usize].position.map(f32::to_bits) } else { [vertex; 3] }
        };
        for (triangle, (record, &vertices)) in records.iter_mut().zip(triangles).enumerate() {
            let shared_corners = [1, 2].map(|corner| {
                let corner = 4 * triangle as u16 + corner;
                let key = place(corner);
                let hash = key
                    .iter()
                    .fold(0u32, |hash, word| (hash.rotate_left(13) ^ word).wrapping_mul(0x9e37_79b1));
                let mut slot = (hash >> (32 - SLOTS.ilog2())) as usize;
                while table[slot] != FREE && place(table[slot]) != key {
                    slot = (slot + 1) % SLOTS;
                }
                if table[slot] == FREE {
                    table[slot] = corner;
                }
                table[slot]
            });
            *record = Triangle { vertices, shared_corners };
        }
    }
}
