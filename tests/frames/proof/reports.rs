//! What comes back from the render thread, and how far behind it may be.

use mastaba::{FramesInFlight, Hidden, Visibility};

use super::props::{BLUE, GREEN, RED};
use crate::rig::{Path, Rig};

#[test]
fn a_report_tells_visible_occluded_outside_and_not_tested_apart() {
    for mut rig in Rig::each(32, 24) {
        let [wall, behind] = rig.spawn_wall_and_box();
        let outside = rig.spawn_box([0.0, 0.0, 10.0], [1.0; 3], BLUE);
        let hidden = rig.spawn_box([0.0, 0.0, -2.0], [1.0; 3], BLUE);
        rig.world.insert_one(hidden, Hidden).unwrap();
        let stats = rig.render_settled().stats;
        let newer = rig.spawn_box([0.0, 0.0, -2.0], [1.0; 3], BLUE);

        use Visibility::*;
        assert_eq!(
            [wall, behind, outside].map(|e| rig.visibility(e)),
            [PossiblyVisible, Occluded, OutsideView]
        );
        assert_eq!([hidden, newer, rig.camera].map(|e| rig.visibility(e)), [NotTested; 3]);
        assert_eq!(Vec::from_iter(rig.renderer.report().unwrap().visible()), [wall]);
        assert_eq!((stats.in_frustum, stats.occluded, stats.drawn(), stats.triangles), (2, 1, 1, 2));
    }
}

#[test]
fn a_hidden_newcomer_does_not_inherit_the_verdict_of_a_report_in_flight() {
    for mut rig in Rig::each(32, 24) {
        let [wall, _] = rig.spawn_wall_and_box();
        let mut tenant = rig.spawn_box([0.0, 0.0, -3.0], [1.0; 3], BLUE);
        rig.render_settled();
        // Whichever of these takes the first tenant's slot, none was ever in front of the wall.
        for _ in 0..4 {
            rig.submit();
            rig.world.despawn(tenant).unwrap();
            tenant = rig.spawn_box([0.0, 0.0, -20.0], [1.0; 3], GREEN);
            let first_frame = rig.submit();
            rig.renderer.finish().unwrap();
            while let Some(report) = rig.renderer.next_report() {
                let expected =
                    if report.frame < first_frame { Visibility::NotTested } else { Visibility::Occluded };
                assert_eq!(report.visibility(&rig.world, tenant), expected);
                assert_eq!(Vec::from_iter(report.visible()), [wall]);
                assert!(report.entered().is_empty() && report.left().is_empty());
            }
        }
    }
}

#[test]
fn unread_reports_are_dropped_oldest_first_and_lose_no_one_who_entered_or_left() {
    for mut rig in Rig::each(16, 12) {
        let [front, back] = [[0.0, 0.0, -5.0], [0.0, 0.0, 5.0]];
        let leaver = rig.spawn_box(front, [1.0; 3], RED);
        let [comer, visitor] = [(); 2].map(|()| rig.spawn_box(back, [1.0; 3], GREEN));
        rig.render();
        assert_eq!(rig.renderer.report().unwrap().entered(), [leaver]);

        rig.move_to(leaver, back);
        rig.move_to(comer, front);
        rig.move_to(visitor, [2.0, 0.0, -5.0]);
        rig.submit();
        rig.move_to(visitor, back);
        let last = (0..30).map(|_| rig.submit()).max().unwrap();
        rig.renderer.finish().unwrap();

        let oldest = rig.renderer.next_report().unwrap();
        assert_eq!((oldest.entered(), oldest.left()), (&[comer][..], &[leaver][..]));
        let first = oldest.frame;
        assert!(last - first < 16, "{} reports were kept", last - first + 1);
        let rest =
            Vec::from_iter(std::iter::from_fn(|| rig.renderer.next_report().map(|report| report.frame)));
        assert_eq!(rest, Vec::from_iter(first + 1..=last));
    }
}

#[test]
fn the_game_cannot_run_further_ahead_than_its_frames_in_flight_allow() {
    for in_flight in [FramesInFlight::One, FramesInFlight::Two] {
        let mut rig = Rig::new(Path::Floor, 128, 96);
        rig.renderer.settings.frames_in_flight = in_flight;
        rig.spawn_wall_and_box();
        let mut reported = 0;
        for _ in 0..12 {
            let submitted = rig.submit() + 1;
            while let Some(report) = rig.renderer.next_report() {
                assert_eq!(report.frame, reported);
                reported += 1;
            }
            // As many may wait for the render thread as are on the GPU.
            assert!(submitted - reported <= 2 * in_flight as u64, "{submitted} sent, {reported} reported");
        }
        assert_eq!(rig.renderer.shut_down(), Ok(()));
    }
}
