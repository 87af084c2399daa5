//! A fault reaches the host as a typed error. Nothing hangs, and a new renderer draws the world again.

use mastaba::{Error, Image};

use crate::rig::{Path, Rig, assert_same_pixels, gpu_with};

impl Rig {
    /// Every call must now return `fault`, and a new renderer must draw `picture`.
    pub fn assert_stopped_and_replaceable(mut self, fault: &Error, picture: &Image) {
        assert!(fault.is_fatal());
        assert_eq!(self.renderer.submit(&mut self.world).as_ref(), Err(fault));
        assert_eq!(self.renderer.capture(&mut self.world).as_ref(), Err(fault));
        assert_eq!(self.renderer.finish().as_ref(), Err(fault));
        let new = Path::Floor.renderer(&self.assets, picture.width, picture.height);
        assert_eq!(std::mem::replace(&mut self.renderer, new).shut_down().as_ref(), Err(fault));
        assert_same_pixels(picture, &self.render().image);
    }

    /// Returns the picture of a wall with a box half behind it.
    pub fn stage_and_render(&mut self) -> Image {
        let [wall, _] = self.spawn_wall_and_box();
        self.move_to(wall, [-20.0, 0.0, -5.0]);
        self.render().image
    }
}

#[test]
fn a_lost_device_is_an_error_for_every_renderer_on_it_whatever_it_was_doing() {
    let gpu = gpu_with(|_| {});
    let [mut busy, mut idle, mut resizing] = [(); 3].map(|()| Rig::on(&gpu, Path::Floor.settings(64, 48)));
    let [picture, ..] = [&mut busy, &mut idle, &mut resizing].map(Rig::stage_and_render);
    resizing.resize(80, 60);
    (0..3).for_each(|_| _ = busy.submit());
    gpu.device().destroy();

    let mut late = Rig::on(&gpu, Path::Floor.settings(64, 48));
    assert_eq!(late.renderer.capture(&mut late.world), Err(Error::DeviceLost));
    for mut rig in [busy, idle, resizing] {
        assert_eq!(rig.renderer.capture(&mut rig.world), Err(Error::DeviceLost));
        rig.assert_stopped_and_replaceable(&Error::DeviceLost, &picture);
    }
}

#[test]
fn the_renderer_the_world_and_the_assets_may_go_in_any_order_with_frames_in_flight() {
    for path in Path::ALL {
        let mut rig = Rig::new(path, 64, 48);
        let picture = rig.stage_and_render();
        (0..3).for_each(|_| _ = rig.submit());
        rig.renderer = path.renderer(&rig.assets, 64, 48);
        assert_same_pixels(&picture, &rig.render().image);

        let last = rig.submit();
        let Rig { assets, world, mut renderer, .. } = rig;
        drop((world, assets));
        renderer.finish().unwrap();
        let report = renderer.latest_report().unwrap();
        assert_eq!((report.frame, report.stats.drawn(), report.visible().count()), (last, 2, 0));
        assert_eq!(renderer.shut_down(), Ok(()));
    }
}
