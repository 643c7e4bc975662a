//! What a journal holds, as plain data. The serde names are stored and exported, so they never change.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Moment, Record};
use crate::alerts::Alert;
use crate::precursor::{LevelBefore, Sounds};
use crate::sound::ProtestKind;
use crate::{Episode, Profile, Sensitivity, Uid};

/// An episode as a listener knows it so far.
#[derive(Debug, Clone, PartialEq)]
pub struct HeardEpisode {
    /// Made by the listener, so that it can name the episode before it is saved.
    pub id: Uid,
    /// When the protest began.
    pub start: Moment,
    /// From the start until protest was last heard.
    pub duration: Duration,
    /// It may still go on.
    pub open: bool,
    /// See [`Episode::confidence`].
    pub confidence: f32,
    /// How likely it is that a child here is in distress.
    pub probability: f32,
    /// See [`Episode::believed`]. Once an episode is written as believed, it stays so.
    pub believed: bool,
    /// See [`Episode::peak_level_dbfs`].
    pub peak_level_dbfs: f32,
    /// See [`Episode::kind`].
    pub kind: Option<ProtestKind>,
    /// How loud the minute before was, if any of it was heard.
    pub level_before: Option<LevelBefore>,
    /// The sounds of the two minutes before, if enough of them was heard.
    pub sounds_before: Option<Sounds>,
    /// The level of each of its seconds in dBFS, or [`i8::MIN`] where that is not known.
    pub levels: Vec<i8>,
    /// See [`Episode::embedding`].
    pub embedding: Vec<f32>,
    /// See [`Episode::inputs`].
    pub inputs: Vec<f32>,
    /// Names the model that made the embedding.
    pub model_hash: String,
}

impl HeardEpisode {
    /// A closed episode of the detector's, with nothing known of its surroundings.
    pub fn of(id: Uid, start: Moment, episode: &Episode, model_hash: &str) -> Self {
        Self {
            id,
            start,
            duration: episode.duration(),
            open: false,
            confidence: episode.confidence,
            probability: episode.probability,
            believed: episode.believed,
            peak_level_dbfs: episode.peak_level_dbfs,
            kind: episode.kind,
            level_before: None,
            sounds_before: None,
            levels: Vec::new(),
            embedding: episode.embedding.clone(),
            inputs: episode.inputs.clone(),
            model_hash: model_hash.into(),
        }
    }
}

/// An episode as the journal holds it. One that the detector missed has no confidence and no levels.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(ffi, derive(uniffi::Record), uniffi(name = "JournalEntry"))]
pub struct Entry {
    /// Names the episode in every call.
    pub id: Uid,
    /// When the protest began.
    pub start: Moment,
    /// How long it lasted. Zero for a missed episode whose length was not given.
    pub duration: Duration,
    /// Whether its end was heard.
    #[cfg_attr(ffi, uniffi(name = "ending"))]
    pub state: Ending,
    /// The highest score, from 0 to 1.
    pub confidence: Option<f32>,
    /// How likely it was that a child here was in distress. Earlier releases did not record it.
    pub probability: Option<f32>,
    /// The detector did not believe it. It is then in no incident and no figure, unless a caregiver confirms it.
    pub unsure: bool,
    /// The level of its loudest moment.
    pub peak_level_dbfs: Option<f32>,
    /// What most of it sounded like, if its model names kinds of protest.
    pub kind: Option<ProtestKind>,
    /// How loud the minute before was.
    pub level_before: Option<LevelBefore>,
    /// The home whose device recorded it.
    pub home: Uid,
    /// What the caregiver says it was. If it went on after it was dismissed, this is about the rest.
    pub verdict: Option<Verdict>,
    /// What the caregiver wrote about it and, if it is the last, about its whole incident.
    pub notes: Notes,
    /// The incident that it belongs to, which an unsure episode has only once it is confirmed.
    pub incident: Option<Uid>,
}

impl Entry {
    /// The duration, unless this is a missed episode whose length was not given.
    pub fn known_duration(&self) -> Option<Duration> {
        Some(self.duration).filter(|duration| !duration.is_zero() || self.verdict != Some(Verdict::Missed))
    }
}

/// Whether the end of an episode was heard.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(ffi, derive(uniffi::Enum))]
pub enum Ending {
    /// It is still going on.
    Open,
    /// It ended, or listening was stopped.
    Closed,
    /// The listener died meanwhile, so it ends at its last known time and may have lasted longer.
    Interrupted,
}

/// What the caregiver says an episode was.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(ffi, derive(uniffi::Enum))]
pub enum Verdict {
    /// It was this child's protest.
    Right,
    /// It was no protest.
    FalseAlarm,
    /// It was another person.
    SomeoneElse,
    /// The detector did not notice it. Only what a caregiver has added has this verdict.
    Missed,
    /// It came from a television, or was music.
    Television,
}

impl Verdict {
    /// Whether it says that this child protested.
    pub(crate) fn is_the_childs(self) -> bool {
        matches!(self, Self::Right | Self::Missed)
    }
}

/// What the caregiver wrote about an episode.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct Notes {
    /// Free text, kept exactly.
    pub text: String,
    /// Tags for what came before, such as "vacuum cleaner".
    pub before: Vec<String>,
    /// Tags for what helped, such as "headphones".
    pub helped: Vec<String>,
}

impl From<Record> for Notes {
    fn from(Record { text, before, helped, .. }: Record) -> Self {
        Self { text, before, helped }
    }
}

impl From<Notes> for Record {
    fn from(Notes { text, before, helped }: Notes) -> Self {
        Self { text, before, helped, ..Self::default() }
    }
}

/// A stretch of time that was listened to, or a gap in which a running listener could not hear.
///
/// It has one offset throughout: a listener begins a new span when the clocks or the detector change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    /// Made by the listener.
    pub id: Uid,
    /// When it began.
    pub start: Moment,
    /// How long it has lasted so far.
    pub duration: Duration,
    /// It may still go on.
    pub open: bool,
    /// Whether anything could be heard.
    pub hearing: Hearing,
    /// The [`detector_id`] of what listened.
    pub detector: Option<Uid>,
}

/// Names a model, a sensitivity and a profile's lessons together. Rates can be compared only where this is the same.
pub fn detector_id(model_hash: &str, sensitivity: Sensitivity, profile: Option<&Profile>) -> Uid {
    let lessons = profile.map(Profile::generation).unwrap_or_default();
    Uid::of(&format!("{model_hash} {} {lessons}", crate::text::serde_name(&sensitivity)))
}

/// Whether anything could be heard during a [`Span`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hearing {
    /// Sound reached the detector.
    Listened,
    /// No audio arrived.
    Stalled,
    /// No sound arrived, as from a muted microphone.
    DigitalSilence,
    /// Audio was lost, by the source or because the detector fell behind.
    Overrun,
}

/// An alert as the journal holds it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct AlertEntry {
    /// The alert, shown or held back.
    pub alert: Alert,
    /// When a caregiver first acknowledged it.
    pub acknowledged: Option<Timestamp>,
}
