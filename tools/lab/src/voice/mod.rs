//! Finds and measures the child's vocalizations in recordings, on all cores and in little memory.

mod cut;
mod hours;
mod picture;
mod plan;
mod rows;
mod speakers;
#[cfg(test)]
mod tests;
mod types;

use std::collections::VecDeque;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use heedful::DetectorError;
use heedful::voice::{Analyzer, Excerpt, Settings, SettingsError, Vocalization, Voice};
use serde::{Deserialize, Serialize};

use self::cut::Surveyed;
pub use self::picture::{PICTURE_SECONDS, picture};
pub use self::plan::{Done, Job, Plan};
pub use self::rows::{Cell, CellType, Collected, Rows, Sink, significant};
pub use self::speakers::Selection;
use self::speakers::Speakers;
pub use self::types::{ByType, Typed, VoiceType};
use crate::annotations::{Annotations, Locator};
use crate::audio::{AudioError, Found};
use crate::ordered::{self, Outlet};
use crate::provenance::{Provenance, variant};
use crate::sheet::TextError;
use crate::{Meter, Progress};

/// How many vocalizations a recording may be ahead of its turn.
const AHEAD: usize = 64;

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
    /// Its crying could not be sought.
    #[error(transparent)]
    Detector(#[from] DetectorError),
}

/// A recording to analyse.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recording {
    /// Its audio or video file.
    pub path: PathBuf,
    /// Its annotations. Without them, only what sounds like a child is measured.
    pub annotations: Option<PathBuf>,
    /// Whether its list says that only the child is heard in it, so that all of its sound is measured.
    pub child_only: bool,
}

impl Recording {
    /// One of which nothing is known.
    pub fn new(path: PathBuf) -> Self {
        Self { path, annotations: None, child_only: false }
    }

    /// Each of `paths`, with its annotations if there is a place for them; see [`Locator::new`].
    pub fn all(paths: Vec<PathBuf>, annotations: Option<&Path>) -> Result<Vec<Result<Self, TextError>>, TextError> {
        let locator = annotations.map(|place| Locator::new(place, &paths)).transpose()?;
        let one = |path: PathBuf| {
            Ok(Self { annotations: locator.as_ref().map(|it| it.find(&path)).transpose()?, ..Self::new(path) })
        };
        Ok(paths.into_iter().map(one).collect())
    }

    /// As [`Recording::all`], but what a list of recordings gives as their annotations comes first.
    pub fn found(found: &mut Found, annotations: Option<&Path>) -> Result<Vec<Result<Self, VoiceError>>, TextError> {
        let paths = std::mem::take(&mut found.recordings);
        let locator = annotations.map(|place| Locator::new(place, paths.iter().flatten())).transpose()?;
        let one = |(index, path): (usize, Result<PathBuf, AudioError>)| {
            let path = path?;
            let located = || locator.as_ref().map(|locator| locator.find(&path)).transpose();
            let listed = found.annotations.remove(&index);
            Ok(Self { child_only: listed == Some(None), annotations: listed.map_or_else(located, Ok)?, path })
        };
        Ok(paths.into_iter().enumerate().map(one).collect())
    }

    /// As [`Recording::all`], where each must have annotations. Without a place for them, they lie beside it.
    pub fn all_annotated(paths: Vec<PathBuf>, annotations: Option<&Path>) -> Result<Vec<Self>, TextError> {
        let locator = annotations.map_or_else(|| Ok(Locator::beside(&paths)), |place| Locator::new(place, &paths))?;
        paths.into_iter().map(|path| Ok(Self { annotations: Some(locator.find(&path)?), ..Self::new(path) })).collect()
    }
}

/// For each recording: its vocalizations in order, then `Done` or `Failed`.
#[derive(Debug)]
pub enum Finding {
    /// One vocalization.
    Vocalization {
        /// Its label in the child's tier, in lower case; empty if it has none.
        kind: String,
        /// Whose voice it sounds like.
        typed: Typed,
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
    /// What its user should know: that it is damaged, what was left out, or why nothing was found.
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
    /// Whether all sound is measured in recordings without annotations, and not only what sounds like a child.
    #[serde(default)]
    pub all_voices: bool,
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
            let mut send = |finding| outlet.send((index, finding));
            let outcome = self.recording(
                recording,
                &mut Meter::new(progress),
                &|| outlet.is_closed() || progress.is_cancelled(),
                &mut send,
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
        let Self { settings, selection, channel, .. } = self;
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
            .with_any("voice_types", recordings.iter().any(|it| self.goes_by_type(it)).then(VoiceType::model_hash))
    }

    /// Whether only what sounds like a child is measured in it.
    fn goes_by_type(&self, recording: &Recording) -> bool {
        let is_known = recording.annotations.is_some() || recording.child_only;
        !is_known && !self.all_voices && self.settings.voice != Voice::Adult
    }

    /// Whether a recording's annotations can be used, without the work of analysing it.
    pub fn check(&self, recording: &Recording) -> Result<(), TextError> {
        self.speakers(recording).map(drop)
    }

    fn speakers(&self, Recording { path, annotations, .. }: &Recording) -> Result<Option<Speakers>, TextError> {
        annotations.as_ref().map(|annotations| self.selection.apply(&Annotations::read(annotations, path)?)).transpose()
    }

    fn recording(
        &self,
        recording: &Recording,
        meter: &mut Meter,
        is_stopped: &dyn Fn() -> bool,
        send: &mut dyn FnMut(Finding),
    ) -> Result<Summary, VoiceError> {
        let (surveyed, mut left_out) = (Surveyed::new(self, recording, is_stopped)?, ByType::<(usize, f64)>::default());
        let mut summary = self.measuring(surveyed.conditions.bandwidth_hz, send, |measure| {
            let take = |kind, excerpt: Excerpt, typed: Typed| {
                if typed.voice == VoiceType::Child || !self.goes_by_type(recording) {
                    return measure(kind, excerpt, typed);
                }
                let (count, seconds) = &mut left_out[typed.voice as usize];
                (*count, *seconds) = (*count + 1, *seconds + excerpt.seconds().end - excerpt.seconds().start);
            };
            surveyed.cut(meter, |_| (), take)
        })?;
        let kinds = ["", "an adult", "media", "no voice"].iter().zip(left_out).filter(|(_, (count, _))| *count > 0);
        let kinds: Vec<_> =
            kinds.map(|(name, (count, seconds))| format!("{count} as {name} ({seconds:.1} s)")).collect();
        let note = format!("left out sounds that are unlike a child's: {}; --all-voices keeps them", kinds.join(", "));
        summary.notes.extend((!kinds.is_empty()).then_some(note));
        Ok(summary)
    }

    /// Gives `cut` a function that has each excerpt measured on any core, and sent in its order.
    fn measuring<T>(
        &self,
        bandwidth_hz: f32,
        send: &mut dyn FnMut(Finding),
        cut: impl FnOnce(&mut dyn FnMut(String, Excerpt, Typed)) -> T,
    ) -> T {
        let idle = &Mutex::new(Vec::new());
        let idle = move || idle.lock().expect("nothing panics under this lock");
        rayon::in_place_scope(|scope| {
            let mut pending = VecDeque::new();
            let outcome = cut(&mut |kind, excerpt, typed| {
                let (done, result) = crossbeam_channel::bounded(1);
                scope.spawn(move |_| {
                    let analyzer = idle().pop();
                    let mut analyzer = analyzer.unwrap_or_else(|| Analyzer::new(self.settings.voice, bandwidth_hz));
                    let _ = done.send(Finding::Vocalization { kind, typed, measured: analyzer.measure(&excerpt) });
                    idle().push(analyzer);
                });
                pending.push_back(result);
                let excess = pending.len().saturating_sub(4 * rayon::current_num_threads());
                pending.drain(..excess).flatten().for_each(&mut *send);
            });
            pending.into_iter().flatten().for_each(send);
            outcome
        })
    }
}
