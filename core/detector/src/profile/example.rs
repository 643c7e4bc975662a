//! The examples that a profile holds. The serde names are stored, so they never change.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::shift::{MOST_DROP, SURE_SOB};
use crate::episode::Inputs;
use crate::{Model, SoundClass};

/// What a caregiver says a stretch of sound was.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(
    all(feature = "uniffi", not(feature = "uniffi-listener-only")),
    derive(uniffi::Enum),
    uniffi(name = "LessonSound")
)]
pub enum Sound {
    /// This home's ordinary sound, with no protest in it.
    Home,
    /// This child's protest.
    Protest,
    /// This child's happy or self-soothing sounds, which must not alert.
    Happy,
}

/// A moment of sound, or a judged episode. An `Id` names an episode or an incident in the journal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(bound(deserialize = "Id: Deserialize<'de>"))]
pub struct Example<Id> {
    /// Whether it was taught as protest.
    pub protest: bool,
    /// Where it came from.
    pub source: Source<Id>,
    /// The highest window value of the sound that it is part of.
    pub peak: f32,
    /// The peak counts from the model's medium threshold, since a journal teaches without knowing the model.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub from_medium: bool,
    /// What it sounded like.
    pub embedding: Vec<f32>,
    /// What the decision went by. Without it the example holds in every setting.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Inputs>,
    /// The episodes of one incident together weigh as much as one lesson.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub incident: Option<Id>,
}

impl<Id: Copy> Example<Id> {
    /// An example that holds in every setting.
    pub fn new(protest: bool, source: Source<Id>, peak: f32, embedding: &[f32]) -> Self {
        // Rounding halves the file.
        let embedding = embedding.iter().map(|value| (value * 1e3).round() / 1e3).collect();
        Self { protest, source, peak, from_medium: false, embedding, inputs: None, incident: None }
    }

    /// The episode that was judged, if it comes from a verdict.
    pub fn episode(&self) -> Option<Id> {
        if let Source::Episode(id) = self.source { Some(id) } else { None }
    }

    /// Names the incident of an example of a verdict, or else its episode. Examples of a taught sound have neither.
    pub fn occasion(&self) -> Option<Id> {
        self.incident.or(self.episode())
    }

    /// Whether it was taught as no protest, but is a sob, or lies further above the threshold than any lesson lowers sound.
    pub fn is_set_aside(&self, model: &Model) -> bool {
        let rule = &model.parts().rule;
        let margin = rule.decision.zip(self.inputs).map(|(decision, inputs)| decision.margin(&inputs));
        let is_sob = || model.parts().network.classes(&self.embedding)[SoundClass::Sob] >= SURE_SOB;
        !self.protest && (margin.unwrap_or(self.peak - rule.thresholds.medium) >= MOST_DROP || is_sob())
    }

    /// Whether `model` could have made it.
    pub fn suits(&self, model: &Model) -> bool {
        self.embedding.len() == model.parts().network.width() && self.has_sound_numbers()
    }

    /// Whether all its numbers are finite and of a likely size.
    pub fn has_sound_numbers(&self) -> bool {
        self.embedding.iter().chain([&self.peak]).chain(self.inputs.iter().flatten()).all(|number| number.abs() < 1e6)
    }
}

/// Where an example came from, so that erasing can find it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source<Id> {
    /// A recording that was handed over for the purpose.
    Recording,
    /// A monitor heard it then.
    Live {
        /// When.
        time: Timestamp,
        /// The local offset then.
        utc_offset_seconds: i32,
    },
    /// A verdict on this episode.
    Episode(Id),
}
