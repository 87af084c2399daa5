//! Skinned figures that walk in rings.

use std::{
    f32::consts::{FRAC_PI_2, PI, TAU},
    sync::Arc,
};

use glam::{DVec3, Quat, Vec3, Vec4, vec3};
use hecs::World;
use mastaba_systems::{
    AssetError, Camera, Material, Mesh, Sun, Transform,
    animation::{self, Animator, Bone, Channel, Clip, Keys, Posed, Rig, Skin},
};

use super::kit::{CameraPath, Dice, Shape, Stage, compass, hue, ramp, rgb};
use crate::Scene;

/// Seconds for two steps.
const STRIDE: f32 = 1.1;
/// Metres a second.
const SPEED: f32 = 1.15;
/// Metres between neighbours.
const SPACING: f32 = 1.5;

const HIPS: usize = 0;
const CHEST: usize = 1;
const HEAD: usize = 2;

/// An arm or a leg, which has two bones.
struct Limb {
    name: &'static str,
    parent: usize,
    /// Where it joins the body.
    root: Vec3,
    /// The length of each bone.
    length: f32,
    /// Radians into the stride at which it is farthest forward.
    phase: f32,
}

const LIMBS: [Limb; 4] = [
    Limb { name: "left leg", parent: HIPS, root: vec3(0.09, 0.92, 0.0), length: 0.44, phase: 0.0 },
    Limb { name: "right leg", parent: HIPS, root: vec3(-0.09, 0.92, 0.0), length: 0.44, phase: PI },
    Limb { name: "left arm", parent: CHEST, root: vec3(0.23, 1.42, 0.0), length: 0.31, phase: PI },
    Limb { name: "right arm", parent: CHEST, root: vec3(-0.23, 1.42, 0.0), length: 0.31, phase: 0.0 },
];

/// A figure's place in its ring.
struct Walker {
    radius: f32,
    start: f32,
    /// 1 or -1.
    sense: f32,
    /// Seconds into its stride at time 0.
    lead: f32,
}

pub fn build(mut stage: Stage) -> Result<Scene, AssetError> {
    let mut animator = Animator::new(rig());
    animator.play("walk").expect("the rig has this clip");
    let pose = animator.pose(&Posed::skin(0));
    let figures =
        (0..8).map(|outfit| stage.assets.add_mesh(figure(outfit))).collect::<Result<Vec<_>, _>>()?;
    let material = stage.material(Material::default())?;

    let places = (2..).flat_map(|ring| {
        let (count, sense) = ((TAU * ring as f32) as usize, if ring % 2 == 0 { 1.0 } else { -1.0 });
        (0..count).map(move |place| (ring as f32 * SPACING, TAU * place as f32 / count as f32, sense))
    });
    let mut reach = 0.0;
    for (radius, start, sense) in places.take(stage.amount(5000)) {
        let start = start + stage.rng.between(-0.3, 0.3) / radius;
        let walker = Walker { radius, start, sense, lead: stage.rng.between(0.0, STRIDE) };
        let (mesh, height) = (stage.rng.pick(&figures), stage.rng.between(0.9, 1.08));
        let transform = Transform::IDENTITY.with_scale(Vec3::splat(height));
        stage.spawn(transform, (mesh, material, animator.clone(), Posed::skin(0), pose.clone(), walker));
        reach = radius;
    }
    stage.ground(2000.0, rgb(0xb0a490))?;

    stage.sun([-0.6, 0.6, 0.5], Sun::default());
    let path = [
        (0.0, [0.0, 2.4, reach + 3.5], [0.0, 0.6, reach - 5.0]),
        (20.0, [reach * 0.3, 3.0 + reach * 0.4, reach * 1.15], [0.0, 0.0, reach * 0.25]),
    ];
    let origin = stage.options.origin;
    Ok(stage.film_with(Camera::default(), CameraPath::new(path), move |world, seconds| {
        walk(world, origin, seconds)
    }))
}

fn walk(world: &mut World, origin: DVec3, seconds: f32) {
    for (transform, animator, walker) in world.query_mut::<(&mut Transform, &mut Animator, &Walker)>() {
        let angle = walker.start + walker.sense * seconds * SPEED / walker.radius;
        transform.translation = origin + (compass(angle) * walker.radius).as_dvec3();
        transform.rotation = Quat::from_rotation_y(angle + walker.sense * FRAC_PI_2);
        if let Some(playback) = animator.playback_mut() {
            playback.time = (seconds + walker.lead).rem_euclid(STRIDE);
        }
    }
    animation::animate(world, 0.0);
}

/// Hips, chest and head, and then the upper and lower bone of each limb.
fn rig() -> Arc<Rig> {
    const KEYS: usize = 16;
    let times: Arc<[f32]> = (0..=KEYS).map(|key| STRIDE * key as f32 / KEYS as f32).collect();
    let phases = || (0..=KEYS).map(|key| TAU * key as f32 / KEYS as f32);
    let swing = |bone, axis, angle: &dyn Fn(f32) -> f32| {
        let keys = phases().map(|phase| Quat::from_axis_angle(axis, angle(phase))).collect();
        Channel::linear(bone, times.clone(), Keys::Rotation(keys))
    };
    let spine = [Vec3::Y * 0.95, Vec3::Y * 1.15, Vec3::Y * 1.52];
    let mut bones = vec![
        Bone::new("hips", None, Transform::at(spine[HIPS])),
        Bone::new("chest", Some(HIPS), Transform::at(spine[CHEST] - spine[HIPS])),
        Bone::new("head", Some(CHEST), Transform::at(spine[HEAD] - spine[CHEST])),
    ];
    let bob = phases().map(|phase| spine[HIPS] - Vec3::Y * 0.05 * phase.cos().powi(2)).collect();
    let mut channels = vec![
        Channel::linear(HIPS, times.clone(), Keys::Translation(bob)),
        swing(CHEST, Vec3::Y, &|phase| 0.14 * phase.cos()),
        swing(HEAD, Vec3::Y, &|phase| -0.12 * phase.cos()),
    ];
    for Limb { name, parent, root, length, phase: lead } in LIMBS {
        let upper = bones.len();
        bones.push(Bone::new(format!("upper {name}"), Some(parent), Transform::at(root - spine[parent])));
        bones.push(Bone::new(format!("lower {name}"), Some(upper), Transform::at(Vec3::NEG_Y * length)));
        channels.push(swing(upper, Vec3::X, &|phase| -0.42 * (phase + lead).cos()));
        // A knee bends back as its leg swings forward; an elbow bends forward.
        channels.push(swing(upper + 1, Vec3::X, &|phase| match parent {
            HIPS => 0.08 + 0.9 * (-(phase + lead + 0.4).sin()).max(0.0),
            _ => -0.4 - 0.25 * (phase + lead).cos(),
        }));
    }
    let skin = Skin { joints: (0..bones.len()).collect(), ..Skin::default() };
    Rig::new(bones, vec![skin], vec![Clip { name: "walk".into(), channels }]).expect("the rig is well formed")
}

/// It faces +Z.
fn figure(outfit: usize) -> Mesh {
    let shirt = hue(outfit as f32 / 8.0) * 0.7;
    let trousers = rgb([0x34445c, 0x4c4038, 0xb8a888][outfit % 3]);
    let skin = rgb([0xe8b894, 0xc48c64, 0x8c5c3c, 0xf0c8a8][outfit % 4]);
    let (mut joints, mut weights) = (Vec::new(), Vec::new());
    let mesh = Shape::build(|s| {
        // Shares the vertices that are new since the last call between two bones, about the height `y`.
        let mut bind = |s: &Shape, above: usize, below: usize, y: f32| {
            for position in &s.positions()[joints.len()..] {
                let share = ramp(y - 0.08, y + 0.08, position.y);
                joints.push([above as u16, below as u16, 0, 0]);
                weights.push(Vec4::new(share, 1.0 - share, 0.0, 0.0));
            }
        };
        s.paint(trousers).ball([0.0, 0.95, 0.0], [0.18, 0.15, 0.12], 12, 0.0);
        s.paint(shirt).ball([0.0, 1.2, 0.0], [0.185, 0.3, 0.125], 16, 0.0);
        s.ball([0.0, 1.39, 0.0], [0.26, 0.11, 0.11], 12, 0.0);
        bind(s, CHEST, HIPS, 1.1);
        s.paint(skin).ball([0.0, 1.64, 0.01], [0.095, 0.13, 0.105], 14, 0.0);
        s.ball([0.0, 1.52, 0.0], [0.05, 0.09, 0.05], 8, 0.0);
        s.paint(rgb([0x2c2018, 0x6c4828, 0xc8a860][outfit % 3])).ball(
            [0.0, 1.69, -0.02],
            [0.105, 0.1, 0.11],
            12,
            0.0,
        );
        bind(s, HEAD, CHEST, 1.5);
        for (index, Limb { parent, root, length, .. }) in LIMBS.into_iter().enumerate() {
            let end = root - Vec3::Y * 2.0 * length;
            let (cloth, girth) = if parent == HIPS { (trousers, 0.088) } else { (shirt, 0.055) };
            s.surface([10, 13], true, |_, side, ring| {
                let up = ring as f32 / 12.0;
                (end.lerp(root, up) + compass(TAU * side as f32 / 10.0) * girth * (0.6 + 0.4 * up), cloth)
            });
            match parent {
                HIPS => s.paint(rgb(0x302824)).ball(end + vec3(0.0, 0.01, 0.05), [0.06, 0.05, 0.14], 8, 0.0),
                _ => s.paint(skin).ball(end, [0.04, 0.075, 0.05], 8, 0.0),
            }
            bind(s, HEAD + 1 + 2 * index, HEAD + 2 + 2 * index, root.y - length);
        }
    });
    Mesh { joints, weights, ..mesh }
}
