//! Tells a screen when it has something new to show.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use crossbeam_channel::Receiver;

use super::{Session, Setup, State};
use crate::journal::Journal;
use crate::sync::{Signal, lock};

/// How often a sound level is read. The worker wakes nobody for it.
pub(super) const LEVEL_EVERY: Duration = Duration::from_millis(100);
/// Another process cannot wake this one, so the files are looked at this often.
const FILES_EVERY: Duration = Duration::from_secs(1);
/// In every time zone, a day begins on a quarter of an hour.
const QUARTER_HOUR_SECONDS: i64 = 900;

/// What one screen has seen of a session. Call [`Self::next`] on a thread of its own, and read what the screen shows
/// after each return. A screen that is slow then skips changes, and holds nothing up.
pub struct Watch {
    of_records: bool,
    seen: Mutex<Seen>,
    ended: AtomicBool,
    wake: Arc<Signal>,
    woken: Receiver<()>,
}

#[derive(Default)]
struct Seen {
    state: Option<State>,
    records: Option<Stamp>,
    journal: Option<Journal>,
}

/// It differs whenever something that is read from the records may.
#[derive(PartialEq)]
struct Stamp {
    journal: Option<i64>,
    profile: Option<(SystemTime, u64)>,
    setup: Option<Option<Setup>>,
    quarter_hour: i64,
}

impl Watch {
    /// Follows [`Session::state`]. The level and the score count only while there is a meter, and a snooze by the minute.
    pub fn state() -> Self {
        Self::new(false)
    }

    /// Follows the journal, the profile, the setup and the date. What another process writes takes up to a second.
    pub fn records() -> Self {
        Self::new(true)
    }

    /// Blocks until there is a change, as there always is at first. Returns `false` once it has been ended, or the
    /// session closed.
    pub fn next(&self, session: &Session) -> bool {
        while !self.ended.load(Ordering::SeqCst) && !session.is_closed() {
            if self.has_changed(session) {
                return true;
            }
            let look_again = match self.of_records {
                _ if session.clock.is_manual() => Duration::MAX,
                true => FILES_EVERY,
                false if lock(&session.machine).is_metering() => LEVEL_EVERY,
                false => Duration::MAX,
            };
            let _ = self.woken.recv_timeout(look_again);
        }
        // A garbage collector may drop the watch much later.
        lock(&self.seen).journal = None;
        false
    }

    /// Whether there has been a change since the last call of this or of [`Self::next`]. It waits only for the disk.
    pub fn has_changed(&self, session: &Session) -> bool {
        let Seen { state, records, journal } = &mut *lock(&self.seen);
        if !self.of_records {
            return replace(state, shown_state(session));
        }
        if journal.as_ref().and_then(Journal::revision).is_none() {
            *journal = session.storage.journal().and_then(|path| Journal::open_existing(path).ok());
            // The revisions of two connections cannot be compared.
            records.take_if(|_| journal.is_some());
        }
        replace(records, Stamp::of(session, journal.as_ref()))
    }

    /// Makes [`Self::next`] return `false`, from any thread.
    pub fn end(&self) {
        self.ended.store(true, Ordering::SeqCst);
        self.wake.raise();
    }

    fn new(of_records: bool) -> Self {
        let (wake, woken) = Signal::for_screen();
        Self { of_records, seen: Mutex::default(), ended: AtomicBool::new(false), wake, woken }
    }
}

impl Stamp {
    fn of(session: &Session, journal: Option<&Journal>) -> Self {
        let profile = session.storage.profile().and_then(|path| std::fs::metadata(path).ok());
        Self {
            journal: journal.and_then(Journal::revision),
            profile: profile.and_then(|file| Some((file.modified().ok()?, file.len()))),
            setup: session.storage.saved_setup().ok(),
            quarter_hour: session.clock.now().as_second().div_euclid(QUARTER_HOUR_SECONDS),
        }
    }
}

/// The state without what changes at every tick.
fn shown_state(session: &Session) -> State {
    let machine = lock(&session.machine);
    let mut state = machine.state(&session.storage);
    if let Some(status) = &mut state.status {
        status.at = Duration::ZERO;
        if !status.snoozed_for.is_zero() {
            status.snoozed_for = Duration::from_mins(status.snoozed_for.as_secs().div_ceil(60).max(1));
        }
        if !machine.is_metering() {
            (status.level_dbfs, status.score) = (None, 0.0);
        }
    }
    state
}

/// Returns whether it is new.
fn replace<T: PartialEq>(seen: &mut Option<T>, now: T) -> bool {
    let is_new = seen.as_ref() != Some(&now);
    *seen = Some(now);
    is_new
}
