//! Works on several jobs at a time, and reports on them in their order.

use std::sync::atomic::{AtomicBool, Ordering};

use crossbeam_channel::{Sender, bounded, unbounded};

/// Where a job sends what it finds.
pub(crate) struct Outlet<'a, M> {
    messages: Sender<M>,
    stopped: &'a AtomicBool,
}

impl<M> Outlet<'_, M> {
    /// Waits if the job is far ahead of its turn.
    pub fn send(&self, message: M) {
        let _ = self.messages.send(message);
    }

    /// Whether nobody listens any more.
    pub fn is_closed(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }
}

/// Runs `work` on a job on each core. A job may be `ahead` messages before its turn, or any number. `report` runs on the calling
/// thread, and an error from it stops the work.
pub(crate) fn run<J: Send, M: Send, E>(
    jobs: Vec<J>,
    ahead: Option<usize>,
    work: impl Fn(J, &Outlet<M>) + Sync,
    report: impl FnMut(M) -> Result<(), E>,
) -> Result<(), E> {
    let workers = rayon::current_num_threads().min(jobs.len());
    let ((to_workers, waiting), (to_reporter, reports)) = (bounded(0), unbounded());
    let (stopped, work) = (&AtomicBool::new(false), &work);
    std::thread::scope(|scope| {
        scope.spawn(move || {
            for job in jobs.into_iter().take_while(|_| !stopped.load(Ordering::Relaxed)) {
                let (messages, received) = ahead.map_or_else(unbounded, bounded);
                let _ = (to_reporter.send(received), to_workers.send((job, messages)));
            }
        });
        for waiting in std::iter::repeat_n(waiting, workers) {
            scope.spawn(move || {
                waiting.into_iter().for_each(|(job, messages)| work(job, &Outlet { messages, stopped }))
            });
        }
        let outcome = reports.into_iter().flatten().try_for_each(report);
        stopped.store(true, Ordering::Relaxed);
        outcome
    })
}
