//! The reference scenes are what docs/scenes.md says that they are.

mod geometry;
mod town;

use std::{
    collections::{HashMap, HashSet},
    hash::Hash,
};

use glam::{DAffine3, DVec3};
use hecs::{Entity, World};
use mastaba_scenes::{
    Scene,
    reference::{self, NAMES, Options},
};
use mastaba_systems::{Assets, Camera, MaterialHandle, MeshHandle, Parent, Pose, Scenery, Sun, Transform};

const SMALL: Options = Options { seed: 1, origin: DVec3::ZERO, size: 0.002 };

type Instance = (DAffine3, MeshHandle, MaterialHandle);

fn build(name: &str, options: Options) -> (Scene, Assets) {
    let assets = Assets::new();
    (reference::build(name, &assets, options).unwrap(), assets)
}

fn placement(world: &World, entity: Entity) -> DAffine3 {
    let local = world.get::<&Transform>(entity).unwrap().to_affine();
    world.get::<&Parent>(entity).map_or(local, |parent| placement(world, parent.0) * local)
}

fn instances(Scene { world, .. }: &Scene) -> Vec<Instance> {
    let mut still = world.query::<&Scenery>();
    let mut moving = world.query::<(Entity, &MeshHandle, &MaterialHandle)>();
    let still = still.iter().map(|it| (it.transform.to_affine(), it.mesh, it.material));
    still
        .chain(moving.iter().map(|(entity, &mesh, &material)| (placement(world, entity), mesh, material)))
        .collect()
}

/// The instances with their assets numbered in order of use, so that scenes in two stores can be compared.
fn layout(scene: &Scene) -> Vec<(DAffine3, usize, usize)> {
    fn number<T: Eq + Hash>(numbers: &mut HashMap<T, usize>, handle: T) -> usize {
        let next = numbers.len();
        *numbers.entry(handle).or_insert(next)
    }
    let (mut meshes, mut materials) = (HashMap::new(), HashMap::new());
    instances(scene)
        .into_iter()
        .map(|it| (it.0, number(&mut meshes, it.1), number(&mut materials, it.2)))
        .collect()
}

fn triangles(scene: &Scene, assets: &Assets) -> usize {
    instances(scene).iter().map(|instance| assets.mesh(instance.1).unwrap().triangle_count()).sum()
}

fn count<Q: hecs::Query>(scene: &Scene) -> usize {
    scene.world.query::<Q>().iter().count()
}

fn camera_at(scene: &mut Scene, seconds: f32) -> Transform {
    scene.seek(seconds);
    *scene.world.query_mut::<&Transform>().with::<&Camera>().into_iter().next().unwrap()
}

#[test]
fn every_scene_has_one_sun_and_one_camera_that_moves_without_a_cut() {
    for name in NAMES {
        let (mut scene, _) = build(name, SMALL);
        assert_eq!((count::<&Camera>(&scene), count::<&Sun>(&scene)), (1, 1), "{name}");
        let frames = 0..=(scene.duration * 30.0) as u32;
        let path: Vec<_> = frames.map(|frame| camera_at(&mut scene, frame as f32 / 30.0)).collect();
        assert_ne!(path.first(), path.last(), "{name}");
        for step in path.windows(2) {
            assert!(step[0].translation.distance(step[1].translation) < 1.5, "{name}: {step:?}");
            assert!(step[0].rotation.angle_between(step[1].rotation) < 0.05, "{name}: {step:?}");
        }
    }
}

#[test]
fn a_scene_depends_only_on_its_options_and_the_time() {
    for name in NAMES {
        let [(mut first, first_assets), (mut second, second_assets)] = [SMALL; 2].map(|it| build(name, it));
        first.seek(7.0);
        first.seek(3.0);
        second.seek(3.0);
        assert!(layout(&first) == layout(&second), "{name}");
        let pairs = instances(&first).into_iter().zip(instances(&second));
        for (meshes, materials) in pairs.map(|(a, b)| ([a.1, b.1], [a.2, b.2])).collect::<HashSet<_>>() {
            assert!(first_assets.mesh(meshes[0]) == second_assets.mesh(meshes[1]), "{name}");
            let color = |assets: &Assets, material| assets.material(material).unwrap().base_color;
            assert_eq!(color(&first_assets, materials[0]), color(&second_assets, materials[1]), "{name}");
        }
    }
}

#[test]
fn the_origin_shifts_everything_and_changes_nothing_else() {
    let origin = DVec3::new(1e5, -2e4, 7e4);
    let everything = |name, origin| {
        let (mut scene, _) = build(name, Options { origin, ..SMALL });
        scene.seek(3.0);
        let mut all: Vec<_> = instances(&scene).iter().map(|instance| instance.0).collect();
        all.extend(
            scene.world.query::<Entity>().with::<&Transform>().iter().map(|it| placement(&scene.world, it)),
        );
        all
    };
    for name in NAMES {
        let (near, far) = (everything(name, DVec3::ZERO), everything(name, origin));
        assert_eq!(near.len(), far.len(), "{name}");
        for (near, far) in near.into_iter().zip(far) {
            assert!(far.abs_diff_eq(DAffine3::from_translation(origin) * near, 1e-9), "{name}: {far}");
        }
    }
}

#[test]
fn size_scales_the_number_of_instances() {
    // The odd ones are the ground.
    let expected =
        [("cubes", 10_000), ("field", 2501), ("statues", 101), ("forest", 2001), ("texture-wall", 100)];
    for (name, expected) in expected {
        assert_eq!(instances(&build(name, Options { size: 0.01, ..SMALL }).0).len(), expected, "{name}");
    }
}

#[test]
fn size_scales_the_dense_meshes() {
    for (name, at_size_one) in [("terrain", 1e7), ("statues", 1e6)] {
        let (scene, assets) = build(name, Options { size: 0.01, ..SMALL });
        let triangles = assets.mesh(instances(&scene)[0].1).unwrap().triangle_count();
        assert!((0.95..1.05).contains(&(triangles as f64 / (at_size_one * 0.01))), "{name}: {triangles}");
    }
}

#[test]
fn no_two_textures_of_the_wall_are_alike() {
    let (scene, assets) = build("texture-wall", Options { size: 0.04, ..SMALL });
    let texels = |instance: &Instance| {
        assets.texture(assets.material(instance.2).unwrap().maps[0].texture).unwrap().levels[0].clone()
    };
    assert_eq!(instances(&scene).iter().map(texels).collect::<HashSet<_>>().len(), 400);
}

#[test]
fn the_orrery_has_mirrored_and_sheared_instances_that_move() {
    let (mut scene, _) = build("orrery", Options::default());
    let before = instances(&scene);
    let matrices = || before.iter().map(|instance| instance.0.matrix3);
    assert!(matrices().any(|matrix| matrix.determinant() < 0.0));
    assert!(matrices().any(|matrix| matrix.y_axis.normalize().dot(matrix.z_axis.normalize()).abs() > 0.05));
    scene.seek(1.0);
    let still = before.iter().zip(instances(&scene)).filter(|(before, after)| **before == *after);
    assert_eq!(still.count(), 1, "only the plinth stands still");
}

#[test]
fn the_crowd_walks_out_of_step_and_its_poses_depend_only_on_the_time() {
    let (mut scene, _) = build("crowd", SMALL);
    let [first, later, again] = [1.0, 1.3, 1.0].map(|seconds| {
        scene.seek(seconds);
        scene.world.query_mut::<&Pose>().into_iter().cloned().collect::<Vec<_>>()
    });
    assert_eq!((first.len(), first[0].joints.len()), (10, 11));
    assert!(first.iter().zip(&later).all(|(first, later)| first != later));
    assert_ne!(first[0], first[1]);
    assert_eq!(first, again);
}

#[test]
fn bad_input_gets_one_line_that_names_the_cause() {
    let error = |name, options| reference::build(name, &Assets::new(), options).err().unwrap().to_string();
    let mistyped = error("twon\n", SMALL);
    assert!(mistyped.contains("twon") && !mistyped.contains('\n'), "{mistyped}");
    assert!(NAMES.iter().all(|name| mistyped.contains(name)), "{mistyped}");
    for size in [0.0, -1.0, f32::NAN, 1e9] {
        assert!(error("town", Options { size, ..SMALL }).contains("size"));
    }
    for origin in [DVec3::NAN, DVec3::Y * -1e12] {
        assert!(error("town", Options { origin, ..SMALL }).contains("origin"));
    }
}
