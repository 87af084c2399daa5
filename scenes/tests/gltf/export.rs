use glam::{DVec3, Quat, Vec3};
use hecs::World;
use mastaba_scenes::{Info, Scene, gltf::export, instances};
use mastaba_systems::*;

use crate::{
    file::{File, open},
    scenes::camera,
};

fn exported(scene: &mut Scene, assets: &Assets) -> Vec<u8> {
    let mut bytes = Vec::new();
    export(scene, assets, &mut bytes).unwrap();
    bytes
}

#[test]
fn an_exported_scene_comes_back_the_same_and_another_reader_accepts_it() {
    let (assets, mut world) = (Assets::new(), World::new());
    let cube = assets.add_mesh(Mesh::cube()).unwrap();
    let glowing =
        Material { emissive: Vec3::X * 8.0, clearcoat: 0.5, alpha: Alpha::Mask(0.25), ..Material::default() };
    let [lit, flat] = [glowing.clone(), Material::unlit(Vec3::Y)].map(|it| assets.add_material(it).unwrap());
    let turned = Transform::IDENTITY.with_rotation(Quat::from_rotation_z(0.5));
    for x in [1.0, 2.0, 1e7 + 0.125] {
        world.spawn((Scenery::new(Transform::at(DVec3::X * x).with_scale([1.0, -2.0, 3.0]), cube, lit),));
    }
    let stretched = world.spawn((Transform::IDENTITY.with_scale([1.0, 5.0, 1.0]),));
    world.spawn((turned, Parent(stretched), cube, flat));
    world.spawn((turned, Hidden, cube, flat));
    world.spawn((turned, Sun::default()));
    world.spawn((turned, Lamp::point(40.0, 18.0)));
    let eye = world.spawn((turned, Camera::default()));
    let mut scene = Scene::moving(world, 2.0, move |world, time| {
        world.get::<&mut Transform>(eye).unwrap().translation.z = f64::from(time * time);
    });

    let bytes = exported(&mut scene, &assets);
    let other = gltf::Gltf::from_slice(&bytes).unwrap();
    let positions =
        |mesh: gltf::Mesh| mesh.primitives().next().unwrap().get(&gltf::Semantic::Positions).unwrap().index();
    assert!(other.meshes().all(|mesh| positions(mesh) == positions(other.meshes().next().unwrap())));

    let mut back = open(&bytes, &assets);
    let sorted = |scene: &Scene| {
        let mut all: Vec<_> = instances(&scene.world).collect();
        all.sort_by(|a, b| a.world_from_mesh.translation.x.total_cmp(&b.world_from_mesh.translation.x));
        all
    };
    assert_eq!((sorted(&back).len(), Info::of(&back.world, &assets).lights, back.duration), (4, 2, 2.0));
    for (before, after) in sorted(&scene).iter().zip(sorted(&back)) {
        assert!(before.world_from_mesh.abs_diff_eq(after.world_from_mesh, 1e-5), "{before:?} {after:?}");
        assert_eq!(assets.material(before.material), assets.material(after.material));
    }
    back.seek(1.5);
    assert!((camera(&back).1.z - 2.25).abs() < 1e-4);
}

#[test]
fn poses_are_frozen_and_textures_embedded() {
    let assets = Assets::new();
    let mut scene = File::everything().open(&assets);
    let back = open(&exported(&mut scene, &assets), &assets);
    let describe = |scene: &Scene| {
        let map = assets.material(instances(&scene.world).next().unwrap().material).unwrap().maps[0];
        let texel = assets.texture(map.texture).unwrap().levels[0].clone();
        (Info::of(&scene.world, &assets).bounds, map.kind, map.wrap, map.filter, texel)
    };
    assert_eq!(describe(&back), describe(&scene));
    assert_eq!(describe(&back).0.unwrap().max, DVec3::new(1.0, 5.0, 1.0));
}

#[test]
fn the_sun_that_shines_is_the_one_exported() {
    let (assets, mut world) = (Assets::new(), World::new());
    let white = Sun { color: Vec3::ONE, illuminance: 2.0 };
    world
        .spawn_batch([Sun { color: Vec3::X, illuminance: 3.0 }, white].map(|sun| (Transform::IDENTITY, sun)));
    let mut back = open(&exported(&mut Scene::still(world), &assets), &assets);
    assert_eq!(Vec::from_iter(back.world.query_mut::<&Sun>().into_iter().copied()), [white]);
}
