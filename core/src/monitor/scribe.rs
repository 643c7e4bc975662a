//! Writes the journal on a thread of its own, and keeps in memory what the disk will not take yet.

use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;

use super::lock;
use super::worker::Command;
use crate::Uid;
use crate::journal::{Change, HeardEpisode, Journal, JournalError};

/// How long the announcement of an episode waits for the disk.
const PATIENCE: Duration = Duration::from_millis(100);
/// A write that takes this long counts as a problem, though it has not failed.
const HUNG: Duration = Duration::from_secs(10);
const RETRY: Duration = Duration::from_secs(1);
/// Days of a busy home, in a few megabytes. Beyond it the oldest changes are lost, episodes last.
const MOST_PENDING: usize = 8192;

struct Entry {
    number: u64,
    change: Change,
    /// It is an episode that was announced as not saved.
    announce: bool,
}

#[derive(Default)]
struct Pending {
    entries: Vec<Entry>,
    /// The numbers of the last change submitted and of the last one written.
    submitted: u64,
    written: u64,
    /// The number of the last change that must survive a loss of power.
    durable: u64,
    writing_since: Option<Instant>,
    problem: Option<String>,
    closed: bool,
}

struct Shared {
    path: PathBuf,
    worker: Sender<Command>,
    /// Held for the whole of a flush; `pending` never is.
    journal: Mutex<Option<Journal>>,
    pending: Mutex<Pending>,
    changed: Condvar,
    thread: Mutex<Option<JoinHandle<()>>>,
}

/// Without a path, it discards all that it is given.
#[derive(Clone)]
pub(super) struct Scribe(Option<Arc<Shared>>);

impl Scribe {
    pub fn new(path: Option<PathBuf>, worker: Sender<Command>) -> Self {
        let (journal, pending, changed, thread) = Default::default();
        Self(path.map(|path| Arc::new(Shared { path, worker, journal, pending, changed, thread })))
    }

    pub fn start(&self) -> std::io::Result<()> {
        let Some(shared) = &self.0 else { return Ok(()) };
        let own = Arc::clone(shared);
        *lock(&shared.thread) =
            Some(std::thread::Builder::new().name("heedful-journal".into()).spawn(move || own.run())?);
        Ok(())
    }

    /// Queues changes, to be written together. It does not wait, until the thread has been closed.
    pub fn submit(&self, changes: impl IntoIterator<Item = Change>) {
        self.queue(changes, true);
    }

    /// The same for heartbeats. They survive a crash, but the system takes them to the disk in its own time.
    pub fn refresh(&self, changes: impl IntoIterator<Item = Change>) {
        self.queue(changes, false);
    }

    fn queue(&self, changes: impl IntoIterator<Item = Change>, durable: bool) {
        let Some(shared) = &self.0 else { return };
        let mut pending = lock(&shared.pending);
        changes.into_iter().for_each(|change| pending.add(change));
        if durable {
            pending.durable = pending.submitted;
        }
        if pending.problem.is_none() && pending.writing_since.is_some_and(|since| since.elapsed() >= HUNG) {
            shared.report(&mut pending, Some("the disk that holds the journal does not answer".into()));
        }
        let closed = pending.closed;
        drop(pending);
        shared.changed.notify_all();
        if closed {
            shared.flush();
        }
    }

    /// Waits a moment for all that was submitted. If that is not enough, the worker hears later that `episode` is saved.
    pub fn wait_for(&self, episode: Uid) -> bool {
        let Some(shared) = &self.0 else { return false };
        let pending = lock(&shared.pending);
        let number = pending.submitted;
        let worth_waiting = |pending: &mut Pending| pending.written < number && pending.problem.is_none();
        let waited = shared.changed.wait_timeout_while(pending, PATIENCE, worth_waiting);
        let (mut pending, _) = waited.unwrap_or_else(PoisonError::into_inner);
        let unwritten =
            pending.entries.iter_mut().rfind(|entry| episode_of(&entry.change).is_some_and(|e| e.id == episode));
        unwritten.map(|entry| entry.announce = true).is_none()
    }

    /// Tries once more to write what waits, and ends the thread.
    pub fn close(&self) {
        let Some(shared) = &self.0 else { return };
        lock(&shared.pending).closed = true;
        shared.changed.notify_all();
        if let Some(thread) = lock(&shared.thread).take() {
            let _ = thread.join();
        }
    }
}

impl Pending {
    /// A newer state of an episode or span takes the place of the older, so heartbeats do not pile up.
    fn add(&mut self, change: Change) {
        self.submitted += 1;
        let superseded = self.entries.iter_mut().rfind(|entry| match (&entry.change, &change) {
            (Change::Episode(old), Change::Episode(new)) => old.id == new.id,
            (Change::Span(old), Change::Span(new)) => old.id == new.id,
            _ => false,
        });
        if let Some(entry) = superseded {
            (entry.number, entry.change) = (self.submitted, change);
            return;
        }
        if self.entries.len() >= MOST_PENDING {
            self.entries.remove(self.entries.iter().position(|entry| episode_of(&entry.change).is_none()).unwrap_or(0));
        }
        self.entries.push(Entry { number: self.submitted, change, announce: false });
    }
}

impl Shared {
    fn run(&self) {
        loop {
            let last = lock(&self.pending).closed;
            self.flush();
            if last {
                return;
            }
            let pending = lock(&self.pending);
            if pending.problem.is_some() {
                drop(self.changed.wait_timeout_while(pending, RETRY, |pending| !pending.closed));
            } else {
                drop(self.changed.wait_while(pending, |pending| pending.entries.is_empty() && !pending.closed));
            }
        }
    }

    fn flush(&self) {
        let mut journal = lock(&self.journal);
        let mut pending = lock(&self.pending);
        let changes: Vec<_> = pending.entries.iter().map(|entry| entry.change.clone()).collect();
        let (number, durable) = (pending.submitted, pending.durable > pending.written);
        pending.writing_since = Some(Instant::now());
        drop(pending);
        let problem = self.write(&mut journal, &changes, durable).err().map(|error| error.to_string());
        let mut pending = lock(&self.pending);
        pending.writing_since = None;
        self.report(&mut pending, problem);
        if pending.problem.is_none() {
            pending.written = number;
            for entry in pending.entries.extract_if(.., |entry| entry.number <= number) {
                if let Some(episode) = episode_of(&entry.change).filter(|_| entry.announce) {
                    let _ = self.worker.send(Command::Saved(episode.id));
                }
            }
        }
        self.changed.notify_all();
    }

    fn report(&self, pending: &mut Pending, problem: Option<String>) {
        if pending.problem != problem {
            pending.problem.clone_from(&problem);
            let _ = self.worker.send(Command::JournalHealth(problem));
        }
    }

    fn write(&self, slot: &mut Option<Journal>, changes: &[Change], durable: bool) -> Result<(), JournalError> {
        let journal = match slot {
            Some(journal) => journal,
            None => {
                let journal = Journal::open(&self.path)?;
                let _ = self.worker.send(Command::Undelivered(journal.outbox()?));
                slot.insert(journal)
            }
        };
        if changes.is_empty() {
            return Ok(());
        }
        journal.set_durable(durable)?;
        journal.write(changes)
    }
}

fn episode_of(change: &Change) -> Option<&HeardEpisode> {
    if let Change::Episode(episode) = change { Some(episode) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn write_that_hangs_is_a_problem_until_it_ends() {
        let folder = tempfile::tempdir().unwrap();
        let (worker, inbox) = crossbeam_channel::unbounded();
        let scribe = Scribe::new(Some(folder.path().join("j.db")), worker);
        let shared = scribe.0.as_ref().unwrap();
        let problems = || -> Vec<_> {
            let problem = |command| if let Command::JournalHealth(problem) = command { Some(problem) } else { None };
            inbox.try_iter().filter_map(problem).collect()
        };
        for (since, count) in [(HUNG / 10, 0), (HUNG, 1), (HUNG, 0)] {
            lock(&shared.pending).writing_since = Some(Instant::now() - since);
            scribe.refresh([]);
            assert_eq!(problems().iter().flatten().filter(|text| text.contains("does not answer")).count(), count);
        }
        shared.flush();
        assert_eq!(problems(), [None]);
    }
}
