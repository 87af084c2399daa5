use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};
use mastaba_systems::geometry::{Geometry, Vertex};
use mastaba_systems::{Mesh, Pose, Topology};

use crate::meshes::{limb, random_vector};

#[test]
fn normals_survive_packing_and_missing_ones_are_marked() {
    let mut mesh = Mesh::sphere(9);
    mesh.normals[0] = Vec3::ZERO;
    let geometry = Geometry::plain(&mesh);
    assert_eq!(geometry.vertices[0].normal, Vertex::NO_NORMAL);
    for (vertex, normal) in geometry.vertices.iter().zip(&mesh.normals).skip(1) {
        let square =
            Vec2::new((vertex.normal as i16).into(), ((vertex.normal >> 16) as i16).into()) / 32767.0;
        let z = 1.0 - square.abs().element_sum();
        let xy = if z < 0.0 { (1.0 - square.extend(z).yx().abs()) * square.signum() } else { square };
        assert!(xy.extend(z).normalize().distance(*normal) < 1e-4);
    }
}

#[test]
fn attributes_are_stored_only_when_there_are_some() {
    assert_eq!(Geometry::plain(&Mesh::cube()).attributes[0].color, [u16::MAX; 4]);
    assert!(Geometry::plain(&Mesh { uvs: Default::default(), ..Mesh::cube() }).attributes.is_empty());
}

#[test]
fn a_line_or_a_point_becomes_four_vertices() {
    let positions = vec![Vec3::X, Vec3::Y, Vec3::Z];
    for (topology, indices, expected) in [
        (Topology::Lines, vec![2, 0, 0, 1], [2, 2, 0, 0, 0, 0, 1, 1]),
        (Topology::Points, vec![2, 0], [2, 2, 2, 2, 0, 0, 0, 0]),
    ] {
        let mesh = Mesh { topology, indices, positions: positions.clone(), ..Mesh::default() };
        let geometry = Geometry::with_levels(&mesh);
        let packed: Vec<Vec3> = geometry.vertices.iter().map(|vertex| vertex.position.into()).collect();
        assert_eq!(packed, expected.map(|vertex| positions[vertex]));
        let [.., first, second] = geometry.triangles[..] else { panic!("too few triangles") };
        assert_eq!((first.vertices, second.vertices), ([4, 5, 6], [6, 5, 7]));
        // Vertices that the GPU moves apart must not be shared, though they start in one place.
        assert_eq!((first.shared_corners, second.shared_corners), ([9, 10], [9, 14]));
    }
}

#[test]
fn posed_bounds_hold_every_posed_vertex() {
    let (geometry, mut random) = (Geometry::plain(&limb()), fastrand::Rng::with_seed(1));
    assert_eq!(geometry.joint_bounds.iter().map(Option::is_some).collect::<Vec<_>>(), [true, false, true]);
    let rest = geometry.posed_bounds(&Pose::default());
    assert!(
        rest.min.abs_diff_eq(geometry.bounds.min, 1e-3) && rest.max.abs_diff_eq(geometry.bounds.max, 1e-3)
    );
    for _ in 0..50 {
        let mut vector = || random_vector(&mut random) * 3.0;
        let mut joint = || {
            Affine3A::from_scale_rotation_translation(vector(), Quat::from_scaled_axis(vector()), vector())
        };
        let pose = Pose { joints: vec![joint(), joint(), joint()], weights: vec![vector().x * 9.0] };
        let bounds = geometry.posed_bounds(&pose);
        for ((vertex, skin), morph) in geometry.vertices.iter().zip(&geometry.skin).zip(&geometry.morphs) {
            assert_eq!(skin.weights.iter().sum::<u16>(), u16::MAX);
            let morphed = Vec3::from(vertex.position) + Vec3::from(morph.position) * pose.weights[0];
            let pulls = skin.joints.iter().zip(skin.weights).map(|(&joint, weight)| {
                pose.joints[joint as usize].transform_point3(morphed) * (f32::from(weight) / 65535.0)
            });
            let posed: Vec3 = pulls.sum();
            assert_eq!(posed.clamp(bounds.min, bounds.max), posed);
        }
    }
}
