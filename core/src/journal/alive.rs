//! Tells a listener that died from one that is alive, and closes what the dead one left open.
//!
//! A listener holds a lock on an empty file of its own beside the journal. The system frees the lock however the
//! process ends, so no clock or process id is involved, and a suspended listener still counts as alive. The lock is
//! SQLite's, which works on every platform and between connections of one process.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::Connection;

use super::{Journal, JournalError, file};
use crate::Uid;
use crate::private::companion;

const SUFFIX: &str = "-listener-";

/// Shows that a listener is alive, until it is dropped.
#[derive(Debug)]
pub(super) struct Alive {
    pub id: Uid,
    path: PathBuf,
    lock: Option<Connection>,
}

impl Alive {
    /// Call this while holding the journal's write lock, or a recovery could find the file before it is locked.
    pub fn claim(journal: &Path) -> Result<Self, JournalError> {
        let id = Uid::random();
        let mut alive = Self { id, path: lock_path(journal, id), lock: None };
        file::create_if_missing(&alive.path)?;
        let lock = alive.lock.insert(file::open(&alive.path)?);
        lock.execute_batch("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE")?;
        Ok(alive)
    }
}

impl Drop for Alive {
    fn drop(&mut self) {
        // Windows cannot remove an open file. One that stays behind is removed by the next recovery.
        self.lock = None;
        let _ = fs::remove_file(&self.path);
    }
}

fn lock_path(journal: &Path, listener: Uid) -> PathBuf {
    companion(journal, &format!("{SUFFIX}{listener}"))
}

impl Journal {
    pub(super) fn is_alive(&self, listener: Uid) -> bool {
        let probe = file::open(&lock_path(&self.path, listener)).and_then(|db| {
            db.busy_timeout(Duration::ZERO)?;
            db.pragma_query_value(None, "schema_version", |_| Ok(()))
        });
        matches!(probe.map_err(JournalError::from), Err(JournalError::Locked))
    }

    /// Every listener that has a lock file, alive or not.
    pub(super) fn listeners(&self) -> Result<BTreeSet<Uid>, JournalError> {
        let folder = self.path.parent().unwrap_or(&self.path);
        let prefix = companion(&self.path, SUFFIX);
        let files = fs::read_dir(folder).map_err(file::failed(folder))?.flatten();
        Ok(files
            .filter_map(|entry| entry.path().to_string_lossy().strip_prefix(&*prefix.to_string_lossy())?.parse().ok())
            .collect())
    }

    /// Closes the episodes and spans of dead listeners at their last known time. With none, it only reads.
    pub(super) fn recover(&self) -> Result<(), JournalError> {
        let mut suspects = self.listeners()?;
        suspects.extend(self.rows(
            "SELECT listener FROM episodes WHERE state = 'open' UNION SELECT listener FROM spans WHERE state = 'open'
             UNION SELECT listener FROM erased UNION SELECT listener FROM piped",
            [],
            |row| row.get::<_, Uid>(0),
        )?);
        suspects.retain(|&listener| !self.is_alive(listener));
        if suspects.is_empty() {
            return Ok(());
        }
        let tx = self.begin()?;
        // Asked again under the lock, for a listener that was just then claiming its file.
        for listener in suspects.into_iter().filter(|&listener| !self.is_alive(listener)) {
            tx.execute("UPDATE episodes SET state = 'interrupted' WHERE state = 'open' AND listener = ?", [listener])?;
            tx.execute("UPDATE spans SET state = 'interrupted' WHERE state = 'open' AND listener = ?", [listener])?;
            tx.execute("DELETE FROM erased WHERE listener = ?", [listener])?;
            super::piped::move_back(&tx, listener)?;
            let _ = fs::remove_file(lock_path(&self.path, listener));
        }
        self.commit(tx)
    }
}
