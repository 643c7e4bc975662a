//! Keeps the detector's profile the same as the file, whoever changes that. The worker never waits for the disk.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use crossbeam_channel::{RecvTimeoutError, Sender};

use super::command::Command;
use super::error::MonitorError;
use crate::Model;
use crate::journal::Journal;
use crate::profile::{Heard, Lesson, Profile, Sound};
use crate::sync::lock;

/// How often the file is looked at, for changes that were not made through the monitor.
const LOOK_EVERY: Duration = Duration::from_secs(5);

/// Its thread ends when it is dropped.
pub(super) struct ProfileWatcher {
    shared: Arc<Shared>,
    _alive: Sender<()>,
}

struct Shared {
    path: PathBuf,
    journal: Option<PathBuf>,
    model: Model,
    worker: Sender<Command>,
    /// The file's time and length when it was last read well. Held while loading, so that loads arrive in order.
    loaded: Mutex<Option<Option<(SystemTime, u64)>>>,
}

impl ProfileWatcher {
    /// Loads the profile at once, so that it applies from the first sample.
    pub fn start(
        path: PathBuf,
        journal: Option<PathBuf>,
        model: &Model,
        worker: Sender<Command>,
    ) -> std::io::Result<Self> {
        let shared = Arc::new(Shared { path, journal, model: model.clone(), worker, loaded: Mutex::new(None) });
        shared.load(true);
        let ((alive, dropped), own) = (crossbeam_channel::bounded(0), Arc::clone(&shared));
        std::thread::Builder::new().name("heedful-profile".into()).spawn(move || {
            let mut noted = false;
            while dropped.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
                own.load(false);
                // A profile that has been moved or renamed must still be reached by erasures.
                noted = noted || (own.path.exists() && own.note_in_journal().is_ok());
            }
        })?;
        Ok(Self { shared, _alive: alive })
    }

    pub fn learn(&self, sound: Sound, heard: Heard) -> Result<Lesson, MonitorError> {
        let mut profile = Profile::open(&self.shared.path, &self.shared.model)?;
        self.shared.note_in_journal()?;
        let lesson = profile.learn(sound, &[heard])?;
        self.reload();
        Ok(lesson)
    }

    pub fn reload(&self) {
        self.shared.load(true);
    }
}

impl Shared {
    fn load(&self, even_if_unchanged: bool) {
        let mut loaded = lock(&self.loaded);
        let stamp = std::fs::metadata(&self.path).and_then(|file| Ok((file.modified()?, file.len()))).ok();
        if *loaded == Some(stamp) && !even_if_unchanged {
            return;
        }
        let opened = Profile::open(&self.path, &self.model);
        *loaded = opened.is_ok().then_some(stamp);
        let problem = opened.as_ref().map_or_else(|error| Some(error.to_string()), Profile::problem);
        let profile = opened.unwrap_or_else(|_| Profile::new(&self.model));
        // Worked out here, so that the worker finds it ready.
        profile.adjustment();
        let _ = self.worker.send(Command::Profile(Box::new(profile), problem));
    }

    fn note_in_journal(&self) -> Result<(), MonitorError> {
        let Some(journal) = &self.journal else { return Ok(()) };
        Ok(Journal::open(journal)?.note_profile(&self.path)?)
    }
}
