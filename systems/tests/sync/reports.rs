use mastaba_systems::raw::{GroupBits, RawReport, RawView};

use super::*;

/// A report on the last frame in which everything drawn is possibly visible, or else occluded.
fn report(game: &Game, visible: bool) -> RawReport {
    let mut groups = vec![GroupBits::default(); game.packet.totals.groups as usize];
    for slot in game.slots.keys() {
        groups[*slot as usize / 64].in_view |= 1 << (slot % 64);
        groups[*slot as usize / 64].rejected |= u64::from(!visible) << (slot % 64);
    }
    let regions = vec![game.slots.keys().map(|&slot| (slot, 10)).collect()];
    let view = RawView { camera: game.camera, groups, picks: vec![], regions };
    RawReport { frame: game.packet.frame, views: vec![view], ..RawReport::default() }
}

#[test]
fn a_report_never_speaks_for_a_newer_entity_in_the_same_slot() {
    let mut game = Game::new();
    let old = game.world.spawn((game.cube,));
    game.frame();
    assert_eq!(game.sync.read(&mut report(&game, true)).entered(), [old]);
    let mut late = report(&game, true);
    game.world.clear();
    game.world.spawn((Camera::default(),));
    assert_eq!(game.world.spawn((game.cube,)), old);
    game.frame();
    let read = game.sync.read(&mut late);
    assert_eq!(read.visibility(&game.world, old), Visibility::NotTested);
    assert!(read.visible().next().is_none() && read.left().is_empty() && read.regions()[0].is_empty());
    assert_eq!(game.sync.read(&mut report(&game, true)).entered(), [old]);
}

#[test]
fn an_entity_leaves_once_even_if_its_slot_has_changed_and_rolls_up_to_its_root() {
    let mut game = Game::new();
    let (root, part) = (game.world.spawn(()), game.world.spawn((game.scenery(0.0),)));
    game.frame();
    game.sync.read(&mut report(&game, true));
    game.world.spawn((game.scenery(1.0), Hidden));
    game.world.insert_one(part, Parent(root)).unwrap();
    game.frame();
    let read = game.sync.read(&mut report(&game, false));
    assert_eq!((read.entered(), read.left()), (&[][..], &[part][..]));
    assert_eq!(read.model_visibility(&game.world, root), Visibility::Occluded);
    assert_eq!(read.region_roots(&game.world), [[(root, 10)]]);
}
