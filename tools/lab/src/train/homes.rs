//! Simulated homes, on which the decision is fitted: hours of television, talk, play and chores, with incidents among them.
//!
//! Levels are decibels of sound pressure at the phone. They are assumptions, so their ranges are wide.

use std::ops::Range;
use std::time::Duration;

use heedful::episode::Evidence;
use heedful::resample::SAMPLE_RATE;
use heedful::{Detector, DetectorError, DetectorEvent, Episode, Model, Sensitivity};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::HomeCounts;
use super::library::{Library, Sound};
use crate::augment::{self, Channel, Filter, Loudness, RATE, STEP_SAMPLES, Warp, gain, log_uniform};
use crate::corpus::{Clip, Condition};
use crate::{Progress, Rng, seeded};

/// A kind of sound in a home.
struct Kind {
    name: &'static str,
    labels: &'static [&'static str],
    /// How often it comes, against the others of its table.
    share: f32,
    spl: Range<f32>,
    /// A length of zero is one clip.
    seconds: [f32; 2],
    longest_pause_seconds: f32,
}

const fn kind(
    name: &'static str,
    labels: &'static [&'static str],
    share: f32,
    spl: Range<f32>,
    seconds: [f32; 2],
    longest_pause_seconds: f32,
) -> Kind {
    Kind { name, labels, share, spl, seconds, longest_pause_seconds }
}

const ONE_CLIP: [f32; 2] = [0.01, 0.01];
const WHOLE_BLOCK: [f32; 2] = [BLOCK_SECONDS; 2];
const TELEVISION: &str = "television";
const MUSIC: &str = "music";
pub(super) const CRYING: &str = "crying";
pub(super) const MELTDOWN: &str = "meltdown";
pub(super) const SOBBING: &str = "sobbing";

/// What fills a block.
const ACTIVITIES: [Kind; 6] = [
    kind(TELEVISION, &["programme", "broadcast"], 9.0, 48.0..72.0, WHOLE_BLOCK, 1.5),
    kind(MUSIC, &["song", "music"], 3.0, 50.0..75.0, WHOLE_BLOCK, 3.0),
    kind("talk", &["adult_speech", "emotional_speech"], 5.0, 48.0..70.0, WHOLE_BLOCK, 8.0),
    kind("children", &["child_speech", "child_play", "child_laugh"], 5.0, 52.0..78.0, WHOLE_BLOCK, 14.0),
    kind("chores", &["household"], 5.0, 48.0..80.0, WHOLE_BLOCK, 14.0),
    kind("quiet", &[], 9.0, 0.0..1.0, WHOLE_BLOCK, 1.0),
];
/// What happens now and then.
const HAPPENINGS: [Kind; 9] = [
    kind("laughter", &["laugh", "child_laugh", "whoop"], 18.0, 56.0..82.0, [1.0, 30.0], 3.0),
    kind("raised voices", &["emotional_speech"], 12.0, 60.0..82.0, [1.0, 30.0], 3.0),
    kind("play", &["child_play", "child_laugh", "playground"], 8.0, 58.0..80.0, [1.0, 30.0], 3.0),
    kind("singing", &["singing", "instrument"], 12.0, 56.0..80.0, [2.0, 60.0], 3.0),
    kind("coughs", &["cough", "adult_vocal"], 12.0, 54.0..80.0, [1.0, 15.0], 3.0),
    kind("cat", &["cat"], 12.0, 52.0..78.0, [1.0, 30.0], 4.0),
    kind("dog", &["dog"], 10.0, 64.0..90.0, [1.0, 30.0], 3.0),
    kind("noises", &["alarm", "squeak", "effects", "household"], 14.0, 55.0..88.0, [1.0, 20.0], 3.0),
    kind(
        "outside",
        &["street", "siren", "bird", "animal", "playground", "ambience"],
        30.0,
        36.0..64.0,
        [2.0, 40.0],
        3.0,
    ),
];
/// A child is often no louder than the television.
const INCIDENTS: [Kind; 5] = [
    kind(MELTDOWN, &["scream", "shout"], 1.0, 68.0..96.0, [40.0, 150.0], 7.0),
    kind(CRYING, &["infant_cry", "child_cry"], 1.0, 60.0..90.0, [15.0, 120.0], 3.0),
    kind("outburst", &["scream", "shout", "adult_distress"], 1.0, 70.0..96.0, [6.0, 18.0], 2.5),
    kind(SOBBING, &["sob", "child_cry"], 1.0, 52.0..74.0, [20.0, 130.0], 3.0),
    kind("lone scream", &["scream"], 1.0, 74.0..98.0, ONE_CLIP, 1.0),
];

/// An alert within 30 s after an incident is neither right nor wrong.
pub(super) const AFTERMATH_STEPS: usize = 750;
const BLOCK_SECONDS: f32 = 600.0;
/// Long enough for the usual level to settle.
const BLOCKS: usize = 18;
/// In each block. There are more incidents than in any home, since only their share that alerts is counted.
const HAPPENINGS_BY_DAY: f32 = 1.8;
const HAPPENINGS_BY_NIGHT: f32 = 0.4;
const INCIDENT_CHANCE: f64 = 0.8;
const NEXT_ROOM_CHANCE: f64 = 0.25;
/// The samples that are filtered at once, and the room left around them for the filter and the echo.
const PIECE: usize = 100_000;
const BEFORE: usize = 512;
const ECHO: usize = 14_000;

/// Whether homes have a use for a clip. One that has been through a room already would be heard through two.
pub(super) fn can_play(clip: &Clip) -> bool {
    let mut kinds = ACTIVITIES.iter().chain(&HAPPENINGS).chain(&INCIDENTS);
    clip.condition == Condition::Clean && kinds.any(|kind| kind.labels.contains(&&*clip.label))
}

/// How long a listener has been in a home, and what it hears there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Hours {
    /// Three waking hours.
    Day,
    /// Three hours with no activity.
    Night,
    /// A few seconds, and then one sound, which is as loud whether or not it is protest.
    JustStarted,
}

/// Something that was played in a home.
#[derive(Debug, Clone)]
pub(super) struct Played {
    pub name: &'static str,
    pub steps: Range<usize>,
    pub next_room: bool,
    /// Whether it is crying or sobbing.
    pub is_crying: bool,
}

/// What a listener made of a home.
pub(super) struct Home {
    pub hours: Hours,
    pub steps: Vec<Evidence>,
    pub episodes: Vec<Episode>,
    pub incidents: Vec<Played>,
}

pub(super) struct Homes<'a> {
    library: &'a Library<'a>,
    channel: Channel,
}

/// One block of sound as it reaches the microphone, with full scale at 0 dB of sound pressure.
struct Block {
    audio: Vec<f32>,
    first_step: usize,
}

impl<'a> Homes<'a> {
    pub fn new(library: &'a Library<'a>, rooms: &[Vec<f32>]) -> Self {
        let rooms: Vec<Vec<f32>> = rooms.iter().map(|room| room[..room.len().min(ECHO)].to_vec()).collect();
        Self { library, channel: Channel::new(BEFORE + PIECE + ECHO, &rooms) }
    }

    /// Makes up so many homes, and has `model` listen to each.
    pub fn listen(
        &self,
        model: &Model,
        counts: HomeCounts,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Vec<Home>, DetectorError> {
        let homes_a_day = (12.0 * 3600.0 / (BLOCKS as f32 * BLOCK_SECONDS)) as usize;
        let plan = [
            vec![Hours::Day; homes_a_day * counts.days],
            vec![Hours::Night; homes_a_day * counts.nights],
            vec![Hours::JustStarted; counts.starts],
        ];
        let plan = plan.concat();
        progress.begin("listening to simulated homes", (homes_a_day * (counts.days + counts.nights)) as u64);
        let home = |(index, hours): (usize, Hours)| {
            let home = self.live(model, hours, &mut seeded(seed, "home", index as u64));
            progress.advance(u64::from(hours != Hours::JustStarted));
            home
        };
        plan.into_par_iter().enumerate().with_max_len(1).map(home).collect()
    }

    fn live(&self, model: &Model, hours: Hours, rng: &mut Rng) -> Result<Home, DetectorError> {
        let (full_scale_spl, tone_spl) = (rng.random_range(102.0..122.0f32), rng.random_range(26.0..44.0f32));
        let gain_control = rng.random_bool(0.2).then(|| (rng.random_range(45.0..62.0), rng.random_range(2.0..6.0f32)));
        let release_seconds = log_uniform(rng, [0.3, 3.0]);
        let lead_seconds = log_uniform(rng, [1.0, 30.0]);
        let (blocks, seconds) =
            if hours == Hours::JustStarted { (1, lead_seconds + 25.0) } else { (BLOCKS, BLOCK_SECONDS) };
        let length = (seconds * RATE) as usize / STEP_SAMPLES * STEP_SAMPLES;
        let mut tone = augment::rumble(length, 1.0 - log_uniform(rng, [0.03, 0.5]), rng);
        augment::scale(&mut tone, gain(tone_spl));
        if rng.random_bool(if hours == Hours::Night { 0.5 } else { 0.15 }) {
            augment::add(&mut tone, &augment::machine(length, rng), gain(rng.random_range(35.0..56.0)));
        }

        let mut home = Home { hours, steps: Vec::new(), episodes: Vec::new(), incidents: Vec::new() };
        let mut detector = Detector::new(model, Sensitivity::Medium, SAMPLE_RATE)?;
        let mut activity = self.choose(&ACTIVITIES, rng);
        for index in 0..blocks {
            let mut block = Block { audio: tone.clone(), first_step: index * length / STEP_SAMPLES };
            if rng.random_bool(0.5) {
                activity = self.choose(&ACTIVITIES, rng);
            }
            match hours {
                Hours::JustStarted => self.fill_first_seconds(&mut block, lead_seconds, &mut home, rng),
                _ => self.fill(&mut block, activity.filter(|_| hours == Hours::Day), &mut home, rng),
            }
            let mut level_db = -full_scale_spl;
            if let Some((threshold_spl, ratio)) = gain_control {
                augment::compress(&mut block.audio, gain(threshold_spl), ratio, release_seconds);
                level_db = -30.0 - threshold_spl;
            }
            let factor = gain(level_db);
            block.audio.iter_mut().for_each(|sample| *sample = (*sample * factor).clamp(-1.0, 1.0));
            // In pieces, since the detector remembers an embedding with each step.
            for piece in block.audio.chunks(60 * SAMPLE_RATE as usize) {
                detector.remember(Duration::MAX);
                let mut events = Vec::new();
                detector.push(piece, &mut events)?;
                home.episodes.extend(events.into_iter().filter_map(DetectorEvent::into_ended));
                home.steps.extend(detector.heard(Duration::MAX).steps().map(|step| step.evidence));
            }
        }
        home.episodes.extend(detector.open_episode());
        Ok(home)
    }

    fn fill(&self, block: &mut Block, activity: Option<&Kind>, home: &mut Home, rng: &mut Rng) {
        let play = |kind: &Kind, at: f32, block: &mut Block, rng: &mut Rng| {
            self.play(kind, rng.random_range(kind.spl.clone()), at, block, rng)
        };
        activity.and_then(|kind| play(kind, 0.0, block, rng));
        let mean = if home.hours == Hours::Day { HAPPENINGS_BY_DAY } else { HAPPENINGS_BY_NIGHT };
        for _ in 0..rng.sample(rand_distr::Poisson::new(mean).expect("the mean is positive")) as usize {
            let (kind, at) = (self.choose(&HAPPENINGS, rng), rng.random_range(0.0..BLOCK_SECONDS));
            kind.and_then(|kind| play(kind, at, block, rng));
        }
        if let Some(kind) = self.choose(&INCIDENTS, rng).filter(|_| rng.random_bool(INCIDENT_CHANCE)) {
            home.incidents.extend(play(kind, rng.random_range(120.0..420.0), block, rng));
        }
    }

    fn fill_first_seconds(&self, block: &mut Block, lead_seconds: f32, home: &mut Home, rng: &mut Rng) {
        let spl = rng.random_range(60.0..85.0);
        if let Some(kind) = self.choose(&ACTIVITIES[..3], rng).filter(|_| rng.random_bool(0.5)) {
            self.play(kind, spl - rng.random_range(4.0..28.0), 0.0, block, rng);
        }
        let (kinds, is_incident) = match rng.random_range(0..6) {
            0 | 1 => (&INCIDENTS[..], true),
            2 | 3 => (&ACTIVITIES[..5], false),
            _ => (&HAPPENINGS[..], false),
        };
        let played = self.choose(kinds, rng).and_then(|kind| self.play(kind, spl, lead_seconds, block, rng));
        home.incidents.extend(played.filter(|_| is_incident));
    }

    fn choose<'k>(&self, kinds: &'k [Kind], rng: &mut Rng) -> Option<&'k Kind> {
        kinds.choose_weighted(rng, |kind| kind.share).ok()
    }

    /// Those of the library's sounds that are of this kind.
    fn numbers(&self, kind: &Kind) -> Vec<usize> {
        let sounds = &self.library.sounds;
        (0..sounds.len()).filter(|number| kind.labels.contains(&&*sounds[*number].clip.label)).collect()
    }

    /// Adds a bout of one kind of sound, if the library has any. An incident is all in one voice.
    fn play(&self, kind: &Kind, spl: f32, at_seconds: f32, block: &mut Block, rng: &mut Rng) -> Option<Played> {
        let (sounds, mut numbers) = (&self.library.sounds, self.numbers(kind));
        let first = *numbers.choose(rng)?;
        let (is_incident, is_played) = (sounds[first].clip.is_protest(), [TELEVISION, MUSIC].contains(&kind.name));
        if is_incident || kind.name == TELEVISION && rng.random_bool(0.3) {
            numbers.retain(|number| sounds[*number].clip.group == sounds[first].clip.group);
        }
        let start = (at_seconds * RATE) as usize;
        let room_left = &mut block.audio[start..];
        let length = ((log_uniform(rng, kind.seconds) * RATE) as usize).min(room_left.len());
        let speed = log_uniform(rng, if is_incident { [0.9, 1.2] } else { [0.88, 1.15] });
        let mut dry = self.bout(kind, &numbers, length, if is_played { 1.0 } else { speed }, rng);
        dry.truncate(room_left.len());
        if kind.name == TELEVISION && rng.random_bool(0.5) {
            let music = self.bout(&ACTIVITIES[1], &self.numbers(&ACTIVITIES[1]), length, 1.0, rng);
            augment::add(&mut dry, &music, gain(rng.random_range(-18.0..-8.0)));
        }

        let tilt = rng.random_range(-1.0..1.0);
        let mut filter = Filter {
            room: (self.channel.rooms() > 0).then(|| (rng.random_range(0..self.channel.rooms()), 1.0)),
            colour_db: std::array::from_fn(|octave| tilt * octave as f32 + rng.random_range(-2.0..2.0)),
            bandwidth_hz: None,
        };
        let next_room = rng.random_bool(if is_incident { NEXT_ROOM_CHANCE } else { 0.1 });
        if is_played {
            filter = filter.from_a_loudspeaker(rng);
        }
        if next_room {
            filter = filter.behind_a_wall(rng);
        }
        let wet = self.through(&dry, &filter);
        let loss_db = if next_room { rng.random_range(8.0..20.0) } else { 0.0 };
        augment::add(room_left, &wet, gain(spl - loss_db) / Loudness::of(&wet).rms);
        let step = |sample: usize| block.first_step + sample / STEP_SAMPLES;
        let is_crying = [CRYING, SOBBING].contains(&kind.name);
        Some(Played { is_crying, name: kind.name, steps: step(start)..step(start + dry.len()), next_room })
    }

    /// Whole clips with pauses between them, until they fill `length`.
    fn bout(&self, kind: &Kind, numbers: &[usize], length: usize, speed: f32, rng: &mut Rng) -> Vec<f32> {
        let mut dry = Vec::new();
        while let Some(number) = numbers.choose(rng).filter(|_| dry.len() < length) {
            if !dry.is_empty() {
                dry.resize(dry.len() + (rng.random_range(0.2..kind.longest_pause_seconds) * RATE) as usize, 0.0);
            }
            let Sound { audio, loudness, .. } = &self.library.sounds[*number];
            let speed = if speed == 1.0 { speed } else { speed * log_uniform(rng, [0.95, 1.05]) };
            let clip = Warp::speed(speed).apply(&self.library.read(*audio, 0..audio.samples));
            let factor = gain(rng.random_range(-4.0..4.0)) / loudness.rms;
            dry.extend(clip.iter().map(|sample| sample * factor));
        }
        dry
    }

    /// A sound of any length through a filter, with its echo.
    fn through(&self, dry: &[f32], filter: &Filter) -> Vec<f32> {
        let mut wet = vec![0.0; BEFORE + dry.len() + ECHO];
        for (index, piece) in dry.chunks(PIECE).enumerate() {
            let mut padded = [&[0.0; BEFORE], piece, &[0.0; ECHO]].concat();
            self.channel.apply(&mut padded, filter);
            augment::add(&mut wet[index * PIECE..], &padded, 1.0);
        }
        wet.split_off(BEFORE)
    }
}
