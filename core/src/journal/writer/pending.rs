//! The changes that are not on the disk yet.

use crate::Uid;
use crate::journal::Change;

/// Days of a busy home, in a few megabytes. Beyond it the oldest changes are lost, episodes last.
const MOST_PENDING: usize = 8192;

struct Entry {
    number: u64,
    change: Change,
    durable: bool,
    /// It is an episode that was announced as not saved.
    announce: bool,
}

impl Entry {
    fn episode(&self) -> Option<Uid> {
        if let Change::Episode(episode) = &self.change { Some(episode.id) } else { None }
    }
}

/// What one write holds.
pub(super) struct Batch {
    pub changes: Vec<Change>,
    /// It must survive a loss of power.
    pub durable: bool,
    last_number: u64,
}

#[derive(Default)]
pub(super) struct Pending {
    entries: Vec<Entry>,
    last_number: u64,
}

impl Pending {
    /// A newer state of an episode, a span or a count takes the place of the older, so heartbeats do not pile up.
    pub fn add(&mut self, changes: impl IntoIterator<Item = Change>, durable: bool) {
        for mut change in changes {
            self.last_number += 1;
            let superseded = self.entries.iter_mut().rfind(|entry| match (&entry.change, &change) {
                (Change::Episode(old), Change::Episode(new)) => old.id == new.id,
                (Change::Span(old), Change::Span(new)) => old.id == new.id,
                (Change::Control(old), Change::Control(new)) => old.id() == new.id(),
                (Change::PipeAhead { .. }, Change::PipeAhead { .. }) | (Change::Profile(_), Change::Profile(_)) => true,
                _ => false,
            });
            if let Some(entry) = superseded {
                if let (Change::Episode(old), Change::Episode(new)) = (&entry.change, &mut change) {
                    new.believed |= old.believed;
                }
                (entry.number, entry.change, entry.durable) = (self.last_number, change, entry.durable || durable);
                continue;
            }
            if self.entries.len() >= MOST_PENDING {
                self.entries.remove(self.entries.iter().position(|entry| entry.episode().is_none()).unwrap_or(0));
            }
            self.entries.push(Entry { number: self.last_number, change, durable, announce: false });
        }
    }

    /// Returns whether `episode` is still to be written. If so, [`Self::written`] names it when it has been.
    pub fn announce_later(&mut self, episode: Uid) -> bool {
        let unwritten = self.entries.iter_mut().rfind(|entry| entry.episode() == Some(episode));
        unwritten.map(|entry| entry.announce = true).is_some()
    }

    pub fn batch(&self) -> Batch {
        Batch {
            changes: self.entries.iter().map(|entry| entry.change.clone()).collect(),
            durable: self.entries.iter().any(|entry| entry.durable),
            last_number: self.last_number,
        }
    }

    /// Removes what `batch` held, and returns the episodes that are to be announced as saved.
    pub fn written(&mut self, batch: &Batch) -> Vec<Uid> {
        let written = self.entries.extract_if(.., |entry| entry.number <= batch.last_number);
        written.filter(|entry| entry.announce).filter_map(|entry| entry.episode()).collect()
    }
}
