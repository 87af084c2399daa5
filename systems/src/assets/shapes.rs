//! Ready-made meshes, centred on the origin. As in glTF, a texture's origin is at its top left.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use crate::Mesh;

impl Mesh {
    /// A cube of side 1. Each face shows the whole texture.
    pub fn cube() -> Self {
        let mut mesh = Self::default();
        for normal in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
            let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z * normal.y };
            mesh.push_square(normal / 2.0, normal, up);
        }
        mesh
    }

    /// A square of side 1 that faces +Z.
    pub fn quad() -> Self {
        let mut mesh = Self::default();
        mesh.push_square(Vec3::ZERO, Vec3::Z, Vec3::Y);
        mesh
    }

    /// A sphere of diameter 1 with `4 * rings * (rings - 1)` triangles. `rings` is kept from 2 to 4,096.
    pub fn sphere(rings: u32) -> Self {
        let rings = rings.clamp(2, 4096);
        let around = 2 * rings;
        let mut mesh = Self::default();
        for ring in 0..=rings {
            for step in 0..=around {
                let uv = Vec2::new(step as f32 / around as f32, ring as f32 / rings as f32);
                // The copies of a vertex on the seam or at a pole must coincide exactly.
                let radius = if ring == rings { 0.0 } else { (uv.y * PI).sin() };
                let (sin, cos) = (uv.x.fract() * TAU).sin_cos();
                let normal = Vec3::new(-sin * radius, (uv.y * PI).cos(), -cos * radius) + 0.0;
                mesh.push_vertex(normal / 2.0, normal, uv);
            }
        }
        for ring in 0..rings {
            for step in 0..around {
                let above = ring * (around + 1) + step;
                let below = above + around + 1;
                if ring > 0 {
                    mesh.indices.extend([above, below, above + 1]);
                }
                if ring + 1 < rings {
                    mesh.indices.extend([above + 1, below, below + 1]);
                }
            }
        }
        mesh
    }

    fn push_square(&mut self, center: Vec3, normal: Vec3, up: Vec3) {
        let first = self.positions.len() as u32;
        self.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        for uv in [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO] {
            self.push_vertex(center + up.cross(normal) * (uv.x - 0.5) + up * (0.5 - uv.y), normal, uv);
        }
    }

    fn push_vertex(&mut self, position: Vec3, normal: Vec3, uv: Vec2) {
        self.positions.push(position);
        self.normals.push(normal);
        self.uvs[0].push(uv);
    }
}
