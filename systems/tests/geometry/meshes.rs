//! Meshes to test with, and ways to read a geometry back.

use std::sync::LazyLock;

use glam::{Vec2, Vec3, Vec4, vec3};
use mastaba_systems::geometry::{Cluster, Geometry, Level, Triangle};
use mastaba_systems::{Mesh, MorphTarget};

/// One mesh of each kind, with its levels.
pub static BUILT: LazyLock<Vec<(Mesh, Geometry)>> = LazyLock::new(|| {
    let meshes = [Mesh::sphere(16), railing(30), limb(), Mesh::sphere(100), terrain(140), railing(3000)];
    meshes.into_iter().map(|mesh| (mesh.clone(), Geometry::with_levels(&mesh))).collect()
});

/// A rail with posts 3 cm thick and 1 m high, 10 cm apart.
pub fn railing(posts: usize) -> Mesh {
    let (cube, length) = (Mesh::cube(), posts as f32 * 0.1);
    let rail = (vec3(length / 2.0, 1.0, 0.0), vec3(length, 0.06, 0.06));
    let posts = (0..posts).map(|post| (vec3(post as f32 * 0.1 + 0.05, 0.5, 0.0), vec3(0.03, 1.0, 0.03)));
    let mut mesh = Mesh::default();
    for (center, size) in posts.chain([rail]) {
        mesh.indices.extend(cube.indices.iter().map(|index| index + mesh.positions.len() as u32));
        mesh.positions.extend(cube.positions.iter().map(|&position| center + position * size));
        mesh.normals.extend(&cube.normals);
    }
    mesh
}

/// Hills over a square of `side` metres, with two triangles to each square metre.
pub fn terrain(side: u32) -> Mesh {
    let points = (0..=side).flat_map(|z| (0..=side).map(move |x| Vec2::new(x as f32, z as f32)));
    let positions = points.map(|at| vec3(at.x, 3.0 * (at.x * 0.11).sin() * (at.y * 0.07).cos(), at.y));
    let corners = (0..side).flat_map(|z| (0..side).map(move |x| z * (side + 1) + x));
    let indices = corners.flat_map(|at| [0, side + 1, 1, 1, side + 1, side + 2].map(|step| at + step));
    Mesh::triangles(positions.collect(), indices.collect())
}

/// A flat strip along x with a knee at x = 12, between joints 0 and 2, and a target that bulges it.
pub fn limb() -> Mesh {
    let mut mesh = terrain(24);
    mesh.positions.iter_mut().for_each(|position| position.y = 0.0);
    let shares = mesh.positions.iter().map(|position| ((position.x - 11.0) / 2.0).clamp(0.0, 1.0));
    mesh.weights = shares.map(|share| Vec4::new(1.0 - share, share, 0.0, 0.0)).collect();
    mesh.joints = vec![[0, 2, 999, 999]; mesh.positions.len()];
    let bulge = mesh.positions.iter().map(|position| Vec3::Y * (position.z * 0.13).sin());
    mesh.morph_targets = vec![MorphTarget { positions: bulge.collect(), normals: Vec::new() }];
    mesh
}

pub fn clusters<'a>(geometry: &'a Geometry, level: &Level) -> &'a [Cluster] {
    &geometry.clusters[level.first_cluster as usize..][..level.cluster_count as usize]
}

pub fn triangles<'a>(geometry: &'a Geometry, cluster: &Cluster) -> &'a [Triangle] {
    &geometry.triangles[cluster.first_triangle as usize..][..cluster.triangle_count as usize]
}

pub fn level_triangles<'a>(geometry: &'a Geometry, level: &Level) -> impl Iterator<Item = &'a Triangle> {
    clusters(geometry, level).iter().flat_map(|cluster| triangles(geometry, cluster))
}

pub fn corners(geometry: &Geometry, triangle: &Triangle) -> [Vec3; 3] {
    triangle.vertices.map(|vertex| geometry.vertices[vertex as usize].position.into())
}

/// Along the normal, and as long as the triangle's area.
pub fn area_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a) / 2.0
}

pub fn random_vector(random: &mut fastrand::Rng) -> Vec3 {
    vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}
