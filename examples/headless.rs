//! Draws a row of spheres to `spheres.png`, with no window.

use mastaba::{Assets, Camera, Gpu, Material, Mesh, Renderer, Settings, Sun, Transform, hecs::World};

fn main() -> anyhow::Result<()> {
    let (assets, mut world) = (Assets::new(), World::new());
    let (cube, sphere) = (assets.add_mesh(Mesh::cube())?, assets.add_mesh(Mesh::sphere(32))?);
    let slate = assets.add_material(Material::matte([0.2, 0.22, 0.25]))?;
    world.spawn((Transform::at([0.0, -0.6, 0.0]).with_scale([7.0, 0.2, 2.0]), cube, slate));
    for (x, roughness) in [(-2.4, 0.05), (-1.2, 0.25), (0.0, 0.45), (1.2, 0.65), (2.4, 0.85)] {
        let gold = Material { metallic: 1.0, roughness, ..Material::matte([1.0, 0.7, 0.3]) };
        world.spawn((Transform::at([x, 0.0, 0.0]), sphere, assets.add_material(gold)?));
    }
    world.spawn((Transform::at([0.0, 2.0, 6.0]).looking_at([0.0; 3]), Camera::perspective(0.6)));
    world.spawn((Transform::at([-2.0, 3.0, 2.0]).looking_at([0.0; 3]), Sun::default()));

    let mut renderer = Renderer::new(&Gpu::new()?, &assets, Settings::sized(800, 400))?;
    renderer.wait_for_assets();
    renderer.capture(&mut world)?.save_png("spheres.png")?;
    println!("saved spheres.png");
    Ok(())
}
