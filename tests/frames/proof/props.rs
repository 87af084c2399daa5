//! Colours, meshes and random numbers that the proofs share.

use fastrand::Rng;
use mastaba::{
    Detail, Image, Mesh, Transform,
    glam::{Quat, Vec2, Vec3},
    hecs::Entity,
};

use crate::rig::Rig;

pub const RED: Vec3 = Vec3::X;
pub const GREEN: Vec3 = Vec3::Y;
pub const BLUE: Vec3 = Vec3::Z;
pub const BLACK: Vec3 = Vec3::ZERO;

/// The bytes that show a linear colour.
pub fn srgb(color: Vec3) -> [u8; 4] {
    let encode = |c: f32| if c <= 0.0031308 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    color.extend(1.0).to_array().map(|channel| (255.0 * encode(channel)).round() as u8)
}

pub fn middle(image: &Image) -> [u8; 4] {
    image.pixel(image.width / 2, image.height / 2)
}

pub fn count(image: &Image, color: Vec3) -> usize {
    let bytes = srgb(color);
    image.pixels.iter().filter(|&&pixel| pixel == bytes).count()
}

/// A number from the environment, for a longer run than the suite has time for.
pub fn amount(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().expect(variable))
}

/// Each coordinate is from -1 to 1.
pub fn in_cube(random: &mut Rng) -> Vec3 {
    Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0))
}

pub fn any_turn(random: &mut Rng) -> Quat {
    Quat::from_scaled_axis(3.0 * in_cube(random))
}

/// Two triangles for each cell of a square from -0.5 to 0.5, bent by `place`. Unbent, it faces +Z.
pub fn grid(columns: u32, rows: u32, place: impl Fn(Vec2) -> Vec3) -> Mesh {
    let (cells, across) = (Vec2::new(columns as f32, rows as f32), columns + 1);
    let point = |index: u32| Vec2::new((index % across) as f32, (index / across) as f32) / cells - 0.5;
    let corners = (0..rows).flat_map(|row| (0..columns).map(move |column| row * across + column));
    let indices = corners.flat_map(|a| [a, a + 1, a + across, a + 1, a + across + 1, a + across]);
    let positions = (0..across * (rows + 1)).map(|index| place(point(index)));
    Mesh { detail: Detail::Full, ..Mesh::triangles(positions.collect(), indices.collect()) }
}

/// The shape of [`Mesh::cube`], in enough triangles to have several clusters.
pub fn dense_cube() -> Mesh {
    let mut cube = Mesh { detail: Detail::Full, ..Mesh::default() };
    for (axis, side) in [0, 1, 2].into_iter().flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let [normal, right, up] = [0, 1, 2].map(|step| Vec3::AXES[(axis + step) % 3]);
        let face = grid(8, 8, |at| side * (0.5 * normal + at.x * right) + at.y * up);
        cube.indices.extend(face.indices.iter().map(|index| index + cube.positions.len() as u32));
        cube.positions.extend(face.positions);
    }
    cube
}

impl Rig {
    /// It faces the camera.
    pub fn spawn_card(&mut self, center: [f64; 3], [width, height]: [f32; 2], color: Vec3) -> Entity {
        let transform = Transform::at(center).with_scale([width, height, 1.0]);
        self.world.spawn((transform, self.quad, self.unlit(color)))
    }

    /// A red wall that fills the view, and a green box behind it.
    pub fn spawn_wall_and_box(&mut self) -> [Entity; 2] {
        [
            self.spawn_card([0.0, 0.0, -5.0], [40.0; 2], RED),
            self.spawn_box([0.0, 0.0, -10.0], [3.0; 3], GREEN),
        ]
    }

    pub fn move_to(&mut self, entity: Entity, position: [f64; 3]) {
        self.world.get::<&mut Transform>(entity).unwrap().translation = position.into();
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        self.renderer.settings.size = [width, height].into();
    }

    pub fn submit(&mut self) -> u64 {
        self.renderer.submit(&mut self.world).unwrap()
    }
}
