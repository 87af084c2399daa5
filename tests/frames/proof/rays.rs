//! Casts rays at boxes on the CPU, to confirm a picture with none of the renderer's code.

use fastrand::Rng;
use mastaba::{
    Camera, Image, Msaa, Projection, Transform,
    glam::{DAffine3, DVec2, DVec3, Vec3},
};

use super::{oracle::pieces, props::srgb};
use crate::rig::Rig;

/// The standard pattern, in sixteenths of a pixel.
const FOUR_SAMPLES: [[f64; 2]; 4] = [[6.0, 2.0], [14.0, 6.0], [2.0, 10.0], [10.0, 14.0]];
/// Pixels. A sample this near an edge may fall either way, because rasterisers snap their corners.
const DOUBT: f64 = 1.0 / 64.0;

struct Solid {
    cube_from_view: DAffine3,
    color: Vec3,
    double_sided: bool,
}

/// Every mesh must have the shape of the unit cube, and every material be unlit and darker than 0.75.
pub struct Caster {
    solids: Vec<Solid>,
    projection: Projection,
    size: DVec2,
    samples: &'static [[f64; 2]],
}

impl Caster {
    pub fn new(rig: &Rig) -> Self {
        let eye = *rig.world.get::<&Transform>(rig.camera).unwrap();
        let solids = pieces(&rig.world).into_iter().map(|(_, piece)| {
            let material = rig.assets.material(piece.material).unwrap();
            Solid {
                cube_from_view: piece.transform.to_affine().inverse() * eye.to_affine(),
                color: material.base_color.truncate(),
                double_sided: material.double_sided,
            }
        });
        let settings = rig.renderer.settings;
        Self {
            solids: solids.collect(),
            projection: rig.world.get::<&Camera>(rig.camera).unwrap().projection,
            size: settings.size.as_dvec2(),
            samples: if settings.msaa == Msaa::X4 { &FOUR_SAMPLES } else { &[[8.0; 2]] },
        }
    }

    /// Checks `count` random pixels, and returns how many were too near an edge to call.
    pub fn confirm(&self, image: &Image, count: usize, random: &mut Rng) -> usize {
        let mut doubtful = 0;
        for _ in 0..count {
            let (x, y) = (random.u32(..image.width), random.u32(..image.height));
            let corner = DVec2::new(x.into(), y.into());
            let points = self.samples.iter().map(|&offset| corner + DVec2::from(offset) / 16.0);
            let sum: Vec3 = points.clone().map(|point| self.color_at(point)).sum();
            let (expected, shown) = (srgb(sum / self.samples.len() as f32), image.pixel(x, y));
            if expected.iter().zip(shown).any(|(a, b)| a.abs_diff(b) > 1) {
                let excused = points.clone().any(|point| self.is_on_an_edge(point));
                assert!(excused, "pixel ({x}, {y}) is {shown:?}, and the rays see {expected:?}");
                doubtful += 1;
            }
        }
        doubtful
    }

    fn is_on_an_edge(&self, point: DVec2) -> bool {
        let steps = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
        steps.into_iter().any(|step| self.color_at(point + DOUBT * step) != self.color_at(point))
    }

    fn color_at(&self, point: DVec2) -> Vec3 {
        let across = (point - 0.5 * self.size) / self.size.y * DVec2::new(1.0, -1.0);
        // A step along the ray is a metre of depth.
        let (start, step, depths) = match self.projection {
            Projection::Perspective { vertical_fov, near } => {
                let spread = 2.0 * (0.5 * f64::from(vertical_fov)).tan();
                (DVec3::ZERO, (across * spread).extend(-1.0), f64::from(near)..f64::INFINITY)
            }
            Projection::Orthographic { height, near, far } => {
                ((across * f64::from(height)).extend(0.0), DVec3::NEG_Z, f64::from(near)..f64::from(far))
            }
        };
        let hits = self.solids.iter().filter_map(|solid| {
            let start = solid.cube_from_view.transform_point3(start);
            let step = solid.cube_from_view.transform_vector3(step);
            let (low, high) = ((-0.5 - start) / step, (0.5 - start) / step);
            let (entry, exit) = (low.min(high).max_element(), low.max(high).min_element());
            let depth = if entry < depths.start && solid.double_sided { exit } else { entry };
            (entry < exit && depths.contains(&depth)).then_some((depth, solid.color))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Vec3::ZERO, |(_, color)| color)
    }
}
