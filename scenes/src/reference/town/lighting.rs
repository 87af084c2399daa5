use glam::{Vec3, vec3};
use mastaba_systems::{Lamp, Sky, Sun, Transform};

use super::{FRONTAGE, Grid, Model, PITCH, Paint, Plan, Spot, models::LANTERN};
use crate::reference::kit::{Dice, Stage, rgb};

/// The lamps that light the church, its dome and the bell tower.
#[rustfmt::skip]
const FLOODLIGHTS: [[f32; 3]; 8] = [
    [-7.0, 6.0, 9.0], [7.0, 6.0, 9.0], [0.0, 17.0, 4.0], [-9.0, 32.0, -6.0], [9.0, 32.0, -6.0],
    [22.0, 14.0, -12.0], [22.0, 31.0, -12.0], [22.0, 48.0, -12.0],
];

/// How the town is lit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hour {
    Afternoon,
    Night,
    /// Night, with sixteen times the lamps.
    Festival,
}

impl Hour {
    pub fn exposure(self) -> f32 {
        if self == Self::Afternoon { 1.0 } else { 24.0 }
    }

    /// The direction of the sun or the moon, its light, and the sky.
    fn heavens(self) -> (Vec3, Sun, Sky) {
        if self == Self::Afternoon {
            // Low and from the side of the camera's route, so that every view has long shadows across it.
            let sun = Sun { color: vec3(1.0, 0.79, 0.53), illuminance: 4.7 };
            // The warm ground stands in for the light that sunlit walls throw into the streets.
            let (zenith, horizon, ground) =
                (vec3(0.08, 0.25, 0.58), vec3(0.66, 0.69, 0.70), vec3(0.38, 0.27, 0.17));
            (vec3(-0.84, 0.42, 0.30), sun, Sky { zenith, horizon, ground, clouds: 0.44, ..Sky::default() })
        } else {
            // The last of the dusk, with the moon behind the church.
            let moon = Sun { color: vec3(0.55, 0.72, 1.0), illuminance: 0.7 / self.exposure() };
            let (zenith, horizon, ground) =
                (vec3(0.025, 0.05, 0.13), vec3(0.15, 0.17, 0.26), vec3(0.16, 0.10, 0.06));
            let intensity = 1.0 / self.exposure();
            let sky = Sky { zenith, horizon, ground, intensity, fog: 0.0005, clouds: 0.4, ..Sky::default() };
            (vec3(-0.13, 0.50, -0.86), moon, sky)
        }
    }
}

/// Adds the sky, the sun or the moon, and the lamps.
pub fn light(stage: &mut Stage, plan: &mut Plan, grid: Grid, hour: Hour) {
    let (from, sun, sky) = hour.heavens();
    stage.sun(from, sun);
    stage.world.spawn((sky,));

    // There are more spots than lamps. The high street is filled first, then the rest of the camera's route.
    let mut spots = std::mem::take(&mut plan.lamp_spots);
    spots.sort_by_cached_key(|&Spot { position, .. }| {
        (!grid.is_on_route(position), position.x.abs() > 12.0, plan.rng.u32(..))
    });
    spots.truncate(grid.share(1024) - FLOODLIGHTS.len());
    let street_lamp = Lamp { color: rgb(0xffd0a0), ..Lamp::point(2.8, 18.0) };
    for spot in &spots {
        plan.add(*spot, Model::LampPost, Paint::Plain);
        plan.add(*spot, Model::Lantern, Paint::Lantern);
        let light = spot.moved(LANTERN - Vec3::Y * 0.35).position;
        let shadows = hour != Hour::Afternoon && light.x.abs() < 7.0 && (45.0..100.0).contains(&light.z);
        stage.spawn(Transform::at(light), (Lamp { shadows, ..street_lamp },));
    }

    for light in FLOODLIGHTS {
        let intensity = if hour == Hour::Afternoon { street_lamp.intensity } else { 17.0 };
        stage.spawn(Transform::at(Vec3::from(light)), (Lamp { intensity, ..street_lamp },));
    }

    if hour == Hour::Festival {
        // A generator of their own leaves the rest of the town as it is at any other hour.
        let mut rng = plan.rng.clone();
        for block in
            grid.blocks().collect::<Vec<_>>().iter().cycle().take(grid.share(16_384) - grid.share(1024))
        {
            let middle = (block.as_vec2() + 0.5) * PITCH;
            let side = rng.pick(&Spot::at([middle.x, 0.0, middle.y]).sides());
            let light = side.moved([rng.between(-22.0, 22.0), rng.between(4.0, 14.0), FRONTAGE + 4.5]);
            let color = rgb(rng.pick(&[0xffd0a0, 0xffb060, 0xff7058, 0xffe0b8, 0x70b8ff]));
            stage.spawn(light.transform(), (Lamp { color, intensity: 0.3, ..street_lamp },));
        }
    }
}
