//! A mesh as the GPU holds it: clusters of triangles, at several levels of detail.

mod bounds;
mod chain;
mod format;
mod hierarchy;
mod patch;
mod pictures;
mod records;
mod split;
mod tuning;
mod vertices;

pub use format::*;

use crate::{Detail, Mesh, Topology};

impl Geometry {
    /// Packs a [valid](Mesh::validate) mesh in linear time: one level, whose clusters are runs of the
    /// mesh's triangles.
    pub fn plain(mesh: &Mesh) -> Self {
        if mesh.topology == Topology::Triangles {
            let mut geometry = vertices::pack(mesh, 0..mesh.positions.len());
            geometry.push_whole_level(mesh.indices.as_chunks().0, 0.0, f32::MAX);
            return geometry;
        }
        let copies = 4 / mesh.topology.corners();
        let order = mesh.indices.iter().flat_map(|&vertex| std::iter::repeat_n(vertex as usize, copies));
        let mut geometry = vertices::pack(mesh, order);
        let triangles: Vec<_> = (0..geometry.vertices.len() as u32)
            .step_by(4)
            .flat_map(|first| [[first, first + 1, first + 2], [first + 2, first + 1, first + 3]])
            .collect();
        geometry.push_whole_level(&triangles, 0.0, f32::MAX);
        geometry
    }

    /// Whether [`Geometry::with_levels`] may do better for this mesh than [`Geometry::plain`].
    pub fn wants_levels(mesh: &Mesh) -> bool {
        match &mesh.detail {
            Detail::Automatic => mesh.topology == Topology::Triangles && mesh.triangle_count() > 12,
            Detail::Full => false,
            Detail::Levels(levels) => !levels.is_empty(),
        }
    }

    /// Packs a [valid](Mesh::validate) mesh with its levels of detail, on rayon's threads. The result
    /// does not depend on how many there are.
    pub fn with_levels(mesh: &Mesh) -> Self {
        match &mesh.detail {
            _ if !Self::wants_levels(mesh) => Self::plain(mesh),
            Detail::Levels(levels) => chain::pack(mesh, levels),
            _ if mesh.bends() || mesh.triangle_count() <= tuning::MOST_TRIANGLES_IN_A_CHAIN => {
                chain::build(mesh)
            }
            _ => hierarchy::build(mesh),
        }
    }
}
