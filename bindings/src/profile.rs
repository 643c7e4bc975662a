//! What is learned on the device.

use std::sync::Arc;

use heedful::Uid;
use heedful::profile::{self, Sound};

use crate::detector::Detector;
use crate::error::{Result, guarded};
use crate::lock;
use crate::model::Model;
use crate::time::PointInTime;

pub(crate) type LessonSound = Sound;

/// What a stretch of sound is taught as.
#[uniffi::remote(Enum)]
pub enum LessonSound {
    /// This home's ordinary sound, with no protest in it.
    Home,
    /// This child's protest.
    Protest,
    /// This child's happy or self-soothing sounds, which must not alert.
    Happy,
}

/// One thing that was taught.
#[derive(Debug, uniffi::Record)]
pub struct Lesson {
    /// Names it in `forget`.
    pub id: Uid,
    /// When it was taught.
    pub taught: PointInTime,
    /// What was taught, or nothing for verdicts from the journal.
    pub sound: Option<LessonSound>,
    /// How many moments of sound, or judged episodes, it holds.
    pub examples: u32,
    /// How many of those were taught as no protest, but are so like it that they are not used.
    pub set_aside: u32,
    /// False if it was taught with another model, and so does nothing.
    pub applies: bool,
    /// All this as a phrase.
    pub text: String,
    /// Its name in a list, in a parent's words.
    #[uniffi(default = "")]
    pub title: String,
}

impl From<profile::Lesson> for Lesson {
    fn from(lesson: profile::Lesson) -> Self {
        let profile::Lesson { id, taught, sound, examples, set_aside, applies, .. } = lesson;
        Self { id, taught, sound, examples, set_aside, applies, text: lesson.to_string(), title: lesson.title() }
    }
}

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
        guarded(|| Ok(self.open()?.lessons().into_iter().map(Into::into).collect()))
    }

    /// Takes back the latest lesson.
    pub fn undo(&self) -> Result<Lesson> {
        guarded(|| Ok(self.open()?.undo()?.into()))
    }

    /// Takes back any one lesson.
    pub fn forget(&self, lesson_id: String) -> Result<Lesson> {
        guarded(|| Ok(self.open()?.forget(lesson_id.parse()?)?.into()))
    }

    /// Forgets every lesson, even if the file is damaged.
    pub fn reset(&self) -> Result<()> {
        reset_profile(self.path.clone())
    }
}

impl Profile {
    pub(crate) fn open(&self) -> Result<profile::Profile> {
        Ok(profile::Profile::open(&self.path, &self.model.0)?)
    }
}

#[uniffi::export]
impl Detector {
    /// Applies what the profile holds now to the audio from here on.
    pub fn set_profile(&self, profile: &Profile) -> Result<()> {
        guarded(|| Ok(lock(&self.stages).1.set_profile(&profile.open()?)?))
    }
}

/// Deletes the profile at `path`, without needing a model.
#[uniffi::export]
pub fn reset_profile(path: String) -> Result<()> {
    guarded(|| Ok(profile::Profile::reset(path)?))
}
