use std::collections::HashMap;

use glam::{Vec3, vec3};
use mastaba_systems::geometry::{Cluster, Geometry, Triangle};
use mastaba_systems::{Detail, DetailLevel, Mesh};

use crate::meshes::{BUILT, area_vector, clusters, corners, level_triangles, random_vector, triangles};

/// The eye, and the error that is allowed a metre from it.
#[derive(Clone, Copy)]
struct View(Vec3, f32);

impl View {
    fn allowed(self, sphere: [f32; 4]) -> f32 {
        self.1 * (self.0.distance(Vec3::from_slice(&sphere)) - sphere[3]).max(0.0)
    }

    fn draws(self, cluster: &Cluster) -> bool {
        cluster.error <= self.allowed(cluster.lod_sphere)
            && cluster.parent_error > self.allowed(cluster.parent_sphere)
    }

    fn cut(self, geometry: &Geometry) -> impl Iterator<Item = &Triangle> {
        let drawn = geometry.clusters.iter().filter(move |cluster| self.draws(cluster));
        drawn.flat_map(|cluster| triangles(geometry, cluster))
    }

    /// From inside the mesh to far away.
    fn many(geometry: &Geometry) -> impl Iterator<Item = Self> {
        let (center, radius) = (Vec3::from_slice(&geometry.lod_sphere), geometry.lod_sphere[3]);
        let mut random = fastrand::Rng::with_seed(7);
        (0..24).map(move |step| {
            let eye = center + random_vector(&mut random) * radius * 0.3 * 1.4f32.powi(step);
            Self(eye, [0.002, 0.03][step as usize % 2])
        })
    }
}

fn holds(outer: [f32; 4], inner: [f32; 4]) -> bool {
    Vec3::from_slice(&outer).distance(Vec3::from_slice(&inner)) + inner[3] <= outer[3]
}

/// The edges that no edge runs back along.
fn open_edges(triangles: impl Iterator<Item = [Vec3; 3]>) -> Vec<[Vec3; 2]> {
    let mut balance = HashMap::<_, i32>::new();
    for corners in triangles {
        let [a, b, c] = corners.map(|corner| corner.to_array().map(f32::to_bits));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry([from.min(to), from.max(to)]).or_default() += from.cmp(&to) as i32;
        }
    }
    balance.into_iter().filter(|edge| edge.1 != 0).map(|edge| bytemuck::cast(edge.0)).collect()
}

#[test]
fn errors_grow_and_spheres_nest() {
    for (_, geometry) in BUILT.iter() {
        assert!(geometry.levels.len() > 3);
        for (level, index) in geometry.levels.iter().zip(0..) {
            for cluster in clusters(geometry, level) {
                assert_eq!((cluster.level, cluster.error == 0.0), (index, index == 0));
                assert!(cluster.error < cluster.parent_error);
                assert!(holds(cluster.parent_sphere, cluster.lod_sphere));
                assert!(holds(geometry.lod_sphere, cluster.parent_sphere));
                let is_parent = |other: &Cluster| {
                    (other.error, other.lod_sphere) == (cluster.parent_error, cluster.parent_sphere)
                };
                assert!(cluster.parent_error == f32::MAX || geometry.clusters.iter().any(is_parent));
            }
        }
    }
}

#[test]
fn ruling_out_a_level_never_loses_a_cluster() {
    for (_, geometry) in BUILT.iter() {
        let [x, y, z, radius] = geometry.lod_sphere;
        for view in View::many(geometry) {
            let (nearest, furthest) = (view.allowed(geometry.lod_sphere), view.allowed([x, y, z, -radius]));
            for cluster in geometry.clusters.iter().filter(|cluster| view.draws(cluster)) {
                let level = geometry.levels[cluster.level as usize];
                assert!(level.least_error <= furthest && level.greatest_parent_error > nearest);
            }
        }
    }
}

#[test]
fn every_cut_through_a_dense_sphere_is_watertight_and_wraps_it_once() {
    let (_, sphere) = &BUILT[3];
    assert!(sphere.is_hierarchy);
    for view in View::many(sphere) {
        let cut = || view.cut(sphere).map(|triangle| corners(sphere, triangle));
        assert_eq!(open_edges(cut()), [[Vec3::ZERO; 2]; 0]);
        let solid_angles = cut().map(|corners| {
            let [a, b, c] = corners.map(Vec3::normalize);
            2.0 * f64::from(a.dot((b - a).cross(c - a)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a)))
        });
        assert!((solid_angles.sum::<f64>() - 4.0 * std::f64::consts::PI).abs() < 1e-3);
    }
}

#[test]
fn a_terrain_coarsens_with_distance_and_opens_no_crack() {
    let (mesh, terrain) = &BUILT[4];
    let view = View(vec3(0.0, 2.0, 0.0), 0.01);
    let cut = || view.cut(terrain).map(|triangle| corners(terrain, triangle));
    assert!(cut().count() < mesh.triangle_count() / 2);
    let drawn = terrain.clusters.iter().filter(|cluster| view.draws(cluster));
    assert!(
        drawn.clone().any(|cluster| cluster.level == 0) && drawn.clone().any(|cluster| cluster.level > 1)
    );
    let on_rim = |at: &Vec3| [at.x, at.z].iter().any(|side| [0.0, 140.0].contains(side));
    assert!(open_edges(cut()).as_flattened().iter().all(on_rim));
    let ground: f64 = cut().map(|corners| f64::from(area_vector(corners).y)).sum();
    assert!((ground - 140.0 * 140.0).abs() < 0.1);
}

#[test]
fn a_dense_mesh_is_one_cluster_when_it_is_a_few_pixels_wide() {
    for (_, geometry) in [&BUILT[3], &BUILT[4]] {
        let size = geometry.bounds.max.distance(geometry.bounds.min);
        assert!((1..=128).contains(&View(Vec3::Y * size * 200.0, 0.001).cut(geometry).count()));
    }
}

#[test]
fn a_smooth_surface_has_no_pinholes_while_it_is_large_on_screen() {
    for rings in [8, 24, 60] {
        let sphere = Geometry::with_levels(&Mesh::sphere(rings));
        for level in sphere.levels.iter().filter(|level| level.least_error < 1.0 / 16.0) {
            let open = open_edges(level_triangles(&sphere, level).map(|triangle| corners(&sphere, triangle)));
            assert_eq!(open.len(), 0, "{rings} rings, {level:?}");
        }
    }
}

#[test]
fn thin_posts_stay_long_after_they_are_thinner_than_a_pixel() {
    for (mesh, railing) in [&BUILT[1], &BUILT[5]] {
        // A pixel is about four times as wide as a post.
        let view = View(Vec3::Z * 1e5, 0.12 / 1e5);
        let facing = |view: View, direction: Vec3| -> f32 {
            view.cut(railing)
                .map(|triangle| area_vector(corners(railing, triangle)).dot(direction).max(0.0))
                .sum()
        };
        for direction in [Vec3::Z, Vec3::NEG_Z, vec3(0.6, 0.0, 0.8)] {
            let kept = facing(view, direction) / facing(View(view.0, 0.0), direction);
            assert!(kept > 0.9, "{kept} of {} triangles' area is left", mesh.triangle_count());
        }
    }
}

#[test]
fn no_triangle_crosses_a_texture_seam() {
    for (_, sphere) in [&BUILT[0], &BUILT[3]] {
        for triangle in sphere
            .levels
            .iter()
            .filter(|level| level.least_error < 0.1)
            .flat_map(|level| level_triangles(sphere, level))
        {
            let off_the_poles =
                triangle.vertices.iter().map(|&vertex| sphere.attributes[vertex as usize].uvs[0]);
            let us: Vec<_> =
                off_the_poles.filter(|[_, v]| (0.01..0.99).contains(v)).map(|[u, _]| u).collect();
            assert!(us.iter().all(|u| (u - us[0]).abs() < 0.6), "{us:?}");
        }
    }
}

#[test]
fn a_knee_keeps_its_vertices_though_it_is_flat_at_rest() {
    let (mesh, limb) = &BUILT[2];
    let coarse = |level: &&_| level_triangles(limb, level).count() <= mesh.triangle_count() / 8;
    for triangle in level_triangles(limb, limb.levels.iter().find(coarse).unwrap()) {
        let xs = corners(limb, triangle).map(|corner| corner.x);
        assert!(xs.iter().all(|&x| x >= 11.0) || xs.iter().all(|&x| x <= 13.0), "{xs:?}");
    }
}

#[test]
fn the_hosts_levels_are_used_as_given() {
    let level = DetailLevel { indices: vec![0, 1, 2], error: 0.5 };
    let geometry = Geometry::with_levels(&Mesh { detail: Detail::Levels(vec![level]), ..Mesh::cube() });
    let summary = |cluster: &Cluster| (cluster.triangle_count, cluster.error, cluster.parent_error);
    assert_eq!(
        geometry.clusters.iter().map(summary).collect::<Vec<_>>(),
        [(12, 0.0, 0.5), (1, 0.5, f32::MAX)]
    );
    assert_eq!(Geometry::with_levels(&Mesh { detail: Detail::Full, ..Mesh::sphere(16) }).levels.len(), 1);
}
