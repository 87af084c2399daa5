//! Globes of lava: WGSL of our own makes the surface flow and the vertices heave.

mod window;

use mastaba::{
    Assets, Camera, CustomShader, Material, Mesh, Sun, Transform, UserData, glam::Vec4, hecs::World,
};

const LAVA: &str = "
struct Parameters { seconds: f32, swell: f32 }

// From -1 to 1. Each globe has its own phase in its user data.
fn flow(at: vec3f, seconds: f32) -> f32 {
    let bent = 9.0 * at + 1.5 * sin(7.0 * at.yzx + seconds);
    return dot(sin(bent), cos(bent.zxy)) / 1.5;
}

fn surface(point: SurfacePoint, standard: Look, p: Parameters) -> Look {
    let heat = 1.0 - smoothstep(0.0, 0.3, abs(flow(point.offset, p.seconds + point.user_data.x)));
    var look = standard;
    look.emissive = vec3f(4.0, 0.8 * heat, 0.02) * heat * heat;
    return look;
}

fn displace(vertex: MeshVertex, p: Parameters) -> vec3f {
    return vertex.normal * p.swell * flow(0.5 * vertex.position, p.seconds + vertex.user_data.x);
}";

/// How far a vertex may move, which the culling needs to know.
const SWELL: f32 = 0.06;

fn main() -> anyhow::Result<()> {
    let shader = CustomShader::new(LAVA)?;
    let lava_at = |seconds: f32| Material {
        custom: Some(shader.with(&[seconds, SWELL]).reaching(SWELL)),
        ..Material::matte([0.04, 0.03, 0.03])
    };

    let (assets, mut world) = (Assets::new(), World::new());
    let (globe, lava) = (assets.add_mesh(Mesh::sphere(48))?, assets.add_material(lava_at(0.0))?);
    for x in [-1.3, 0.0, 1.3] {
        world.spawn((Transform::at([x, 0.0, 0.0]), globe, lava, UserData(Vec4::splat(x as f32))));
    }
    let (cube, sand) = (assets.add_mesh(Mesh::cube())?, assets.add_material(Material::matte([0.3; 3]))?);
    world.spawn((Transform::at([0.0, -0.8, 0.0]).with_scale([5.0, 0.2, 2.0]), cube, sand));
    world.spawn((Transform::at([0.0, 1.0, 3.2]).looking_at([0.0; 3]), Camera::default()));
    world.spawn((Transform::at([-1.0, 3.0, 1.0]).looking_at([0.0; 3]), Sun::default()));

    window::run("Custom material", &assets, |frame| {
        assets.replace_material(lava, lava_at(frame.time))?;
        frame.renderer.submit(&mut world)?;
        Ok(())
    })
}
