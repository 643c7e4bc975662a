//! Synthesized sound at 16 kHz, for the demo and for tests that need a known answer.
//!
//! A voice here is a source of harmonics through four resonances. No model is fitted on these sounds, and nothing in
//! the detector knows of them. The cry's numbers were chosen so that the shipped model hears it, so it shows nothing
//! about accuracy.

use std::f32::consts::{PI, TAU};
use std::ops::Range;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::features::dot;
use crate::resample::SAMPLE_RATE;

const RATE: f32 = SAMPLE_RATE as f32;

/// Where [`demo_scene`] holds speech-like sound.
pub const DEMO_SPEECH: Range<Duration> = Duration::from_secs(2)..Duration::from_secs(6);
/// Where [`demo_scene`] holds crying.
pub const DEMO_CRY: Range<Duration> = Duration::from_secs(8)..Duration::from_secs(15);
const DEMO_SECONDS: f32 = 19.0;

/// A quiet room, in which someone speaks and then a child cries: 19 s.
pub fn demo_scene() -> Vec<f32> {
    let mut scene = background(DEMO_SECONDS, 1);
    let seconds = |span: &Range<Duration>| (span.end - span.start).as_secs_f32();
    for (span, sound) in [(DEMO_SPEECH, speech(seconds(&DEMO_SPEECH), 1)), (DEMO_CRY, cry(seconds(&DEMO_CRY), 1))] {
        let place = &mut scene[samples(span.start.as_secs_f32())..];
        place.iter_mut().zip(sound).for_each(|(sum, sample)| *sum += sample);
    }
    scene
}

/// How long a check of hearing with [`test_cry`] should last.
pub const CHECK_LENGTH: Duration = Duration::from_secs(10);

/// The demo's cry, as loud as a loudspeaker can play it: 7 s.
pub fn test_cry() -> Vec<f32> {
    let cry = cry((DEMO_CRY.end - DEMO_CRY.start).as_secs_f32(), 1);
    let peak = cry.iter().fold(0.0, |peak, sample| sample.abs().max(peak));
    cry.iter().map(|sample| 0.9 * sample / peak).collect()
}

/// A room's hum and hiss, at -55 dBFS.
pub fn background(seconds: f32, seed: u64) -> Vec<f32> {
    let (mut rng, mut rumble) = (ChaCha8Rng::seed_from_u64(seed), 0.0);
    let sample = |n| {
        let hiss = rng.random_range(-1.0..1.0);
        rumble = 0.95 * rumble + hiss;
        rumble + 0.3 * hiss + (TAU * 100.0 * (n % SAMPLE_RATE as usize) as f32 / RATE).sin()
    };
    at_level((0..samples(seconds)).map(sample).collect(), -55.0)
}

/// Syllables on changing vowels at an adult's pitch, at -28 dBFS.
pub fn speech(seconds: f32, seed: u64) -> Vec<f32> {
    const VOWELS: [[f32; 2]; 5] = [[730.0, 1100.0], [300.0, 2250.0], [530.0, 1850.0], [330.0, 880.0], [570.0, 850.0]];
    let (mut rng, mut sound) = (ChaCha8Rng::seed_from_u64(seed), Vec::new());
    while sound.len() < samples(seconds) {
        let vowel = |rng: &mut ChaCha8Rng| {
            let [first, second] = VOWELS[rng.random_range(0..VOWELS.len())];
            [first, second, 2600.0, 3600.0]
        };
        let call = Call {
            seconds: rng.random_range(0.12..0.3),
            pitch_hz: rng.random_range(115.0..150.0),
            arch: 0.08,
            wobble: 0.005,
            wobble_rate: 0.003,
            formants_hz: [vowel(&mut rng), vowel(&mut rng)],
            bandwidth_hz: 90.0,
            breath: 0.02,
        };
        sound.extend(call.render(&mut rng));
        sound.resize(sound.len() + samples(rng.random_range(0.02..0.14)), 0.0);
    }
    sound.truncate(samples(seconds));
    at_level(sound, -28.0)
}

/// Long, strained wails at a small child's pitch with a breath between them, at -22 dBFS.
pub fn cry(seconds: f32, seed: u64) -> Vec<f32> {
    let (mut rng, mut sound) = (ChaCha8Rng::seed_from_u64(seed), Vec::new());
    while sound.len() < samples(seconds) {
        let size = rng.random_range(0.95..1.05);
        let wail = Call {
            seconds: rng.random_range(0.7..1.2),
            pitch_hz: 390.0 * rng.random_range(0.94..1.06),
            arch: 0.4,
            wobble: 0.05,
            wobble_rate: 0.015,
            formants_hz: [[1280.0, 1900.0, 3240.0, 4680.0], [1410.0, 1780.0, 2970.0, 4500.0]]
                .map(|set| set.map(|f| f * size)),
            bandwidth_hz: 150.0,
            breath: 0.5,
        };
        sound.extend(wail.render(&mut rng));
        sound.resize(sound.len() + samples(0.1), 0.0);
        let gasp = Call { seconds: rng.random_range(0.08..0.14), pitch_hz: 600.0, breath: 2.0, ..wail };
        sound.extend(gasp.render(&mut rng).iter().map(|sample| sample * 0.12));
        sound.resize(sound.len() + samples(0.1), 0.0);
    }
    sound.truncate(samples(seconds));
    at_level(sound, -22.0)
}

/// One breath of voice.
#[derive(Clone, Copy)]
struct Call {
    seconds: f32,
    pitch_hz: f32,
    /// How far the pitch rises in the middle, as a share of it.
    arch: f32,
    /// The size of the pitch's random wandering, as a share of it.
    wobble: f32,
    /// The share of that wandering that is renewed with each sample.
    wobble_rate: f32,
    /// At the start and at the end.
    formants_hz: [[f32; 4]; 2],
    bandwidth_hz: f32,
    /// The amplitude of the noise against that of the first harmonic.
    breath: f32,
}

impl Call {
    /// The sound, at a root mean square of 1.
    fn render(&self, rng: &mut ChaCha8Rng) -> Vec<f32> {
        let length = samples(self.seconds);
        let (mut phase, mut drift, mut resonators) = (0.0f32, 0.0, [[0.0; 2]; 4]);
        let sample = |n: usize| {
            let progress = n as f32 / length as f32;
            drift = (1.0 - self.wobble_rate) * drift + (6.0 * self.wobble_rate).sqrt() * rng.random_range(-1.0..1.0f32);
            let pitch = self.pitch_hz * (1.0 + self.arch * (PI * progress).sin().max(0.0).sqrt() + self.wobble * drift);
            phase = (phase + pitch / RATE).fract();
            let harmonics = (1..=(7_000.0 / pitch) as u32).map(|k| (TAU * k as f32 * phase).sin() / (k as f32).sqrt());
            let source = harmonics.sum::<f32>() + self.breath * rng.random_range(-1.0..1.0f32) * 3.0;

            let radius = (-PI * self.bandwidth_hz / RATE).exp();
            let mut output = 0.0;
            for (index, [last, before]) in resonators.iter_mut().enumerate() {
                let [from, to] = self.formants_hz.map(|set| set[index]);
                let angle = TAU * (from + (to - from) * progress) / RATE;
                (*last, *before) = (source + 2.0 * radius * angle.cos() * *last - radius * radius * *before, *last);
                output += *last * angle.sin() * (-0.6f32).powi(index as i32);
            }
            let edge = (n.min(length - n) as f32 / (0.05 * RATE)).min(1.0);
            output * edge * (1.0 + 0.02 * drift)
        };
        at_level((0..length).map(sample).collect(), 0.0)
    }
}

fn samples(seconds: f32) -> usize {
    (seconds * RATE) as usize
}

fn at_level(mut sound: Vec<f32>, level_dbfs: f32) -> Vec<f32> {
    let rms = (dot(&sound, &sound) / sound.len() as f32).sqrt().max(1e-9);
    let gain = 10f32.powf(level_dbfs / 20.0) / rms;
    sound.iter_mut().for_each(|sample| *sample *= gain);
    sound
}
