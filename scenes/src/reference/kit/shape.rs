use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles, vec2, vec3};
use mastaba_systems::Mesh;
use rayon::prelude::*;

use super::Dice;

/// Builds one mesh, with normals and vertex colours, out of simple solids.
pub struct Shape {
    mesh: Mesh,
    color: Vec3,
    frame: Affine3A,
    /// For irregular detail. Every shape starts from the same seed.
    pub rng: Rng,
}

impl Shape {
    /// The mesh that `draw` makes, starting in white.
    pub fn build(draw: impl FnOnce(&mut Self)) -> Mesh {
        let (mesh, rng) = (Mesh::default(), Rng::with_seed(1));
        let mut shape = Self { mesh, color: Vec3::ONE, frame: Affine3A::IDENTITY, rng };
        draw(&mut shape);
        if shape.mesh.colors.iter().all(|color| color.truncate() == Vec3::ONE) {
            shape.mesh.colors = Vec::new();
        }
        shape.mesh
    }

    /// Sets the colour of what follows.
    pub fn paint(&mut self, color: Vec3) -> &mut Self {
        self.color = color;
        self
    }

    /// Sets the colour of what follows, darkened at random by up to the share `wear`.
    pub fn paint_worn(&mut self, color: Vec3, wear: f32) -> &mut Self {
        let shade = self.rng.between(1.0 - wear, 1.0);
        self.paint(color * shade)
    }

    /// Draws in a frame that is turned by `rotation` and then moved to `origin`.
    pub fn within(&mut self, origin: impl Into<Vec3>, rotation: Quat, draw: impl FnOnce(&mut Self)) {
        let outer = self.frame;
        self.frame *= Affine3A::from_rotation_translation(rotation, origin.into());
        draw(self);
        self.frame = outer;
    }

    /// Draws in a frame that is moved to `origin`.
    pub fn at(&mut self, origin: impl Into<Vec3>, draw: impl FnOnce(&mut Self)) {
        self.within(origin, Quat::IDENTITY, draw);
    }

    /// Draws `count` times, evenly turned about Y.
    pub fn around(&mut self, count: usize, mut draw: impl FnMut(&mut Self, usize)) {
        for i in 0..count {
            self.within(Vec3::ZERO, Quat::from_rotation_y(TAU * i as f32 / count as f32), |s| draw(s, i));
        }
    }

    /// Draws on each wall of a plan that reaches `half` along X and Z. The frame's +Z points out of
    /// the wall, and `draw` gets the wall's length.
    pub fn on_walls(&mut self, half: Vec2, mut draw: impl FnMut(&mut Self, f32)) {
        self.around(4, |s, side| {
            let half = if side % 2 == 0 { half } else { half.yx() };
            s.at([0.0, 0.0, half.y], |s| draw(s, 2.0 * half.x));
        });
    }

    /// The vertices so far.
    pub fn positions(&self) -> &[Vec3] {
        &self.mesh.positions
    }

    /// A flat convex face, counter-clockwise from the front.
    pub fn polygon(&mut self, corners: &[Vec3]) {
        let area = corners[1..].windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0]));
        let Some(normal) = area.sum::<Vec3>().try_normalize() else { return };
        let first = self.next_index();
        for &corner in corners {
            self.vertex(corner, normal, self.color);
        }
        for i in 2..corners.len() as u32 {
            self.triangle([first, first + i - 1, first + i]);
        }
    }

    /// A [`polygon`](Self::polygon) with a back, for cloth and leaves.
    pub fn sheet<const N: usize>(&mut self, mut corners: [Vec3; N]) {
        self.polygon(&corners);
        corners.reverse();
        self.polygon(&corners);
    }

    /// A rectangle in X and Z that faces up.
    pub fn floor(&mut self, min: impl Into<Vec2>, max: impl Into<Vec2>, y: f32) {
        let mut corners = rectangle(min, max).map(|corner| vec3(corner.x, y, corner.y));
        corners.reverse();
        self.polygon(&corners);
    }

    /// A convex outline in X and Y that faces +Z.
    pub fn panel(&mut self, outline: &[Vec2], z: f32) {
        self.polygon(&outline.iter().map(|corner| corner.extend(z)).collect::<Vec<_>>());
    }

    /// A convex outline that stands `depth` out of a wall at Z = 0. It has no back.
    pub fn relief(&mut self, outline: &[Vec2], depth: f32) {
        self.panel(outline, depth);
        for (a, b) in outline.iter().zip(outline.iter().cycle().skip(1)) {
            self.polygon(&[a.extend(0.0), b.extend(0.0), b.extend(depth), a.extend(depth)]);
        }
    }

    /// A rectangular [`relief`](Self::relief).
    pub fn ledge(&mut self, min: impl Into<Vec2>, max: impl Into<Vec2>, depth: f32) {
        self.relief(&rectangle(min, max), depth);
    }

    /// A convex outline in X and Y, made solid from `back` to `front` along Z.
    pub fn prism(&mut self, outline: &[Vec2], back: f32, front: f32) {
        self.at([0.0, 0.0, back], |s| s.relief(outline, front - back));
        self.polygon(&outline.iter().rev().map(|corner| corner.extend(back)).collect::<Vec<_>>());
    }

    /// A box.
    pub fn block(&mut self, min: impl Into<Vec3>, max: impl Into<Vec3>) {
        let (min, max) = (min.into(), max.into());
        self.prism(&rectangle(min.xy(), max.xy()), min.z, max.z);
    }

    /// A box that stands on `foot`. It has no bottom.
    pub fn pillar(&mut self, foot: impl Into<Vec3>, size: impl Into<Vec3>) {
        let size = size.into();
        self.within(foot, Quat::from_rotation_x(-FRAC_PI_2), |s| {
            s.ledge(-size.xz() / 2.0, size.xz() / 2.0, size.y);
        });
    }

    /// A thin, open-ended rod.
    pub fn rod(&mut self, from: impl Into<Vec3>, to: impl Into<Vec3>, radius: f32) {
        let from = from.into();
        let (axis, length) = (to.into() - from).normalize_and_length();
        // A random twist keeps its sides out of the planes of the rods that it meets.
        let turn = Quat::from_rotation_arc(Vec3::Y, axis) * Quat::from_rotation_y(self.rng.angle());
        self.within(from, turn, |s| s.lathe(&[(radius, 0.0), (radius, length)], 4));
    }

    /// A profile of (radius, height), from the bottom up, spun about Y. Its corners stay sharp.
    pub fn lathe(&mut self, profile: &[(f32, f32)], sides: usize) {
        for pair in profile.windows(2) {
            let slope = vec2(pair[1].1 - pair[0].1, pair[0].0 - pair[1].0).normalize();
            let first = self.next_index();
            for &(radius, y) in pair {
                for side in 0..sides {
                    let out = compass(TAU * side as f32 / sides as f32);
                    self.vertex(out * radius + Vec3::Y * y, out * slope.x + Vec3::Y * slope.y, self.color);
                }
            }
            self.stitch(first, [sides, 2], true);
        }
    }

    /// A profile of (overhang, height), from the bottom up, run round a plan that reaches `half`
    /// along X and Z: a plinth, a cornice or a pyramid.
    pub fn moulding(&mut self, half: Vec2, profile: &[(f32, f32)]) {
        self.on_walls(half, |s, length| {
            let end = |(out, y): (f32, f32), side: f32| vec3(side * (length / 2.0 + out), y, out);
            for pair in profile.windows(2) {
                s.polygon(&[end(pair[0], -1.0), end(pair[0], 1.0), end(pair[1], 1.0), end(pair[1], -1.0)]);
            }
        });
    }

    /// A smooth grid of `points` across and up, seen from its front. `point` gives each one's
    /// position and colour from its column and row. A `closed` grid joins its last column to its first.
    pub fn surface(
        &mut self,
        points: [usize; 2],
        closed: bool,
        mut point: impl FnMut(&mut Rng, usize, usize) -> (Vec3, Vec3),
    ) {
        let (first, first_corner) = (self.next_index(), self.mesh.indices.len());
        for i in 0..points[0] * points[1] {
            let (position, color) = point(&mut self.rng, i % points[0], i / points[0]);
            self.vertex(position, Vec3::ZERO, color);
        }
        self.stitch(first, points, closed);
        let Mesh { indices, positions, normals, .. } = &mut self.mesh;
        for triangle in indices[first_corner..].chunks(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| positions[triangle[corner] as usize]);
            triangle.iter().for_each(|&corner| normals[corner as usize] += (b - a).cross(c - a));
        }
        normals[first as usize..].iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Y));
    }

    /// A [`surface`](Self::surface) of millions of points, which are worked out in parallel.
    pub fn dense_surface(
        &mut self,
        points: [usize; 2],
        closed: bool,
        point: impl Fn(usize, usize) -> (Vec3, Vec3) + Sync,
    ) {
        let indices = (0..points[0] * points[1]).into_par_iter();
        let grid: Vec<_> = indices.map(|i| point(i % points[0], i / points[0])).collect();
        self.surface(points, closed, |_, column, row| grid[row * points[0] + column]);
    }

    /// An ellipsoid whose radius strays at random by the share `lumps`. Lumpy ones are dark below.
    pub fn ball(&mut self, centre: impl Into<Vec3>, radii: impl Into<Vec3>, sides: usize, lumps: f32) {
        let (centre, radii, color, rings) = (centre.into(), radii.into(), self.color, sides / 2 + 1);
        self.surface([sides, rings + 1], true, |rng, side, ring| {
            let (level, down) = (PI * ring as f32 / rings as f32).sin_cos();
            let (level, bump) =
                if ring % rings == 0 { (0.0, 0.0) } else { (level, rng.between(-lumps, lumps)) };
            let out = compass(TAU * side as f32 / sides as f32) * level - Vec3::Y * down;
            let shade = (1.0 + bump + (out.y - 1.0) * lumps).clamp(0.2, 1.0);
            (centre + out * radii * (1.0 + bump), color * shade)
        });
    }

    fn next_index(&self) -> u32 {
        self.mesh.positions.len() as u32
    }

    fn vertex(&mut self, position: Vec3, normal: Vec3, color: Vec3) {
        self.mesh.positions.push(self.frame.transform_point3(position));
        self.mesh.normals.push(self.frame.transform_vector3(normal));
        self.mesh.colors.push(color.min(Vec3::ONE).extend(1.0));
    }

    /// Leaves out the triangles that collapse at a pole or an apex.
    fn triangle(&mut self, corners: [u32; 3]) {
        let [a, b, c] = corners.map(|corner| self.mesh.positions[corner as usize]);
        if a != b && b != c && c != a {
            self.mesh.indices.extend(corners);
        }
    }

    fn stitch(&mut self, first: u32, points: [usize; 2], closed: bool) {
        for corners in grid_triangles(points, closed) {
            self.triangle(corners.map(|corner| first + corner));
        }
    }
}

/// The triangles over a grid of points that are stored row by row.
fn grid_triangles([columns, rows]: [usize; 2], closed: bool) -> impl Iterator<Item = [u32; 3]> {
    let cells = if closed { columns } else { columns - 1 };
    (0..rows - 1).flat_map(move |row| {
        (0..cells).flat_map(move |column| {
            let at = |right, up| ((row + up) * columns + (column + right) % columns) as u32;
            [[at(0, 0), at(1, 0), at(1, 1)], [at(0, 0), at(1, 1), at(0, 1)]]
        })
    })
}

/// +Z turned about Y by `angle`.
pub fn compass(angle: f32) -> Vec3 {
    let (x, z) = angle.sin_cos();
    vec3(x, 0.0, z)
}

/// The outline of a rectangle.
pub fn rectangle(min: impl Into<Vec2>, max: impl Into<Vec2>) -> [Vec2; 4] {
    let (min, max) = (min.into(), max.into());
    [min, vec2(max.x, min.y), max, vec2(min.x, max.y)]
}

/// The outline of an opening with a round head, centred on X = 0.
pub fn arch(radius: f32, bottom: f32, top: f32) -> Vec<Vec2> {
    let head = (0..=8).map(|i| Vec2::from_angle(PI * i as f32 / 8.0) * radius + Vec2::Y * (top - radius));
    [vec2(-radius, bottom), vec2(radius, bottom)].into_iter().chain(head).collect()
}

/// The outline of a gable, centred on X = 0.
pub fn gable(half_width: f32, bottom: f32, top: f32) -> [Vec2; 3] {
    [vec2(-half_width, bottom), vec2(half_width, bottom), vec2(0.0, top)]
}
