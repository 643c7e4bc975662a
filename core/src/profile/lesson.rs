//! Lessons, as callers see them and as they are stored. The serde names are stored, so they never change.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Example, Sound};
use crate::text::say;
use crate::{Model, Uid};

/// One thing that was taught. It prints as a line for a caregiver.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct Lesson {
    /// Its name among the lessons.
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
    /// All this as a phrase.
    pub text: String,
    /// Its name in a list, in a parent's words.
    pub title: String,
}

impl fmt::Display for Lesson {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Lesson {
    /// With its text and its title worked out from the other fields.
    pub(super) fn worded(self) -> Self {
        Self { text: self.text(), title: self.title(), ..self }
    }

    fn text(&self) -> String {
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
        if self.applies { text } else { say!("lesson-not-applied", lesson = text) }
    }

    fn title(&self) -> String {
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
