//! Finds and measures the child's vocalizations in recordings, on all cores and in little memory.

mod picture;
mod rows;
mod speakers;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use heedful::resample::SAMPLE_RATE;
use heedful::voice::{Analyzer, Conditions, Excerpt, Segmenter, Settings, SettingsError, Survey, Vocalization};
use serde::{Deserialize, Serialize};

pub use self::picture::{PICTURE_SECONDS, picture};
pub use self::rows::{Cell, CellType, Collected, Rows, Sink, significant};
pub use self::speakers::Selection;
use self::speakers::Speakers;
use crate::annotations::{Annotations, Locator, check_length};
use crate::audio::{AudioError, AudioFile, Found};
use crate::ordered::{self, Outlet};
use crate::provenance::{Provenance, variant};
use crate::sheet::TextError;
use crate::{Meter, Progress};

/// How many vocalizations a recording may be ahead of its turn.
const AHEAD: usize = 64;
/// Borders are known to half a frame, so less than that is no overlap.
const LEAST_OVERLAP_SECONDS: f64 = heedful::voice::FRAME_SECONDS / 2.0 + 1e-9;

/// Why a recording could not be analysed.
#[derive(Debug, thiserror::Error)]
pub enum VoiceError {
    /// It could not be read.
    #[error(transparent)]
    Audio(#[from] AudioError),
    /// Its annotations could not be used.
    #[error(transparent)]
    Annotations(#[from] TextError),
    /// A setting is out of range.
    #[error(transparent)]
    Settings(#[from] SettingsError),
}

/// A recording to analyse.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Recording {
    /// Its audio or video file.
    pub path: PathBuf,
    /// Its annotations. Without them, all of its sound is taken for the child's.
    pub annotations: Option<PathBuf>,
}

impl Recording {
    /// Each of `paths`, with its annotations if there is a place for them; see [`Locator::new`].
    pub fn all(paths: Vec<PathBuf>, annotations: Option<&Path>) -> Result<Vec<Result<Self, TextError>>, TextError> {
        let locator = annotations.map(|place| Locator::new(place, &paths)).transpose()?;
        let one =
            |path: PathBuf| Ok(Self { annotations: locator.as_ref().map(|it| it.find(&path)).transpose()?, path });
        Ok(paths.into_iter().map(one).collect())
    }

    /// As [`Recording::all`], but what a list of recordings gives as their annotations comes first.
    pub fn found(found: &mut Found, annotations: Option<&Path>) -> Result<Vec<Result<Self, VoiceError>>, TextError> {
        let paths = std::mem::take(&mut found.recordings);
        let locator = annotations.map(|place| Locator::new(place, paths.iter().flatten())).transpose()?;
        let one = |(index, path): (usize, Result<PathBuf, AudioError>)| {
            let path = path?;
            let located = || locator.as_ref().map(|locator| locator.find(&path)).transpose();
            Ok(Self { annotations: found.annotations.remove(&index).map_or_else(located, Ok)?, path })
        };
        Ok(paths.into_iter().enumerate().map(one).collect())
    }

    /// As [`Recording::all`], where each must have annotations. Without a place for them, they lie beside it.
    pub fn all_annotated(paths: Vec<PathBuf>, annotations: Option<&Path>) -> Result<Vec<Self>, TextError> {
        let locator = annotations.map_or_else(|| Ok(Locator::beside(&paths)), |place| Locator::new(place, &paths))?;
        paths.into_iter().map(|path| Ok(Self { annotations: Some(locator.find(&path)?), path })).collect()
    }
}

/// For each recording: its vocalizations in order, then `Done` or `Failed`.
#[derive(Debug)]
pub enum Finding {
    /// One vocalization.
    Vocalization {
        /// Its label in the child's tier, in lower case; empty if it has none.
        kind: String,
        /// Its measures.
        measured: Vocalization,
    },
    /// The recording is at its end.
    Done(Summary),
    /// The recording cannot be analysed, or not any further.
    Failed(VoiceError),
}

/// A recording that was analysed to its end.
#[derive(Debug)]
pub struct Summary {
    /// Its number of frames.
    pub frames: usize,
    /// How many vocalizations were dropped because someone else spoke.
    pub overlapped: usize,
    /// What its user should know: that it is damaged, or why nothing was found.
    pub notes: Vec<String>,
}

impl Summary {
    /// Its notes, and how many vocalizations were dropped.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let (count, plural) = (self.overlapped, if self.overlapped == 1 { "" } else { "s" });
        let dropped =
            (count > 0).then(|| format!("dropped {count} vocalization{plural} that another speaker overlaps"));
        self.notes.iter().cloned().chain(dropped)
    }
}

/// How recordings are analysed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    /// For the sound.
    pub settings: Settings,
    /// For the annotations.
    pub selection: Selection,
    /// The one channel to read, from 1. It belongs to the recordings at hand, so a classifier does not keep it.
    #[serde(skip)]
    pub channel: Option<NonZeroU16>,
}

impl Analysis {
    /// `report` gets each recording's index, on the calling thread. An error from it stops the work.
    pub fn run<E>(
        &self,
        recordings: &[Recording],
        progress: &dyn Progress,
        mut report: impl FnMut(usize, Finding) -> Result<(), E>,
    ) -> Result<(), E> {
        progress.begin("measuring", Meter::UNITS * recordings.len() as u64);
        let work = |(index, recording), outlet: &Outlet<(usize, Finding)>| {
            let send = |finding| outlet.send((index, finding));
            let outcome = self.recording(
                recording,
                &mut Meter::new(progress),
                &|| outlet.is_closed() || progress.is_cancelled(),
                &send,
            );
            send(outcome.map_or_else(Finding::Failed, Finding::Done));
        };
        ordered::run(recordings.iter().enumerate().collect(), Some(AHEAD), work, |(index, finding)| {
            report(index, finding)
        })
    }

    /// Refuses a choice of tiers or types where there are no annotations to choose in.
    pub fn check_needs(&self, recordings: &[Recording]) -> Result<(), &'static str> {
        let bare = recordings.iter().filter(|recording| recording.annotations.is_none()).count();
        let is_needed =
            !self.selection.types.is_empty() || bare == recordings.len() && self.selection != Selection::default();
        if bare > 0 && is_needed { Err("tiers and types need --annotations") } else { Ok(()) }
    }

    /// For what `command` makes of these recordings.
    pub fn provenance(&self, command: &str, recordings: &[Recording]) -> Provenance {
        let Self { settings, selection, channel } = self;
        let annotated = match recordings.iter().filter(|recording| recording.annotations.is_some()).count() {
            0 => "none",
            count if count < recordings.len() => "some",
            _ => "all",
        };
        Provenance::new(command)
            .with("voice", variant(settings.voice))
            .with("noise_subtraction", settings.subtract_noise)
            .with_any("threshold_dbfs", settings.threshold_dbfs)
            .with_any("channel", *channel)
            .with_any("tier", &selection.tier)
            .with_any("adult_tiers", &selection.adult_tiers)
            .with_any("ignore_other_tiers", selection.ignore_other_tiers.then_some(true))
            .with_any("types", &selection.types)
            .with("annotations", annotated)
    }

    /// Whether a recording's annotations can be used, without the work of analysing it.
    pub fn check(&self, recording: &Recording) -> Result<(), TextError> {
        self.speakers(recording).map(drop)
    }

    fn speakers(&self, Recording { path, annotations }: &Recording) -> Result<Option<Speakers>, TextError> {
        annotations.as_ref().map(|annotations| self.selection.apply(&Annotations::read(annotations, path)?)).transpose()
    }

    fn recording(
        &self,
        recording: &Recording,
        meter: &mut Meter,
        is_stopped: &dyn Fn() -> bool,
        send: &dyn Fn(Finding),
    ) -> Result<Summary, VoiceError> {
        let speakers = self.speakers(recording)?;
        let open = || AudioFile::open(&recording.path).map(|file| file.with_channel(self.channel));
        let (mut file, mut survey) = (open()?, Survey::default());
        file.stream_16k_until(is_stopped, |samples| survey.push(samples))?;
        let (conditions, length, damage) = (survey.finish(), file.seconds_read(), file.damage());
        if let (Some(speakers), Some(path), None) = (&speakers, &recording.annotations, &damage) {
            check_length(path, &speakers.child, &recording.path, length)?;
        }

        let spans = speakers.as_ref().map(|speakers| speakers.child.iter().map(|i| i.seconds.clone()).collect());
        let mut segmenter = Segmenter::new(&conditions, &self.settings, spans)?;
        let threshold_dbfs = segmenter.threshold_dbfs();
        let (mut found, mut overlapped, mut samples_read, mut excerpts) = (0, 0, 0, Vec::new());
        let frames = self.measuring(&conditions, send, |measure| {
            let mut take = |excerpts: &mut Vec<Excerpt>| {
                for excerpt in excerpts.drain(..) {
                    match &speakers {
                        Some(speakers)
                            if speakers.others.overlap_seconds(&excerpt.seconds()) > LEAST_OVERLAP_SECONDS =>
                        {
                            overlapped += 1;
                        }
                        _ => {
                            found += 1;
                            let kind = speakers.as_ref().map(|speakers| speakers.child[excerpt.span].label.clone());
                            measure(kind.unwrap_or_default(), excerpt);
                        }
                    }
                }
            };
            open()?.stream_16k_until(is_stopped, |samples| {
                segmenter.push(samples, &mut excerpts);
                take(&mut excerpts);
                samples_read += samples.len();
                meter.reach(samples_read as f64 / f64::from(SAMPLE_RATE) / length);
            })?;
            let frames = segmenter.finish(&mut excerpts);
            take(&mut excerpts);
            Ok::<usize, AudioError>(frames)
        })?;

        let nothing = match &speakers {
            _ if found + overlapped > 0 => None,
            Some(Speakers { child, types, .. }) if child.is_empty() && !types.is_empty() => {
                Some(format!("it has none of the chosen types, only {}", types.join(", ")))
            }
            Some(speakers) if speakers.child.is_empty() => Some("its annotations mark nothing as the child's".into()),
            _ => Some(format!("no vocalization rises above the threshold of {threshold_dbfs:.0} dBFS")),
        };
        let unused = speakers.and_then(|speakers| speakers.note);
        Ok(Summary { frames, overlapped, notes: [damage, unused, nothing].into_iter().flatten().collect() })
    }

    /// Gives `cut` a function that has each excerpt measured on any core, and sent in its order.
    fn measuring<T>(
        &self,
        conditions: &Conditions,
        send: &dyn Fn(Finding),
        cut: impl FnOnce(&mut dyn FnMut(String, Excerpt)) -> T,
    ) -> T {
        let idle = &Mutex::new(Vec::new());
        let idle = move || idle.lock().expect("nothing panics under this lock");
        rayon::in_place_scope(|scope| {
            let mut pending = VecDeque::new();
            let outcome = cut(&mut |kind, excerpt| {
                let (done, result) = crossbeam_channel::bounded(1);
                scope.spawn(move |_| {
                    let analyzer = idle().pop();
                    let mut analyzer =
                        analyzer.unwrap_or_else(|| Analyzer::new(self.settings.voice, conditions.bandwidth_hz));
                    let _ = done.send(Finding::Vocalization { kind, measured: analyzer.measure(&excerpt) });
                    idle().push(analyzer);
                });
                pending.push_back(result);
                let excess = pending.len().saturating_sub(4 * rayon::current_num_threads());
                pending.drain(..excess).flatten().for_each(send);
            });
            pending.into_iter().flatten().for_each(send);
            outcome
        })
    }
}
