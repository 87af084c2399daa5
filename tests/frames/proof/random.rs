//! Random scenes, cameras, sizes, settings and edits. `MASTABA_SEEDS` says how many to try on each path.

use fastrand::Rng;
use mastaba::{
    Camera, Culling, FramesInFlight, Hidden, Material, MaterialHandle, Mesh, MeshHandle, Msaa, Scenery,
    Transform, Visibility,
    glam::{DVec3, Quat, Vec3},
    hecs::Entity,
};

use super::{
    props::{amount, any_turn, dense_cube, in_cube},
    rays::Caster,
};
use crate::rig::{Path, Rig, assert_same_pixels};

const FRAMES: usize = 10;
const RAY_CAST_PIXELS: usize = 40;

struct Play {
    rig: Rig,
    random: Rng,
    origin: DVec3,
    meshes: [MeshHandle; 2],
    paints: Vec<MaterialHandle>,
    boxes: Vec<Entity>,
}

impl Play {
    fn new(path: Path, seed: u64) -> Self {
        let (rig, mut random) = (Rig::new(path, 1, 1), Rng::with_seed(seed));
        let origin = in_cube(&mut random).as_dvec3() * [0.0, 1e5, 1e7][seed as usize % 3];
        let meshes = [rig.cube, rig.assets.add_mesh(dense_cube()).unwrap()];
        let paints = (0..48).map(|_| rig.assets.add_material(paint(&mut random)).unwrap()).collect();
        let mut play = Self { rig, random, origin, meshes, paints, boxes: Vec::new() };
        (0..140).for_each(|_| play.spawn());
        play.resize();
        play.cut();
        play
    }

    /// Most are small, and some are walls.
    fn piece(&mut self) -> Scenery {
        let random = &mut self.random;
        let size = if random.u8(..7) == 0 {
            Vec3::new(5.0 + 14.0 * random.f32(), 5.0 + 14.0 * random.f32(), 0.2)
        } else {
            0.03 + in_cube(random).abs() * 3.0 * random.f32()
        };
        let transform = Transform::at(self.origin + 10.0 * in_cube(random).as_dvec3())
            .with_rotation(any_turn(random))
            .with_scale(size * in_cube(random).signum());
        let mesh = self.meshes[usize::from(random.u8(..5) == 0)];
        Scenery::new(transform, mesh, *random.choice(&self.paints).unwrap())
    }

    fn spawn(&mut self) {
        let entity = self.rig.world.spawn(());
        self.boxes.push(entity);
        self.rebuild(entity);
    }

    /// As scenery or as an ordinary entity, whichever it was before.
    fn rebuild(&mut self, entity: Entity) {
        let (piece, world) = (self.piece(), &mut self.rig.world);
        if self.random.bool() {
            _ = world.remove::<(Transform, MeshHandle, MaterialHandle)>(entity);
            world.insert_one(entity, piece).unwrap();
        } else {
            Scenery::remove(world, entity);
            world.insert(entity, (piece.transform, piece.mesh, piece.material)).unwrap();
        }
    }

    fn resize(&mut self) {
        let longest = [[200, 120], [200, 120], [300, 9], [9, 300]][self.random.usize(..4)];
        self.rig.resize(self.random.u32(1..longest[0]), self.random.u32(1..longest[1]));
    }

    fn cut(&mut self) {
        let random = &mut self.random;
        let eye = self.origin + in_cube(random).as_dvec3() * if random.bool() { 8.0 } else { 25.0 };
        let view = Transform::at(eye).looking_at(self.origin + 3.0 * in_cube(random).as_dvec3());
        let view = view.with_rotation(view.rotation * Quat::from_rotation_z(6.0 * random.f32()));
        let camera = match random.u8(..4) {
            0 => Camera::orthographic(2.0 + 25.0 * random.f32(), 15.0 + 40.0 * random.f32()),
            _ => Camera::perspective(0.2 + 1.8 * random.f32()),
        };
        self.rig.world.insert(self.rig.camera, (view, camera)).unwrap();
    }

    fn drift(&mut self) {
        for transform in self.rig.world.query_mut::<&mut Transform>() {
            transform.translation += 0.2 * in_cube(&mut self.random).as_dvec3();
            transform.rotation *= Quat::from_scaled_axis(0.03 * in_cube(&mut self.random));
        }
    }

    fn edit(&mut self) {
        let index = self.random.usize(..self.boxes.len());
        let (entity, random, rig) = (self.boxes[index], &mut self.random, &mut self.rig);
        let settings = &mut rig.renderer.settings;
        match random.u8(..48) {
            0..8 => self.spawn(),
            8..16 => rig.world.despawn(self.boxes.swap_remove(index)).unwrap(),
            16..24 => self.rebuild(entity),
            24..28 => rig.world.insert_one(entity, Hidden).unwrap(),
            28..30 => self.boxes.iter().for_each(|&entity| _ = rig.world.remove_one::<Hidden>(entity)),
            30..33 => rig.assets.replace_material(self.paints[index % 48], paint(random)).unwrap(),
            33..35 => {
                let mesh = if random.bool() { dense_cube() } else { Mesh::cube() };
                rig.assets.replace_mesh(self.meshes[1], mesh).unwrap();
            }
            35..37 => settings.msaa = *random.choice(&[Msaa::X1, Msaa::X4]).unwrap(),
            37 => {
                settings.frames_in_flight =
                    *random.choice(&[FramesInFlight::One, FramesInFlight::Two]).unwrap()
            }
            38..40 => self.resize(),
            40..42 => self.cut(),
            42..44 => _ = rig.submit(),
            _ => self.drift(),
        }
    }
}

fn paint(random: &mut Rng) -> Material {
    Material { double_sided: random.u8(..4) == 0, ..Material::unlit(0.05 + 0.7 * in_cube(random).abs()) }
}

fn culling_is_never_seen(path: Path) {
    let (mut occluded, mut outside, mut late, mut doubtful, mut cast) = (0, 0, 0, 0, 0);
    let seeds = amount("MASTABA_SEEDS", 3);
    for seed in (0..seeds).map(|index| index + path as u64 * seeds) {
        let mut play = Play::new(path, seed);
        for frame in 0..FRAMES {
            println!("seed {seed}, frame {frame}");
            (0..play.random.u8(..9)).for_each(|_| play.edit());
            play.rig.renderer.settings.culling = match play.random.u8(..16) {
                0 => Culling::Off,
                1 => Culling::Frustum,
                _ => Culling::Occlusion,
            };
            let (rig, random) = (&mut play.rig, &mut play.random);
            let drawn = rig.render_checked();
            // Nothing else owns a sample, if the picture is the same without it.
            let reported = rig.render_copy(|entity| rig.visibility(entity) == Visibility::PossiblyVisible);
            assert_same_pixels(&drawn.image, &reported);
            doubtful += Caster::new(rig).confirm(&drawn.image, RAY_CAST_PIXELS, random);
            cast += RAY_CAST_PIXELS;
            occluded += drawn.stats.occluded;
            outside += drawn.stats.instances - drawn.stats.in_frustum;
            late += if frame > 0 { drawn.stats.drawn_late } else { 0 };
        }
    }
    assert!(occluded > 100 && outside > 100 && late > 20, "{occluded} {outside} {late}");
    assert!(doubtful * 100 < cast, "{doubtful} of {cast} pixels differ from the rays");
}

#[test]
fn culling_is_never_seen_on_a_floor_device() {
    culling_is_never_seen(Path::Floor);
}

#[test]
fn culling_is_never_seen_with_both_rasterisers() {
    culling_is_never_seen(Path::Split);
}

#[test]
fn culling_is_never_seen_with_the_compute_rasteriser() {
    culling_is_never_seen(Path::Compute);
}
