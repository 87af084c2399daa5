use glam::{Vec2, Vec3, Vec4};

/// A shape. Every attribute but `positions` is either empty or has one value for each position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// What the indices form.
    pub topology: Topology,
    /// Three to a triangle, counter-clockwise from the front; two to a line; one to a point.
    pub indices: Vec<u32>,
    /// Metres.
    pub positions: Vec<Vec3>,
    /// Without them, triangles are flat-shaded, and points and lines are unlit.
    pub normals: Vec<Vec3>,
    /// For normal maps; `w` is the bitangent's sign.
    pub tangents: Vec<Vec4>,
    /// Two sets of texture coordinates.
    pub uvs: [Vec<Vec2>; 2],
    /// Linear RGBA that multiplies the base colour.
    pub colors: Vec<Vec4>,
    /// Indices into [`Pose::joints`](crate::Pose::joints).
    pub joints: Vec<[u16; 4]>,
    /// The share of each of those joints.
    pub weights: Vec<Vec4>,
    /// Shapes that [`Pose::weights`](crate::Pose::weights) mixes in.
    pub morph_targets: Vec<MorphTarget>,
    /// Where the coarser levels of detail come from.
    pub detail: Detail,
}

/// What a mesh's indices form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Topology {
    /// Separate triangles.
    #[default]
    Triangles,
    /// Separate lines of constant width on screen.
    Lines,
    /// Dots of constant size on screen.
    Points,
}

/// Offsets that are added to a mesh's vertices. Each list is empty or has one value for each vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphTarget {
    /// Added to the positions.
    pub positions: Vec<Vec3>,
    /// Added to the normals.
    pub normals: Vec<Vec3>,
}

/// Where a mesh's coarser levels of detail come from.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Detail {
    /// They are built in the background.
    #[default]
    Automatic,
    /// There are none. This suits a mesh that is rewritten every frame.
    Full,
    /// The host's own, from fine to coarse.
    Levels(Vec<DetailLevel>),
}

/// A coarser set of triangles over a mesh's vertices.
#[derive(Clone, Debug, PartialEq)]
pub struct DetailLevel {
    /// Three to a triangle.
    pub indices: Vec<u32>,
    /// How far its surface strays from the full mesh's, in the mesh's units.
    pub error: f32,
}

impl Mesh {
    /// Flat-shaded triangles with no other attributes.
    pub fn triangles(positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self { positions, indices, ..Self::default() }
    }

    /// How many triangles are drawn at full detail. A line or a point is drawn as two.
    pub fn triangle_count(&self) -> usize {
        let primitives = self.indices.len() / self.topology.corners();
        if self.topology == Topology::Triangles { primitives } else { 2 * primitives }
    }

    /// Whether a [`Pose`](crate::Pose) can move its vertices.
    pub(crate) fn bends(&self) -> bool {
        !self.joints.is_empty() || !self.morph_targets.is_empty()
    }
}

impl Topology {
    /// Indices to a primitive.
    pub(crate) fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}
