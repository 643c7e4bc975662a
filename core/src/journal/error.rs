//! Why a journal could not be opened, read or written.

use std::io;
use std::path::PathBuf;

use rusqlite::ErrorCode;

/// Why a call on a [`Journal`](super::Journal) failed. Unless its variant says otherwise, the call changed nothing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JournalError {
    /// There is no file at the path.
    #[error("there is no journal at {0}")]
    NotFound(PathBuf),
    /// The path holds something else.
    #[error("{0} is not a Heedful journal; it was left untouched")]
    NotAJournal(PathBuf),
    /// A later release wrote the journal.
    #[error(
        "{path} is from a newer Heedful (journal version {found}; this release reads up to {supported}); \
         it was left untouched"
    )]
    Newer {
        /// The journal's file.
        path: PathBuf,
        /// Its schema version.
        found: u32,
        /// The newest version that this release knows.
        supported: u32,
    },
    /// The file or its folder cannot be reached.
    #[error("cannot use {path}: {cause}")]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// Another program kept the journal for longer than a write waits.
    #[error("the journal is locked by another program")]
    Locked,
    /// The journal's files were removed or replaced while it was open, so what was written is not in them.
    #[error("the journal was removed while in use")]
    Removed,
    /// There is no room to write.
    #[error("the disk that holds the journal is full")]
    DiskFull,
    /// The file or its folder may not be written to.
    #[error("the journal or its folder is read-only")]
    ReadOnly,
    /// The file is a journal, but its contents make no sense.
    #[error("the journal is damaged: {0}")]
    Damaged(String),
    /// Any other failure of the disk or of SQLite.
    #[error("the journal cannot be read or written: {0}")]
    Storage(String),
    /// No episode has this id.
    #[error("the journal has no episode {0:?}")]
    NoSuchEpisode(String),
    /// No incident has this id.
    #[error("the journal has no incident and no episode {0:?}")]
    NoSuchIncident(String),
    /// Several ids begin with this text.
    #[error("more than one id begins with {0:?}; give more of it")]
    AmbiguousId(String),
    /// The request contradicts itself or the journal.
    #[error("{0}")]
    Invalid(String),
    /// A profile that learns from this journal cannot be changed with it.
    #[error(transparent)]
    Profile(#[from] crate::profile::ProfileError),
    /// The records are gone, but their bytes may remain in the files. The next opening or erasure wipes them.
    #[error("erased, but not yet wiped from the disk, because {0}; this is finished when the journal is next opened")]
    EraseUnfinished(Box<JournalError>),
}

impl From<rusqlite::Error> for JournalError {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::Error::{FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType};
        match (error.sqlite_error_code(), &error) {
            (Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked), _) => Self::Locked,
            (Some(ErrorCode::ReadOnly), _) => Self::ReadOnly,
            (Some(ErrorCode::DiskFull), _) => Self::DiskFull,
            (Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase), _)
            | (_, FromSqlConversionFailure(..) | IntegralValueOutOfRange(..) | InvalidColumnType(..)) => {
                Self::Damaged(error.to_string())
            }
            _ => Self::Storage(error.to_string()),
        }
    }
}
