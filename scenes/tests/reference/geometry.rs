//! Checks on every triangle of a scene.

use std::collections::HashMap;

use glam::{DAffine3, DVec2, DVec3};
use mastaba_scenes::reference::{NAMES, Options};
use mastaba_systems::Assets;

use crate::{Instance, SMALL, build, camera_at, instances};

type Triangle = [DVec3; 3];

/// Counter-clockwise from the front, even where the instance is mirrored.
fn triangles_of(assets: &Assets, &(placement, mesh, _): &Instance) -> Vec<Triangle> {
    let mesh = assets.mesh(mesh).unwrap();
    let order = if placement.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
    let corner = |index: u32| placement.transform_point3(mesh.positions[index as usize].into());
    mesh.indices.chunks(3).map(|indices| order.map(|i| corner(indices[i]))).collect()
}

fn normal([a, b, c]: Triangle) -> DVec3 {
    (b - a).cross(c - a).normalize_or_zero()
}

/// Whether no edge of either separates them, give or take half a millimetre.
fn overlap(first: [DVec2; 3], second: [DVec2; 3]) -> bool {
    let separates = |edges: [DVec2; 3], points: [DVec2; 3]| {
        (0..3).any(|i| {
            let edge = (edges[(i + 1) % 3] - edges[i]).normalize();
            points.iter().all(|&point| edge.perp_dot(point - edges[i]) < 5e-4)
        })
    };
    !separates(first, second) && !separates(second, first)
}

/// Each triangle that overlaps another in the same plane, facing the same way.
fn coplanar_overlaps(triangles: impl Iterator<Item = Triangle>) -> Vec<[Triangle; 2]> {
    let plane = |&triangle: &Triangle| {
        let facing = (normal(triangle) * 1e4).round();
        let millimetres = (facing.normalize().dot(triangle[0]) * 1e3).round();
        (facing.as_i16vec3().to_array(), millimetres as i32)
    };
    let mut triangles: Vec<_> = triangles.filter(|&triangle| normal(triangle) != DVec3::ZERO).collect();
    triangles.sort_by_cached_key(plane);
    let mut found = Vec::new();
    for triangles in triangles.chunk_by(|a, b| plane(a) == plane(b)).filter(|plane| plane.len() > 1) {
        let (u, v) = normal(triangles[0]).any_orthonormal_pair();
        let flatten = |triangle: Triangle| {
            let flat = triangle.map(|corner| DVec2::new(corner.dot(u), corner.dot(v)));
            (flat[0].min(flat[1]).min(flat[2]), flat[0].max(flat[1]).max(flat[2]), flat, triangle)
        };
        let mut flat: Vec<_> = triangles.iter().copied().map(flatten).collect();
        flat.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
        for (i, (min, max, corners, triangle)) in flat.iter().enumerate() {
            let beside = flat[i + 1..].iter().take_while(|other| other.0.x < max.x);
            let mut near = beside.filter(|other| other.0.y < max.y && other.1.y > min.y);
            found.extend(near.find(|other| overlap(*corners, other.2)).map(|other| [*triangle, other.3]));
        }
    }
    found
}

#[test]
fn no_faces_overlap_in_one_plane() {
    let lone = [DVec3::ZERO, DVec3::X, DVec3::Y];
    let pairs = |shift: DVec3| coplanar_overlaps([lone, lone.map(|it| it + shift)].into_iter()).len();
    assert_eq!([DVec3::X * 0.5, DVec3::X, DVec3::Z * 0.01].map(pairs), [1, 0, 0], "the check itself works");

    for name in NAMES.into_iter().filter(|name| !name.starts_with("town-")) {
        let (scene, assets) = build(name, SMALL);
        let found = coplanar_overlaps(instances(&scene).iter().flat_map(|it| triangles_of(&assets, it)));
        assert!(found.is_empty(), "{name} has {}, such as {:.3?}", found.len(), found[0]);
    }
}

fn crosses(from: DVec3, to: DVec3, triangle: Triangle) -> bool {
    let sides = [0, 1, 2].map(|i| (to - from).dot((triangle[i] - from).cross(triangle[(i + 1) % 3] - from)));
    let height = |point: DVec3| normal(triangle).dot(point - triangle[0]);
    (sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0))
        && height(from) * height(to) < 0.0
}

#[test]
fn no_camera_passes_through_anything() {
    let towns = (1..3).map(|seed| ("town", Options { seed, size: 0.25, ..SMALL }));
    let others = ["interior", "forest", "statues", "terrain", "shadows"].map(|name| (name, SMALL));
    for (name, options) in towns.chain(others).chain([("town", SMALL), ("interior", Options::default())]) {
        let (mut scene, assets) = build(name, options);
        let steps = 0..=(scene.duration * 2.0) as u32;
        let path: Vec<_> = steps.map(|step| camera_at(&mut scene, step as f32 / 2.0).translation).collect();
        let mut bounds = HashMap::new();
        for instance in instances(&scene) {
            let (min, max) = *bounds.entry(instance.1).or_insert_with(|| {
                let corners = triangles_of(&assets, &(DAffine3::IDENTITY, instance.1, instance.2)).concat();
                corners.iter().fold((DVec3::MAX, DVec3::MIN), |(min, max), &it| (min.min(it), max.max(it)))
            });
            let inverse = instance.0.inverse();
            let near = path.windows(2).filter(|step| {
                let [from, to] = [step[0], step[1]].map(|point| inverse.transform_point3(point));
                from.min(to).cmple(max).all() && from.max(to).cmpge(min).all()
            });
            for step in near {
                let hit =
                    triangles_of(&assets, &instance).into_iter().find(|&it| crosses(step[0], step[1], it));
                assert_eq!(hit, None, "{name}, seed {}", options.seed);
            }
        }
    }
}
