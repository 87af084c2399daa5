//! A world and the renderer that draws it.

use anyhow::Result;
use mastaba::{
    Assets, Camera, Error, Gpu, Inline, Renderer, Settings, Sun, Threaded, Transform, glam::DVec3,
    hecs::World, wgpu,
};
use mastaba_scenes::{
    Scene,
    reference::{self, Options},
};

use crate::Bench;

pub struct Stage<M: Mode = Threaded> {
    pub assets: Assets,
    pub scene: Scene,
    pub renderer: Renderer<M>,
    target: M::Target,
    pub frames_sent: u64,
}

/// What differs between the two kinds of renderer.
pub trait Mode: Sized {
    type Target;
    fn draw(stage: &mut Stage<Self>) -> Result<u64, Error>;
    fn finish(renderer: &mut Renderer<Self>) -> Result<(), Error>;
}

impl Mode for Threaded {
    type Target = ();

    fn draw(stage: &mut Stage) -> Result<u64, Error> {
        stage.renderer.submit(&mut stage.scene.world)
    }

    fn finish(renderer: &mut Renderer) -> Result<(), Error> {
        renderer.finish()
    }
}

impl Mode for Inline {
    type Target = wgpu::Texture;

    fn draw(Stage { scene, renderer, target, .. }: &mut Stage<Self>) -> Result<u64, Error> {
        let mut encoder = renderer.gpu().device().create_command_encoder(&Default::default());
        let frame = renderer.record(&mut scene.world, &mut encoder, target)?;
        renderer.gpu().queue().submit([encoder.finish()]);
        Ok(frame)
    }

    fn finish(renderer: &mut Renderer<Self>) -> Result<(), Error> {
        renderer.finish()
    }
}

impl Stage {
    /// A reference scene, with a seed that is not the usual one.
    pub fn reference(gpu: &Gpu, settings: Settings, name: &str, size: f32) -> Result<Self> {
        let assets = Assets::new();
        let renderer = Renderer::new(gpu, &assets, settings)?;
        let scene = reference::build(name, &assets, Options { seed: 7, size, ..Options::default() })?;
        Ok(Self { assets, scene, renderer, target: (), frames_sent: 0 })
    }

    /// A sun, and a camera that sees all of a [`Plot`].
    pub fn over(bench: &Bench, plot: &Plot) -> Result<Self> {
        let (assets, mut world) = (Assets::new(), World::new());
        let eye = Transform::at(DVec3::new(0.0, 0.8, 0.8) * plot.side).looking_at(DVec3::ZERO);
        world.spawn((eye, Camera::default()));
        world.spawn((Transform::at([-1.0, 2.0, 1.0]).looking_at(DVec3::ZERO), Sun::default()));
        let renderer = Renderer::new(&bench.gpu, &assets, bench.settings)?;
        Ok(Self { assets, scene: Scene::still(world), renderer, target: (), frames_sent: 0 })
    }

    /// The same world under an inline renderer.
    pub fn into_inline(self) -> Result<Stage<Inline>> {
        let (gpu, settings) = (self.renderer.gpu(), self.renderer.settings);
        let target = gpu.device().create_texture(&wgpu::TextureDescriptor {
            label: Some("target"),
            size: wgpu::Extent3d {
                width: settings.size.x,
                height: settings.size.y,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8UnormSrgb,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let renderer = Renderer::inline(gpu, &self.assets, settings)?;
        Ok(Stage { assets: self.assets, scene: self.scene, renderer, target, frames_sent: 0 })
    }
}

impl<M: Mode> Stage<M> {
    /// Moves the scene to where it is in `frame` of `frames`.
    pub fn play(&mut self, frame: u32, frames: u32) {
        self.scene.seek(self.scene.duration * (frame % frames) as f32 / frames as f32);
    }

    pub fn draw(&mut self) -> Result<()> {
        self.frames_sent = M::draw(self)? + 1;
        Ok(())
    }

    pub fn finish(&mut self) -> Result<()> {
        Ok(M::finish(&mut self.renderer)?)
    }
}

/// A square of ground with room for some things about a metre across.
pub struct Plot {
    side: f64,
    rng: fastrand::Rng,
}

impl Plot {
    pub fn new(things: u32) -> Self {
        Self { side: 2.0 * f64::from(things).sqrt(), rng: fastrand::Rng::with_seed(7) }
    }

    /// Anywhere on it. Things that follow one another are not neighbours, which is the hard case.
    pub fn place(&mut self) -> Transform {
        let [x, y, z] = [(); 3].map(|()| self.rng.f64() - 0.5);
        Transform::at([x * self.side, y, z * self.side])
    }
}
