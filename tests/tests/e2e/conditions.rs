//! What the shipped model must go on hearing in a home, on the corpus's `test` split. The model card quotes what these
//! tests print, and their floors lie just below that.

use std::f32::consts::TAU;

use heedful::alerts::{self, Settings};
use heedful::{Detector, Model, Sensitivity};
use heedful_lab::augment::{Channel, Filter, Loudness, RATE, add, gain, white_noise};
use heedful_lab::corpus::{Clip, Corpus, Split};
use heedful_lab::evaluate::Trials;
use heedful_lab::seeded;
use heedful_tests::corpus;

const SECOND: usize = RATE as usize;

struct Home {
    corpus: Corpus,
    rooms: Channel,
}

impl Home {
    fn new(longest_seconds: usize) -> Self {
        let corpus = Corpus::open(&corpus()).unwrap();
        Self { rooms: Channel::new(longest_seconds * SECOND, &corpus.rooms(Split::Test).unwrap()), corpus }
    }

    /// So many clips of a kind, spread over the split.
    fn clips(&self, kind: &str, count: usize) -> Vec<&Clip> {
        let mut clips = self.corpus.split(Split::Test).unwrap();
        clips.retain(|clip| clip.kind() == kind);
        (0..count).map(|index| clips[index * clips.len() / count]).collect()
    }

    /// The clips in turn, a second apart, until they fill the time.
    fn run_of<'a>(&self, clips: impl Iterator<Item = &'a Clip> + Clone, seconds: usize) -> Vec<f32> {
        let (mut clips, mut run) = (clips.cycle(), Vec::new());
        while run.len() < seconds * SECOND {
            run.extend(at_level(self.corpus.audio(clips.next().unwrap()).unwrap(), 0.0));
            run.extend([0.0; SECOND]);
        }
        run.truncate(seconds * SECOND);
        run
    }

    fn one_voice(&self, first: &Clip, seconds: usize) -> Vec<f32> {
        let same = self.corpus.clips.iter().filter(|clip| clip.group == first.group && clip.kind() == first.kind());
        self.run_of(std::iter::once(first).chain(same), seconds)
    }

    /// In one of the rooms, with so many decibels taken from each octave above 500 Hz.
    fn heard(&self, mut sound: Vec<f32>, room: usize, wall_db: f32, level_dbfs: f32) -> Vec<f32> {
        let colour_db = std::array::from_fn(|octave| -wall_db * octave.saturating_sub(3) as f32);
        self.rooms
            .apply(&mut sound, &Filter { room: Some((room % self.rooms.rooms(), 1.0)), colour_db, bandwidth_hz: None });
        at_level(sound, level_dbfs)
    }

    fn pink_noise(&self, seconds: usize) -> Vec<f32> {
        let mut noise = white_noise(seconds * SECOND, &mut seeded(1, "pink", 0));
        self.rooms.apply(
            &mut noise,
            &Filter { colour_db: std::array::from_fn(|octave| -3.0 * octave as f32), ..Filter::default() },
        );
        at_level(noise, 0.0)
    }
}

fn at_level(sound: Vec<f32>, level_dbfs: f32) -> Vec<f32> {
    let factor = gain(level_dbfs) / Loudness::of(&sound).rms;
    sound.into_iter().map(|sample| sample * factor).collect()
}

/// Harmonics of `hz` that fall as the `slope`th power of their number.
fn drone(hz: usize, harmonics: usize, slope: f32, seconds: usize) -> Vec<f32> {
    let harmonic = |k: usize, n: usize| {
        (TAU * (k * hz * n % SECOND) as f32 / RATE + (k * k) as f32).sin() / (k as f32).powf(slope)
    };
    at_level((0..SECOND).map(|n| (1..=harmonics).map(|k| harmonic(k, n)).sum()).collect(), 0.0).repeat(seconds)
}

/// Whether `sound`, added so many seconds into `background`, raises an alert.
fn alerts(background: &[f32], at_seconds: usize, sound: &[f32]) -> bool {
    let (mut audio, mut events) = (background.to_vec(), Vec::new());
    add(&mut audio[at_seconds * SECOND..], sound, 1.0);
    Detector::new(&Model::embedded(), Sensitivity::Medium, SECOND as u32).unwrap().push(&audio, &mut events).unwrap();
    let raised = alerts::replay(&Settings::default(), &events).unwrap();
    raised.iter().any(|(at, alert)| at.as_secs() >= at_seconds as u64 && alert.episode.is_some())
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn cries_alert_over_buzz_as_over_pink_noise_and_most_over_a_fan_and_through_a_wall() {
    let home = Home::new(45);
    let (pink, mut fan) = (home.pink_noise(45), drone(380, 4, 1.0, 45));
    add(&mut fan, &pink, 0.3);
    let cries: Vec<_> = home.clips("infant_cry/clean", 40).into_iter().map(|clip| home.one_voice(clip, 15)).collect();
    let alerted = |noise: &[f32], wall_db: f32| {
        let noise = at_level(noise.to_vec(), -50.0);
        let alerts =
            |(room, cry): &(usize, &Vec<f32>)| alerts(&noise, 30, &home.heard(cry.to_vec(), *room, wall_db, -40.0));
        cries.iter().enumerate().filter(alerts).count()
    };
    let [pink, buzz, fan, wall] =
        [alerted(&pink, 0.0), alerted(&drone(100, 39, 0.5, 45), 0.0), alerted(&fan, 0.0), alerted(&pink, 12.0)];
    println!("Of 40 cries: {pink} over pink noise, {buzz} over buzz, {fan} over a fan, {wall} through a wall");
    assert!(pink >= 33 && buzz + 3 >= pink && fan >= 24 && wall >= 28);
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn two_minutes_of_faint_distress_alert_and_some_with_the_television_on() {
    let home = Home::new(300);
    let quiet = at_level(home.pink_noise(300), -75.0);
    let mut television = home.heard(home.run_of(home.clips("broadcast/clean", 10).into_iter(), 300), 0, 0.0, -52.0);
    add(&mut television, &quiet, 1.0);
    assert!(!alerts(&television, 0, &[]));
    let alerted = |kind: &str, wall_db: f32, background: &[f32]| {
        let alerts = |(room, clip): &(usize, &Clip)| {
            alerts(background, 180, &home.heard(home.one_voice(clip, 120), *room, wall_db, -48.0))
        };
        home.clips(kind, 12).into_iter().enumerate().filter(alerts).count()
    };
    let sobbing = [&quiet, &television].map(|background| alerted("sob/clean", 0.0, background));
    let crying = [&quiet, &television].map(|background| alerted("infant_cry/clean", 6.0, background));
    println!("Of 12, in quiet and with television: sobbing {sobbing:?}, crying in the next room {crying:?}");
    assert!(sobbing[0] >= 9 && sobbing[1] >= 3 && crying[0] >= 11 && crying[1] >= 8);
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn a_scream_just_after_a_bang_alerts_as_it_does_alone() {
    let home = Home::new(70);
    let quiet = at_level(home.pink_noise(70), -65.0);
    let bang = white_noise(SECOND, &mut seeded(1, "bang", 0)).into_iter().zip(0u16..);
    let bang = home.heard(bang.map(|(sample, n)| sample * (-f32::from(n) / 800.0).exp()).collect(), 0, 0.0, -12.0);
    let mut after_bang = quiet.clone();
    add(&mut after_bang[60 * SECOND - SECOND / 2..], &bang, 1.0);
    assert!(!alerts(&after_bang, 0, &[]));
    let alerted = |background: &[f32]| {
        let alerts = |(room, clip): &(usize, &Clip)| {
            let scream = [home.corpus.audio(clip).unwrap(), vec![0.0; SECOND]].concat();
            alerts(background, 60, &home.heard(scream, *room, 0.0, -22.0))
        };
        home.clips("scream/clean", 40).into_iter().enumerate().filter(alerts).count()
    };
    let (alone, after_bang) = (alerted(&quiet), alerted(&after_bang));
    println!("Of 40 screams: {alone} alone, {after_bang} after a bang");
    assert!(alone >= 23 && after_bang + 3 >= alone);
}

#[test]
#[cfg_attr(lacks = "corpus", ignore = "needs the corpus")]
fn rooms_screams_sobs_and_broadcasts_keep_their_figures() {
    let Home { corpus, .. } = Home::new(1);
    let (mut clips, model) = (corpus.split(Split::Test).unwrap(), Model::embedded());
    clips.retain(|clip| clip.is_protest() || ["broadcast", "child_speech"].contains(&&*clip.label));
    let tally = Trials::run(&model, &corpus, &clips, None, &()).unwrap().tally(model.parts().rule);
    let floors = [("infant_cry/clean", 0.97), ("infant_cry/room", 0.72), ("scream/clean", 0.7), ("sob/clean", 0.56)];
    println!("{:?}, {:?}", floors.map(|(kind, _)| (kind, tally.found[kind].recall())), tally.false_alarms);
    assert!(floors.iter().all(|(kind, floor)| tally.found[*kind].recall() >= *floor) && tally.false_alarm_count() <= 2);
}
