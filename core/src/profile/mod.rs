//! What one device has learned about its child and its home.
//!
//! A [`Profile`] is a list of lessons, each a few embeddings, never audio. The model stays as it is: the lessons move
//! its decision for sound like theirs, as far as the cost in missed protest allows. That is worked out afresh from the
//! lessons that are left, so an undone lesson leaves no trace. Calls block on the disk, so make none from an audio or UI
//! thread.
//!
//! ```
//! use std::time::Duration;
//!
//! use heedful::profile::{Profile, Sound};
//! use heedful::{Detector, Model, Sensitivity};
//!
//! # let folder = tempfile::tempdir()?;
//! let model = Model::embedded();
//! let mut detector = Detector::new(&model, Sensitivity::Medium, 16_000)?;
//! detector.remember(Duration::from_secs(60));
//! detector.push(&heedful::synth::speech(10.0, 1), &mut Vec::new())?;
//!
//! let mut profile = Profile::open(folder.path().join("profile.json"), &model)?;
//! profile.learn(Sound::Home, &[detector.heard(Duration::from_secs(60))])?;
//! detector.set_profile(&profile)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod file;
mod lesson;
#[cfg(all(test, feature = "embedded-model"))]
mod tests;
mod verdicts;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

#[doc(hidden)]
pub use heedful_detector::profile::Step;
pub use heedful_detector::profile::{Heard, Sound};
use heedful_detector::profile::{Lessons, Likeness, NothingToLearn, Scale, Shift, examples};

pub use self::error::ProfileError;
pub use self::file::FORMAT_VERSION;
pub use self::lesson::Lesson;
use self::lesson::Record;
pub(crate) use self::verdicts::{Judged, follow_verdicts};
use crate::Model;
use crate::Uid;
use crate::episode::Adjustment;

pub(crate) type Example = heedful_detector::profile::Example<Uid>;
pub(crate) type Source = heedful_detector::profile::Source<Uid>;

/// Lessons about one child and one home, for use with one model.
///
/// It shows the file as it was when opened or last changed through this value. Each change is made to the file as it is
/// then, and is on the disk when the call returns, so several values and processes may share a file.
#[derive(Debug, Clone)]
pub struct Profile {
    path: Option<PathBuf>,
    model: Model,
    scale: Option<Scale>,
    records: Vec<Record>,
    likeness: OnceLock<Arc<Likeness>>,
    shift: OnceLock<Option<Arc<Shift>>>,
}

impl Profile {
    /// An empty profile that is kept in memory only.
    pub fn new(model: &Model) -> Self {
        Self {
            path: None,
            model: model.clone(),
            scale: Scale::of(model),
            records: Vec::new(),
            likeness: OnceLock::new(),
            shift: OnceLock::new(),
        }
    }

    /// Reads the profile at `path`. With no file there it is empty, and its first lesson creates the file.
    ///
    /// Lessons that were taught with an earlier model apply if `model` carries a translation from it. Other models'
    /// lessons are kept, but not applied; see [`Profile::problem`].
    pub fn open(path: impl AsRef<Path>, model: &Model) -> Result<Self, ProfileError> {
        let path = path.as_ref();
        let path = std::path::absolute(path).map_err(|cause| ProfileError::File { path: path.into(), cause })?;
        let mut profile = Self { path: Some(path.clone()), ..Self::new(model) };
        profile.adopt(file::read(&path)?)?;
        Ok(profile)
    }

    /// Deletes the profile at `path`, even a damaged or newer one. A file that is no profile is refused.
    pub fn reset(path: impl AsRef<Path>) -> Result<(), ProfileError> {
        file::remove(path.as_ref())
    }

    /// Its file, if it has one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The model that it was opened for.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Its lessons, oldest first.
    pub fn lessons(&self) -> Vec<Lesson> {
        self.records.iter().map(|record| self.describe(record)).collect()
    }

    /// What to tell the caregiver, if some lessons are not applied.
    pub fn problem(&self) -> Option<String> {
        let is_foreign = |record: &&Record| record.sound.is_some() && record.examples_for(&self.model).is_none();
        let (all, foreign) = (self.records.len(), self.records.iter().filter(is_foreign).count());
        (foreign > 0).then(|| {
            format!(
                "{foreign} of the profile's {all} lesson(s) were taught with another model and are not applied; \
                 teach them again, and forget the old ones"
            )
        })
    }

    /// Learns, as one lesson, that `heard` was this kind of sound. Protest may have pauses and comforting between it.
    pub fn learn(&mut self, sound: Sound, heard: &[Heard]) -> Result<Lesson, ProfileError> {
        if heard.iter().any(|heard| heard.model.hash() != self.model.hash()) {
            return Err(ProfileError::OtherModel);
        }
        let scale = self.scale.ok_or(ProfileError::CannotLearn)?;
        let examples = examples(sound, heard, &scale).map_err(|cause| match cause {
            NothingToLearn::Silence => ProfileError::NothingHeard,
            NothingToLearn::NoProtest => ProfileError::NoProtest,
        })?;
        let record = Record::new(self.model.hash(), Some(sound), examples);
        self.change(|records| {
            records.push(record.clone());
            Ok(())
        })?;
        Ok(self.describe(&record))
    }

    /// Takes back the latest lesson, and returns it.
    pub fn undo(&mut self) -> Result<Lesson, ProfileError> {
        self.take_back(|records| records.pop().ok_or(ProfileError::Empty))
    }

    /// Takes back any one lesson, and returns it.
    pub fn forget(&mut self, id: Uid) -> Result<Lesson, ProfileError> {
        self.take_back(|records| {
            records.extract_if(.., |record| record.id == id).next().ok_or(ProfileError::NoSuchLesson(id))
        })
    }

    /// What the lessons come to, for a [`Tracker`](crate::episode::Tracker). The first call after a change works it out.
    #[doc(hidden)]
    pub fn adjustment(&self) -> Option<Arc<dyn Adjustment>> {
        Some(self.shift()?.clone())
    }

    /// Changes when the lessons have changed so much that rates before and after cannot be compared. Verdicts come every
    /// day, and their effect soon settles, so only the third and the fifteenth judged incident change it.
    pub(crate) fn generation(&self) -> String {
        let applies = |record: &&Record| {
            record.model == self.model.hash() || self.model.translation_from(&record.model).is_some()
        };
        let (taught, judged): (Vec<_>, Vec<_>) = self.records.iter().filter(applies).partition(|it| it.sound.is_some());
        let examples = judged.iter().flat_map(|record| &record.examples);
        let incidents = examples.map(Example::occasion).collect::<std::collections::HashSet<_>>().len();
        let stages = [3, 15].iter().filter(|least| incidents >= **least).map(|_| "+".into());
        taught.iter().map(|record| record.id.to_string()).chain(stages).collect()
    }

    /// Takes every judged episode, oldest first, and makes a lesson of those that it lacks.
    pub(crate) fn learn_verdicts(&mut self, judged: Vec<Judged>) -> Result<Option<Lesson>, ProfileError> {
        let model = self.scale.map(|_| self.model.clone()).ok_or(ProfileError::CannotLearn)?;
        let record = self.change(|records| Ok(verdicts::learn_all(records, judged, &model)))?;
        Ok(record.map(|record| self.describe(&record)))
    }

    fn shift(&self) -> Option<&Arc<Shift>> {
        let work_out = || {
            let lessons: Vec<_> = self.records.iter().filter_map(|record| record.examples_for(&self.model)).collect();
            self.scale.filter(|_| !lessons.is_empty())?;
            let likeness = self.likeness.get_or_init(|| Arc::new(Likeness::of(&self.model)));
            Shift::new(&self.model, likeness, &lessons).map(Arc::new)
        };
        self.shift.get_or_init(work_out).as_ref()
    }

    fn take_back(
        &mut self,
        remove: impl FnOnce(&mut Vec<Record>) -> Result<Record, ProfileError>,
    ) -> Result<Lesson, ProfileError> {
        let record = self.change(remove)?;
        Ok(self.describe(&record))
    }

    fn change<T>(&mut self, edit: impl FnOnce(&mut Vec<Record>) -> Result<T, ProfileError>) -> Result<T, ProfileError> {
        let (outcome, records) = match &self.path {
            Some(path) => file::change(path, edit)?,
            None => {
                let mut records = self.records.clone();
                (edit(&mut records)?, records)
            }
        };
        self.adopt(records).map(|()| outcome)
    }

    fn adopt(&mut self, records: Vec<Record>) -> Result<(), ProfileError> {
        // A journal that is damaged must not damage the profile, so its verdicts are only passed over.
        let mut own = records.iter().filter(|record| record.sound.is_some() && record.model == self.model.hash());
        if let Some(record) = own.find(|record| !record.examples.iter().all(|example| example.suits(&self.model))) {
            let cause = format!("lesson {} holds numbers that its model cannot have given", record.id);
            return Err(ProfileError::Damaged { path: self.path.clone().unwrap_or_default(), cause });
        }
        (self.records, self.shift) = (records, OnceLock::new());
        Ok(())
    }

    fn describe(&self, record: &Record) -> Lesson {
        let usable = record.examples_for(&self.model);
        let (applies, other) = (usable.is_some(), usable.into_iter().flatten().filter(|example| !example.protest));
        let (aside, used): (Vec<_>, Vec<_>) = other.partition(|example| example.is_set_aside(&self.model));
        let is_held = self.records.iter().any(|held| held.id == record.id);
        let weakened = is_held && !used.is_empty() && self.shift().is_some_and(|shift| shift.is_weakened());
        let Record { id, taught, sound, .. } = *record;
        let (examples, set_aside) = (record.examples.len() as u32, aside.len() as u32);
        let (text, title) = Default::default();
        Lesson { id, taught, sound, examples, set_aside, weakened, applies, text, title }.worded()
    }
}

impl Lessons for Profile {
    type Error = ProfileError;

    fn adjustment_for(&self, model: &Model) -> Result<Option<Arc<dyn Adjustment>>, ProfileError> {
        if model.hash() == self.model.hash() { Ok(self.adjustment()) } else { Err(ProfileError::OtherModel) }
    }
}

/// Takes examples out of the profile at `path`, whatever their model, if there is a profile there.
pub(crate) fn drop_examples(path: &Path, unwanted: impl Fn(&Example) -> bool) -> Result<(), ProfileError> {
    if !file::may_exist(path) {
        return Ok(());
    }
    let edit = |records: &mut Vec<Record>| {
        retain(records, |example| !unwanted(example));
        Ok(())
    };
    match file::change(path, edit) {
        Ok(_) | Err(ProfileError::NotAProfile(_)) => Ok(()),
        Err(error) => Err(error),
    }
}

/// Whether there is a profile at `path` with any lesson, of whatever model.
pub(crate) fn has_lessons(path: &Path) -> Result<bool, ProfileError> {
    Ok(!file::read(path)?.is_empty())
}

/// Keeps the examples that are `wanted`, and the lessons that still have one.
fn retain(records: &mut Vec<Record>, wanted: impl Fn(&Example) -> bool) {
    records.retain_mut(|record| {
        record.examples.retain(&wanted);
        !record.examples.is_empty()
    });
}
