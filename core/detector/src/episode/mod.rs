//! Episodes: stretches of verbal protest, decided from the scores of both models.
//!
//! Every time here is stream time, counted in samples from the first one pushed, gaps included.

mod context;
mod decision;
mod rule;
#[cfg(test)]
mod tests;
mod tracker;
mod voice;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::decision::{Decision, Input, Inputs};
pub use self::rule::{Pooling, Rule, Sparse, Thresholds};
pub use self::tracker::Tracker;
pub(crate) use self::voice::Voice;
use crate::sound::{ClassWeights, ProtestKind, SoundReport};

/// Frames in a step, the unit in which sound is scored.
pub const STEP_FRAMES: usize = 4;
/// The length of a step.
pub const STEP: Duration = Duration::from_millis(40);
/// Both models' log-odds lie within plus and minus this.
pub const LOGIT_LIMIT: f32 = 8.0;

/// Episodes less than this far apart are one incident.
pub const INCIDENT_GAP: Duration = Duration::from_secs(120);

/// Moves the log-odds of distress by what a sound and its setting are like. A profile gives one.
///
/// What it takes off the decision, it also takes off the value that starts an unsure episode. Under a rule with no
/// decision it moves only the value.
pub trait Adjustment: std::fmt::Debug + Send + Sync {
    /// The most by which it raises anything.
    fn most_lift(&self) -> f32;
    /// How much fainter than usual a sound may be and still be put to the decision.
    fn reach(&self) -> f32;
    /// What to add. Without the decision's `inputs`, only the lessons that hold in every setting count.
    fn shift(&self, embedding: &[f32], inputs: Option<&Inputs>) -> f32;
}

/// The probability that log-odds stand for.
pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

/// The log-odds of a probability.
pub fn logit_of(probability: f32) -> f32 {
    (probability / (1.0 - probability)).ln()
}

/// What the models made of one step.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Evidence {
    /// The network's log-odds of protest.
    pub cnn: f32,
    /// The mixtures' log-odds of protest.
    pub gmm: f32,
    /// The step's level.
    pub level_dbfs: f32,
    /// The network's probability of each class of sound. All are zero if it has scored nothing near this step.
    pub classes: ClassWeights,
}

impl Evidence {
    /// Takes the mean of the network's part of this and of `other`.
    pub(crate) fn average(&mut self, other: &Self) {
        self.cnn = self.cnn.midpoint(other.cnn);
        self.classes.0.iter_mut().zip(other.classes.0).for_each(|(own, other)| *own = own.midpoint(other));
    }
}

/// The state of things after one step, for meters and plots.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Score {
    /// The end of the step.
    pub at: Duration,
    /// The step's level.
    pub level_dbfs: f32,
    /// The network's probability of protest.
    pub cnn: f32,
    /// The mixtures' probability of protest, or nearly 0 in a still room, where they do not run.
    pub gmm: f32,
    /// Both together over the last moments, from 0 to 1. At medium sensitivity 0.5 always starts an episode.
    pub score: f32,
    /// Whether this step counts as protest in an open episode.
    pub protest: bool,
    /// The open episode's [`Episode::probability`] so far, or 0.
    pub probability: f32,
    /// Whether there is an open episode that is [believed](Episode::believed).
    pub believed: bool,
    /// The open episode's [`Episode::kind`] so far.
    pub kind: Option<ProtestKind>,
}

/// What a detector reports, in the order of stream time.
#[derive(Debug, Clone, PartialEq)]
pub enum DetectorEvent {
    /// Another 40 ms have been scored.
    Score(Score),
    /// About another second has been classed.
    Sound(SoundReport),
    /// An episode has begun.
    EpisodeStarted(Episode),
    /// The open episode is over. Every start is followed by one of these.
    EpisodeEnded {
        /// The whole episode.
        episode: Episode,
        /// When the end was decided.
        at: Duration,
    },
}

impl DetectorEvent {
    /// The whole episode, if this is its end.
    pub fn into_ended(self) -> Option<Episode> {
        if let Self::EpisodeEnded { episode, .. } = self { Some(episode) } else { None }
    }
}

/// One stretch of crying, screaming or shouting. Cries a breath apart belong to the same episode.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
pub struct Episode {
    /// When the protest began.
    pub start: Duration,
    /// When protest was last heard. While the episode is open this still grows.
    pub end: Duration,
    /// When the start was decided. It is never before `start`.
    pub announced: Duration,
    /// The highest score so far. It ranks episodes; it is not a calibrated probability.
    pub confidence: f32,
    /// The level of the loudest 40 ms of protest so far.
    pub peak_level_dbfs: f32,
    /// What most of the protest so far sounded like. `None` if the model has no classes of sound.
    #[cfg_attr(feature = "uniffi", uniffi(default = None))]
    pub kind: Option<ProtestKind>,
    /// How probable it is that a child here is in distress, at the highest so far. It goes by the sound, by how loud
    /// that is for this microphone, and by what came before.
    #[cfg_attr(feature = "uniffi", uniffi(default = 0.0))]
    pub probability: f32,
    /// Whether that has reached what the sensitivity asks. Only then does the episode alert, and count in the record.
    #[cfg_attr(feature = "uniffi", uniffi(default = false))]
    pub believed: bool,
    /// The network's last hidden layer, averaged over the seconds of protest up to the most probable moment so far. It has
    /// meaning only for the same model.
    #[cfg_attr(feature = "uniffi", uniffi(default = []))]
    pub embedding: Vec<f32>,
    /// What the decision went by at that moment, such as the loudness and whether a programme was on.
    #[cfg_attr(feature = "uniffi", uniffi(default = []))]
    pub inputs: Vec<f32>,
}

impl Episode {
    /// The time from `start` to `end`.
    pub fn duration(&self) -> Duration {
        self.end.saturating_sub(self.start)
    }
}

/// How readily an episode starts, and is believed. Each model carries the thresholds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
pub enum Sensitivity {
    /// Fewer false alarms, more misses.
    Low,
    /// The default balance.
    #[default]
    Medium,
    /// Fewer misses, more false alarms.
    High,
}
