//! The classes of sound that a model can name. The serde names are stored, so they never change.

use std::fmt;
use std::ops::Index;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// What a protest sounds like.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
pub enum ProtestKind {
    /// Voiced crying or wailing.
    Cry,
    /// A scream or a shout.
    Scream,
    /// Broken or breathy crying.
    Sob,
}

impl ProtestKind {
    /// All three, in the order of their classes.
    pub const ALL: [Self; 3] = [Self::Cry, Self::Scream, Self::Sob];

    /// Its class of sound.
    pub fn class(self) -> SoundClass {
        SoundClass::ALL[self as usize]
    }
}

/// A class of sound: a kind of protest, or something else that a home holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
pub enum SoundClass {
    /// Voiced crying or wailing.
    Cry,
    /// A scream or a shout.
    Scream,
    /// Broken or breathy crying.
    Sob,
    /// An adult's speech, also from a television.
    Speech,
    /// Children who talk or play.
    Children,
    /// Laughter, coughs and other wordless sounds of a voice.
    Laughter,
    /// Instruments and singing.
    Music,
    /// A dog.
    Dog,
    /// A cat.
    Cat,
    /// A bird, or another animal.
    Animal,
    /// A steady household sound, such as a motor or running water.
    Appliance,
    /// An alarm, a ringtone or a siren.
    Alarm,
    /// Brief household sounds, such as knocks, doors and dishes.
    Clatter,
    /// The street.
    Traffic,
    /// A quiet room.
    Quiet,
    /// None of the others.
    Other,
}

impl SoundClass {
    /// All classes, in the order of a network's outputs.
    pub const ALL: [Self; 16] = [
        Self::Cry,
        Self::Scream,
        Self::Sob,
        Self::Speech,
        Self::Children,
        Self::Laughter,
        Self::Music,
        Self::Dog,
        Self::Cat,
        Self::Animal,
        Self::Appliance,
        Self::Alarm,
        Self::Clatter,
        Self::Traffic,
        Self::Quiet,
        Self::Other,
    ];

    /// The kind of protest that it is, if it is one.
    pub fn protest_kind(self) -> Option<ProtestKind> {
        ProtestKind::ALL.get(self as usize).copied()
    }
}

impl fmt::Display for ProtestKind {
    /// Its name in files and JSON.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for SoundClass {
    /// Its name in files and JSON.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// A weight for each class: its probability, or a sum of probabilities. All are zero if the model has no classes.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ClassWeights(pub [f32; SoundClass::ALL.len()]);

impl ClassWeights {
    /// The probabilities that a network's class outputs stand for.
    pub fn softmax(outputs: &[f32]) -> Self {
        let Ok(outputs) = outputs.try_into() else { return Self::default() };
        Self(heedful_dsp::slices::softmax(outputs))
    }

    /// Adds `other`, times `factor`.
    pub fn add(&mut self, other: &Self, factor: f32) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, weight)| *sum += factor * weight);
    }

    /// The heaviest class, and its share of all the weight.
    pub fn likeliest(&self) -> Option<(SoundClass, f32)> {
        let class = self.heaviest(&SoundClass::ALL)?;
        Some((class, self[class] / self.0.iter().sum::<f32>()))
    }

    /// The heaviest kind of protest. A scream counts half, because the start of a wail sounds like one, and it is the
    /// more alarming word.
    pub fn likeliest_kind(&self) -> Option<ProtestKind> {
        let mut weights = *self;
        weights.0[SoundClass::Scream as usize] /= 2.0;
        weights.heaviest(&ProtestKind::ALL.map(ProtestKind::class))?.protest_kind()
    }

    fn heaviest(&self, classes: &[SoundClass]) -> Option<SoundClass> {
        classes.iter().copied().filter(|class| self[*class] > 0.0).max_by(|a, b| self[*a].total_cmp(&self[*b]))
    }
}

impl Index<SoundClass> for ClassWeights {
    type Output = f32;

    fn index(&self, class: SoundClass) -> &f32 {
        &self.0[class as usize]
    }
}

/// What the network made of about a second of sound: means over the steps that it scored, the louder ones counting more.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct SoundDetail {
    /// The stream time of its start.
    pub start: Duration,
    /// The stream time of its end.
    pub end: Duration,
    /// The probability of each of [`SoundClass::ALL`]. NaN if nothing was scored, or the model has no classes.
    pub classes: [f32; SoundClass::ALL.len()],
    /// The last hidden layer. NaN if nothing was scored.
    pub embedding: Vec<f32>,
}

/// What about a second of sound was.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SoundReport {
    /// The stream time of its start.
    pub start: Duration,
    /// The stream time of its end.
    pub end: Duration,
    /// Its level.
    pub level_dbfs: f32,
    /// Its main sound. `None` if the model is unsure, or does not name that class reliably.
    pub class: Option<SoundClass>,
    /// The probability that the model gives that class, or 0.
    pub probability: f32,
}
