use glam::{Vec2, Vec3};
use mastaba_systems::geometry::Geometry;
use mastaba_systems::{Detail, DetailLevel, Mesh, MeshError, MorphTarget, Topology};

use crate::meshes::{area_vector, level_triangles, terrain};

fn refusal(spoil: impl FnOnce(&mut Mesh)) -> String {
    let mut mesh = Mesh::cube();
    spoil(&mut mesh);
    mesh.validate().unwrap_err().to_string()
}

#[test]
fn a_bad_mesh_is_refused_with_its_cause() {
    assert_eq!(Mesh::default().validate(), Err(MeshError::NoVertices));
    assert_eq!(refusal(|mesh| mesh.indices[7] = 24), "index 24 is out of range: the mesh has 24 vertices");
    assert_eq!(refusal(|mesh| mesh.indices.push(0)), "the mesh has 37 indices, which is not a multiple of 3");
    assert_eq!(refusal(|mesh| mesh.uvs[1].push(Vec2::ONE)), "the mesh has 1 second UVs for 24 vertices");
    assert_eq!(refusal(|mesh| mesh.joints = vec![[0; 4]; 24]), "the mesh has 0 weights for 24 vertices");
    assert_eq!(
        refusal(|mesh| mesh.positions[5].z = f32::NAN),
        "the mesh's positions are not finite at vertex 5"
    );
    let target = MorphTarget { positions: vec![Vec3::INFINITY; 24], normals: Vec::new() };
    assert!(refusal(|mesh| mesh.morph_targets.push(target)).contains("morph positions"));
    let too_many =
        |mesh: &mut Mesh| (mesh.topology, mesh.indices) = (Topology::Points, vec![0; (1 << 24) + 1]);
    assert_eq!(refusal(too_many), "the mesh needs 67108868 vertices, and the limit is 67108864");
}

#[test]
fn a_bad_level_of_the_hosts_is_refused() {
    let good = DetailLevel { indices: vec![0, 1, 2], error: 1.0 };
    for (indices, error) in [
        (vec![], 2.0),
        (vec![0, 1], 2.0),
        (vec![0, 1, 24], 2.0),
        (vec![0, 1, 2], 1.0),
        (vec![0, 1, 2], f32::NAN),
    ] {
        let detail = Detail::Levels(vec![good.clone(), DetailLevel { indices, error }]);
        assert!(refusal(|mesh| mesh.detail = detail).starts_with("level of detail 1 "));
    }
}

#[test]
fn the_shapes_are_valid_and_face_outwards() {
    for (mesh, triangles, area) in
        [(Mesh::cube(), 12, 6.0), (Mesh::quad(), 2, 1.0), (Mesh::sphere(32), 3968, std::f32::consts::PI)]
    {
        assert_eq!((mesh.validate(), mesh.triangle_count()), (Ok(()), triangles));
        let mut total = 0.0;
        for corners in mesh.indices.as_chunks::<3>().0 {
            let facing = area_vector(corners.map(|vertex| mesh.positions[vertex as usize]));
            assert!(facing.normalize().dot(mesh.normals[corners[0] as usize]) > 0.99);
            total += facing.length();
        }
        assert!((total - area).abs() < 0.01);
    }
}

#[test]
fn odd_but_valid_meshes_keep_their_triangles() {
    for mesh in [Mesh::sphere(6), terrain(130)] {
        let scaled = |scale: f32| Mesh {
            positions: mesh.positions.iter().map(|at| at * scale).collect(),
            ..mesh.clone()
        };
        let mut odd = [0.0, 1e-30, 1e30].map(scaled).to_vec();
        odd.push(Mesh { normals: vec![Vec3::ZERO; mesh.positions.len()], ..mesh.clone() });
        odd.push(Mesh { indices: vec![0; mesh.indices.len()], ..mesh.clone() });
        odd.push(Mesh { indices: mesh.indices[..3].repeat(200), ..mesh.clone() });
        odd.push(Mesh { indices: Vec::new(), ..mesh.clone() });
        for mesh in odd {
            assert_eq!(mesh.validate(), Ok(()));
            let geometry = Geometry::with_levels(&mesh);
            assert_eq!(level_triangles(&geometry, &geometry.levels[0]).count(), mesh.triangle_count());
            assert!(geometry.clusters.iter().all(|cluster| cluster.error < cluster.parent_error));
            assert!(geometry.vertices.iter().all(|vertex| Vec3::from(vertex.position).is_finite()));
        }
    }
}
