//! The records that `shaders/geometry.wgsl` reads. Each is a whole number of 16-byte units.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::Topology;

/// The most triangles in a cluster. A triangle id keeps seven bits for them.
pub const CLUSTER_TRIANGLES: usize = 128;

/// A mesh, ready to upload.
///
/// A cluster is drawn when its own error is too small to see and its parent's is not. That one rule
/// serves both a chain of whole-mesh levels and a hierarchy whose detail varies across the mesh.
#[derive(Clone, Debug, Default)]
pub struct Geometry {
    /// What the mesh was. A line or a point is four vertices and two triangles, widened on the GPU:
    /// vertices `4k` and `4k + 1` are at a line's start, `4k + 2` and `4k + 3` at its end, and the
    /// triangles are `(0, 1, 2)` and `(2, 1, 3)`.
    pub topology: Topology,
    /// Holds the vertices of every level.
    pub bounds: Bounds,
    /// Centre and radius. In a chain it is every cluster's `lod_sphere` and `parent_sphere`; in a
    /// hierarchy it holds all of those.
    pub lod_sphere: [f32; 4],
    /// Whether detail may vary across the mesh.
    pub is_hierarchy: bool,
    /// How many of the last levels lack faces that others cover, and so are wrong for a see-through material.
    pub solid_only_levels: u32,
    /// Shared by all levels.
    pub vertices: Vec<Vertex>,
    /// One for each vertex, or none.
    pub attributes: Vec<Attributes>,
    /// Whether `attributes` holds tangents.
    pub has_tangents: bool,
    /// One for each vertex, or none.
    pub skin: Vec<Influences>,
    /// For each joint, the bounds at rest of the vertices that it moves, if there are any.
    pub joint_bounds: Vec<Option<Bounds>>,
    /// One for each vertex, target after target.
    pub morphs: Vec<MorphOffset>,
    /// For each morph target, the bounds of its position offsets.
    pub morph_bounds: Vec<Bounds>,
    /// Cluster after cluster.
    pub triangles: Vec<Triangle>,
    /// Level after level.
    pub clusters: Vec<Cluster>,
    /// From full detail to the coarsest. There is at least one.
    pub levels: Vec<Level>,
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// The least corner.
    pub min: Vec3,
    /// The greatest corner.
    pub max: Vec3,
}

/// What every vertex has.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Vertex {
    /// In the mesh's space.
    pub position: [f32; 3],
    /// Octahedral about +Z, as two signed normalised 16-bit numbers; or [`Vertex::NO_NORMAL`].
    pub normal: u32,
}

impl Vertex {
    /// Marks a vertex of a flat-shaded triangle. No direction packs to it.
    pub const NO_NORMAL: u32 = 0x8000_8000;
}

/// What a textured or coloured vertex also has.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Attributes {
    /// Both sets of texture coordinates.
    pub uvs: [[f32; 2]; 2],
    /// Packed like a normal.
    pub tangent: u32,
    /// 1 or -1.
    pub bitangent_sign: f32,
    /// Linear RGBA, unsigned normalised.
    pub color: [u16; 4],
}

/// The joints that move a vertex.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Influences {
    /// Each is below `joint_bounds.len()`.
    pub joints: [u16; 4],
    /// They sum to 65,535.
    pub weights: [u16; 4],
}

/// What one morph target adds to one vertex.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct MorphOffset {
    /// Added to the position.
    pub position: [f32; 3],
    /// Added to the normal: x, y and z from the low end, each 10 signed bits in steps of 1/255.
    pub normal: u32,
}

/// Three vertices, counter-clockwise from the front.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Triangle {
    /// Indices into [`Geometry::vertices`].
    pub vertices: [u32; 3],
    /// For the second and third corners, a corner of this cluster that is always in the same place, as
    /// `4 * triangle + corner`. It is the first such corner that is not a triangle's first. Hardware
    /// then transforms a shared vertex once.
    pub shared_corners: [u16; 2],
}

/// Up to [`CLUSTER_TRIANGLES`] triangles that are culled together.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Cluster {
    /// The middle of its box.
    pub center: [f32; 3],
    /// An index into [`Geometry::triangles`].
    pub first_triangle: u32,
    /// Half the size of its box.
    pub half_size: [f32; 3],
    /// At least one.
    pub triangle_count: u32,
    /// A unit axis, then the sine of the widest angle between it and a triangle's normal. That is 2
    /// where the angle is too wide for the cluster ever to face away.
    pub cone: [f32; 4],
    /// The sphere from whose surface the distance for `error` is measured.
    pub lod_sphere: [f32; 4],
    /// The `lod_sphere` of the clusters that replace this one, bit for bit. It holds `lod_sphere`.
    pub parent_sphere: [f32; 4],
    /// How far it strays from the full mesh, in the mesh's units. Zero at full detail and nowhere else.
    pub error: f32,
    /// The `error` of the clusters that replace it, bit for bit, or `f32::MAX` if none do.
    pub parent_error: f32,
    /// Its index in [`Geometry::levels`].
    pub level: u32,
    /// Fills the last unit.
    pub unused: u32,
}

/// A run of clusters, with what an instance needs to rule them all out at once.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Level {
    /// An index into [`Geometry::clusters`].
    pub first_cluster: u32,
    /// At least one, unless the mesh is empty.
    pub cluster_count: u32,
    /// The least `error` among them.
    pub least_error: f32,
    /// The greatest `parent_error` among them.
    pub greatest_parent_error: f32,
}
