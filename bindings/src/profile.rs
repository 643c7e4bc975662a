//! What is learned on the device.

use std::sync::Arc;

use heedful::profile::{self, Lesson};

use crate::error::{Result, guarded};
use crate::model::Model;

/// What has been learned of a child and a home. It holds no audio. Every call reads its file, so make none on the main
/// thread.
#[derive(uniffi::Object)]
pub struct Profile {
    path: String,
    model: Arc<Model>,
}

#[uniffi::export]
impl Profile {
    /// The profile at `path`, which need not exist yet.
    #[uniffi::constructor]
    pub fn new(path: String, model: Arc<Model>) -> Self {
        Self { path, model }
    }

    /// Its lessons, oldest first.
    pub fn lessons(&self) -> Result<Vec<Lesson>> {
        guarded(|| Ok(self.open()?.lessons()))
    }

    /// Takes back the latest lesson.
    pub fn undo(&self) -> Result<Lesson> {
        guarded(|| Ok(self.open()?.undo()?))
    }

    /// Forgets every lesson, even if the file is damaged.
    pub fn reset(&self) -> Result<()> {
        guarded(|| Ok(profile::Profile::reset(&self.path)?))
    }
}

impl Profile {
    fn open(&self) -> Result<profile::Profile> {
        Ok(profile::Profile::open(&self.path, &self.model.0)?)
    }
}
