//! The private record of incidents and their episodes, alerts, time listened, and what the caregiver made of them.
//!
//! A journal is one SQLite file that only its owner can read. It never holds audio. Several [`Journal`] values, in one
//! process or many, may use the same file: reading never waits, and a write waits up to a second for another. Every
//! call blocks on the disk, so make none from an audio or UI thread. What a call wrote is on the disk when it returns.
//!
//! ```
//! use heedful::Moment;
//! use heedful::journal::{Journal, Period, Record};
//!
//! # let folder = tempfile::tempdir()?;
//! let mut journal = Journal::open(folder.path().join("journal.db"))?;
//! let id = journal.add_incident(Moment::from(&jiff::ZonedDateTime::now()), None, false)?;
//! journal.add_to_record(id, &Record { helped: vec!["headphones".into()], ..Record::default() })?;
//! assert_eq!(journal.incidents(Period::ALL)?[0].record.helped, ["headphones"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod alert_verdicts;
mod alive;
mod annotate;
mod backup;
mod columns;
mod control;
mod days;
mod decisions;
mod erase;
mod error;
mod export;
mod file;
mod handover;
mod homes;
mod import;
mod incidents;
mod piped;
mod presence;
mod read;
mod records;
mod said;
mod schema;
mod teach;
#[cfg(test)]
pub(crate) mod tests;
mod time;
mod upgrade;
mod write;
mod writer;

use std::path::{Path, PathBuf};

use rusqlite::{Connection, Transaction, TransactionBehavior};

pub(crate) use alert_verdicts::AlertVerdicts;
#[doc(hidden)]
pub use control::Control;
pub use days::{DayNote, Phase};
pub(crate) use decisions::Decision;
pub use erase::Erased;
pub use error::JournalError;
pub use export::Table;
#[doc(hidden)]
pub use export::inert;
pub(crate) use handover::Handover;
pub use homes::{Home, Merged};
#[doc(hidden)]
pub use import::{Imported, Recording};
#[doc(hidden)]
pub use incidents::Found;
pub use incidents::{Incident, Record, TagKind};
pub(crate) use presence::Presences;
pub use presence::{Absence, Mark, Whereabouts};
pub use records::{AlertEntry, Ending, Entry, Notes, Verdict};
#[doc(hidden)]
pub use records::{HeardEpisode, Hearing, Span, detector_id};
pub(crate) use schema::APPLICATION_ID;
pub(crate) use time::{DAY_MS, HOUR_MS, Timeline, day_at};
pub use time::{Period, Selection};
#[doc(hidden)]
pub use write::Change;
pub(crate) use writer::{JournalWriter, News, Receipt};

#[doc(hidden)]
pub use crate::Moment;

/// An open journal.
#[derive(Debug)]
pub struct Journal {
    db: Connection,
    path: PathBuf,
    identity: file::Identity,
    /// Held from the first [`Journal::write`] on, to show that this listener is alive.
    alive: Option<alive::Alive>,
    /// Whether writes wait for the disk.
    durable: bool,
}

impl Journal {
    /// Opens the journal at `path`, or creates it and its folders.
    ///
    /// An older journal is migrated. What a dead listener left open is closed at its last known time. A file that is
    /// no journal, or a newer one, is refused and left as it was.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, JournalError> {
        file::create_if_missing(path.as_ref())?;
        Self::connect(path.as_ref(), file::IfEmpty::Initialize)
    }

    /// Like [`Journal::open`], but refuses to start a new journal, so that a mistyped path cannot pass for calm days.
    pub fn open_existing(path: impl AsRef<Path>) -> Result<Self, JournalError> {
        Self::connect(path.as_ref(), file::IfEmpty::Refuse)
    }

    /// Where the journal's file is. SQLite and listeners keep companions beside it, whose names begin with its name.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// For copying the whole file.
    pub(crate) fn connection(&mut self) -> &mut Connection {
        &mut self.db
    }

    fn connect(path: &Path, if_empty: file::IfEmpty) -> Result<Self, JournalError> {
        let (db, path) = file::connect(path, if_empty)?;
        // The first read opens the log.
        db.pragma_query_value(None, "schema_version", |_| Ok(()))?;
        let journal = Self { db, identity: file::identity(&path), path, alive: None, durable: true };
        if journal.db.is_readonly(rusqlite::MAIN_DB)? {
            return Ok(journal);
        }
        match journal.recover().and_then(|()| journal.finish_erasing()) {
            // The record can still be read, and the next opening tries again.
            Ok(()) | Err(JournalError::Locked | JournalError::DiskFull | JournalError::EraseUnfinished(_)) => {
                Ok(journal)
            }
            Err(error) => Err(error),
        }
    }

    /// Takes the write lock at once: SQLite does not wait for it in a transaction that began by reading.
    fn begin(&self) -> Result<Transaction<'_>, JournalError> {
        Ok(Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?)
    }

    /// Brings the incidents and the profiles up to date, and commits.
    fn commit(&self, tx: Transaction<'_>) -> Result<(), JournalError> {
        incidents::update(&tx)?;
        self.pass_on_verdicts()?;
        tx.commit()?;
        crate::sync::wake_screens();
        Ok(())
    }

    /// Changes whenever another connection has written. It is `None` once the file has been removed or replaced.
    pub(crate) fn revision(&self) -> Option<i64> {
        self.data_version().ok().filter(|_| file::identity(&self.path) == self.identity)
    }

    /// Runs several reads on one state of the journal, whatever is written meanwhile.
    pub(crate) fn snapshot<T>(&self, read: impl FnOnce() -> Result<T, JournalError>) -> Result<T, JournalError> {
        let _outermost = self.db.is_autocommit().then(|| self.db.unchecked_transaction()).transpose()?;
        read()
    }
}
