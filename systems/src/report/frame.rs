use std::ops::Deref;

use hecs::Entity;

use super::raw::RawReport;
use crate::{FrameStats, ViewReport, roster::SharedRoster};

/// How many cameras that are no longer drawn keep their history, in case they come back.
const DORMANT_VIEWS: usize = 16;

/// What one frame cost and saw.
///
/// It dereferences to the [`ViewReport`] of the main camera, which is the first that draws to the
/// renderer's target. If no camera was drawn, that view is empty.
#[derive(Debug)]
pub struct FrameReport {
    /// The frame that it describes, counting from 0.
    pub frame: u64,
    /// Counts and times.
    pub stats: FrameStats,
    /// Whether a GPU list overflowed, so that the picture may be the last frame's and queries went
    /// unanswered. The list has grown, and the visibility still holds.
    pub overflowed: bool,
    /// This frame's views, then the dormant ones.
    views: Vec<ViewReport>,
    drawn_views: usize,
    no_view: ViewReport,
    roster: SharedRoster,
}

impl FrameReport {
    /// One for each camera that was drawn, the main one first.
    pub fn views(&self) -> &[ViewReport] {
        &self.views[..self.drawn_views]
    }

    /// What `camera` saw, if it was drawn.
    pub fn view(&self, camera: Entity) -> Option<&ViewReport> {
        self.views().iter().find(|view| view.camera() == camera)
    }

    pub(crate) fn new(roster: SharedRoster) -> Self {
        Self {
            frame: 0,
            stats: FrameStats::default(),
            overflowed: false,
            views: Vec::new(),
            drawn_views: 0,
            no_view: ViewReport::new(Entity::DANGLING, roster.clone()),
            roster,
        }
    }

    pub(crate) fn read(&mut self, raw: &mut RawReport) {
        (self.frame, self.overflowed, self.drawn_views) = (raw.frame, raw.overflowed, raw.views.len());
        std::mem::swap(&mut self.stats, &mut raw.stats);
        for (index, view) in raw.views.iter_mut().enumerate() {
            match self.views[index..].iter().position(|known| known.camera() == view.camera) {
                Some(offset) => self.views[index..=index + offset].rotate_right(1),
                None => self.views.insert(index, ViewReport::new(view.camera, self.roster.clone())),
            }
            self.views[index].read(raw.frame, view);
        }
        self.views.truncate(self.drawn_views + DORMANT_VIEWS);
    }

    /// Keeps the next tenant of a slot from inheriting the last one's history.
    pub(crate) fn forget(&mut self, slot: u32) {
        for view in &mut self.views {
            view.announced.remove(slot);
        }
    }

    /// Picks up the history of an entity that is leaving `slot` for another, to be set down under `ticket`.
    pub(crate) fn lift(&mut self, slot: u32, ticket: u32) {
        for view in &mut self.views {
            if view.announced.remove(slot) {
                view.in_transit.push(ticket);
            }
        }
    }

    /// Sets down every lifted history in its new slot.
    pub(crate) fn set_down(&mut self, slot_of: impl Fn(u32) -> u32) {
        for view in &mut self.views {
            view.in_transit.drain(..).for_each(|ticket| view.announced.insert(slot_of(ticket)));
        }
    }
}

impl Deref for FrameReport {
    type Target = ViewReport;

    fn deref(&self) -> &ViewReport {
        self.views().first().unwrap_or(&self.no_view)
    }
}
