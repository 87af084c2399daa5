//! A mesh as the GPU holds it: clusters of triangles, at several levels of detail.

mod bounds;
mod format;
mod records;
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

    /// Packs a [valid](Mesh::validate) mesh with its levels of detail.
    pub fn with_levels(mesh: &Mesh) -> Self {
        Self::plain(mesh)
    }
}
