use mastaba::{
    Detail, Hidden, Material, Mesh, MorphTarget, Pose, Sky, Topology, Transform,
    glam::{Affine3A, Mat4, Quat, Vec3, Vec4},
};

use crate::{
    rig::{Path, Rig, assert_alike, assert_same_pixels, differing_pixels},
    square::{SIDE, assert_light, over, spawn, spawn_quad},
};

/// A rig that knows of poses and strokes from its first frame, so that its tests share one set of shaders.
pub fn bending_rig(path: Path) -> Rig {
    println!("{path:?}");
    let mut rig = Rig::new(path, SIDE, SIDE);
    let dot = Mesh { topology: Topology::Points, ..Mesh::triangles(vec![Vec3::ZERO], vec![0]) };
    let dot = rig.assets.add_mesh(Mesh { joints: vec![[0; 4]], weights: vec![Vec4::X], ..dot }).unwrap();
    let behind = spawn(&mut rig, Transform::at([0.0, 0.0, 5.0]), dot, Material::default());
    rig.world.insert_one(behind, skin([Affine3A::IDENTITY])).unwrap();
    rig
}

fn skin<const N: usize>(joints: [Affine3A; N]) -> Pose {
    Pose { joints: joints.into(), weights: Vec::new() }
}

/// A ball whose top follows joint 2 and whose bottom follows joint 0, with two shapes to morph into.
fn figure() -> Mesh {
    let mut mesh = Mesh { detail: Detail::Full, ..Mesh::sphere(12) };
    let top = |at: &Vec3| at.y + 0.5;
    mesh.joints = vec![[2, 0, 1, 1]; mesh.positions.len()];
    mesh.weights = mesh.positions.iter().map(|at| Vec4::new(top(at), 1.0 - top(at), 0.0, 0.0)).collect();
    mesh.morph_targets = [Vec3::X, Vec3::Y]
        .map(|axis| MorphTarget {
            positions: mesh.positions.iter().map(|&at| axis * at).collect(),
            normals: mesh.normals.iter().map(|&normal| -0.5 * axis * normal).collect(),
        })
        .into();
    mesh
}

fn posed_beforehand(mesh: &Mesh, pose: &Pose) -> Mesh {
    let mut baked = Mesh { detail: Detail::Full, ..Mesh::triangles(Vec::new(), mesh.indices.clone()) };
    for index in 0..mesh.positions.len() {
        let (mut position, mut normal) = (mesh.positions[index], mesh.normals[index]);
        for (target, &weight) in mesh.morph_targets.iter().zip(&pose.weights) {
            position += weight * target.positions[index];
            normal += weight * target.normals[index];
        }
        let shares = mesh.joints[index].iter().zip(mesh.weights[index].to_array());
        let matrix: Mat4 =
            shares.map(|(&joint, share)| Mat4::from(pose.joints[usize::from(joint)]) * share).sum();
        baked.positions.push(matrix.transform_point3(position));
        baked.normals.push(matrix.inverse().transpose().transform_vector3(normal).normalize());
    }
    baked
}

#[test]
fn a_skinned_and_morphed_mesh_equals_one_posed_beforehand() {
    let lean = Affine3A::from_scale_rotation_translation(
        Vec3::new(0.6, 1.2, 1.0),
        Quat::from_rotation_z(0.7),
        Vec3::new(0.2, 0.2, 0.0),
    );
    let (rest, astray) = (Affine3A::IDENTITY, Affine3A::from_translation(Vec3::X));
    let poses = [
        Pose { joints: vec![rest; 3], weights: vec![0.8, -0.3] },
        Pose { joints: vec![rest, astray, lean], weights: vec![0.0, 0.0] },
        Pose { joints: vec![lean, astray, Affine3A::from_rotation_x(0.5)], weights: vec![0.3, 0.5] },
    ];
    for mut rig in [Path::Floor, Path::Compute].into_iter().map(bending_rig) {
        rig.add_sun();
        rig.set_sky(Sky::uniform(Vec3::splat(0.15)));
        let (place, clay) = (Transform::at([0.0, 0.0, -2.0]), Material::matte([0.8, 0.6, 0.4]));
        let mesh = rig.assets.add_mesh(figure()).unwrap();
        let bent = spawn(&mut rig, place, mesh, clay.clone());
        let at_rest = rig.render().image;
        for pose in &poses {
            rig.world.insert_one(bent, pose.clone()).unwrap();
            let posed = rig.render().image;
            assert!(differing_pixels(&posed, &at_rest, 20) > 200);

            rig.world.insert_one(bent, Hidden).unwrap();
            let baked = rig.assets.add_mesh(posed_beforehand(&figure(), pose)).unwrap();
            let twin = spawn(&mut rig, place, baked, clay.clone());
            // Morphed normals have eight bits.
            assert_alike(&posed, &rig.render().image, 2, 0);
            rig.world.despawn(twin).unwrap();
            rig.world.remove_one::<Hidden>(bent).unwrap();
        }
    }
}

#[test]
fn an_arm_shows_in_the_frame_that_it_swings_out_from_behind_a_wall_or_in_from_off_screen() {
    // It stands up from its shoulder, and a quarter turn or the morph lays it along +X.
    let mut arm = Mesh::cube();
    arm.positions.iter_mut().for_each(|at| *at = (*at + 0.5 * Vec3::Y) * Vec3::new(0.6, 3.0, 0.6));
    let swing = Affine3A::from_rotation_z(-90f32.to_radians());
    let positions = arm.positions.iter().map(|&at| swing.transform_point3(at) - at).collect();
    arm.morph_targets = vec![MorphTarget { positions, normals: Vec::new() }];
    (arm.joints, arm.weights) = (vec![[0; 4]; 24], vec![Vec4::X; 24]);
    let at_rest = Pose { weights: vec![0.0], ..skin([Affine3A::IDENTITY]) };
    let moves =
        [Pose { joints: vec![swing], ..at_rest.clone() }, Pose { weights: vec![1.0], ..at_rest.clone() }];

    for mut rig in [Path::Floor, Path::Compute].into_iter().map(bending_rig) {
        let mesh = rig.assets.add_mesh(arm.clone()).unwrap();
        spawn_quad(&mut rig, over(0.25, -0.5, 0.5, 1.5, 2.0), Material::unlit(Vec3::X));
        let arms = [-1.4, -7.5]
            .map(|x| spawn(&mut rig, Transform::at([x, 0.0, -10.0]), mesh, Material::unlit(Vec3::Y)));
        let take = |rig: &mut Rig, pose: &Pose| {
            arms.into_iter().for_each(|arm| rig.world.insert_one(arm, pose.clone()).unwrap());
        };
        for pose in &moves {
            take(&mut rig, &at_rest);
            let hidden = rig.render_settled().stats;
            assert_eq!((hidden.in_frustum, hidden.occluded, hidden.drawn_early), (2, 1, 1));

            take(&mut rig, pose);
            let frame = rig.render();
            assert_eq!(frame.stats.drawn_late, 2);
            assert_light(&frame.image, 3, 32, Vec3::Y);
            assert_light(&frame.image, 37, 32, Vec3::Y);
            assert_same_pixels(&frame.image, &rig.render().image);
        }
    }
}
