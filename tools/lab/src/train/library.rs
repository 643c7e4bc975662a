//! The training clips in memory, and how often each is drawn.

use std::collections::BTreeMap;

use heedful::SoundClass;
use heedful::model::Class;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rayon::prelude::*;

use super::Recipe;
use super::classes::{ClassSet, class_of};
use crate::augment::{self, Loudness, RATE};
use crate::corpus::{Clip, Corpus, CorpusError, Split, Strength};
use crate::{Progress, Rng};

/// A clip, read.
pub(super) struct Sound<'a> {
    pub clip: &'a Clip,
    pub audio: Vec<f32>,
    pub loudness: Loudness,
    pub classes: ClassSet,
}

/// Some of the sounds, each with its chance.
pub(super) struct Urn(WeightedIndex<f32>);

pub(super) struct Library<'a> {
    sounds: Vec<Sound<'a>>,
    chances: Vec<f32>,
    /// The noise of protest clips' own recordings: their pauses, and whole clips that hold no cry.
    pub pauses: Vec<Vec<f32>>,
}

impl<'a> Library<'a> {
    /// Reads the `train` split, and no other.
    pub fn load(corpus: &'a Corpus, recipe: &Recipe, progress: &dyn Progress) -> Result<Self, CorpusError> {
        let clips = corpus.split(Split::Train)?;
        progress.begin("reading the corpus", clips.len() as u64);
        let read = |clip: &'a Clip| {
            let audio = corpus.audio(clip)?;
            progress.advance(1);
            let class = class_of(&recipe.classes, clip, &audio);
            let classes = class.map_or(ClassSet::side(clip.is_protest()), ClassSet::only);
            Ok(Sound { clip, loudness: Loudness::of(&audio), audio, classes })
        };
        let mut sounds = clips.into_par_iter().map(read).collect::<Result<Vec<_>, CorpusError>>()?;
        // Most unchecked uploads of a cry hold only the noise of a room and a telephone's codec. A network that is taught
        // those as protest finds crying in any such recording, so they are taught as the opposite.
        let is_empty = |sound: &mut Sound| {
            let weak_cry = sound.clip.strength == Strength::Weak && sound.classes == ClassSet::only(SoundClass::Cry);
            weak_cry && !augment::has_high_voice(&sound.audio)
        };
        let mut pauses: Vec<Vec<f32>> = sounds.extract_if(.., is_empty).map(|sound| sound.audio).collect();
        pauses.extend(sounds.iter().filter(|sound| sound.clip.is_protest()).map(|sound| augment::pauses(&sound.audio)));
        pauses.retain(|pause| pause.len() as f32 >= 0.6 * RATE);
        Ok(Self { chances: chances(&sounds, recipe), sounds, pauses })
    }

    /// The sounds that `wanted` accepts, if there are any.
    pub fn urn(&self, wanted: impl Fn(&Clip) -> bool) -> Option<Urn> {
        let chance = |(sound, chance): (&Sound, &f32)| if wanted(sound.clip) { *chance } else { 0.0 };
        WeightedIndex::new(self.sounds.iter().zip(&self.chances).map(chance)).ok().map(Urn)
    }

    pub fn draw(&self, urn: &Urn, rng: &mut Rng) -> &Sound<'a> {
        &self.sounds[urn.0.sample(rng)]
    }
}

/// Each label with a minute of sound or more has the share that the recipe gives it. Within it, a group's chance grows
/// only with the square root of its length, so that no one speaker or recording stands for the label.
fn chances(sounds: &[Sound], recipe: &Recipe) -> Vec<f32> {
    fn kind<'a>(sound: &Sound<'a>) -> (Class, &'a str, Strength) {
        (sound.clip.class, &sound.clip.label, sound.clip.strength)
    }
    let seconds = |sound: &Sound| sound.audio.len() as f32 / RATE;
    let mut groups = BTreeMap::new();
    for sound in sounds {
        *groups.entry((kind(sound), &sound.clip.group)).or_insert(1e-6) += seconds(sound);
    }
    let weight = |sound: &Sound| seconds(sound) / groups[&(kind(sound), &sound.clip.group)].sqrt();
    let mut kinds = BTreeMap::new();
    for sound in sounds {
        let (total_weight, total_seconds) = kinds.entry(kind(sound)).or_insert((1e-6, 0.0f32));
        *total_weight += weight(sound);
        *total_seconds += seconds(sound);
    }
    let share = |clip: &Clip| {
        let own = *recipe.shares.get(&clip.label).unwrap_or(&1.0);
        match clip.strength {
            Strength::Strong => own,
            Strength::Weak => {
                recipe.shares.get(&format!("{}/weak", clip.label)).copied().unwrap_or(own * recipe.weak_share)
            }
        }
    };
    let chance = |sound: &Sound| {
        let (total_weight, total_seconds) = kinds[&kind(sound)];
        share(sound.clip) * (total_seconds / 60.0).min(1.0).sqrt() * weight(sound) / total_weight
    };
    sounds.iter().map(chance).collect()
}
