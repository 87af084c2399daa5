//! What comes back from the frames: reports, pictures and errors. Every channel is bounded.

use crossbeam_channel::{Receiver, Sender, bounded};
use mastaba_systems::raw::RawReport;

use crate::{Error, Image};

/// Unread reports and errors that are kept.
const BACKLOG: usize = 8;

/// The game's ends.
pub(super) struct Inbox {
    pub reports: Receiver<RawReport>,
    pub pictures: Receiver<Result<Image, Error>>,
    errors: Receiver<Error>,
    spent_reports: Sender<RawReport>,
}

/// The worker's ends. Sending fails only when the game has gone or is far behind.
pub(super) struct Outbox {
    pub reports: Sender<RawReport>,
    pub pictures: Sender<Result<Image, Error>>,
    pub errors: Sender<Error>,
    /// To take back the oldest report when the game is not reading them.
    unread_reports: Receiver<RawReport>,
    spent_reports: Receiver<RawReport>,
}

pub(super) fn open() -> (Inbox, Outbox) {
    let (reports, spent_reports) = (bounded(BACKLOG), bounded(BACKLOG));
    let (pictures, errors) = (bounded(1), bounded(BACKLOG));
    let inbox = Inbox {
        reports: reports.1.clone(),
        pictures: pictures.1,
        errors: errors.1,
        spent_reports: spent_reports.0,
    };
    let outbox = Outbox {
        reports: reports.0,
        pictures: pictures.0,
        errors: errors.0,
        unread_reports: reports.1,
        spent_reports: spent_reports.1,
    };
    (inbox, outbox)
}

impl Inbox {
    pub fn next_error(&self) -> Result<(), Error> {
        self.errors.try_recv().map_or(Ok(()), Err)
    }

    pub fn recycle(&self, report: RawReport) {
        _ = self.spent_reports.try_send(report);
    }

    pub fn skip_to_newest_report(&self) {
        while self.reports.len() > 1
            && let Ok(stale) = self.reports.try_recv()
        {
            self.recycle(stale);
        }
    }
}

impl Outbox {
    /// Also leaves room in the channel for it.
    pub fn spare_report(&self) -> RawReport {
        let oldest = || self.reports.is_full().then(|| self.unread_reports.try_recv().ok()).flatten();
        oldest().or_else(|| self.spent_reports.try_recv().ok()).unwrap_or_default()
    }
}
