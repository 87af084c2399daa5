use glam::Vec3;
use mastaba_systems::geometry::{CLUSTER_TRIANGLES, Geometry};

use crate::meshes::{BUILT, area_vector, clusters, corners, level_triangles, triangles};

#[test]
fn full_detail_is_exactly_the_mesh_in_full_clusters() {
    for (mesh, built) in BUILT.iter() {
        let mut expected = mesh.indices.as_chunks::<3>().0.to_vec();
        expected.sort_unstable();
        for geometry in [built, &Geometry::plain(mesh)] {
            let level = &geometry.levels[0];
            let mut found: Vec<_> =
                level_triangles(geometry, level).map(|triangle| triangle.vertices).collect();
            found.sort_unstable();
            assert!(found == expected);
            assert!(mesh.positions.iter().zip(&geometry.vertices).all(|(a, b)| a.to_array() == b.position));
            assert_eq!(level.cluster_count as usize, expected.len().div_ceil(CLUSTER_TRIANGLES));
        }
    }
}

#[test]
fn boxes_and_cones_hold_their_triangles() {
    for (mesh, geometry) in BUILT.iter() {
        for cluster in &geometry.clusters {
            assert!((1..=CLUSTER_TRIANGLES).contains(&(cluster.triangle_count as usize)));
            for triangle in triangles(geometry, cluster) {
                let corners = corners(geometry, triangle);
                for corner in corners {
                    assert!(
                        (corner - Vec3::from(cluster.center)).abs().cmple(cluster.half_size.into()).all()
                    );
                    assert_eq!(corner.clamp(geometry.bounds.min, geometry.bounds.max), corner);
                }
                let (axis, sine) = (Vec3::from_slice(&cluster.cone), cluster.cone[3]);
                if let Some(normal) = area_vector(corners).try_normalize().filter(|_| sine < 2.0) {
                    assert!(normal.dot(axis) > 0.0 && normal.cross(axis).length() <= sine);
                }
            }
        }
        let has_cones = geometry.clusters.iter().any(|cluster| cluster.cone[3] < 1.0);
        assert!(!has_cones || mesh.joints.is_empty(), "a pose turns normals");
    }
    let (_, sphere) = &BUILT[3];
    assert!(clusters(sphere, &sphere.levels[0]).iter().all(|cluster| cluster.cone[3] < 0.7));
}

#[test]
fn a_shared_corner_is_the_first_in_the_same_place() {
    for (_, geometry) in BUILT.iter() {
        for cluster in geometry.clusters.iter().step_by(7) {
            let triangles = triangles(geometry, cluster);
            let places: Vec<_> = (triangles.iter().zip(0..))
                .flat_map(|(triangle, index)| {
                    [1, 2].map(|at| (4 * index + at as u16, corners(geometry, triangle)[at]))
                })
                .collect();
            let shared = triangles.iter().flat_map(|triangle| triangle.shared_corners);
            for ((_, place), shared) in places.iter().zip(shared) {
                assert_eq!(places.iter().find(|other| other.1 == *place).unwrap().0, shared);
            }
        }
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    for (mesh, geometry) in BUILT.iter() {
        let again = pool.install(|| Geometry::with_levels(mesh));
        assert!(again.vertices == geometry.vertices && again.triangles == geometry.triangles);
        assert!(again.clusters == geometry.clusters);
    }
}
