use std::collections::HashSet;

use glam::Vec3;
use mastaba_scenes::reference::Options;
use mastaba_systems::{Lamp, MeshHandle, Scenery, Transform};

use crate::{SMALL, build, camera_at, count, instances, layout, triangles};

#[test]
fn the_town_has_the_same_counts_for_every_seed() {
    let mut distinct = HashSet::new();
    for seed in [0, 1, u64::MAX] {
        let (town, assets) = build("town", Options { seed, ..Options::default() });
        assert_eq!((count::<&Scenery>(&town), count::<&MeshHandle>(&town)), (244_256, 10_000));
        assert_eq!(town.world.query::<&Lamp>().iter().filter(|lamp| lamp.range == 18.0).count(), 1024);
        let triangles = triangles(&town, &assets);
        assert!((30_000_000..60_000_000).contains(&triangles), "{triangles}");
        distinct.insert(triangles);
    }
    assert_eq!(distinct.len(), 3, "each seed gives another town");
}

#[test]
fn the_night_towns_are_the_same_place_with_the_lights_on() {
    let [day, night, festival] = ["town", "town-night", "town-lamps"].map(|it| build(it, Options::default()));
    let lit = |(scene, assets): &(_, mastaba_systems::Assets)| {
        instances(scene).iter().filter(|it| assets.material(it.2).unwrap().emissive != Vec3::ZERO).count()
    };
    assert!(layout(&day.0) == layout(&night.0) && layout(&day.0) == layout(&festival.0));
    assert_eq!((count::<&Lamp>(&night.0), count::<&Lamp>(&festival.0)), (1024, 16_384));
    assert!(lit(&day) == 0 && lit(&night) > 20_000);
    let with_shadows = night.0.world.query::<&Lamp>().iter().filter(|lamp| lamp.shadows).count();
    assert!((2..10).contains(&with_shadows), "{with_shadows}");
}

#[test]
fn every_bird_flies_at_a_birds_speed() {
    let (mut town, _) = build("town", SMALL);
    let [before, after] = [5.0, 5.1].map(|seconds| {
        town.seek(seconds);
        town.world.query_mut::<&Transform>().with::<&MeshHandle>().into_iter().copied().collect::<Vec<_>>()
    });
    assert_eq!(before.len(), 400);
    for (before, after) in before.iter().zip(after) {
        let velocity = (after.translation - before.translation).as_vec3() / 0.1;
        assert!((4.0..20.0).contains(&velocity.length()), "{velocity}");
        assert!((before.rotation * Vec3::Z).angle_between(velocity) < 1.0, "it flies head first");
    }
}

#[test]
fn the_camera_is_in_the_street_for_half_its_path_and_then_over_the_roofs() {
    let (mut town, _) = build("town", SMALL);
    for percent in 0..=100 {
        let seconds = town.duration * percent as f32 / 100.0;
        let height = camera_at(&mut town, seconds).translation.y;
        assert!(
            if percent < 50 { height < 2.0 } else { percent < 57 || height > 28.0 },
            "{percent}%: {height}"
        );
    }
}
