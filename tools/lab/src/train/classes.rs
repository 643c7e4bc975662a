//! From a corpus's labels to the classes of sound that the network names.

use std::collections::BTreeMap;

use heedful::SoundClass;

use crate::augment::{Loudness, RATE};
use crate::corpus::Clip;

/// A household sound is an appliance's if it is loud for this long, and for this share of its clip.
const STEADY_SECONDS: f32 = 1.5;
const STEADY_SHARE: f32 = 0.85;

/// The classes that a sound may be of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct ClassSet([bool; SoundClass::ALL.len()]);

impl ClassSet {
    pub fn only(class: SoundClass) -> Self {
        Self(SoundClass::ALL.map(|other| other == class))
    }

    /// Any kind of protest, or any other sound.
    pub fn side(protest: bool) -> Self {
        Self(SoundClass::ALL.map(|class| class.protest_kind().is_some() == protest))
    }

    pub fn iter(self) -> impl Iterator<Item = SoundClass> {
        SoundClass::ALL.into_iter().filter(move |class| self.0[*class as usize])
    }
}

/// A clip's class, if `classes` gives its label one that agrees on whether it is protest.
///
/// Corpora do not tell appliances from clatter, so a clip of either is classed by how steady its sound is.
pub fn class_of(classes: &BTreeMap<String, SoundClass>, clip: &Clip, audio: &[f32]) -> Option<SoundClass> {
    let class = *classes.get(&clip.label).filter(|class| class.protest_kind().is_some() == clip.is_protest())?;
    if !matches!(class, SoundClass::Appliance | SoundClass::Clatter) {
        return Some(class);
    }
    let loud_seconds = Loudness::of(audio).seconds();
    let steady = loud_seconds >= STEADY_SECONDS.max(STEADY_SHARE * audio.len() as f32 / RATE);
    Some(if steady { SoundClass::Appliance } else { SoundClass::Clatter })
}
