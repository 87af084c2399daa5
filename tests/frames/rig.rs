//! A world, a camera and a renderer, with the checks that most tests end in.

use std::sync::LazyLock;

use mastaba::{
    Assets, Camera, Culling, Effects, FrameStats, Gpu, Image, Material, MaterialHandle, Mesh, MeshHandle,
    Raster, Renderer, Settings, ShadowSettings, Sky, Sun, ToneMap, Transform,
    glam::{DVec3, Vec3},
    hecs::{Entity, World},
    wgpu,
};

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::new().unwrap_or_else(|error| panic!("{error}")));

/// A device with nothing optional.
pub static FLOOR: LazyLock<Gpu> = LazyLock::new(|| {
    gpu_with(|descriptor| {
        descriptor.required_features = wgpu::Features::INDIRECT_FIRST_INSTANCE;
        descriptor.required_limits =
            wgpu::Limits { max_storage_buffers_per_shader_stage: 11, ..Default::default() };
    })
});

/// A device of a test's own. It compiles every shader afresh.
pub fn gpu_with(change: impl FnOnce(&mut wgpu::DeviceDescriptor<'static>)) -> Gpu {
    let adapter = Gpu::adapter(&wgpu::Instance::new(Gpu::instance_descriptor()), None)
        .unwrap_or_else(|error| panic!("{error}"));
    let mut descriptor = Gpu::device_descriptor(&adapter).unwrap();
    change(&mut descriptor);
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    Gpu::from_device(device, queue).unwrap()
}

/// A device and a rasteriser.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Path {
    Floor,
    Split,
    Compute,
}

impl Path {
    pub const ALL: [Self; 3] = [Self::Floor, Self::Split, Self::Compute];

    /// Full detail, and no shadows, effects or tone map, so that pixels can be predicted.
    pub fn settings(self, width: u32, height: u32) -> Settings {
        let raster = match self {
            Self::Floor => Raster::Hardware,
            Self::Split => Raster::Split,
            Self::Compute => Raster::Compute,
        };
        Settings {
            raster,
            lod_error: 0.0,
            shadows: ShadowSettings::OFF,
            effects: Effects::NONE,
            tone_map: ToneMap::None,
            ..Settings::sized(width, height)
        }
    }

    pub fn renderer(self, assets: &Assets, width: u32, height: u32) -> Renderer {
        let gpu = if self == Self::Floor { &FLOOR } else { &GPU };
        Renderer::new(gpu, assets, self.settings(width, height)).unwrap()
    }
}

pub struct Frame {
    pub image: Image,
    pub stats: FrameStats,
}

/// Draws a frame once every asset is ready.
pub fn draw(renderer: &mut Renderer, world: &mut World) -> Frame {
    renderer.wait_for_assets();
    let image = renderer.capture(world).unwrap();
    Frame { image, stats: renderer.latest_report().expect("a capture has a report").stats.clone() }
}

/// What a new renderer draws without culling. It takes over the world, so the old one loses its history.
pub fn draw_fresh_and_unculled(renderer: &Renderer, assets: &Assets, world: &mut World) -> Frame {
    let settings = Settings { culling: Culling::Off, ..renderer.settings };
    draw(&mut Renderer::new(renderer.gpu(), assets, settings).unwrap(), world)
}

pub struct Rig {
    pub assets: Assets,
    pub world: World,
    pub renderer: Renderer,
    /// At the origin, looking along -Z with a field of view of 60 degrees.
    pub camera: Entity,
    pub cube: MeshHandle,
    pub quad: MeshHandle,
}

impl Rig {
    /// The sky is black and there is no sun.
    pub fn new(path: Path, width: u32, height: u32) -> Self {
        Self::with_renderer(|assets| path.renderer(assets, width, height))
    }

    /// The same on a device of the test's own.
    pub fn on(gpu: &Gpu, settings: Settings) -> Self {
        Self::with_renderer(|assets| Renderer::new(gpu, assets, settings).unwrap())
    }

    fn with_renderer(renderer: impl FnOnce(&Assets) -> Renderer) -> Self {
        let (assets, mut world) = (Assets::new(), World::new());
        let camera = world.spawn((Transform::IDENTITY, Camera::default(), Sky::uniform(Vec3::ZERO)));
        let [cube, quad] = [Mesh::cube(), Mesh::quad()].map(|mesh| assets.add_mesh(mesh).unwrap());
        Self { renderer: renderer(&assets), assets, world, camera, cube, quad }
    }

    /// One on each path. Each names itself in the output of a test that fails.
    pub fn each(width: u32, height: u32) -> impl Iterator<Item = Self> {
        Path::ALL
            .into_iter()
            .inspect(|path| println!("{path:?}"))
            .map(move |path| Self::new(path, width, height))
    }

    pub fn add_sun(&mut self) -> Entity {
        self.world.spawn((Transform::at([1.0, 2.0, 3.0]).looking_at(DVec3::ZERO), Sun::default()))
    }

    pub fn set_sky(&mut self, sky: Sky) {
        *self.world.get::<&mut Sky>(self.camera).unwrap() = sky;
    }

    pub fn unlit(&self, color: impl Into<Vec3>) -> MaterialHandle {
        self.assets.add_material(Material::unlit(color)).unwrap()
    }

    pub fn spawn_box(
        &mut self,
        center: impl Into<DVec3>,
        size: impl Into<Vec3>,
        color: impl Into<Vec3>,
    ) -> Entity {
        self.world.spawn((Transform::at(center).with_scale(size), self.cube, self.unlit(color)))
    }

    pub fn place(&mut self, entity: Entity, transform: Transform) {
        *self.world.get::<&mut Transform>(entity).unwrap() = transform;
    }

    pub fn render(&mut self) -> Frame {
        draw(&mut self.renderer, &mut self.world)
    }

    pub fn render_unculled(&mut self) -> Frame {
        draw_fresh_and_unculled(&self.renderer, &self.assets, &mut self.world)
    }
}

/// How many pixels differ by more than `steps` in some channel.
pub fn differing_pixels(a: &Image, b: &Image, steps: u8) -> usize {
    assert_eq!((a.width, a.height), (b.width, b.height));
    let differs = |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > steps);
    a.pixels.iter().zip(&b.pixels).filter(differs).count()
}

/// The peak signal-to-noise ratio over red, green and blue, in decibels. Infinite for equal pictures.
pub fn psnr(a: &Image, b: &Image) -> f64 {
    assert_eq!((a.width, a.height), (b.width, b.height));
    let channels = a.pixels.as_flattened().iter().zip(b.pixels.as_flattened());
    let squares: f64 = channels.map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2)).sum();
    10.0 * (255.0 * 255.0 * 3.0 * a.pixels.len() as f64 / squares).log10()
}

/// Saves both pictures if more than `allowed` pixels differ by more than `steps`.
#[track_caller]
pub fn assert_alike(a: &Image, b: &Image, steps: u8, allowed: usize) {
    let differing = differing_pixels(a, b, steps);
    if differing > allowed {
        let test = std::thread::current().name().unwrap_or("test").replace("::", "-");
        let paths = ["a", "b"].map(|side| std::env::temp_dir().join(format!("mastaba-{test}-{side}.png")));
        let saved = a.save_png(&paths[0]).and(b.save_png(&paths[1]));
        panic!("{differing} pixels differ, where {allowed} may: {paths:?} ({saved:?})");
    }
}

#[track_caller]
pub fn assert_same_pixels(a: &Image, b: &Image) {
    assert_alike(a, b, 0, 0);
}
