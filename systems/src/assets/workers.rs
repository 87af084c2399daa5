//! The threads that build assets. They are not rayon's global pool, so a frame never queues behind them.

use std::{
    collections::VecDeque,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, LazyLock},
};

use parking_lot::{Condvar, Mutex};
use rayon::{ThreadPool, ThreadPoolBuilder};

static POOL: LazyLock<ThreadPool> = LazyLock::new(|| {
    let builder = ThreadPoolBuilder::new().thread_name(|index| format!("mastaba-assets-{index}"));
    builder.build().expect("the system refused to start a thread")
});

/// Which jobs go first.
#[derive(Clone, Copy)]
pub(crate) enum Urgency {
    /// Something cannot be drawn until it is done.
    Blocking,
    /// It only makes drawing faster.
    Refining,
}

type Job = Box<dyn FnOnce() + Send>;

/// One store's background jobs.
#[derive(Default)]
pub(crate) struct Workers {
    backlog: Mutex<Backlog>,
    idle: Condvar,
}

#[derive(Default)]
struct Backlog {
    by_urgency: [VecDeque<Job>; 2],
    unfinished: usize,
}

impl Workers {
    pub fn spawn(self: &Arc<Self>, urgency: Urgency, job: impl FnOnce() + Send + 'static) {
        let mut backlog = self.backlog.lock();
        backlog.by_urgency[urgency as usize].push_back(Box::new(job));
        backlog.unfinished += 1;
        let workers = self.clone();
        POOL.spawn(move || workers.run_most_urgent());
    }

    pub fn unfinished(&self) -> usize {
        self.backlog.lock().unfinished
    }

    pub fn wait(&self) {
        self.idle.wait_while(&mut self.backlog.lock(), |backlog| backlog.unfinished > 0);
    }

    fn run_most_urgent(&self) {
        let job = self.backlog.lock().by_urgency.iter_mut().find_map(VecDeque::pop_front);
        // The panic hook has printed the cause. The asset keeps what it showed, and is never ready.
        let _ = job.map(|job| catch_unwind(AssertUnwindSafe(job)));
        let mut backlog = self.backlog.lock();
        backlog.unfinished -= 1;
        if backlog.unfinished == 0 {
            self.idle.notify_all();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_that_panics_does_not_hang_the_wait() {
        let workers = Arc::new(Workers::default());
        workers.spawn(Urgency::Blocking, || panic!("a broken build"));
        workers.wait();
        assert_eq!(workers.unfinished(), 0);
    }
}
