//! Creates and opens the journal's file: privately, and without touching a file that is something else.
//!
//! Only SQLite may open a file that exists. On POSIX, closing any other handle to it would drop the locks of every
//! connection in the process.

use std::fs;
use std::io::{self, ErrorKind, Read};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::{JournalError, schema};
use crate::private::{self, companion};

const LOCK_WAIT: Duration = Duration::from_secs(1);

/// What to do with a file of no bytes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum IfEmpty {
    Initialize,
    Refuse,
}

/// Creates an empty file, and any folders above it, for the owner alone.
pub(super) fn create_if_missing(path: &Path) -> Result<(), JournalError> {
    private::create_if_missing(path).map_err(failed(path))
}

/// Opens and migrates a journal. The path returned is canonical, so that all who use the file agree on it.
pub(super) fn connect(given: &Path, if_empty: IfEmpty) -> Result<(Connection, PathBuf), JournalError> {
    let metadata = check_file(given, if_empty)?;
    let path = fs::canonicalize(given).map_err(failed(given))?;
    let version = if metadata.len() == 0 || was_being_created(&path) {
        // Now, because SQLite gives its companion files the same permissions.
        make_private(&path)?;
        0
    } else {
        schema::version(&peek(&path)?, given, schema::MIGRATIONS)? as usize
    };
    let db = match open_for_writing(&path, given) {
        // Without a log the file is the whole journal, so a read-only copy can be read as it lies.
        Err(JournalError::ReadOnly) if version > 0 && !companion(&path, "-wal").exists() => {
            if version == schema::MIGRATIONS.len() { peek(&path)? } else { migrated_in_memory(&path)? }
        }
        result => result?,
    };
    Ok((db, path))
}

fn check_file(path: &Path, if_empty: IfEmpty) -> Result<fs::Metadata, JournalError> {
    let metadata = fs::metadata(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => JournalError::NotFound(path.into()),
        _ => failed(path)(error),
    })?;
    if !metadata.is_file() || (metadata.len() == 0 && if_empty == IfEmpty::Refuse) {
        return Err(JournalError::NotAJournal(path.into()));
    }
    Ok(metadata)
}

/// Whether its first transaction was cut short, so that SQLite will make it empty again. The header of a rollback
/// journal has the file's earlier number of pages in bytes 16 to 19. No lock is ever taken on that companion.
fn was_being_created(path: &Path) -> bool {
    let mut header = [0; 20];
    let read = fs::File::open(companion(path, "-journal")).and_then(|mut rollback| rollback.read_exact(&mut header));
    read.is_ok() && header.starts_with(b"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7") && header[16..] == [0; 4]
}

fn open_for_writing(path: &Path, given: &Path) -> Result<Connection, JournalError> {
    let mut db = open(path)?;
    if db.is_readonly(rusqlite::MAIN_DB)? {
        return Err(JournalError::ReadOnly);
    }
    db.busy_timeout(LOCK_WAIT)?;
    db.set_prepared_statement_cache_capacity(64);
    // The write-ahead log may yet show a newer version, and closing must not then fold it into the file.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    // Temporary tables stay in memory, so that nothing private reaches a shared folder.
    db.execute_batch(
        "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA synchronous = FULL;
         PRAGMA cache_size = -128",
    )?;
    // Before the log is switched on, so that a new journal's header is in the file itself, where `peek` looks.
    schema::migrate(&mut db, given, schema::MIGRATIONS)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
    for suffix in ["", "-wal", "-shm"] {
        // A copy on a memory stick, which has no permissions to set, can still be read.
        let _ = make_private(&companion(path, suffix));
    }
    use_write_ahead_log(&db)?;
    Ok(db)
}

/// Tells the files that are at `path` now from any that take their place. SQLite goes on writing to removed ones.
pub(super) type Identity = [Option<(u64, u64)>; 2];

pub(super) fn identity(path: &Path) -> Identity {
    #[cfg(unix)]
    let of = |file: fs::Metadata| (file.dev(), file.ino());
    // Elsewhere an open file cannot be removed.
    #[cfg(not(unix))]
    let of = |_| (0, 0);
    ["", "-wal"].map(|suffix| fs::metadata(companion(path, suffix)).ok().map(of))
}

/// Opens a file that exists, for reading and writing.
pub(super) fn open(path: &Path) -> rusqlite::Result<Connection> {
    Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)
}

pub(super) fn failed(path: &Path) -> impl FnOnce(io::Error) -> JournalError {
    move |cause| match cause.kind() {
        ErrorKind::StorageFull => JournalError::DiskFull,
        _ => JournalError::File { path: path.into(), cause },
    }
}

/// A connection that only reads: it takes no lock, replays no log and creates no companion.
pub(super) fn peek(path: &Path) -> rusqlite::Result<Connection> {
    let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let db = Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)?;
    // Halfway through a checkpoint the file is shorter than its header says. This makes SQLite put up with that.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_WRITABLE_SCHEMA, true)?;
    Ok(db)
}

/// An older journal that cannot be written, brought up to date in memory. It refuses writes as the file would.
pub(super) fn migrated_in_memory(path: &Path) -> Result<Connection, JournalError> {
    let copy = migrated_copy(&peek(path)?, path)?;
    copy.pragma_update(None, "query_only", true)?;
    Ok(copy)
}

/// Another device's journal, brought up to date in memory, where it can be changed at will. The file stays as it is.
pub(super) fn copy_into_memory(path: &Path) -> Result<Connection, JournalError> {
    check_file(path, IfEmpty::Refuse)?;
    schema::version(&peek(path)?, path, schema::MIGRATIONS)?;
    let from = match companion(&fs::canonicalize(path).map_err(failed(path))?, "-wal").exists() {
        true => Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?,
        false => peek(path)?,
    };
    let copy = migrated_copy(&from, path)?;
    copy.pragma_update(None, "foreign_keys", false)?;
    Ok(copy)
}

fn migrated_copy(from: &Connection, path: &Path) -> Result<Connection, JournalError> {
    let mut copy = Connection::open_in_memory()?;
    if Backup::new(from, &mut copy)?.step(-1)? != StepResult::Done {
        return Err(JournalError::Locked);
    }
    schema::migrate(&mut copy, path, schema::MIGRATIONS)?;
    Ok(copy)
}

/// With the log, a long report never holds up a listener. SQLite does not itself wait for the lock to switch it on.
fn use_write_ahead_log(db: &Connection) -> Result<(), JournalError> {
    let deadline = Instant::now() + LOCK_WAIT;
    loop {
        match db.pragma_update(None, "journal_mode", "WAL").map_err(JournalError::from) {
            Err(JournalError::Locked) if Instant::now() < deadline => std::thread::sleep(LOCK_WAIT / 100),
            result => return result,
        }
    }
}

/// Takes away whatever others may do with the file, if it exists. On Windows a file has its folder's access list.
fn make_private(path: &Path) -> Result<(), JournalError> {
    #[cfg(unix)]
    if let Ok(mode) = fs::metadata(path).map(|metadata| metadata.permissions().mode())
        && mode & 0o077 != 0
    {
        fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o700)).map_err(failed(path))?;
    }
    Ok(())
}
