use std::f32::consts::FRAC_PI_2;

use glam::{DVec3, Mat3A, Quat, Vec2, Vec3, Vec3A, vec3};
use hecs::World;
use mastaba_systems::{AssetError, Material, Transform};

use super::{Grid, squares::BELL_TOWER};
use crate::reference::kit::{Dice, Shape, Stage, compass, rgb};

const BIRDS_IN_A_FLOCK: usize = 100;
/// Metres a second.
const SPEED: f32 = 11.0;

/// A bird's place in its flock.
struct Bird {
    offset: Vec3A,
    /// The cosine and sine of its phase. A dot product with the same of the time gives the cosine of
    /// their difference, so a bird costs no trigonometry.
    phase: Vec2,
    flock: u32,
}

/// The circle that a flock flies.
struct Circuit {
    centre: DVec3,
    radius: f32,
    start: f32,
    /// 1 or -1.
    sense: f32,
}

/// Where a flock is now.
struct Formation {
    centre: DVec3,
    rotation: Quat,
    world_from_flock: Mat3A,
}

/// The system that moves the birds.
pub struct Flocks {
    circuits: Vec<Circuit>,
    formations: Vec<Formation>,
}

impl Flocks {
    /// Spawns the birds. They all fly higher than the camera.
    pub fn release(stage: &mut Stage, grid: Grid) -> Result<Self, AssetError> {
        let (mesh, material) = (stage.shape(gull)?, stage.material(Material::default())?);
        let (rng, reach) = (&mut stage.rng, grid.reach());
        let mut circuits = Vec::new();
        for flock in 0..grid.share(100) as u32 {
            let centre = match flock {
                0 => BELL_TOWER + Vec3::Y * 62.0,
                _ => vec3(rng.between(-reach, reach), rng.between(72.0, 110.0), rng.between(-reach, reach)),
            };
            let (radius, start, sense) = (rng.between(28.0, 60.0), rng.angle(), rng.pick(&[-1.0, 1.0]));
            circuits.push(Circuit { centre: stage.options.origin + centre.as_dvec3(), radius, start, sense });
            stage.world.spawn_batch((0..BIRDS_IN_A_FLOCK).map(|_| {
                let offset = rng.direction() * rng.f32().sqrt() * vec3(10.0, 3.5, 18.0);
                let bird = Bird { offset: offset.into(), phase: Vec2::from_angle(rng.angle()), flock };
                (Transform::IDENTITY, mesh, material, bird)
            }));
        }
        Ok(Self { formations: Vec::with_capacity(circuits.len()), circuits })
    }

    /// Puts every bird where it is at `seconds`.
    pub fn fly(&mut self, world: &mut World, seconds: f32) {
        self.formations.clear();
        self.formations.extend(self.circuits.iter().map(|circuit| circuit.at(seconds)));
        let (drift, beat) = (Vec2::from_angle(seconds * 0.9), Vec2::from_angle(seconds * 14.0));
        for (transform, bird) in world.query_mut::<(&mut Transform, &Bird)>() {
            let formation = &self.formations[bird.flock as usize];
            let wander = Vec3A::new(1.2, 0.7, 0.5) * bird.phase.dot(drift);
            let offset = formation.world_from_flock * (bird.offset + wander);
            transform.translation = formation.centre + offset.as_dvec3();
            transform.rotation = formation.rotation;
            // The wings are modelled raised, so squashing the bird beats them.
            transform.scale.y = 0.9 + 0.6 * bird.phase.dot(beat);
        }
    }
}

impl Circuit {
    fn at(&self, seconds: f32) -> Formation {
        let angle = self.start + self.sense * seconds * SPEED / self.radius;
        let heading = Quat::from_rotation_y(angle + self.sense * FRAC_PI_2);
        let rotation = heading * Quat::from_rotation_z(-0.25 * self.sense);
        let centre = self.centre + (compass(angle) * self.radius).as_dvec3();
        Formation { centre, rotation, world_from_flock: Mat3A::from_quat(rotation) }
    }
}

/// It faces +Z.
fn gull(s: &mut Shape) {
    s.paint(rgb(0xf4f1ea)).ball(Vec3::ZERO, [0.07, 0.07, 0.24], 5, 0.0);
    s.sheet([vec3(0.0, 0.01, -0.15), vec3(0.08, 0.02, -0.36), vec3(-0.08, 0.02, -0.36)]);
    for side in [-1.0, 1.0] {
        let (front, back) = (vec3(side * 0.3, 0.16, 0.14), vec3(side * 0.3, 0.16, -0.04));
        s.paint(rgb(0xe4e4e4)).sheet([vec3(0.0, 0.0, 0.11), front, back, vec3(0.0, 0.0, -0.1)]);
        s.paint(rgb(0x8a8e96)).sheet([front, vec3(side * 0.62, 0.19, -0.1), back]);
    }
}
