//! Memory over a long run, and running out of it. Each test has a process to itself.

use std::{collections::VecDeque, process::Command};

use fastrand::Rng;
use mastaba::{
    Alpha, Effects, Error, Gpu, Lamp, Material, Mesh, Scenery, Settings, ShadowSettings, Sky, Transform,
    glam::DVec3, limits::MAX_SIDE, wgpu,
};

use super::props::{RED, amount, in_cube};
use crate::rig::{Path, Rig};

const ALONE: &str = "MASTABA_TEST_ALONE";

/// Runs the calling test again in a child process, where `test` is called.
fn alone(test: impl FnOnce()) {
    if std::env::var_os(ALONE).is_some() {
        return test();
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output = child.args(["--exact", &name, "--nocapture"]).env(ALONE, "1").output().unwrap();
    let [out, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    println!("{out}{errors}");
    assert!(output.status.success() && out.contains("1 passed"), "{}", output.status);
}

fn process_bytes(field: &str) -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let value = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    1024 * value.trim_end_matches("kB").trim().parse::<u64>().unwrap()
}

#[test]
fn running_out_of_memory_is_an_error() {
    alone(|| {
        // A GPU is held to a twentieth of its memory, and a software driver by the address space below.
        let mut instance = Gpu::instance_descriptor();
        instance.memory_budget_thresholds.for_resource_creation = Some(5);
        let gpu = Gpu::open(&Gpu::adapter(&wgpu::Instance::new(instance), None).unwrap()).unwrap();
        let mut rig = Rig::on(&gpu, Path::Floor.settings(64, 48));
        let picture = rig.stage_and_render();

        let (soft, hard) = rlimit::Resource::AS.get().unwrap();
        if gpu.info().device_type == wgpu::DeviceType::Cpu {
            rlimit::Resource::AS.set(process_bytes("VmSize:") + (512 << 20), hard).unwrap();
        }
        rig.resize(MAX_SIDE, MAX_SIDE);
        assert_eq!(rig.renderer.capture(&mut rig.world), Err(Error::OutOfMemory));
        rlimit::Resource::AS.set(soft, hard).unwrap();

        rig.renderer = {
            rig.resize(64, 48);
            assert_eq!(rig.renderer.finish(), Err(Error::OutOfMemory));
            mastaba::Renderer::new(&gpu, &rig.assets, rig.renderer.settings).unwrap()
        };
        assert!(rig.render().image == picture, "the device is still good");
    });
}

/// `MASTABA_SOAK_FRAMES` sets its length.
#[test]
fn memory_stays_flat_while_things_come_and_go_and_reports_are_never_read() {
    const SIZES: [(u32, u32); 5] = [(64, 48), (0, 0), (37, 23), (1, 1), (96, 20)];
    const ROUND: u64 = 25;
    alone(|| {
        let gpu = Gpu::new().unwrap();
        let mut rig = Rig::on(&gpu, Settings { raster: Default::default(), ..Path::Floor.settings(1, 1) });
        rig.spawn_card([0.0, 0.0, -10.0], [8.0; 2], RED);
        let (mut random, mut batches) = (Rng::with_seed(9), VecDeque::new());
        let mut round = |rig: &mut Rig| {
            for frame in 0..ROUND as usize {
                let (mesh, paint) = (rig.assets.add_mesh(Mesh::cube()).unwrap(), rig.unlit(RED));
                let entities = [false, true].repeat(50).into_iter().map(|still| {
                    let at = Transform::at(30.0 * in_cube(&mut random).as_dvec3() + 20.0 * DVec3::NEG_Z);
                    match still {
                        true => rig.world.spawn((Scenery::new(at, mesh, paint),)),
                        false => rig.world.spawn((at, mesh, paint)),
                    }
                });
                batches.push_back((Vec::from_iter(entities), mesh, paint));
                if batches.len() > 8 {
                    let (entities, mesh, paint) = batches.pop_front().unwrap();
                    entities.into_iter().for_each(|entity| rig.world.despawn(entity).unwrap());
                    rig.assets.remove_mesh(mesh).unwrap();
                    rig.assets.remove_material(paint).unwrap();
                }
                let (width, height) = SIZES[frame / SIZES.len()];
                rig.resize(width, height);
                rig.submit();
            }
        };
        let rounds = amount("MASTABA_SOAK_FRAMES", 400).div_ceil(ROUND);
        let [warm, last] = [rounds / 4, rounds - rounds / 4].map(|rounds| {
            (0..rounds).for_each(|_| round(&mut rig));
            (rig.render().stats.gpu_memory_bytes, process_bytes("VmRSS:"))
        });
        println!("GPU and resident bytes: {warm:?} after a quarter of the frames, {last:?} after all");
        assert!(last.0 <= warm.0 + warm.0 / 100);
        assert!(last.1 <= warm.1 + (8 << 20));
    });
}

#[test]
fn memory_stays_flat_under_every_light_and_effect() {
    alone(|| {
        let shadows = ShadowSettings { resolution: 256, ..ShadowSettings::default() };
        let settings = Settings { shadows, effects: Effects::ALL, ..Settings::sized(32, 24) };
        let mut rig = Rig::on(&Gpu::new().unwrap(), settings);
        rig.add_sun();
        rig.set_sky(Sky { fog: 0.01, clouds: 0.5, ..Sky::default() });
        rig.world.spawn((Transform::at([0.0, 2.0, -3.0]), Lamp { shadows: true, ..Lamp::point(9.0, 9.0) }));
        let [_, glass] = [(Alpha::Opaque, -6.0), (Alpha::Blend, -4.0)].map(|(alpha, z)| {
            let paint = rig.assets.add_material(Material { alpha, ..Material::matte(RED) }).unwrap();
            rig.world.spawn((Transform::at([0.0, 0.0, z]), rig.cube, paint))
        });
        let [warm, last] = [20, 60].map(|frames| {
            for frame in 0..frames {
                rig.place(glass, Transform::at([0.01 * f64::from(frame), 0.0, -4.0]));
                rig.render();
            }
            process_bytes("VmRSS:")
        });
        assert!(last <= warm + (8 << 20), "from {warm} to {last} bytes");
    });
}
