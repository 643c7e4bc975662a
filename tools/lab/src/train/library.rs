//! The training clips, and how often each is drawn. Their audio waits in a temporary file, so that memory does not grow
//! with the hours.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use heedful::SoundClass;
use heedful::model::Class;
use rand::RngExt;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rayon::prelude::*;

use super::classes::{ClassSet, class_of};
use super::{Recipe, TrainError};
use crate::augment::{self, Loudness, RATE};
use crate::corpus::{Clip, Corpus, CorpusError, Strength};
use crate::{Progress, Rng};

/// Where a sound lies in the file, as 16-bit samples.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stored {
    first_byte: u64,
    pub samples: usize,
    /// The amplitude of one step.
    unit: f32,
}

/// A clip, read.
pub(super) struct Sound<'a> {
    pub clip: &'a Clip,
    pub audio: Stored,
    pub loudness: Loudness,
    pub classes: ClassSet,
}

/// Some of the sounds, each with its chance.
pub(super) struct Urn(WeightedIndex<f32>);

impl Urn {
    /// The number of a sound in the library.
    pub fn draw(&self, rng: &mut Rng) -> usize {
        self.0.sample(rng)
    }
}

pub(super) struct Library<'a> {
    pub sounds: Vec<Sound<'a>>,
    chances: Vec<f32>,
    /// The noise of protest clips' own recordings: their pauses, and whole clips that hold no cry.
    pub pauses: Vec<Stored>,
    file: Mutex<File>,
}

impl<'a> Library<'a> {
    /// Reads `clips`, and keeps their audio in `folder` until it is dropped.
    pub fn load(
        corpus: &Corpus,
        clips: Vec<&'a Clip>,
        recipe: &Recipe,
        folder: &Path,
        progress: &dyn Progress,
    ) -> Result<Self, TrainError> {
        progress.begin("reading the corpus", clips.len() as u64);
        let no_room = |cause| TrainError::Scratch { folder: folder.into(), cause };
        let file = Mutex::new(tempfile::tempfile_in(folder).map_err(no_room)?);
        let read = |clip: &'a Clip| {
            let audio = corpus.audio(clip).map_err(CorpusError::from)?;
            progress.advance(1);
            let class = class_of(&recipe.classes, clip, &audio);
            let classes = class.map_or(ClassSet::side(clip.is_protest()), ClassSet::only);
            let stored = store(&file, &audio).map_err(no_room)?;
            // Most unchecked uploads of a cry hold only the noise of a room and a telephone's codec. A network that is
            // taught those as protest finds crying in any such recording, so they are taught as the opposite.
            if clip.strength == Strength::Weak && class == Some(SoundClass::Cry) && !augment::has_high_voice(&audio) {
                return Ok((None, Some(stored)));
            }
            let pauses = clip.is_protest().then(|| store(&file, &augment::pauses(&audio))).transpose();
            let sound = Sound { clip, loudness: Loudness::of(&audio), audio: stored, classes };
            Ok((Some(sound), pauses.map_err(no_room)?))
        };
        let (sounds, pauses): (Vec<_>, Vec<_>) = clips.into_par_iter().map(read).collect::<Result<_, TrainError>>()?;
        let sounds: Vec<Sound> = sounds.into_iter().flatten().collect();
        let pauses = pauses.into_iter().flatten().filter(|pause| pause.samples as f32 >= 0.6 * RATE).collect();
        Ok(Self { chances: chances(&sounds, recipe), sounds, pauses, file })
    }

    /// The sounds that `wanted` accepts, if there are any.
    pub fn urn(&self, wanted: impl Fn(&Clip) -> bool) -> Option<Urn> {
        let chance = |(sound, chance): (&Sound, &f32)| if wanted(sound.clip) { *chance } else { 0.0 };
        WeightedIndex::new(self.sounds.iter().zip(&self.chances).map(chance)).ok().map(Urn)
    }

    pub fn draw(&self, urn: &Urn, rng: &mut Rng) -> &Sound<'a> {
        &self.sounds[urn.draw(rng)]
    }

    /// As many of these samples as the sound has.
    pub fn read(&self, audio: Stored, samples: Range<usize>) -> Vec<f32> {
        let mut bytes = vec![0; 2 * (samples.start..samples.end.min(audio.samples)).len()];
        let mut file = self.file.lock().expect("no reader has failed");
        let sought = file.seek(SeekFrom::Start(audio.first_byte + 2 * samples.start as u64));
        sought.and_then(|_| file.read_exact(&mut bytes)).expect("only this library can reach its file");
        drop(file);
        bytes.as_chunks().0.iter().map(|sample| f32::from(i16::from_le_bytes(*sample)) * audio.unit).collect()
    }

    /// `length` samples from anywhere in a sound, repeated if it is shorter.
    pub fn looped(&self, audio: Stored, length: usize, rng: &mut Rng) -> Vec<f32> {
        let start = rng.random_range(0..=audio.samples.saturating_sub(length));
        let part = self.read(audio, start..start + length);
        let mut looped = part.repeat(length.div_ceil(part.len().max(1)));
        looped.resize(length, 0.0);
        looped
    }
}

fn store(file: &Mutex<File>, audio: &[f32]) -> io::Result<Stored> {
    let unit = audio.iter().fold(f32::EPSILON, |peak, sample| peak.max(sample.abs())) / f32::from(i16::MAX);
    let bytes: Vec<u8> = audio.iter().flat_map(|sample| ((sample / unit).round() as i16).to_le_bytes()).collect();
    let mut file = file.lock().expect("nothing panics under this lock");
    let first_byte = file.seek(SeekFrom::End(0))?;
    file.write_all(&bytes).map(|()| Stored { first_byte, samples: audio.len(), unit })
}

/// Each label with a minute of sound or more has the share that the recipe gives it. Within it, a group's chance grows
/// only with the square root of its length, so that no one speaker or recording stands for the label.
fn chances(sounds: &[Sound], recipe: &Recipe) -> Vec<f32> {
    fn kind<'a>(sound: &Sound<'a>) -> (Class, &'a str, Strength) {
        (sound.clip.class, &sound.clip.label, sound.clip.strength)
    }
    let seconds = |sound: &Sound| sound.audio.samples as f32 / RATE;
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
