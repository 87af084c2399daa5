//! Packs a mesh's vertices into the GPU's records.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};

use super::bounds::sphere_around;
use super::{Attributes, Bounds, Geometry, Influences, MorphOffset, Vertex};
use crate::Mesh;

/// A geometry that has these vertices of the mesh, in this order, and no triangles yet.
pub(super) fn pack(mesh: &Mesh, order: impl Iterator<Item = usize> + Clone) -> Geometry {
    let positions = order.clone().map(|vertex| mesh.positions[vertex]);
    let mut geometry = Geometry {
        topology: mesh.topology,
        bounds: Bounds::around(positions.clone()),
        lod_sphere: sphere_around(positions),
        has_tangents: !mesh.tangents.is_empty(),
        ..Geometry::default()
    };
    geometry.vertices.extend(order.clone().map(|vertex| Vertex {
        position: mesh.positions[vertex].to_array(),
        normal: pack_direction(value(&mesh.normals, vertex)).unwrap_or(Vertex::NO_NORMAL),
    }));
    if geometry.has_tangents || !mesh.colors.is_empty() || mesh.uvs.iter().any(|uvs| !uvs.is_empty()) {
        geometry.attributes.extend(order.clone().map(|vertex| attributes(mesh, vertex)));
    }
    if !mesh.joints.is_empty() {
        geometry
            .skin
            .extend(order.clone().map(|vertex| influences(mesh.joints[vertex], mesh.weights[vertex])));
        geometry.joint_bounds = joint_bounds(&geometry.vertices, &geometry.skin);
    }
    for target in &mesh.morph_targets {
        geometry.morph_bounds.push(Bounds::around(target.positions.iter().copied()));
        geometry.morphs.extend(order.clone().map(|vertex| MorphOffset {
            position: value(&target.positions, vertex).to_array(),
            normal: pack_normal_offset(value(&target.normals, vertex)),
        }));
    }
    geometry
}

/// A vertex's value of an attribute, or zero if the mesh lacks the attribute.
pub(super) fn value<T: Copy + Default>(attribute: &[T], vertex: usize) -> T {
    attribute.get(vertex).copied().unwrap_or_default()
}

fn attributes(mesh: &Mesh, vertex: usize) -> Attributes {
    let tangent = value(&mesh.tangents, vertex);
    let color = mesh.colors.get(vertex).unwrap_or(&Vec4::ONE);
    Attributes {
        uvs: mesh.uvs.each_ref().map(|uvs| value(uvs, vertex).to_array()),
        tangent: pack_direction(tangent.truncate()).unwrap_or(0),
        bitangent_sign: if tangent.w < 0.0 { -1.0 } else { 1.0 },
        color: color.to_array().map(unorm16),
    }
}

fn unorm16(value: f32) -> u16 {
    (value * 65535.0 + 0.5) as u16
}

fn pack_direction(direction: Vec3) -> Option<u32> {
    let on_octahedron = direction / direction.abs().element_sum();
    if !on_octahedron.is_finite() {
        return None;
    }
    let folded = (Vec2::ONE - on_octahedron.yx().abs()).copysign(on_octahedron.xy());
    let square = if direction.z < 0.0 { folded } else { on_octahedron.xy() };
    let [x, y] = (square * 32767.0).round().to_array().map(|number| u32::from(number as i16 as u16));
    Some(x | y << 16)
}

fn pack_normal_offset(offset: Vec3) -> u32 {
    let [x, y, z] =
        offset.to_array().map(|number| ((number.clamp(-2.0, 2.0) * 255.0).round() as i32 & 1023) as u32);
    x | y << 10 | z << 20
}

fn influences(joints: [u16; 4], weights: Vec4) -> Influences {
    let shares = weights.max(Vec4::ZERO) / weights.max(Vec4::ZERO).element_sum();
    let shares = if shares.is_finite() { shares } else { Vec4::X };
    let mut weights = shares.to_array().map(unorm16);
    // The heaviest joint takes up the rounding.
    let heaviest = shares.max_position();
    weights[heaviest] = 0;
    weights[heaviest] = u16::MAX - weights.iter().sum::<u16>();
    // Exporters leave any number in a slot that has no weight.
    let joints = std::array::from_fn(|slot| joints[if weights[slot] == 0 { heaviest } else { slot }]);
    Influences { joints, weights }
}

fn joint_bounds(vertices: &[Vertex], skin: &[Influences]) -> Vec<Option<Bounds>> {
    let count =
        skin.iter().flat_map(|influences| influences.joints).max().map_or(0, |last| last as usize + 1);
    let mut all: Vec<Option<Bounds>> = vec![None; count];
    for (vertex, influences) in vertices.iter().zip(skin) {
        let point = Bounds::at(vertex.position.into());
        for joint in influences.joints {
            let bounds = &mut all[joint as usize];
            *bounds = Some(bounds.unwrap_or(point).union(point));
        }
    }
    all
}
