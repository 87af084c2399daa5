//! A scene, and everything that lasts only as long as it is shown.

use anyhow::{Context, Result};
use mastaba::{
    Assets, Camera, Gpu, Renderer, Settings, Sky, Transform,
    glam::Vec3,
    hecs::{Entity, World},
    world_transform,
};
use mastaba_scenes::{Scene, gltf::Model};

use super::{
    pilot::{Mode, Pilot},
    selection::Selector,
};
use crate::source;

/// Metres ahead to the point that a reference scene is orbited round.
const USUAL_REACH: f64 = 30.0;

pub struct Stage {
    pub name: String,
    pub scene: Scene,
    pub assets: Assets,
    pub renderer: Renderer,
    pub pilot: Pilot,
    pub selector: Selector,
    pub playing: bool,
    pub time: f32,
    /// The viewer's camera.
    eye: Entity,
    /// The scene's, which now only marks its path.
    guide: Entity,
}

impl Stage {
    /// Its renderer draws to memory until it is given the window.
    pub fn new(
        name: String,
        mut scene: Scene,
        model: Option<&Model>,
        assets: Assets,
        gpu: &Gpu,
        mut settings: Settings,
    ) -> Result<Self> {
        let world = &mut scene.world;
        settings.shadows.distance = source::shadow_distance(world, model);
        let (free_mode, reach) = match source::bearing_of(world, model) {
            Some((to_middle, radius)) if to_middle > radius => (Mode::Orbit, to_middle),
            Some((_, radius)) => (Mode::Fly, radius.min(USUAL_REACH)),
            None => (Mode::Fly, USUAL_REACH),
        };
        let guide = source::camera_of(world).context("the scene has no camera")?;
        let pilot = Pilot::new(world.remove_one::<Camera>(guide)?, free_mode, reach);
        let (eye, renderer) = (world.spawn(()), Renderer::new(gpu, &assets, settings)?);
        let selector = Selector::default();
        Ok(Self { name, scene, assets, renderer, pilot, selector, playing: true, time: 0.0, eye, guide })
    }

    /// A backdrop for the first loading bar.
    pub fn blank(gpu: &Gpu, settings: Settings) -> Result<Self> {
        let mut world = World::new();
        world.spawn((Camera::default(), Sky::uniform(Vec3::splat(0.045))));
        Self::new(String::new(), Scene::still(world), None, Assets::new(), gpu, settings)
    }

    pub fn is_blank(&self) -> bool {
        self.name.is_empty()
    }

    /// Draws a frame unseen, so that the window never waits for the shaders or the uploads.
    pub fn rehearse(mut self) -> Result<Self> {
        self.renderer.wait_for_assets();
        self.advance(0.0)?;
        self.renderer.submit(&mut self.scene.world)?;
        self.renderer.finish()?;
        self.renderer.latest_report();
        source::warn_of_problems(&self.renderer);
        Ok(self)
    }

    /// Readies the world for a frame, `seconds` after the last.
    pub fn advance(&mut self, seconds: f32) -> Result<()> {
        if self.scene.duration > 0.0 {
            if self.playing {
                self.time = (self.time + seconds) % self.scene.duration;
            }
            self.scene.seek(self.time);
        }
        let world = &mut self.scene.world;
        if let Some(place) = world_transform(world, self.guide) {
            self.pilot.follow(Transform::from_affine(place));
        }
        world.insert(self.eye, (self.pilot.place, self.pilot.camera, self.selector.queries()))?;
        self.selector.outline(world, &self.assets, &mut self.renderer);
        Ok(())
    }

    /// Orbits the selection, from where all of it is in view.
    pub fn focus(&mut self) {
        if let Some(place) = self.selector.chosen.as_ref().and_then(|chosen| chosen.place(&self.scene.world))
        {
            self.pilot.frame(place.translation, f64::from(place.scale.length()) / 2.0);
        }
    }
}
