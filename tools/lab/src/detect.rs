//! Streams recordings through the [`Detector`], several at a time, and reports what it finds in their order.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::time::Duration;

use heedful::health::Silences;
use heedful::journal::Recording;
use heedful::precursor::{LevelBefore, Sounds, Surroundings};
use heedful::resample::SAMPLE_RATE;
use heedful::{Detector, DetectorError, DetectorEvent, Episode, Model, Profile, Sensitivity};

use sha2::{Digest, Sha256};

use crate::audio::{AudioError, AudioFile, Cause};
use crate::ordered::{self, Outlet};
use crate::{Meter, Progress};

/// How many episodes a recording may be ahead of its turn.
const AHEAD: usize = 512;

/// Why a recording could not be searched to its end.
#[derive(Debug, thiserror::Error)]
pub enum DetectError {
    /// It could not be read.
    #[error(transparent)]
    Audio(#[from] AudioError),
    /// The model could not be run.
    #[error(transparent)]
    Detector(DetectorError),
    /// The profile belongs to another model.
    #[error(transparent)]
    Profile(#[from] heedful::profile::ProfileError),
}

/// A recording that was searched to its end.
#[derive(Debug)]
pub struct Summary {
    /// The recording.
    pub path: PathBuf,
    /// The length of the audio that was read.
    pub length: Duration,
    /// All its episodes, each with the level and the sounds before it.
    pub episodes: Vec<(Episode, Option<LevelBefore>, Option<Sounds>)>,
    /// See [`Recording::control`].
    pub control: Vec<(Duration, Sounds)>,
    /// The stretches that hold no sound at all.
    pub silences: Vec<Range<Duration>>,
    /// What was missing or broken in it, in words.
    pub damage: Option<String>,
}

impl Summary {
    /// What a journal keeps of it, if it began at `start`. The file is read once more, to name it by its content.
    pub fn into_recording(self, start: jiff::ZonedDateTime, model: &Model) -> Result<Recording, AudioError> {
        let hash = || -> io::Result<String> {
            let (mut file, mut hash) = (BufReader::new(File::open(&self.path)?), Sha256::new());
            while !file.fill_buf()?.is_empty() {
                hash.update(file.buffer());
                file.consume(file.buffer().len());
            }
            Ok(crate::hex(&hash.finalize()))
        };
        let content_hash = hash().map_err(|error| AudioError { path: self.path.clone(), cause: error.into() })?;
        Ok(Recording {
            content_hash,
            start,
            length: self.length,
            silences: self.silences,
            model_hash: model.hash().into(),
            episodes: self.episodes,
            control: self.control,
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
    Failed(DetectError),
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
}

impl Search {
    /// Searches a recording on each core. `report` runs on the calling thread, and an error from it stops the search.
    pub fn run<E>(
        &self,
        recordings: Vec<Result<PathBuf, AudioError>>,
        progress: &dyn Progress,
        report: impl FnMut(Finding) -> Result<(), E>,
    ) -> Result<(), E> {
        progress.begin("searching", Meter::UNITS * recordings.len() as u64);
        let work = |recording: Result<PathBuf, AudioError>, outlet: &Outlet<Finding>| {
            let mut meter = Meter::new(progress);
            let outcome = recording.map_err(DetectError::from).and_then(|path| self.file(&path, &mut meter, outlet));
            outlet.send(outcome.map_or_else(Finding::Failed, Finding::Done));
        };
        ordered::run(recordings, AHEAD, work, report)
    }

    /// Every episode that starts also ends, even if reading fails half-way.
    fn file(&self, path: &Path, meter: &mut Meter, outlet: &Outlet<Finding>) -> Result<Summary, DetectError> {
        let named = |error| match error {
            DetectorError::Rate(rate) => AudioError { path: path.into(), cause: Cause::Rate(rate) }.into(),
            other => DetectError::Detector(other),
        };
        let mut detector = Detector::new(&self.model, self.sensitivity, SAMPLE_RATE).map_err(named)?;
        self.profile.iter().try_for_each(|profile| detector.set_profile(profile))?;
        let (mut events, mut episodes) = (Vec::new(), Vec::new());
        let (mut surroundings, mut before, mut control) = (Surroundings::default(), (None, None), Vec::new());
        let mut take = |events: &mut Vec<DetectorEvent>| {
            for event in events.drain(..) {
                surroundings.push(&event);
                match event {
                    DetectorEvent::Score(_) => {}
                    DetectorEvent::Sound(_) => control.extend(surroundings.next_control_minute()),
                    DetectorEvent::EpisodeStarted(Episode { start, .. }) => {
                        before = (surroundings.level_before(start), surroundings.sounds_before(start));
                    }
                    DetectorEvent::EpisodeEnded { episode, .. } => {
                        outlet.send(Finding::Episode { path: path.into(), episode: episode.clone() });
                        episodes.push((episode, before.0, before.1));
                    }
                }
            }
        };
        let mut silences = Silences::default();
        let mut read_all = || -> Result<Option<String>, DetectError> {
            let mut file = AudioFile::open(path)?;
            let (length, mut pushed) = (file.declared_seconds().unwrap_or(f64::INFINITY), Ok(()));
            file.stream(|chunk| {
                pushed = detector
                    .set_sample_rate(chunk.rate, &mut events)
                    .and_then(|()| detector.push(chunk.samples, &mut events));
                if pushed.is_ok() {
                    silences.push(chunk.samples, chunk.rate);
                }
                take(&mut events);
                meter.reach(chunk.seconds_read / length);
                if pushed.is_err() || outlet.is_closed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
            pushed.map_err(named)?;
            Ok(file.damage())
        };
        let outcome = read_all();
        detector.finish(&mut events);
        take(&mut events);
        let (damage, length) = (outcome?, detector.position());
        Ok(Summary { path: path.into(), length, episodes, control, silences: silences.finish(length), damage })
    }
}
