//! Boxes on a floor, and a ray caster that knows where their shadows belong.

use mastaba::{
    Camera, Image, Lamp, Material, MaterialHandle, Projection, ShadowSettings, Sun, Transform,
    glam::{DAffine3, DVec2, DVec3, Vec3},
    hecs::Entity,
};

use crate::rig::{Path, Rig};

const WIDTH: u32 = 160;
const HEIGHT: u32 = 120;
/// Pixels this near an edge, of a box or of a shadow, may be anything.
const MARGIN: u32 = 3;

pub struct Yard {
    pub rig: Rig,
    pub light: Entity,
    pub chalk: MaterialHandle,
    /// Those that the ray caster knows of.
    pub boxes: Vec<Entity>,
}

#[derive(Clone, Copy, PartialEq)]
struct Seen {
    entity: Entity,
    normal: DVec3,
    shaded: bool,
}

impl Yard {
    /// The floor is at height 0, and the camera looks down at the origin from +Z.
    pub fn new(path: Path) -> Self {
        println!("{path:?}");
        let mut rig = Rig::new(path, WIDTH, HEIGHT);
        rig.renderer.settings.shadows = ShadowSettings { distance: 120.0, ..ShadowSettings::default() };
        // With no highlight, a lit floor is even from wherever it is seen.
        let chalk = Material { specular: 0.0, ..Material::matte([0.7; 3]) };
        let (light, chalk) = (rig.add_sun(), rig.assets.add_material(chalk).unwrap());
        let mut yard = Self { rig, light, chalk, boxes: Vec::new() };
        yard.add_box([0.0, -0.5, 0.0], [60.0, 1.0, 60.0]);
        yard.look([0.0, 7.0, 5.0], DVec3::ZERO);
        yard.shine_from([-1.0, 1.0, -0.3]);
        yard
    }

    pub fn each() -> impl Iterator<Item = Self> {
        Path::ALL.into_iter().map(Self::new)
    }

    pub fn add_box(&mut self, center: impl Into<DVec3>, size: impl Into<Vec3>) -> Entity {
        let entity =
            self.rig.world.spawn((Transform::at(center).with_scale(size), self.rig.cube, self.chalk));
        self.boxes.push(entity);
        entity
    }

    pub fn look(&mut self, eye: impl Into<DVec3>, target: impl Into<DVec3>) {
        self.rig.place(self.rig.camera, Transform::at(eye).looking_at(target));
    }

    pub fn shine_from(&mut self, place: impl Into<DVec3>) {
        self.rig.place(self.light, Transform::at(place).looking_at(DVec3::ZERO));
    }

    /// Puts a lamp, aimed at the origin, in place of the sun.
    pub fn use_lamp(&mut self, place: impl Into<DVec3>, lamp: Lamp) {
        self.rig.world.despawn(self.light).unwrap();
        self.light = self.rig.world.spawn((Transform::at(place).looking_at(DVec3::ZERO), lamp));
    }

    pub fn picture(&mut self) -> Image {
        self.rig.render().image
    }

    pub fn picture_without_shadows(&mut self) -> Image {
        let shadows = std::mem::replace(&mut self.rig.renderer.settings.shadows, ShadowSettings::OFF);
        let image = self.picture();
        self.rig.renderer.settings.shadows = shadows;
        image
    }

    /// Asserts that what a ray to the light finds shaded is black, and the rest just as without shadows.
    /// Returns how many pixels a shadow has certainly darkened.
    #[track_caller]
    pub fn check(&mut self) -> usize {
        let (image, unshadowed) = (self.picture(), self.picture_without_shadows());
        let seen = self.cast_rays();
        let at = |x: u32, y: u32| seen[(y * WIDTH + x) as usize];
        let mut darkened = 0;
        for (x, y) in pixels(MARGIN) {
            let around = |at: u32| at - MARGIN..=at + MARGIN;
            let certain = around(y).all(|v| around(x).all(|u| at(u, v) == at(x, y)));
            let Some(Seen { shaded, .. }) = at(x, y).filter(|_| certain) else { continue };
            let (found, lit) = (image.pixel(x, y)[1], unshadowed.pixel(x, y)[1]);
            // The filter's faint tail may reach past the margin.
            let right = if shaded { found <= lit / 8 } else { found.saturating_add(1) >= lit };
            if !right {
                let path = std::env::temp_dir().join("mastaba-shadows.png");
                image.save_png(&path).unwrap();
                panic!("pixel {x}, {y} is {found}, and {lit} when lit; it is shaded: {shaded}; see {path:?}");
            }
            darkened += usize::from(shaded && lit > 20);
        }
        darkened
    }

    fn transform(&self, entity: Entity) -> DAffine3 {
        self.rig.world.get::<&Transform>(entity).unwrap().to_affine()
    }

    fn cast_rays(&self) -> Vec<Option<Seen>> {
        let (camera, light) = (self.transform(self.rig.camera), self.transform(self.light));
        let projection = self.rig.world.get::<&Camera>(self.rig.camera).unwrap().projection;
        let is_sun = self.rig.world.get::<&Sun>(self.light).is_ok();
        let boxes: Vec<_> =
            self.boxes.iter().map(|&entity| (entity, self.transform(entity).inverse())).collect();
        let see = |(x, y): (u32, u32)| {
            let on_screen = DVec2::new(f64::from(x) + 0.5, -f64::from(y) - 0.5) / f64::from(HEIGHT)
                + DVec2::new(-0.5 * f64::from(WIDTH) / f64::from(HEIGHT), 0.5);
            let (start, ray) = match projection {
                Projection::Perspective { vertical_fov, .. } => {
                    (DVec3::ZERO, (on_screen * 2.0 * f64::from(0.5 * vertical_fov).tan()).extend(-1.0))
                }
                Projection::Orthographic { height, .. } => {
                    ((on_screen * f64::from(height)).extend(0.0), DVec3::NEG_Z)
                }
            };
            let (start, ray) = (camera.transform_point3(start), camera.transform_vector3(ray));
            let hits =
                boxes.iter().filter_map(|(entity, inverse)| Some((*entity, hit(inverse, start, ray)?)));
            let (entity, (along, normal)) = hits.min_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
            let point = start + ray * along * (1.0 - 1e-6);
            let to_light = if is_sun { light.z_axis * 1e9 } else { light.translation - point };
            let blocks = |(_, inverse): &(Entity, DAffine3)| {
                hit(inverse, point, to_light).is_some_and(|hit| hit.0 < 1.0)
            };
            Some(Seen { entity, normal, shaded: boxes.iter().any(blocks) })
        };
        pixels(0).map(see).collect()
    }
}

fn pixels(margin: u32) -> impl Iterator<Item = (u32, u32)> {
    (margin..HEIGHT - margin).flat_map(move |y| (margin..WIDTH - margin).map(move |x| (x, y)))
}

/// How many lengths of `ray` it takes to enter a unit cube, and through which pair of faces.
fn hit(cube_from_world: &DAffine3, start: DVec3, ray: DVec3) -> Option<(f64, DVec3)> {
    let (start, ray) = (cube_from_world.transform_point3(start), cube_from_world.transform_vector3(ray));
    let (a, b) = ((-0.5 - start) / ray, (0.5 - start) / ray);
    let entry = a.min(b).max_element();
    (entry > 0.0 && entry < a.max(b).min_element()).then(|| (entry, DVec3::AXES[a.min(b).max_position()]))
}
