//! One file that carries the journal, the profile and the settings to another device.
//!
//! It is a copy of the journal with an application id of its own and one more table, followed by the SHA-256 of that
//! copy, since SQLite does not notice a changed value. It holds no route, since a route's address is as secret as its
//! token.

use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags, params};

use super::{Setup, SetupError, Storage};
use crate::alerts::Settings;
use crate::checksum::sha256;
use crate::journal::{APPLICATION_ID, Journal, JournalError, Merged};
use crate::private::Draft;
use crate::profile::{self, ProfileError};
use crate::text::say;

/// "Hmov".
const TRANSFER_ID: i32 = 0x486d_6f76;
const VERSION: u32 = 1;
const CHECKSUM_BYTES: usize = 32;

/// Why a file for a new device cannot be made or taken in.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TransferError {
    /// It is something else, or damaged.
    #[error("{}", say!("transfer-foreign"))]
    Foreign,
    /// A later release made it.
    #[error("{}", say!("transfer-newer"))]
    Newer,
    /// This device has records of its own, which would be lost.
    #[error("{}", say!("transfer-not-empty"))]
    NotEmpty,
    /// This device's journal cannot be used.
    #[error(transparent)]
    Journal(#[from] JournalError),
    /// Its setup cannot be.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// A file cannot be read or written.
    #[error("cannot move Heedful's files: {0}")]
    File(#[from] io::Error),
}

impl From<rusqlite::Error> for TransferError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Journal(error.into())
    }
}

/// Writes the file whole or not at all, for its owner alone.
pub(super) fn export(storage: &Storage, path: &Path) -> Result<(), TransferError> {
    if path.symlink_metadata().is_ok() {
        return Err(io::Error::from(ErrorKind::AlreadyExists).into());
    }
    let ((journal, profile), draft) = (files(storage)?, Draft::beside(path)?);
    let setup = storage.saved_setup()?.unwrap_or_default();
    let profile = match fs::read(profile) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        bytes => Some(bytes?),
    };
    let mut copy = Connection::open(&draft.0)?;
    copy_whole(Journal::open(journal)?.connection(), &mut copy)?;
    copy.execute_batch(
        "PRAGMA journal_mode = DELETE; PRAGMA secure_delete = ON; DELETE FROM outbox; DELETE FROM profiles;
         CREATE TABLE transfer (version INTEGER, settings TEXT, keeps_journal INTEGER, profile BLOB)",
    )?;
    let row = params![VERSION, setup.settings.to_toml(), setup.keeps_journal, profile];
    copy.execute("INSERT INTO transfer VALUES (?, ?, ?, ?)", row)?;
    copy.pragma_update(None, "application_id", TRANSFER_ID)?;
    drop(copy);
    append_checksum(&draft.0)?;
    Ok(fs::rename(&draft.0, path)?)
}

/// Checks the whole file before it changes anything. The journal comes last, so that a failed import can be repeated.
pub(super) fn import(storage: &Storage, path: &Path) -> Result<(), TransferError> {
    let (journal_path, profile_path) = files(storage)?;
    let mut journal = Journal::open(journal_path)?;
    let (draft, profile_draft) = (Draft::beside(journal_path)?, Draft::beside(journal_path)?);
    io::copy(&mut fs::File::open(path)?, &mut fs::File::create(&draft.0)?)?;
    take_checksum(&draft.0)?;
    let (settings, keeps_journal, profile) = unpack(&draft.0)?;
    let mut arrived = Journal::open_existing(&draft.0).map_err(|error| match error {
        JournalError::Newer { .. } => TransferError::Newer,
        JournalError::DiskFull => error.into(),
        _ => TransferError::Foreign,
    })?;
    if let Some(profile) = &profile {
        fs::write(&profile_draft.0, profile)?;
        profile::has_lessons(&profile_draft.0).map_err(|error| match error {
            ProfileError::Newer { .. } => TransferError::Newer,
            _ => TransferError::Foreign,
        })?;
    }
    let has_own_lessons = profile::has_lessons(profile_path).unwrap_or(true) && fs::read(profile_path).ok() != profile;
    if has_own_lessons || journal.has_records()? {
        return Err(TransferError::NotEmpty);
    }

    storage.save(&Setup { settings, keeps_journal, ..storage.saved_setup().ok().flatten().unwrap_or_default() })?;
    if profile.is_some() {
        fs::File::open(&profile_draft.0)?.sync_all()?;
        fs::rename(&profile_draft.0, profile_path)?;
    }
    arrived.note_profile(profile_path)?;
    copy_whole(arrived.connection(), journal.connection())
}

/// Merges into `journal` the records of another device: its journal, or the file that it made for a new phone. The
/// settings and lessons in such a file are left out.
pub fn merge_file(journal: &mut Journal, path: &Path) -> Result<Merged, TransferError> {
    match journal.merge(path) {
        Err(JournalError::NotAJournal(_)) => {}
        merged => return Ok(merged?),
    }
    let draft = Draft::beside(journal.path())?;
    io::copy(&mut fs::File::open(path)?, &mut fs::File::create(&draft.0)?)?;
    take_checksum(&draft.0)?;
    unpack(&draft.0)?;
    journal.merge(&draft.0).map_err(|error| match error {
        JournalError::Newer { .. } => TransferError::Newer,
        error => error.into(),
    })
}

fn append_checksum(path: &Path) -> io::Result<()> {
    let mut file = fs::File::options().read(true).write(true).open(path)?;
    let sum = sha256(&file)?;
    file.write_all(&sum)?;
    file.sync_all()
}

/// Leaves the database alone in the file, if that is as it was written.
fn take_checksum(path: &Path) -> Result<(), TransferError> {
    let (mut file, mut stated) = (fs::File::options().read(true).write(true).open(path)?, [0; CHECKSUM_BYTES]);
    let length = file.metadata()?.len().checked_sub(CHECKSUM_BYTES as u64).ok_or(TransferError::Foreign)?;
    let found = sha256((&file).take(length))?;
    file.read_exact(&mut stated)?;
    if found == stated { Ok(file.set_len(length)?) } else { Err(TransferError::Foreign) }
}

/// Reads the transfer's own table, and leaves a plain journal.
fn unpack(path: &Path) -> Result<(Settings, bool, Option<Vec<u8>>), TransferError> {
    let foreign = |_| TransferError::Foreign;
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    let id: i32 = db.pragma_query_value(None, "application_id", |row| row.get(0)).map_err(foreign)?;
    let health: String = db.pragma_query_value(None, "quick_check", |row| row.get(0)).map_err(foreign)?;
    if id != TRANSFER_ID || health != "ok" {
        return Err(TransferError::Foreign);
    }
    if db.query_row("SELECT version FROM transfer", [], |row| row.get::<_, u32>(0)).map_err(foreign)? > VERSION {
        return Err(TransferError::Newer);
    }
    let read = db.query_row("SELECT settings, keeps_journal, profile FROM transfer", [], |row| row.try_into());
    let (settings, keeps_journal, profile): (String, _, _) = read.map_err(foreign)?;
    // Erasing follows the paths in `profiles`, so none from elsewhere may stay.
    db.execute_batch("PRAGMA secure_delete = ON; DROP TABLE transfer; DELETE FROM profiles")?;
    db.pragma_update(None, "application_id", APPLICATION_ID)?;
    Ok((Settings::from_toml(&settings).map_err(|_| TransferError::Foreign)?, keeps_journal, profile))
}

fn copy_whole(from: &Connection, to: &mut Connection) -> Result<(), TransferError> {
    match Backup::new(from, to)?.step(-1)? {
        StepResult::Done => Ok(()),
        _ => Err(JournalError::Locked.into()),
    }
}

fn files(storage: &Storage) -> io::Result<(&Path, &Path)> {
    storage.journal().zip(storage.profile()).ok_or_else(|| io::Error::other("the session has no journal or no profile"))
}
