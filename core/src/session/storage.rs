//! What a session keeps on the disk.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::error::SessionError;
use super::setup::{Setup, SetupError};
use crate::journal::{Journal, JournalError, Period};
use crate::sync::{lock, wake_screens};
use crate::{Profile, private};

/// How long a start or a stop waits for the mark to reach a disk that hangs.
const MARK_WAIT: Duration = Duration::from_secs(1);

/// A file that exists from a start until a person's stop, and so outlives whatever else ends the run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Absent,
    Listening,
    /// The run was interrupted, and every route has been told.
    Told,
}

/// Where a session's files are.
pub struct Storage {
    /// The folder of the saved setup and the mark.
    folder: Option<PathBuf>,
    journal: Option<PathBuf>,
    profile: Option<PathBuf>,
    setup: Mutex<Option<Setup>>,
    mark: Arc<MarkFile>,
    pub(super) takes_only_live_audio: bool,
}

struct MarkFile {
    wanted: Mutex<Mark>,
    /// Serializes writes, so the file ends with the latest state.
    writing: Mutex<()>,
}

/// A write of the mark that is under way.
pub(super) struct MarkWrite(crossbeam_channel::Receiver<io::Result<()>>);

impl Drop for MarkWrite {
    /// A disk that is full or hangs must not stop the listening, so a failure is only logged.
    fn drop(&mut self) {
        if !matches!(self.0.recv_timeout(MARK_WAIT), Ok(Ok(()))) {
            log::warn!("could not note whether Heedful is meant to be listening");
        }
    }
}

impl Storage {
    /// An app's: the setup, the journal and the profile, in a folder that is for them alone.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        let mark = match fs::metadata(folder.join("listening")) {
            Ok(file) if file.len() > 0 => Mark::Told,
            Ok(_) => Mark::Listening,
            Err(_) => Mark::Absent,
        };
        let (journal, profile) = (Some(folder.join("journal.db")), Some(folder.join("profile.json")));
        Self::new(Some(folder), journal, profile, mark)
    }

    /// A command's: these files, if any. The setup is kept in memory only.
    pub fn files(journal: Option<PathBuf>, profile: Option<PathBuf>) -> Self {
        Self::new(None, journal, profile, Mark::Absent)
    }

    /// Keeps a [pipe](super::Source::Pipe) out of the journal if it turns out to carry a recording, which has no true time
    /// and may not be of this child.
    pub fn only_for_live_audio(self) -> Self {
        Self { takes_only_live_audio: true, ..self }
    }

    /// The journal's file.
    pub fn journal(&self) -> Option<&Path> {
        self.journal.as_deref()
    }

    /// The profile's file.
    pub fn profile(&self) -> Option<&Path> {
        self.profile.as_deref()
    }

    /// The setup that was saved last, or `None` on the first run.
    pub fn saved_setup(&self) -> Result<Option<Setup>, SetupError> {
        let mut setup = lock(&self.setup);
        if let (None, Some(folder)) = (&*setup, &self.folder) {
            *setup = Setup::load(&folder.join("setup.json"))?;
        }
        Ok(setup.clone())
    }

    pub(super) fn save(&self, next: &Setup) -> Result<(), SetupError> {
        next.validate()?;
        self.folder.iter().try_for_each(|folder| next.save(&folder.join("setup.json")))?;
        *lock(&self.setup) = Some(next.clone());
        wake_screens();
        Ok(())
    }

    /// Whether the process lives on after a run, as an app's does.
    pub(super) fn is_an_apps(&self) -> bool {
        self.folder.is_some()
    }

    pub(super) fn mark(&self) -> Mark {
        *lock(&self.mark.wanted)
    }

    /// It holds at once. Dropping the result waits a moment for the file.
    pub(super) fn set_mark(&self, mark: Mark) -> Option<MarkWrite> {
        let path = self.folder.as_ref()?.join("listening");
        *lock(&self.mark.wanted) = mark;
        let (file, (done, finished)) = (Arc::clone(&self.mark), crossbeam_channel::bounded(1));
        let _ = std::thread::Builder::new().name("heedful-mark".into()).spawn(move || done.send(file.write(&path)));
        Some(MarkWrite(finished))
    }

    pub(super) fn erase_setup(&self) -> Result<(), SessionError> {
        let removed = self.folder.iter().try_for_each(|folder| remove_with_companions(&folder.join("setup.json")));
        *lock(&self.setup) = None;
        wake_screens();
        removed
    }

    /// Erases the profile, the journal and the setup. It tries each, whatever became of the others. The setup goes last,
    /// since an app takes its absence to mean that nothing is left.
    pub(super) fn erase(&self) -> Result<(), SessionError> {
        let profile = self.profile.iter().try_for_each(Profile::reset);
        let journal = self.journal.iter().try_for_each(|path| match Journal::open_existing(path) {
            Ok(mut journal) => Ok(journal.erase(Period::ALL).map(drop)?),
            Err(JournalError::Locked) => Err(JournalError::Locked.into()),
            // A journal too damaged to open still holds the family's notes.
            Err(_) => remove_with_companions(path),
        });
        self.erase_setup().and(profile.map_err(Into::into)).and(journal)
    }

    fn new(folder: Option<PathBuf>, journal: Option<PathBuf>, profile: Option<PathBuf>, mark: Mark) -> Self {
        let mark = Arc::new(MarkFile { wanted: Mutex::new(mark), writing: Mutex::new(()) });
        Self { folder, journal, profile, setup: Mutex::new(None), mark, takes_only_live_audio: false }
    }
}

impl MarkFile {
    fn write(&self, path: &Path) -> io::Result<()> {
        let _writing = lock(&self.writing);
        let wanted = *lock(&self.wanted);
        match wanted {
            Mark::Absent if !path.exists() => Ok(()),
            Mark::Absent => fs::remove_file(path),
            // Empty, since a full disk may still have room for that.
            Mark::Listening => private::create_if_missing(path).and_then(|()| fs::write(path, "")),
            Mark::Told => fs::write(path, "told"),
        }
    }
}

/// Removes the file, and those whose names are its own followed by `-` or `.` and more.
fn remove_with_companions(path: &Path) -> Result<(), SessionError> {
    let remove = || {
        let (folder, name) = (path.parent().unwrap_or(path), path.file_name().unwrap_or_default().to_string_lossy());
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let other = entry.file_name().to_string_lossy().into_owned();
            if other.strip_prefix(&*name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '.'])) {
                fs::remove_file(entry.path())?;
            }
        }
        io::Result::Ok(())
    };
    match remove() {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(SetupError::File { path: path.into(), cause }.into()),
        _ => Ok(()),
    }
}
