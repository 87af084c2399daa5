//! Trees whose leaves are cut out of double-sided cards.

use fastrand::Rng;
use glam::{Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use mastaba_systems::{
    Alpha, AssetError, Camera, Map, MapKind, Material, Mesh, Sun, Texture, Transform, Wrap,
};

use super::kit::{CameraPath, Dice, Shape, Stage, grid, noise, picture, rgb};
use crate::Scene;

/// Metres between trees.
const PITCH: f32 = 5.5;
/// Half the width of the ride along X = 0 that the camera follows.
const RIDE: f32 = 3.0;
const CROWN_HEIGHT: f32 = 7.5;
const CROWN_RADII: Vec3 = Vec3::new(2.6, 3.4, 2.6);

pub fn build(mut stage: Stage) -> Result<Scene, AssetError> {
    let seed = stage.options.seed;
    let sprig = Map::new(MapKind::BaseColor, stage.assets.add_texture(sprig(&mut stage.rng))?);
    let (mut crowns, mut foliage) = (Vec::new(), Vec::new());
    for tint in [0xb4e08c, 0xd8ec90, 0x94c890, 0xffd870] {
        crowns.push(stage.assets.add_mesh(crown(&mut stage.rng))?);
        let leaf = Material { alpha: Alpha::Mask(0.5), double_sided: true, ..Material::matte(rgb(tint)) };
        foliage.push(stage.material(
            Material { specular: 0.2, ..leaf }.with_map(Map { wrap: [Wrap::Clamp; 2], ..sprig }),
        )?);
    }
    let (trunk, bark) = (stage.shape(trunk)?, stage.material(Material::matte(rgb(0x75624e)))?);

    let count = stage.amount(100_000);
    let rows = count.isqrt() + 1;
    let half = rows as f32 * PITCH / 2.0;
    for cell in grid(rows, PITCH).take(count) {
        let rng = &mut stage.rng;
        let at = cell + vec2(rng.between(-2.0, 2.0), rng.between(-2.0, 2.0));
        let transform = Transform::at(vec3(at.x + RIDE.copysign(at.x), 0.0, at.y))
            .with_rotation(Quat::from_rotation_y(rng.angle()))
            .with_scale(Vec3::splat(rng.between(0.75, 1.2) + 0.2 * noise(seed, at / 60.0)));
        let (crown, foliage) = (rng.pick(&crowns), foliage[rng.pick(&[0, 0, 0, 1, 1, 2, 2, 3])]);
        stage.place(transform, trunk, bark);
        stage.place(transform, crown, foliage);
    }
    stage.ground(half * 10.0, rgb(0x5c6436))?;

    stage.sun([-0.5, 0.65, 0.5], Sun::default());
    let (start, walk) = (half * 0.8, half.min(60.0));
    let path = [
        (0.0, [0.0, 1.7, start], [2.0, 3.0, start - 12.0]),
        (15.0, [0.0, 1.7, start - walk], [-2.0, 3.0, start - walk - 12.0]),
        (30.0, [0.0, 45.0, start - 1.5 * walk], [0.0, 22.0, start - 1.5 * walk - 80.0]),
    ];
    Ok(stage.film(Camera::default(), CameraPath::new(path)))
}

fn trunk(s: &mut Shape) {
    s.lathe(&[(0.34, -0.1), (0.22, 0.6), (0.16, 5.0), (0.0, CROWN_HEIGHT + 2.0)], 8);
    s.around(5, |s, bough| {
        let y = 3.8 + 0.7 * bough as f32;
        s.rod([0.0, y, 0.0], [0.0, y + 1.6, 1.7], 0.05);
    });
}

/// Cards over an ellipsoid, each roughly facing out of it.
fn crown(rng: &mut Rng) -> Mesh {
    let (card, mut crown) = (Mesh::quad(), Mesh::default());
    for _ in 0..64 {
        let out = rng.direction();
        let centre = Vec3::Y * CROWN_HEIGHT + out * CROWN_RADII * rng.between(0.45, 0.95);
        let facing = (out + Vec3::Y * 0.4 + rng.direction() * 0.5).normalize();
        let turn = Quat::from_rotation_arc(Vec3::Z, facing) * Quat::from_rotation_z(rng.angle());
        crown.indices.extend(card.indices.iter().map(|index| index + crown.positions.len() as u32));
        crown.positions.extend(card.positions.iter().map(|&corner| centre + turn * corner * 2.3));
        crown.normals.extend([facing; 4]);
        crown.uvs[0].extend(&card.uvs[0]);
    }
    crown
}

/// Pointed leaves that fan out from the middle. The holes are green too, so that mips stay green.
fn sprig(rng: &mut Rng) -> Texture {
    let leaves: Vec<_> = (0..70)
        .map(|_| {
            let centre = rng.direction().xz() * 0.4;
            let along = Vec2::from_angle(centre.to_angle() + rng.between(-0.7, 0.7));
            (centre + 0.5, along, rng.between(0.75, 1.15))
        })
        .collect();
    picture(256, |at| {
        let shade = leaves.iter().find_map(|&(centre, along, shade)| {
            let (length, width) = ((at - centre).dot(along) / 0.075, (at - centre).perp_dot(along) / 0.036);
            (width.abs() < 1.0 - length * length).then_some(shade + 0.08 * width.signum())
        });
        (vec3(0.56, 0.64, 0.36) * shade.unwrap_or(0.95)).extend(f32::from(shade.is_some()))
    })
}
