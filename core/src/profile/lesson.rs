//! Lessons, as callers see them and as they are stored. The serde names are stored, so they never change.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::shift::MOST_DROP;
use crate::Model;
use crate::Uid;
use crate::episode::Inputs;
use crate::text::say;

/// What a caregiver says a stretch of sound was.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sound {
    /// This home's ordinary sound, with no protest in it.
    Home,
    /// This child's protest.
    Protest,
    /// This child's happy or self-soothing sounds, which must not alert.
    Happy,
}

/// One thing that was taught. It prints as a line for a caregiver.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Lesson {
    /// Names it in [`Profile::forget`](super::Profile::forget).
    pub id: Uid,
    /// When it was taught.
    pub taught: Timestamp,
    /// What was taught, or `None` for verdicts from the journal.
    pub sound: Option<Sound>,
    /// How many moments of sound, or judged episodes, it holds.
    pub examples: u32,
    /// How many of those were taught as no protest, but are so like it that they are not used.
    pub set_aside: u32,
    /// It does less than it would, because that would cost too much of the protest that Heedful hears.
    pub weakened: bool,
    /// `false` if it was taught with a model whose lessons do not carry over, and so does nothing.
    pub applies: bool,
}

impl fmt::Display for Lesson {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let of_sound = |key: &str| say!("lesson-of-sound", what = say!(key), count = self.examples);
        let mut text = match self.sound {
            Some(Sound::Home) => of_sound("lesson-home"),
            Some(Sound::Protest) => of_sound("lesson-protest"),
            Some(Sound::Happy) => of_sound("lesson-happy"),
            None => say!("lesson-of-verdicts", count = self.examples),
        };
        if self.set_aside > 0 {
            text = say!("lesson-set-aside", lesson = text, count = self.set_aside);
        }
        if self.weakened {
            text = say!("lesson-weakened", lesson = text);
        }
        f.write_str(&if self.applies { text } else { say!("lesson-not-applied", lesson = text) })
    }
}

impl Lesson {
    /// Its name in a list, in a parent's words.
    pub fn title(&self) -> String {
        let title = say!(match self.sound {
            Some(Sound::Home) => "taught-home",
            Some(Sound::Protest) => "taught-protest",
            Some(Sound::Happy) => "taught-happy",
            None => "taught-reviews",
        });
        match (self.applies, self.weakened || self.set_aside > 0) {
            (false, _) => say!("taught-unused", lesson = title),
            (true, true) => say!("taught-weakened", lesson = title),
            (true, false) => title,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Record {
    pub id: Uid,
    pub taught: Timestamp,
    pub sound: Option<Sound>,
    /// The hash of the model that made the embeddings.
    pub model: String,
    pub examples: Vec<Example>,
}

impl Record {
    /// Its examples as `model` would have made them: as they are, or translated. `None` if it cannot use them.
    pub fn examples_for(&self, model: &Model) -> Option<Vec<Example>> {
        let translation = if self.model == model.hash() { None } else { Some(model.translation_from(&self.model)?) };
        let medium = translation.map_or(model.parts().rule.thresholds.medium, |translation| translation.medium);
        let usable = |example: &Example| {
            let peak = example.peak + if example.from_medium { medium } else { 0.0 };
            let (embedding, peak) = match translation {
                Some(translation) => translation.apply(&example.embedding, peak, model.parts().network.width())?,
                None => (example.embedding.clone(), peak),
            };
            Some(Example { embedding, peak, from_medium: false, ..*example }).filter(|example| example.suits(model))
        };
        Some(self.examples.iter().filter_map(usable).collect::<Vec<_>>()).filter(|examples| !examples.is_empty())
    }

    pub fn new(model: &str, sound: Option<Sound>, examples: Vec<Example>) -> Self {
        Self { id: Uid::random(), taught: Timestamp::now(), sound, model: model.into(), examples }
    }
}

/// A moment of sound, or a judged episode.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Example {
    pub protest: bool,
    pub source: Source,
    /// The highest window value of the sound that it is part of.
    pub peak: f32,
    /// The peak counts from the model's medium threshold, since a journal teaches without knowing the model.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub from_medium: bool,
    pub embedding: Vec<f32>,
    /// What the decision went by. Without it the example holds in every setting.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Inputs>,
    /// The episodes of one incident together weigh as much as one lesson.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub incident: Option<Uid>,
}

impl Example {
    pub fn new(protest: bool, source: Source, peak: f32, embedding: &[f32]) -> Self {
        // Rounding halves the file.
        let embedding = embedding.iter().map(|value| (value * 1e3).round() / 1e3).collect();
        Self { protest, source, peak, from_medium: false, embedding, inputs: None, incident: None }
    }

    pub fn episode(&self) -> Option<Uid> {
        if let Source::Episode(id) = self.source { Some(id) } else { None }
    }

    /// Whether it was taught as no protest, but lies further above the threshold than any lesson lowers sound.
    pub(super) fn is_set_aside(&self, model: &Model) -> bool {
        let rule = &model.parts().rule;
        let margin = rule.decision.zip(self.inputs).map(|(decision, inputs)| decision.margin(&inputs));
        !self.protest && margin.unwrap_or(self.peak - rule.thresholds.medium) >= MOST_DROP
    }

    pub fn suits(&self, model: &Model) -> bool {
        self.embedding.len() == model.parts().network.width() && self.has_sound_numbers()
    }

    pub fn has_sound_numbers(&self) -> bool {
        self.embedding.iter().chain([&self.peak]).chain(self.inputs.iter().flatten()).all(|number| number.abs() < 1e6)
    }
}

/// Where an example came from, so that erasing can find it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    /// A recording that was handed over for the purpose.
    Recording,
    /// A monitor heard it then.
    Live { time: Timestamp, utc_offset_seconds: i32 },
    /// A verdict on this episode.
    Episode(Uid),
}
