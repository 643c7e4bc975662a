//! Makes training examples: a few seconds of one clip, in another voice, room and microphone, over other sound.
//!
//! Protest and other sound go through the same changes, so that no trace of a change tells them apart.

use std::ops::Range;

use heedful::SoundClass;
use heedful::episode::STEP_FRAMES;
use heedful::features::{Frame, FrontEnd, GMM_FEATURES, MAX_BANDS, NetworkInput, OVERLAP, OffsetFilter};
use heedful::model::Class;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::classes::ClassSet;
use super::library::{Library, Sound, Urn};
use super::{Levels, Made, Recipe, WarpRanges};
use crate::augment::{self, Channel, Filter, Loudness, RATE, STEP_SAMPLES, Warp, gain, log_uniform};
use crate::corpus::{CorpusError, Split, Strength};
use crate::{Rng, seeded};

/// The names of made-up sounds in a recipe's margins and classes.
const MADE_PROGRAMME: &str = "made_programme";
const MADE_SCREAM: &str = "made_scream";
const MADE_SOB: &str = "made_sob";
/// Makes a scream of a cry: an octave or more higher, no faster, and through a tract no shorter.
const RAISED: WarpRanges = WarpRanges { pitch: [1.5, 3.2], formants: [0.7, 1.15], tempo: [0.6, 1.1] };
/// An older child's lungs hold a wail for seconds.
const HELD: WarpRanges = WarpRanges { pitch: [0.7, 1.3], formants: [0.68, 1.0], tempo: [0.28, 0.55] };
/// The voices of sobs: a baby's lowered to a child's or a woman's, and others drawn out.
const LOWERED: WarpRanges = WarpRanges { pitch: [0.5, 1.05], formants: [0.55, 0.85], tempo: [0.5, 1.0] };
const SLOWED: WarpRanges = WarpRanges { pitch: [0.6, 1.2], formants: [0.85, 1.2], tempo: [0.45, 0.9] };
const SIGHED: WarpRanges = WarpRanges { pitch: [0.9, 1.8], formants: [0.85, 1.2], tempo: [0.45, 1.0] };
/// As wide as the warps of the cries whose recordings they come from.
const PAUSES: WarpRanges = WarpRanges { pitch: [0.7, 1.25], formants: [0.68, 1.08], tempo: [0.6, 1.2] };
/// How long a room rings after a sound.
const ECHO_STEPS: usize = 10;

/// A loud moment of one of the library's sounds: the sound's number, and the sample.
pub(super) type Place = [u32; 2];

/// One example.
pub(super) struct Crop {
    pub frames: Vec<Frame>,
    /// For each step, whether the clip itself is loud in it.
    pub loud: Vec<bool>,
    /// The steps that the clip covers. Outside them there is only background.
    pub span: Range<usize>,
    /// The strength of the label, if it is protest.
    pub protest: Option<Strength>,
    /// For each step, the class of its main sound, where that is known.
    pub classes: Vec<Option<ClassSet>>,
    /// How much higher than other protest it must score, in log-odds.
    pub margin: f32,
    /// Where its sound was found, if it was drawn by the recipe's shares alone.
    pub place: Option<Place>,
}

/// A crop before the front end.
pub(super) struct Scene {
    pub audio: Vec<f32>,
    crop: Crop,
}

/// A sound and its labels, before it is placed in a scene.
struct Source {
    audio: Vec<f32>,
    /// The level of its loud parts.
    rms: f32,
    protest: Option<Strength>,
    classes: ClassSet,
    margin: f32,
}

pub(super) struct CropMaker<'a> {
    pub library: &'a Library<'a>,
    recipe: &'a Recipe,
    channel: Channel,
    protest: Urn,
    cries: Urn,
    other: Urn,
    voices: Option<Urn>,
    talk: Option<Urn>,
    music: Option<Urn>,
    background: Option<Urn>,
}

impl<'a> CropMaker<'a> {
    pub fn new(library: &'a Library, recipe: &'a Recipe, rooms: &[Vec<f32>]) -> Result<Self, CorpusError> {
        let lacks =
            |what: &str| CorpusError::Lacks { what: format!("{what} that the recipe draws"), split: Split::Train };
        let made = (0..recipe.made.rooms).map(|index| augment::room(&mut seeded(recipe.seed, "room", index as u64)));
        let rooms: Vec<Vec<f32>> = rooms.iter().cloned().chain(made).collect();
        Ok(Self {
            library,
            recipe,
            channel: Channel::new(recipe.crop_steps * STEP_SAMPLES, &rooms),
            protest: library.urn(|clip| clip.is_protest()).ok_or_else(|| lacks("protest"))?,
            cries: (library.urn(|clip| clip.is_protest() && recipe.classes.get(&clip.label) == Some(&SoundClass::Cry)))
                .or_else(|| library.urn(|clip| clip.is_protest()))
                .ok_or_else(|| lacks("protest"))?,
            other: library.urn(|clip| !clip.is_protest()).ok_or_else(|| lacks("other sound"))?,
            voices: library.urn(|clip| clip.class == Class::EmotionalSpeech),
            talk: library.urn(|clip| matches!(clip.class, Class::Speech | Class::EmotionalSpeech)),
            music: library.urn(|clip| clip.class == Class::Music),
            background: library
                .urn(|clip| !clip.is_protest() && recipe.background_labels.contains(&clip.label))
                .or_else(|| library.urn(|clip| clip.class == Class::Noise)),
        })
    }

    fn length(&self) -> usize {
        self.recipe.crop_steps * STEP_SAMPLES
    }

    /// A scene of any kind, by the recipe's shares. Some of those that are not protest are of the `hard` places.
    pub fn any(&self, hard: &[Place], rng: &mut Rng) -> Scene {
        let Made { tones, meows, sighs, pauses, babble, programmes, screams, raised_cries, held_cries, sobs, .. } =
            self.recipe.made;
        let (protest, mut draw) = (rng.random::<f32>() < self.recipe.protest_share, rng.random::<f32>());
        let mut drawn = |share: f32| {
            draw -= share;
            draw < 0.0
        };
        let made = |audio: Vec<f32>, class: SoundClass, name: &str| Source {
            rms: Loudness::of(&audio).rms,
            audio,
            protest: protest.then_some(Strength::Strong),
            classes: ClassSet::only(class),
            margin: self.recipe.margin(name),
        };
        let remade = |urn: &Urn, ranges: &WarpRanges, rng: &mut Rng| {
            self.warped(self.place(urn, rng), full_warp(ranges, rng), rng)
        };
        let source = match protest {
            true if drawn(screams) => made(augment::screams(rng), SoundClass::Scream, MADE_SCREAM),
            true if drawn(raised_cries) => Source {
                classes: ClassSet::side(true),
                margin: self.recipe.margin(MADE_SCREAM),
                ..remade(&self.cries, &RAISED, rng)
            },
            true if drawn(held_cries) => remade(&self.cries, &HELD, rng),
            true if drawn(sobs) => {
                let place = self.place(&self.protest, rng);
                let ranges =
                    if self.sound(place).classes == ClassSet::only(SoundClass::Cry) { LOWERED } else { SLOWED };
                let voice = self.warped(place, full_warp(&ranges, rng), rng).audio;
                made(augment::sobs(&voice, self.length(), rng), SoundClass::Sob, MADE_SOB)
            }
            false if drawn(tones) => made(augment::tones(self.length(), rng), SoundClass::Alarm, ""),
            false if drawn(meows) => made(augment::meows(rng), SoundClass::Cat, ""),
            false if drawn(babble) => made(augment::babble(rng), SoundClass::Children, ""),
            false if drawn(sighs) => {
                let voice = remade(self.voices.as_ref().unwrap_or(&self.other), &SIGHED, rng).audio;
                made(augment::sighs(&voice, self.length(), rng), SoundClass::Laughter, "")
            }
            // Other sound is drawn out too, so that the traces of stretching say nothing.
            false if drawn(held_cries / 5.0) => remade(&self.other, &HELD, rng),
            false if !self.library.pauses.is_empty() && drawn(pauses) => {
                let pause = self.library.pauses[rng.random_range(0..self.library.pauses.len())];
                let warp = draw_warp(&PAUSES, rng);
                let audio = warp.apply(&self.library.looped(pause, (self.length() as f32 * warp.tempo) as usize, rng));
                Source { classes: ClassSet::side(false), ..made(audio, SoundClass::Other, "") }
            }
            false if drawn(programmes) => self.programme(rng),
            false if !hard.is_empty() && drawn(self.recipe.hard_share) => {
                self.natural(hard[rng.random_range(0..hard.len())], rng)
            }
            _ => return self.of(if protest { &self.protest } else { &self.other }, rng),
        };
        self.stage(&source, rng)
    }

    /// A scene of one of the urn's sounds.
    pub fn of(&self, urn: &Urn, rng: &mut Rng) -> Scene {
        let place = self.place(urn, rng);
        let mut scene = self.stage(&self.natural(place, rng), rng);
        scene.crop.place = Some(place);
        scene
    }

    fn place(&self, urn: &Urn, rng: &mut Rng) -> Place {
        let sound = urn.draw(rng);
        [sound, self.library.sounds[sound].loudness.moments.choose(rng).copied().unwrap_or(0)].map(|part| part as u32)
    }

    fn sound(&self, [sound, _]: Place) -> &Sound<'a> {
        &self.library.sounds[sound as usize]
    }

    /// In another voice of its own kind.
    fn natural(&self, place: Place, rng: &mut Rng) -> Source {
        let ranges = self.recipe.warp_ranges(self.sound(place).clip);
        let source = self.warped(place, ranges.map_or(Warp::speed(1.0), |ranges| draw_warp(&ranges, rng)), rng);
        if !rng.random_bool(self.recipe.chances.breath) {
            return source;
        }
        source.changed(|audio| augment::breathy(audio, rng.random_range(0.1..0.7), rng))
    }

    /// A voice over music, and over laughter, an effect or a second voice, squeezed as a broadcast is. It has the voice's
    /// class, unless the recipe gives it one.
    fn programme(&self, rng: &mut Rng) -> Source {
        let mut voice = self.natural(self.place(self.talk.as_ref().unwrap_or(&self.other), rng), rng);
        voice.audio.resize(self.length(), 0.0);
        for urn in self.music.iter().chain([&self.other]) {
            if rng.random_bool(0.6) {
                let bed = self.library.looped(self.library.draw(urn, rng).audio, self.length(), rng);
                let factor = gain(rng.random_range(-18.0..-3.0)) * voice.rms / Loudness::of(&bed).rms;
                augment::add(&mut voice.audio, &bed, factor);
            }
        }
        let threshold = voice.rms * gain(rng.random_range(-20.0..-5.0));
        augment::compress(&mut voice.audio, threshold, rng.random_range(2.0..8.0), log_uniform(rng, [0.05, 0.4]));
        let classes = self.recipe.classes.get(MADE_PROGRAMME).map_or(voice.classes, |class| ClassSet::only(*class));
        Source { rms: Loudness::of(&voice.audio).rms, classes, ..voice }
    }

    /// Up to a crop's length of sound, with `place` in its first half.
    fn warped(&self, place: Place, warp: Warp, rng: &mut Rng) -> Source {
        let (sound, length) = (self.sound(place), (self.length() as f32 * warp.tempo) as usize);
        let start = (place[1] as usize).saturating_sub(rng.random_range(0..length / 2));
        // Not the last instants of a clip alone, which say too little.
        let start = start.min(sound.audio.samples.saturating_sub((1.5 * RATE) as usize));
        let source = Source {
            audio: self.library.read(sound.audio, start..start + length),
            rms: sound.loudness.rms,
            protest: sound.clip.is_protest().then_some(sound.clip.strength),
            classes: sound.classes,
            margin: self.recipe.margin(&sound.clip.label),
        };
        source.changed(|audio| warp.apply(audio))
    }

    /// Places a sound in a room and over other sound, and records it.
    fn stage(&self, source: &Source, rng: &mut Rng) -> Scene {
        let (length, sound) = (self.length(), &source.audio);
        let latest = length.saturating_sub(sound.len()).max(if rng.random_bool(0.5) { length * 2 / 5 } else { 0 });
        let start = rng.random_range(0..=latest);
        let mut audio = vec![0.0; length];
        augment::add(&mut audio[start..], sound, 1.0 / source.rms);
        let loud = augment::loud_steps(&audio, 1.0);
        let span = start / STEP_SAMPLES..(start + sound.len()).min(length).div_ceil(STEP_SAMPLES);

        self.travel(&mut audio, rng);
        let (mut classes, below_db) = self.add_background(&mut audio, rng);
        self.record(&mut audio, rng);
        // Under a louder background, other sound is not the main sound. Protest is always to be named.
        let own = if below_db > 2.0 || source.protest.is_some() { source.classes } else { ClassSet::side(false) };
        for (step, classes) in classes.iter_mut().enumerate().skip(span.start).take(span.len() + ECHO_STEPS) {
            *classes = loud[step].then_some(own);
        }
        let Source { protest, margin, .. } = *source;
        Scene { audio, crop: Crop { frames: Vec::new(), loud, span, protest, classes, margin, place: None } }
    }

    /// From the source to the microphone. The sound comes out with its loud parts at a level of 1.
    fn travel(&self, audio: &mut [f32], rng: &mut Rng) {
        let chances = &self.recipe.chances;
        if rng.random_bool(chances.saturation) {
            augment::saturate(audio, log_uniform(rng, [0.4, 2.0]));
        }
        let coloured = f32::from(rng.random_bool(chances.colour));
        let (colour, tilt) = (coloured * rng.random_range(0.0..9.0), coloured * rng.random_range(-2.0..2.0));
        let mut filter = Filter {
            room: self.room(rng),
            colour_db: std::array::from_fn(|octave| tilt * octave as f32 + colour * rng.random_range(-1.0..1.0)),
            // Most of the cries stop at 4 kHz, so other sound must often do so too.
            bandwidth_hz: rng.random_bool(chances.bandwidth).then(|| log_uniform(rng, [2_800.0, 5_000.0])),
        };
        if rng.random_bool(chances.wall) {
            filter = filter.behind_a_wall(rng);
        } else if rng.random_bool(chances.loudspeaker) {
            filter = filter.from_a_loudspeaker(rng);
        }
        self.channel.apply(audio, &filter);
        augment::scale(audio, 1.0 / Loudness::of(audio).rms);
    }

    fn room(&self, rng: &mut Rng) -> Option<(usize, f32)> {
        let rooms = self.channel.rooms();
        (rooms > 0 && rng.random_bool(self.recipe.chances.room))
            .then(|| (rng.random_range(0..rooms), rng.random_range(0.3..1.8f32).min(1.0)))
    }

    /// Returns the class of the background in each step, where that is known, and how far below the sound it is.
    fn add_background(&self, audio: &mut [f32], rng: &mut Rng) -> (Vec<Option<ClassSet>>, f32) {
        let (mut background, classes) = match &self.background {
            _ if rng.random_bool(self.recipe.chances.machine) => {
                (augment::machine(audio.len(), rng), ClassSet::only(SoundClass::Appliance))
            }
            Some(urn) if rng.random_bool(self.recipe.chances.background) => {
                let sound = self.library.draw(urn, rng);
                (self.library.looped(sound.audio, audio.len(), rng), sound.classes)
            }
            _ => return (vec![Some(ClassSet::only(SoundClass::Quiet)); self.recipe.crop_steps], f32::MAX),
        };
        if let Some(room) = self.room(rng).filter(|_| rng.random_bool(0.6)) {
            self.channel.apply(&mut background, &Filter { room: Some(room), ..Filter::default() });
        }
        let [least_db, most_db] = self.recipe.levels.background_below_db;
        let below_db = least_db + (most_db - least_db) * rng.random::<f32>().powf(1.5);
        let rms = Loudness::of(&background).rms;
        augment::add(audio, &background, gain(-below_db) / rms);
        // A fainter one may be lost in the room's hum.
        let heard = |loud: bool| (loud && below_db < 15.0).then_some(classes);
        (augment::loud_steps(&background, rms).into_iter().map(heard).collect(), below_db)
    }

    /// From the microphone to the samples.
    fn record(&self, audio: &mut [f32], rng: &mut Rng) {
        if rng.random_bool(self.recipe.chances.compression) {
            let (threshold, release) = (gain(rng.random_range(-25.0..0.0)), log_uniform(rng, [0.03, 0.5]));
            augment::compress(audio, threshold, rng.random_range(1.5..6.0), release);
            augment::scale(audio, 1.0 / Loudness::of(audio).rms);
        }
        if rng.random_bool(self.recipe.chances.bandwidth / 3.0) {
            let bandwidth_hz = Some(log_uniform(rng, [3_400.0, 5_500.0]));
            self.channel.apply(audio, &Filter { bandwidth_hz, ..Filter::default() });
        }
        let Levels { dbfs: [lowest, highest], least_above_hum_db, .. } = self.recipe.levels;
        let level_dbfs = rng.random_range(lowest..=highest);
        augment::scale(audio, gain(level_dbfs));
        let hum_dbfs = rng.random_range(-100.0..-50.0f32).min(level_dbfs - least_above_hum_db);
        let pole = 1.0 - log_uniform(rng, [0.02, 1.0]);
        augment::add(audio, &augment::rumble(audio.len(), pole, rng), gain(hum_dbfs));
        audio.iter_mut().for_each(|sample| *sample = sample.clamp(-1.0, 1.0));
    }
}

fn full_warp(ranges: &WarpRanges, rng: &mut Rng) -> Warp {
    let [pitch, formants, tempo] = [ranges.pitch, ranges.formants, ranges.tempo].map(|range| log_uniform(rng, range));
    Warp { pitch, formants, tempo }
}

/// Often the sound as it is, or merely played at another speed, because the other warps leave faint traces.
fn draw_warp(ranges: &WarpRanges, rng: &mut Rng) -> Warp {
    let warp = full_warp(ranges, rng);
    match rng.random_range(0..20) {
        0..4 => Warp::speed(1.0),
        4..11 => Warp::speed(warp.pitch),
        11..15 => Warp { tempo: warp.pitch, ..warp },
        _ => warp,
    }
}

impl Source {
    /// The same source after a change that may alter its level.
    fn changed(self, change: impl FnOnce(&[f32]) -> Vec<f32>) -> Self {
        let audio = change(&self.audio);
        Self { rms: self.rms * Loudness::of(&audio).rms / Loudness::of(&self.audio).rms, audio, ..self }
    }
}

impl Scene {
    /// For the network.
    pub fn into_crop(self, front_end: &mut FrontEnd) -> Crop {
        let (audio, mut crop) = self.filtered();
        crop.frames.reserve_exact(crop.loud.len() * STEP_FRAMES);
        front_end.analyse(&audio, 1, |spectra| spectra.frames(&mut |frame| crop.frames.push(frame.clone())));
        crop
    }

    /// For the mixtures: the features of each loud step's last frame.
    pub fn loud_features(self, front_end: &mut FrontEnd) -> Vec<[f32; GMM_FEATURES]> {
        let ((audio, crop), mut features) = (self.filtered(), Vec::new());
        front_end.analyse(&audio, STEP_FRAMES, |spectra| spectra.gmm_features(&mut features));
        features.into_iter().zip(crop.loud).filter_map(|(features, loud)| loud.then_some(features)).collect()
    }

    fn filtered(mut self) -> (Vec<f32>, Crop) {
        OffsetFilter::default().apply(&mut self.audio);
        ([&[0.0; OVERLAP], &self.audio[..]].concat(), self.crop)
    }
}

impl Crop {
    /// Appends what the network sees of some steps. Each showing is up to three frames late, and may have its own fine
    /// colour and a few bands turned down.
    pub fn show(
        &self,
        steps: Range<usize>,
        recipe: &Recipe,
        views: &mut NetworkInput,
        seen: &mut Vec<f32>,
        rng: &mut Rng,
    ) {
        let bands = recipe.resolution.bands();
        let ripple = if rng.random_bool(recipe.chances.colour) { rng.random_range(0.0..3.0) } else { 0.0 };
        let mut colour: [f32; MAX_BANDS] = std::array::from_fn(|_| ripple * rng.random_range(-1.0..1.0));
        if rng.random_bool(recipe.chances.blanking) {
            let blanked = colour[rng.random_range(0..bands)..].iter_mut().take(rng.random_range(1..=bands * 3 / 20));
            blanked.for_each(|level| *level -= 25.0);
        }
        let late = rng.random_range(0..STEP_FRAMES);
        for index in steps.start * STEP_FRAMES..steps.end * STEP_FRAMES {
            let mut frame = self.frames[index.saturating_sub(late)].clone();
            augment::add(&mut frame.log_mel, &colour, 1.0);
            views.push(&frame, seen);
        }
    }

    /// So many steps that end where the class is known, most often in the clip's own sound.
    pub fn spot_check(&self, length: usize, rng: &mut Rng) -> Range<usize> {
        let own = rng.random_bool(0.8);
        let suits = |step: &usize| self.classes[*step].is_some() && (self.loud[*step] || !own);
        let last = (length..self.loud.len()).filter(suits).collect::<Vec<_>>().choose(rng).copied().unwrap_or(length);
        last + 1 - length..last + 1
    }
}
