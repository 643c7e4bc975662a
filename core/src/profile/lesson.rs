//! Lessons, as callers see them and as they are stored. The serde names are stored, so they never change.

use std::borrow::Cow;
use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::scale::Scale;
use crate::Model;
use crate::Uid;
use crate::model::Translation;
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
        if self.applies { title } else { say!("taught-unused", lesson = title) }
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
    pub fn examples_for(&self, model: &Model) -> Option<Cow<'_, [Example]>> {
        if self.model == model.hash() {
            return Some(Cow::Borrowed(&self.examples));
        }
        let translation = model.translation_from(&self.model)?;
        self.examples.iter().map(|example| example.translated(translation, model)).collect()
    }

    pub fn new(model: &Model, sound: Option<Sound>, examples: Vec<Example>) -> Self {
        Self { id: Uid::random(), taught: Timestamp::now(), sound, model: model.hash().into(), examples }
    }
}

/// A moment of sound, or a judged episode.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Example {
    pub protest: bool,
    pub source: Source,
    /// The highest window value of the sound that it is part of.
    pub peak: f32,
    pub embedding: Vec<f32>,
}

impl Example {
    pub fn episode(&self) -> Option<Uid> {
        if let Source::Episode(id) = self.source { Some(id) } else { None }
    }

    /// Whether it was taught as no protest, but is part of a sound that the model is sure of.
    pub(super) fn is_set_aside(&self, scale: &Scale) -> bool {
        !self.protest && self.peak >= scale.sure
    }

    fn translated(&self, translation: &Translation, model: &Model) -> Option<Self> {
        let (embedding, peak) = translation.apply(&self.embedding, self.peak, model.parts().network.width())?;
        Some(Self { embedding, peak, ..*self }).filter(|example| example.suits(model))
    }

    pub fn suits(&self, model: &Model) -> bool {
        self.embedding.len() == model.parts().network.width()
            && self.embedding.iter().chain([&self.peak]).all(|number| number.abs() < 1e6)
    }
}

/// An episode with a verdict.
pub(crate) struct Judged {
    pub episode: Uid,
    /// `None` for a verdict that teaches nothing.
    pub protest: Option<bool>,
    pub confidence: f32,
    pub embedding: Vec<f32>,
    /// The hash of the model that made the confidence and the embedding.
    pub model: String,
}

impl Judged {
    /// As an example for `model`, if it teaches anything.
    pub(super) fn example(self, model: &Model) -> Option<Example> {
        let translation = model.translation_from(&self.model);
        let medium = translation.map_or(model.parts().rule.thresholds.medium, |translation| translation.medium);
        // The inverse of `Rule::score`.
        let confidence = self.confidence.clamp(1e-6, 1.0 - 1e-6);
        let peak = medium + (confidence / (1.0 - confidence)).ln() / 2.0;
        let example =
            Example { protest: self.protest?, source: Source::Episode(self.episode), peak, embedding: self.embedding };
        match translation {
            Some(translation) => example.translated(translation, model),
            None => Some(example).filter(|example| example.suits(model)),
        }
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
