//! Streams recordings through the [`Detector`], several at a time, and reports what it finds in their order.

mod labels;
mod rows;
mod scanner;

use std::fs::File;
use std::num::NonZeroU16;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::time::Duration;

use heedful::journal::Recording;
use heedful::precursor::{ControlMinute, LevelBefore, Sounds};
use heedful::{Detector, DetectorError, Episode, Model, Profile, Sensitivity, SoundDetail};
use sha2::{Digest, Sha256};

pub use self::labels::Labels;
pub use self::rows::{EpisodeRow, FileRow, IncidentRow, Row, Stamped};
pub use self::scanner::Scanner;
use crate::audio::{AudioError, AudioFile};
use crate::ordered::{self, Outlet};
use crate::provenance::{Provenance, variant};
use crate::{Meter, Progress};

/// Why a recording could not be searched to its end.
#[derive(Debug, thiserror::Error)]
pub enum DetectError {
    /// It could not be read.
    #[error(transparent)]
    Audio(#[from] AudioError),
    /// The model could not be run.
    #[error(transparent)]
    Detector(#[from] DetectorError),
    /// The profile belongs to another model.
    #[error(transparent)]
    Profile(#[from] heedful::profile::ProfileError),
    /// The search was stopped, or the process that ran it was lost.
    #[error("{0}")]
    Unfinished(String),
}

/// What the model made of every moment of a recording.
#[derive(Debug, Default)]
pub struct Tracks {
    /// [`Score::score`](heedful::Score::score) at the end of each 40 ms.
    pub scores: Vec<f32>,
    /// One for about each second.
    pub sounds: Vec<SoundDetail>,
}

/// A recording that was searched to its end.
#[derive(Debug, Default)]
pub struct Summary {
    /// The recording.
    pub path: PathBuf,
    /// The length of the audio that was read.
    pub length: Duration,
    /// All its episodes, each with the level and the sounds before it.
    pub episodes: Vec<(Episode, Option<LevelBefore>, Option<Sounds>)>,
    /// See [`Recording::control`].
    pub control: Vec<ControlMinute>,
    /// See [`Recording::levels`].
    pub levels: Vec<Vec<i8>>,
    /// See [`Recording::detector`].
    pub detector: Option<heedful::Uid>,
    /// The stretches that hold no sound at all.
    pub silences: Vec<Range<Duration>>,
    /// What was missing or broken in it, in words.
    pub damage: Option<String>,
    /// If the search keeps them.
    pub tracks: Option<Tracks>,
}

impl Summary {
    /// Its episodes.
    pub fn rows(&self) -> Vec<EpisodeRow> {
        self.episodes.iter().map(|(episode, ..)| EpisodeRow::new(&self.path, episode)).collect()
    }

    /// What a journal keeps of it, if it began at `start`. The file is read once more, to name it by its content.
    pub fn into_recording(self, start: jiff::ZonedDateTime, model: &Model) -> Result<Recording, AudioError> {
        let hash = File::open(&self.path).and_then(heedful::checksum::sha256);
        let content_hash =
            crate::hex(&hash.map_err(|error| AudioError { path: self.path.clone(), cause: error.into() })?);
        Ok(Recording {
            content_hash,
            start,
            length: self.length,
            silences: self.silences,
            model_hash: model.hash().into(),
            episodes: self.episodes,
            control: self.control,
            levels: self.levels,
            detector: self.detector,
        })
    }
}

/// For each recording: its episodes as they end, then `Done` or `Failed`.
#[derive(Debug)]
pub enum Finding {
    /// An episode has ended.
    Episode {
        /// The recording.
        path: PathBuf,
        /// The episode.
        episode: Episode,
    },
    /// The recording is at its end.
    Done(Summary),
    /// The recording cannot be read, or read any further.
    Failed(PathBuf, DetectError),
}

/// What to search with.
#[derive(Debug, Clone)]
pub struct Search {
    /// The model.
    pub model: Model,
    /// What it has learned, if anything.
    pub profile: Option<Profile>,
    /// Its sensitivity.
    pub sensitivity: Sensitivity,
    /// The one channel to search, from 1.
    pub channel: Option<NonZeroU16>,
    /// Whether each summary has its [`Tracks`], which take 2.5 MB an hour.
    pub keeps_tracks: bool,
}

impl Search {
    /// With the default choices.
    pub fn new(model: Model) -> Self {
        Self { model, profile: None, sensitivity: Sensitivity::default(), channel: None, keeps_tracks: false }
    }

    /// A detector with its model, profile and sensitivity.
    pub fn detector(&self, rate: u32) -> Result<Detector, DetectError> {
        let mut detector = Detector::new(&self.model, self.sensitivity, rate)?;
        self.profile.iter().try_for_each(|profile| detector.set_profile(profile))?;
        Ok(detector)
    }

    /// It differs between searches that could find different episodes.
    pub fn provenance(&self) -> Provenance {
        let lessons = self.profile.iter().flat_map(Profile::lessons).filter(|lesson| lesson.applies);
        let lessons: String = lessons.map(|lesson| format!("{} {}\n", lesson.id, lesson.examples)).collect();
        let profile = (!lessons.is_empty()).then(|| crate::hex(&Sha256::digest(lessons)[..8]));
        let own = Provenance::new("detect").with("model", self.model.hash());
        own.with("sensitivity", variant(self.sensitivity))
            .with_any("profile", profile)
            .with_any("channel", self.channel)
    }

    /// Searches a recording on each core. `report` runs on the calling thread, and an error from it stops the search.
    pub fn run<E>(
        &self,
        recordings: Vec<Result<PathBuf, AudioError>>,
        progress: &dyn Progress,
        report: impl FnMut(Finding) -> Result<(), E>,
    ) -> Result<(), E> {
        progress.begin("searching", Meter::UNITS * recordings.len() as u64);
        let work = |recording: Result<PathBuf, AudioError>, outlet: &Outlet<Finding>| {
            let path = recording.as_ref().unwrap_or_else(|error| &error.path).clone();
            let ended =
                |episode: &Episode| outlet.send(Finding::Episode { path: path.clone(), episode: episode.clone() });
            let search = |path: PathBuf| self.read(&path, &mut Meter::new(progress), &|| outlet.is_closed(), &ended);
            let outcome = recording.map_err(DetectError::from).and_then(search);
            outlet.send(outcome.map_or_else(|error| Finding::Failed(path, error), Finding::Done));
        };
        ordered::run(recordings, None, work, report)
    }

    /// Searches one recording on this thread, and hands `ended` each episode as it ends.
    pub fn recording(
        &self,
        path: &Path,
        progress: &dyn Progress,
        ended: &dyn Fn(&Episode),
    ) -> Result<Summary, DetectError> {
        self.read(path, &mut Meter::new(progress), &|| progress.is_cancelled(), ended)
    }

    /// Every episode that starts also ends, even if reading fails half-way.
    fn read(
        &self,
        path: &Path,
        meter: &mut Meter,
        is_stopped: &dyn Fn() -> bool,
        ended: &dyn Fn(&Episode),
    ) -> Result<Summary, DetectError> {
        let (mut scanner, mut file) =
            (Scanner::new(self, path.into())?, AudioFile::open(path)?.with_channel(self.channel));
        let (length, mut pushed) = (file.declared_seconds().unwrap_or(f64::INFINITY), Ok(()));
        let read = file.stream(|chunk| {
            pushed = match is_stopped() {
                true => Err(DetectError::Unfinished("the search was stopped".into())),
                false => scanner.push(chunk.samples, chunk.rate, ended),
            };
            meter.reach(chunk.seconds_read / length);
            if pushed.is_err() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let summary = scanner.finish(ended);
        read?;
        pushed.map(|()| Summary { damage: file.damage(), ..summary })
    }
}
