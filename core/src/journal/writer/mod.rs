//! Writes a listener's journal on a thread of its own, and keeps in memory what the disk will not take yet.
//!
//! No other thread touches the disk, and every wait for this one has a limit.

mod disk;
mod pending;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub(crate) use self::disk::News;
use self::disk::{Disk, keep_latest};
use self::pending::Pending;
use super::Change;
use crate::sync::{Signal, lock};
use crate::{Clock, Uid};

/// How long an announcement waits for the disk. After one such wait in vain, none waits until a write has succeeded.
const ANNOUNCEMENT_WAIT: Duration = Duration::from_millis(500);
/// How long a stop waits. That is two tries at a locked journal.
const STOP_WAIT: Duration = Duration::from_secs(3);
/// A write that takes this long counts as a problem, though it has not failed.
const HUNG: Duration = Duration::from_secs(10);
const RETRY: Duration = Duration::from_secs(1);

#[derive(Default)]
struct State {
    pending: Pending,
    /// Counts requests for a write. `tried` and `written` are the last that a write has ended for, and succeeded for.
    asked: u64,
    tried: u64,
    written: u64,
    /// The last that has a [`Receipt`]. The end of its write is news.
    awaited: u64,
    writing_since: Option<Instant>,
    wants_precursors: bool,
    /// A flush waits, so a write that has failed is tried again at once.
    flushing: bool,
    /// A wait has run out since the last write that succeeded.
    slow: bool,
    problem: Option<String>,
    erased: VecDeque<Uid>,
    news: Vec<News>,
    /// The run is being kept out of the journal, so no further change is taken.
    discarded: bool,
    closed: bool,
    ended: bool,
}

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    on_news: Signal,
}

/// Stands for all that had been submitted when it was given.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Receipt {
    asked: u64,
    given: Instant,
}

/// The thread ends, after a last write, when this is dropped. Without a path it discards all that it is given.
pub(crate) struct JournalWriter(Option<(Arc<Shared>, JoinHandle<()>)>);

impl JournalWriter {
    pub fn start(path: Option<PathBuf>, clock: Arc<dyn Clock>, on_news: Signal) -> std::io::Result<Self> {
        let Some(path) = path else { return Ok(Self(None)) };
        let state = Mutex::new(State { asked: 1, ..State::default() });
        let shared = Arc::new(Shared { state, changed: Condvar::new(), on_news });
        let (own, disk) = (Arc::clone(&shared), Disk::new(path, clock));
        let thread = std::thread::Builder::new().name("heedful-journal".into()).spawn(move || own.run(disk))?;
        Ok(Self(Some((shared, thread))))
    }

    /// Queues changes, to be written together and flushed to the disk.
    pub fn submit(&self, changes: impl IntoIterator<Item = Change>) {
        self.queue(changes, true);
    }

    /// The same for heartbeats. They survive a crash, but the system takes them to the disk in its own time.
    pub fn refresh(&self, changes: impl IntoIterator<Item = Change>) {
        self.queue(changes, false);
    }

    /// Removes all that this listener has written since its run `began`, and takes nothing more.
    pub fn discard_run(&self, began: jiff::Timestamp) {
        self.submit([Change::Discard { began }]);
        self.shared().into_iter().for_each(|shared| lock(&shared.state).discarded = true);
    }

    /// Waits a moment for all that was submitted, and for a look at what others have changed.
    pub fn sync(&self) {
        let Some(shared) = self.shared() else { return };
        let worth_waiting = |state: &State, asked| state.written < asked && state.problem.is_none() && !state.slow;
        let (mut state, timed_out) = shared.ask_and_wait(ANNOUNCEMENT_WAIT, worth_waiting);
        state.slow |= timed_out;
    }

    /// For [`Self::is_written`]. The signal for news is raised when that has its answer.
    pub fn receipt(&self) -> Receipt {
        let asked = self.shared().map(|shared| lock(&shared.state)).map_or(0, |mut state| {
            state.awaited = state.asked;
            state.asked
        });
        Receipt { asked, given: Instant::now() }
    }

    /// Whether it is on the disk, or `None` while that is worth waiting for. It does not wait itself.
    pub fn is_written(&self, receipt: Receipt) -> Option<bool> {
        let Some(mut state) = self.shared().map(|shared| lock(&shared.state)) else { return Some(false) };
        if state.written >= receipt.asked {
            return Some(!state.discarded);
        }
        state.slow |= receipt.given.elapsed() >= ANNOUNCEMENT_WAIT;
        (state.slow || state.problem.is_some()).then_some(false)
    }

    /// Whether `episode` is on the disk as last submitted. If not, [`News::Saved`] follows once it is.
    pub fn is_saved(&self, episode: Uid) -> bool {
        self.shared()
            .map(|shared| lock(&shared.state))
            .is_some_and(|mut it| !it.discarded && !it.pending.announce_later(episode))
    }

    /// Whether this recent alert or episode had been erased at the last look.
    pub fn is_erased(&self, id: Uid) -> bool {
        self.shared().is_some_and(|shared| lock(&shared.state).erased.contains(&id))
    }

    /// Whether there is a journal, and it takes what it is given.
    pub fn is_working(&self) -> bool {
        self.shared().map(|shared| lock(&shared.state)).is_some_and(|it| !it.discarded && it.problem.is_none())
    }

    /// Tries once more to write all that waits, however the last tries went.
    pub fn flush(&self) {
        let Some(shared) = self.shared() else { return };
        lock(&shared.state).flushing = true;
        let (mut state, timed_out) = shared.ask_and_wait(STOP_WAIT, |state, asked| state.tried < asked);
        state.flushing = false;
        if timed_out {
            shared.report_hung(&mut state);
        }
    }

    /// [`News::Precursors`] follows, once the journal can be read.
    pub fn ask_for_precursors(&self) {
        self.shared().into_iter().for_each(|shared| lock(&shared.state).wants_precursors = true);
        self.refresh([]);
    }

    pub fn take_news(&self) -> Vec<News> {
        self.shared().map(|shared| std::mem::take(&mut lock(&shared.state).news)).unwrap_or_default()
    }

    fn queue(&self, changes: impl IntoIterator<Item = Change>, durable: bool) {
        let Some(shared) = self.shared() else { return };
        let mut state = lock(&shared.state);
        if !state.discarded {
            state.pending.add(changes, durable);
        }
        state.asked += 1;
        if state.writing_since.is_some_and(|since| since.elapsed() >= HUNG) {
            shared.report_hung(&mut state);
        }
        shared.changed.notify_all();
    }

    fn shared(&self) -> Option<&Shared> {
        self.0.as_ref().map(|(shared, _)| &**shared)
    }
}

impl Drop for JournalWriter {
    fn drop(&mut self) {
        let Some((shared, thread)) = self.0.take() else { return };
        let mut state = lock(&shared.state);
        state.closed = true;
        let limit = if state.problem.is_some() { ANNOUNCEMENT_WAIT } else { STOP_WAIT };
        drop(state);
        // A thread that hangs on the disk is left behind.
        if !shared.ask_and_wait(limit, |state, _| !state.ended).1 {
            let _ = thread.join();
        }
    }
}

impl Shared {
    /// Asks for a write and waits while `waiting` holds, for at most `limit`. Returns whether the time ran out.
    fn ask_and_wait(&self, limit: Duration, waiting: impl Fn(&State, u64) -> bool) -> (MutexGuard<'_, State>, bool) {
        let mut state = lock(&self.state);
        state.asked += 1;
        let asked = state.asked;
        self.changed.notify_all();
        let waited = self.changed.wait_timeout_while(state, limit, |state| waiting(state, asked));
        let (state, result) = waited.unwrap_or_else(PoisonError::into_inner);
        (state, result.timed_out())
    }

    fn run(&self, mut disk: Disk) {
        loop {
            let mut state = lock(&self.state);
            let (asked, last, batch) = (state.asked, state.closed, state.pending.batch());
            let wants_precursors = std::mem::take(&mut state.wants_precursors);
            state.writing_since = Some(Instant::now());
            drop(state);

            let mut news = Vec::new();
            let result = disk.write(&batch.changes, batch.durable, &mut news);
            let precursors = wants_precursors.then(|| disk.precursors());

            let mut state = lock(&self.state);
            state.wants_precursors |= matches!(precursors, Some(None));
            news.extend(precursors.flatten());
            if state.tried < state.awaited {
                self.on_news.raise();
            }
            (state.writing_since, state.tried) = (None, asked);
            self.report(&mut state, result.as_ref().err().map(ToString::to_string));
            if result.is_ok() {
                (state.written, state.slow) = (asked, false);
                news.extend(state.pending.written(&batch).into_iter().map(News::Saved));
            }
            news.into_iter().for_each(|news| self.tell(&mut state, news));
            self.changed.notify_all();
            if last {
                break;
            } else if result.is_ok() {
                drop(self.changed.wait_while(state, |state| state.asked == asked));
            } else {
                drop(self.changed.wait_timeout_while(state, RETRY, |state| {
                    !(state.closed || (state.flushing && state.asked > asked))
                }));
            }
        }
        drop(disk);
        lock(&self.state).ended = true;
        self.changed.notify_all();
    }

    fn report_hung(&self, state: &mut State) {
        if state.problem.is_none() {
            self.report(state, Some("the disk that holds the journal does not answer".into()));
        }
    }

    fn report(&self, state: &mut State, problem: Option<String>) {
        if state.problem != problem {
            state.problem.clone_from(&problem);
            self.tell(state, News::Health(problem));
        }
    }

    fn tell(&self, state: &mut State, news: News) {
        if let News::Erased(id) = news {
            keep_latest(&mut state.erased, id);
        }
        state.news.push(news);
        self.on_news.raise();
    }
}
