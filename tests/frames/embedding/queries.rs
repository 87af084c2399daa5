//! Picks and coverage agree with rays cast on the CPU.

use std::collections::HashMap;

use fastrand::Rng;
use mastaba::{
    Camera, Hit, Msaa, Queries, Region, Scenery, Transform, Viewport,
    glam::{DVec2, DVec3, Quat, Vec2},
    hecs::Entity,
};

use super::{inline::Host, *};
use crate::rig::{Path, Rig};

const ORIGIN: DVec3 = DVec3::new(3e6, -40.0, 7.0);
/// The standard pattern, in sixteenths of a pixel.
const FOUR_SAMPLES: [[f64; 2]; 4] = [[6.0, 2.0], [14.0, 6.0], [2.0, 10.0], [10.0, 14.0]];

fn scatter_boxes(rig: &mut Rig) -> Vec<(Entity, Transform)> {
    let mut random = Rng::with_seed(7);
    let mut vector = || Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0));
    let material = rig.unlit(RED);
    rig.place(rig.camera, Transform::at(ORIGIN));
    let boxes = (0..70).map(|_| {
        let place = Transform::at(ORIGIN + (4.0 * vector()).as_dvec3() - 8.0 * DVec3::Z)
            .with_rotation(Quat::from_scaled_axis(3.0 * vector()))
            .with_scale(0.2 + vector().abs());
        (rig.world.spawn((place, rig.cube, material)), place)
    });
    boxes.collect()
}

/// What the default camera sees through a point of a view of this size.
fn cast(boxes: &[(Entity, Transform)], point: DVec2, size: DVec2) -> Option<Hit> {
    let across = (point - 0.5 * size) / size.y * 2.0 * 30f64.to_radians().tan();
    let ray = DVec3::new(across.x, -across.y, -1.0);
    let hits = boxes.iter().filter_map(|&(entity, place)| {
        let cube_from_world = place.to_affine().inverse();
        let (start, step) =
            (cube_from_world.transform_point3(ORIGIN), cube_from_world.transform_vector3(ray));
        let (low, high) = ((-0.5 - start) / step, (0.5 - start) / step);
        let (entries, exit) = (low.min(high), low.max(high).min_element());
        let axis = entries.max_position();
        let normal = place.rotation * Vec3::AXES[axis] * -step[axis].signum() as f32;
        (entries[axis] < exit).then(|| Hit { entity, position: ORIGIN + ray * entries[axis], normal })
    });
    hits.max_by(|a, b| a.position.z.total_cmp(&b.position.z))
}

/// What the rays see at a point and just around it, since rasterisers snap their corners.
fn candidates(boxes: &[(Entity, Transform)], point: DVec2, size: DVec2) -> Vec<Option<Entity>> {
    let around = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
    let mut seen = around.map(|step| cast(boxes, point + step / 64.0, size).map(|hit| hit.entity)).to_vec();
    seen.sort();
    seen.dedup();
    seen
}

fn pixels(min: [u32; 2], end: [u32; 2]) -> impl Iterator<Item = DVec2> {
    (min[1]..end[1]).flat_map(move |y| (min[0]..end[0]).map(move |x| DVec2::new(x.into(), y.into())))
}

#[test]
fn coverage_is_what_rays_through_every_sample_count() {
    let (width, height) = (53, 37);
    let size = DVec2::new(53.0, 37.0);
    for (path, msaa) in Path::ALL.map(|path| (path, Msaa::X4)).into_iter().chain([(Path::Compute, Msaa::X1)])
    {
        let mut rig = Rig::new(path, width, height);
        rig.renderer.settings.msaa = msaa;
        let boxes = scatter_boxes(&mut rig);
        let regions = vec![
            Region::ALL,
            Region::between([9.0, 9.0], [9.0, 30.0]),
            Region::between([30.0, 33.0], [-5.0, 11.0]),
            Region { min: Vec2::NAN, max: Vec2::NAN },
        ];
        rig.world.insert_one(rig.camera, Queries { regions, ..Queries::default() }).unwrap();
        rig.render();
        let image = rig.render().image;
        let answers = rig.renderer.report().unwrap().regions();
        assert!(answers[1].is_empty() && answers[3].is_empty());

        let offsets = if msaa == Msaa::X4 { &FOUR_SAMPLES[..] } else { &[[8.0; 2]] };
        for (answer, min, end) in [(&answers[0], [0, 0], [width, height]), (&answers[2], [0, 11], [30, 33])] {
            // The samples that are surely an entity's, and those that may be.
            let mut bounds = HashMap::<Entity, (u32, u32)>::new();
            for point in
                pixels(min, end).flat_map(|at| offsets.iter().map(move |&o| at + DVec2::from(o) / 16.0))
            {
                let seen = candidates(&boxes, point, size);
                for &entity in seen.iter().flatten() {
                    let (least, most) = bounds.entry(entity).or_default();
                    (*least, *most) = (*least + u32::from(seen.len() == 1), *most + 1);
                }
            }
            let counted: HashMap<_, _> = answer.iter().copied().collect();
            assert!(counted.len() == answer.len() && counted.len() > 15);
            for (entity, _) in &boxes {
                let (least, most) = bounds.get(entity).copied().unwrap_or_default();
                let samples = counted.get(entity).copied().unwrap_or(0);
                assert!((least..=most).contains(&samples), "{path:?}: {samples} is not {least} to {most}");
            }
        }
        if msaa == Msaa::X1 {
            assert_eq!(
                answers[0].iter().map(|&(_, samples)| samples as usize).sum::<usize>(),
                count(&image, RED)
            );
        }
    }
}

#[test]
fn a_pick_is_what_a_ray_hits_whatever_the_viewport_and_the_render_scale() {
    for (path, scale) in Path::ALL.into_iter().zip([1.0, 1.0, 0.5]) {
        let mut rig = Rig::new(path, (128.0 / scale) as u32, (48.0 / scale) as u32);
        rig.renderer.settings.render_scale = scale;
        rig.world.get::<&mut Camera>(rig.camera).unwrap().viewport =
            Viewport { min: Vec2::new(0.5, 0.0), max: Vec2::ONE };
        let (boxes, size) = (scatter_boxes(&mut rig), DVec2::new(64.0, 48.0));
        let inside = pixels([0, 0], [64, 48]).map(|at| (at.as_vec2() + Vec2::new(64.3, 0.8)) / scale);
        let outside = [Vec2::new(32.0, 24.0), Vec2::splat(1e9), Vec2::NAN];
        let picks = inside.chain(outside).collect();
        rig.world.insert_one(rig.camera, Queries { picks, ..Queries::default() }).unwrap();
        rig.render();

        let answers = rig.renderer.report().unwrap().picks();
        assert_eq!(answers[64 * 48..], [None; 3]);
        let mut exact = 0;
        for (corner, answer) in pixels([0, 0], [64, 48]).zip(answers) {
            let points = FOUR_SAMPLES.map(|offset| corner + DVec2::from(offset) / 16.0);
            let entity = answer.map(|hit| hit.entity);
            assert!(points.iter().any(|&point| candidates(&boxes, point, size).contains(&entity)));
            let Some(hit) = answer else { continue };
            let place = boxes.iter().find(|(entity, _)| *entity == hit.entity).unwrap().1;
            let in_cube = place.to_affine().inverse().transform_point3(hit.position);
            assert!((in_cube.abs().max_element() - 0.5).abs() < 1e-3, "it is on the surface");

            let face = |point| cast(&boxes, point, size).map(|hit| (hit.entity, hit.normal));
            let corners = [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(|step| corner + step);
            if corners.into_iter().chain(points).all(|point| face(point) == face(corner)) {
                let expected = cast(&boxes, corner + 0.5, size).unwrap();
                assert!(hit.entity == expected.entity && hit.normal.distance(expected.normal) < 1e-3);
                // A pixel that two triangles share is answered for the middle of one's samples.
                assert!(hit.position.distance(expected.position) < 0.3);
                exact += usize::from(hit.position.distance(expected.position) < 1e-3);
            }
        }
        assert!(exact > 150, "{exact}");
    }
}

#[test]
fn coverage_lists_thousands_of_entities_or_says_that_it_overflowed() {
    let (width, height) = (WIDTH, HEIGHT);
    let mut rig = Rig::new(Path::Compute, width, height);
    rig.world.insert(rig.camera, (Camera::orthographic(48.0, 10.0), Queries::region(Region::ALL))).unwrap();
    let material = rig.unlit(RED);
    // Each is half a pixel, and so has two samples.
    for at in pixels([0, 0], [2 * width, height]) {
        let place = Transform::at([0.5 * at.x - 31.75, at.y - 23.5, -5.0]).with_scale([0.5, 1.0, 1.0]);
        rig.world.spawn((Scenery::new(place, rig.quad, material),));
    }
    let is_whole = |answer: &[(Entity, u32)]| answer.len() == 6144 && answer.iter().all(|entry| entry.1 == 2);
    rig.render();
    assert!(is_whole(&rig.renderer.report().unwrap().regions()[0]));

    // The host's frames cannot be drawn again, so the next one makes up for it.
    let mut host = Host::new(&rig);
    for overflows in [true, false] {
        host.frame(&mut rig.world);
        host.renderer.finish().unwrap();
        let report = host.renderer.latest_report().unwrap();
        assert_eq!((report.overflowed, report.regions().is_empty()), (overflows, overflows));
        assert!(report.regions().iter().all(|answer| is_whole(answer)));
    }

    rig.world.get::<&mut Queries>(rig.camera).unwrap().regions = vec![Region::ALL; Queries::MAX_REGIONS + 1];
    assert!(rig.renderer.submit(&mut rig.world).unwrap_err().to_string().contains("256 regions"));
}
