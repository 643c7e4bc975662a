//! The profile's file: JSON, for its owner alone, and only ever replaced whole.
//!
//! Readers take no lock. A writer locks an empty file beside the profile, so that no change is lost to another.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};
use serde::{Deserialize, Serialize};

use super::ProfileError;
use super::lesson::Record;
use crate::private::{companion, create_if_missing};

/// The newest version of the profile's file that this release reads, and the one that it writes.
pub const FORMAT_VERSION: u64 = 1;

/// The first key, by which even a damaged profile is told from any other file.
const MARK: &str = "\"heedful_profile\"";
const DRAFT: &str = "-new";
const LOCK_WAIT: Duration = Duration::from_secs(5);

#[derive(Serialize, Deserialize)]
struct Contents<Lessons> {
    heedful_profile: u64,
    #[serde(default)]
    lessons: Lessons,
}

/// The lessons at `path`; none if there is no file.
pub(super) fn read(path: &Path) -> Result<Vec<Record>, ProfileError> {
    let Some(bytes) = marked_bytes(path)? else { return Ok(Vec::new()) };
    let damaged = |cause: serde_json::Error| ProfileError::Damaged { path: path.into(), cause: cause.to_string() };
    // The version comes first, because a later format may change everything else.
    match serde_json::from_slice::<Contents<serde::de::IgnoredAny>>(&bytes).map_err(damaged)?.heedful_profile {
        found if found > FORMAT_VERSION => Err(ProfileError::Newer { path: path.into(), found }),
        _ => Ok(serde_json::from_slice::<Contents<Vec<Record>>>(&bytes).map_err(damaged)?.lessons),
    }
}

/// Lets `edit` change the lessons as they are on the disk now, and returns them as they are afterwards.
pub(super) fn change<T>(
    path: &Path,
    edit: impl FnOnce(&mut Vec<Record>) -> Result<T, ProfileError>,
) -> Result<(T, Vec<Record>), ProfileError> {
    // Before the lock, so that nothing is created beside a file that is something else.
    marked_bytes(path)?;
    let held = Lock::take(path).map_err(failed(path))?;
    let before = read(path)?;
    let mut lessons = before.clone();
    let outcome = edit(&mut lessons)?;
    if lessons != before {
        held.replace(&lessons).map_err(failed(path))?;
        crate::sync::wake_screens();
    }
    Ok((outcome, lessons))
}

/// Whether there may be a profile at `path`, or a draft of one.
pub(super) fn may_exist(path: &Path) -> bool {
    [path, &companion(path, DRAFT)].iter().any(|path| path.try_exists().unwrap_or(true))
}

/// Removes a profile, however damaged or new, but no other file.
pub(super) fn remove(path: &Path) -> Result<(), ProfileError> {
    if marked_bytes(path)?.is_some() {
        Lock::take(path).and_then(|held| fs::remove_file(&held.profile)).map_err(failed(path))?;
        crate::sync::wake_screens();
    }
    Ok(())
}

fn marked_bytes(path: &Path) -> Result<Option<Vec<u8>>, ProfileError> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Ok(metadata) if !metadata.is_file() => return Err(ProfileError::NotAProfile(path.into())),
        Ok(metadata) if metadata.len() == 0 => return Ok(None),
        metadata => metadata.map_err(failed(path))?,
    };
    // Opening the journal by mistake, and closing it, would drop SQLite's locks on it in this whole process.
    if companion(path, "-wal").exists() {
        return Err(ProfileError::NotAProfile(path.into()));
    }
    let (mut file, mut bytes) = (File::open(path).map_err(failed(path))?, Vec::new());
    Read::by_ref(&mut file).take(64).read_to_end(&mut bytes).map_err(failed(path))?;
    if !String::from_utf8_lossy(&bytes).contains(MARK) {
        return Err(ProfileError::NotAProfile(path.into()));
    }
    file.read_to_end(&mut bytes).map_err(failed(path))?;
    Ok(Some(bytes))
}

fn failed(path: &Path) -> impl FnOnce(io::Error) -> ProfileError {
    move |cause| ProfileError::File { path: path.into(), cause }
}

/// The right to write. The lock is SQLite's, which works on every platform and between threads of one process.
struct Lock {
    /// With links followed, so that all who use the file agree on it, and a link stays a link.
    profile: PathBuf,
    draft: PathBuf,
    _held: Connection,
}

impl Lock {
    fn take(path: &Path) -> io::Result<Self> {
        let profile = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let (lock, draft) = (companion(&profile, "-lock"), companion(&profile, DRAFT));
        create_if_missing(&lock)?;
        let hold = |db: Connection| {
            db.busy_timeout(LOCK_WAIT)?;
            db.execute_batch("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE").map(|()| db)
        };
        let held = Connection::open_with_flags(&lock, OpenFlags::SQLITE_OPEN_READ_WRITE).and_then(hold);
        let held = held.map_err(io::Error::other)?;
        // A draft that a crash left behind may hold what is about to be erased.
        match fs::remove_file(&draft) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => Ok(Self { profile, draft, _held: held }),
        }
    }

    fn replace(&self, lessons: &[Record]) -> io::Result<()> {
        create_if_missing(&self.draft)?;
        let mut draft = File::options().write(true).open(&self.draft)?;
        draft.write_all(&serde_json::to_vec(&Contents { heedful_profile: FORMAT_VERSION, lessons })?)?;
        draft.sync_all()?;
        drop(draft);
        fs::rename(&self.draft, &self.profile)?;
        // So that the new name outlives a power cut. Windows cannot open a folder, nor can every file system flush one.
        let _ = self.profile.parent().map(|folder| File::open(folder).and_then(|folder| folder.sync_all()));
        Ok(())
    }
}
