//! Synthesized calls of kinds that corpora lack: children's screams, toddlers' vowels, and cats' meows.
//!
//! They share no code with the demo's synthesizer, so the demo shows the model sound that it has not been fitted on.

use std::f32::consts::{PI, TAU};

use rand::RngExt;

use super::{RATE, log_uniform, white_noise};
use crate::Rng;

/// The voice is described anew every this many samples.
const PIECE: usize = 16;
const MAX_HARMONICS: usize = 24;

/// A smooth random walk that keeps returning to 0, with a standard deviation of about 1.
struct Wander {
    rough: f32,
    smooth: f32,
    kept: f32,
}

impl Wander {
    fn new(hz: f32) -> Self {
        Self { rough: 0.0, smooth: 0.0, kept: (-TAU * hz * PIECE as f32 / RATE).exp() }
    }

    fn next(&mut self, rng: &mut Rng) -> f32 {
        self.rough = self.kept * self.rough + (6.0 * (1.0 - self.kept.powi(2))).sqrt() * rng.random_range(-1.0..1.0);
        self.smooth += (1.0 - self.kept) * (self.rough - self.smooth);
        self.smooth
    }
}

/// One breath of voice. Changes of pitch are in octaves.
struct Call {
    seconds: f32,
    pitch_hz: f32,
    /// How far below its pitch the call starts and ends, and how long it takes to rise and fall.
    rise: (f32, f32),
    fall: (f32, f32),
    arch: f32,
    /// When, as a share of the call, the voice breaks to another pitch, and by how much.
    jump: (f32, f32),
    wander: f32,
    /// Fast unsteadiness of pitch and of amplitude, which is heard as roughness.
    jitter: f32,
    shimmer: f32,
    subharmonics: f32,
    breath: f32,
    /// Harmonic `k` has the amplitude `k^-slope`, before the formants.
    slope: f32,
    formants_hz: [f32; 3],
    /// How far the mouth opens and closes over the call, which moves the formants and the level.
    opening: f32,
}

/// One to three screams: high, held, rough and unsteady, with a drop at the end.
pub fn screams(rng: &mut Rng) -> Vec<f32> {
    let (pitch_hz, tract) = (log_uniform(rng, [750.0, 2300.0]), rng.random_range(0.9..1.35));
    repeated(rng, |rng| Call {
        seconds: log_uniform(rng, [0.55, 2.2]),
        pitch_hz: pitch_hz * rng.random_range(0.9..1.1),
        rise: (rng.random_range(0.1..0.9), log_uniform(rng, [0.02, 0.12])),
        fall: (rng.random_range(0.2..1.2), log_uniform(rng, [0.03, 0.18])),
        arch: rng.random_range(0.0..0.2),
        jump: (rng.random_range(0.1..2.5), rng.random_range(-0.5..0.5)),
        wander: log_uniform(rng, [0.005, 0.06]),
        jitter: log_uniform(rng, [0.001, 0.16]),
        shimmer: log_uniform(rng, [0.01, 0.4]),
        subharmonics: log_uniform(rng, [0.001, 0.3]),
        breath: log_uniform(rng, [0.0005, 0.1]),
        slope: rng.random_range(0.3..2.6),
        formants_hz: [1100.0, 1800.0, 3200.0].map(|hz| hz * tract * rng.random_range(0.88..1.12)),
        opening: rng.random_range(0.0..0.15),
    })
}

/// One to three calm vowels of a toddler, held or gliding.
pub fn babble(rng: &mut Rng) -> Vec<f32> {
    let (pitch_hz, tract) = (log_uniform(rng, [290.0, 560.0]), rng.random_range(0.9..1.15));
    let lively = rng.random_range(-0.3..1.0f32).max(0.0);
    repeated(rng, |rng| Call {
        seconds: log_uniform(rng, [0.2, 1.1]),
        pitch_hz: pitch_hz * rng.random_range(0.9..1.1),
        rise: (lively * rng.random_range(-0.2..0.4), log_uniform(rng, [0.03, 0.2])),
        fall: (lively * rng.random_range(-0.3..0.5), log_uniform(rng, [0.05, 0.3])),
        arch: lively * rng.random_range(0.0..0.25),
        jump: (2.0, 0.0),
        wander: lively * log_uniform(rng, [0.01, 0.06]),
        jitter: lively * log_uniform(rng, [0.003, 0.03]),
        shimmer: lively * log_uniform(rng, [0.02, 0.15]),
        subharmonics: 0.0,
        breath: log_uniform(rng, [0.001, 0.05]),
        slope: rng.random_range(0.5..2.0),
        formants_hz: [[500.0, 1300.0], [1400.0, 3300.0], [3800.0, 4800.0]].map(|hz| tract * log_uniform(rng, hz)),
        opening: lively * rng.random_range(0.0..0.3),
    })
}

/// One to three meows: a smooth arch of pitch, through a mouth that opens and closes.
pub fn meows(rng: &mut Rng) -> Vec<f32> {
    let (pitch_hz, tract) = (log_uniform(rng, [380.0, 800.0]), rng.random_range(0.85..1.25));
    repeated(rng, |rng| Call {
        seconds: log_uniform(rng, [0.4, 1.5]),
        pitch_hz: pitch_hz * rng.random_range(0.9..1.1),
        rise: (rng.random_range(0.0..0.6), log_uniform(rng, [0.04, 0.2])),
        fall: (rng.random_range(0.0..0.35), log_uniform(rng, [0.1, 0.5])),
        arch: rng.random_range(0.0..0.25),
        jump: (2.0, 0.0),
        wander: log_uniform(rng, [0.002, 0.015]),
        jitter: log_uniform(rng, [0.001, 0.012]),
        shimmer: log_uniform(rng, [0.01, 0.1]),
        subharmonics: 0.0,
        breath: log_uniform(rng, [0.001, 0.03]),
        slope: rng.random_range(0.2..1.5),
        formants_hz: [1400.0, 2300.0, 3500.0].map(|hz| hz * tract * rng.random_range(0.88..1.12)),
        opening: rng.random_range(0.15..0.55),
    })
}

fn repeated(rng: &mut Rng, call: impl Fn(&mut Rng) -> Call) -> Vec<f32> {
    let mut sound = Vec::new();
    for index in 0..rng.random_range(1..=3) {
        let pause = if index == 0 { 0.0 } else { rng.random_range(0.2..1.0) };
        sound.resize(sound.len() + (pause * RATE) as usize, 0.0);
        sound.extend(call(rng).render(rng));
    }
    sound
}

impl Call {
    fn render(&self, rng: &mut Rng) -> Vec<f32> {
        let mut sound = white_noise((self.seconds * RATE) as usize, rng);
        let [mut wander, mut strain, mut jitter, mut shimmer] = [3.0, 2.0, 90.0, 70.0].map(Wander::new);
        let (mut phase, mut last_gain, mut hiss) = (0.0f32, 0.0, 0.0);
        for (index, piece) in sound.chunks_mut(PIECE).enumerate() {
            let time = (index * PIECE) as f32 / RATE;
            let (progress, left) = (time / self.seconds, self.seconds - time);
            let (hump, roughness) = ((PI * progress).sin(), (0.6 * strain.next(rng)).exp());
            let octaves = self.arch * hump
                - self.rise.0 * (-time / self.rise.1).exp()
                - self.fall.0 * (-left / self.fall.1).exp()
                + if progress > self.jump.0 { self.jump.1 } else { 0.0 }
                + self.wander * wander.next(rng)
                + self.jitter * roughness * jitter.next(rng);
            let pitch = self.pitch_hz * octaves.exp2();

            let mouth = 1.0 - self.opening * (1.0 - hump);
            let resonance = |hz: f32| {
                self.formants_hz.iter().map(|f| 1.0 / (1.0 + ((hz - f * mouth) / 300.0).powi(2))).sum::<f32>()
            };
            let amplitude = |k: usize| (0.1 + resonance(k as f32 * pitch)) * (k as f32).powf(-self.slope);
            let amplitudes: Vec<f32> = (1..=MAX_HARMONICS.min((7_800.0 / pitch) as usize)).map(amplitude).collect();
            let edges = (time / 0.04).min(left / 0.1).min(1.0);
            let gain = edges * mouth.powi(3) * (self.shimmer * shimmer.next(rng)).exp();
            for (n, sample) in piece.iter_mut().enumerate() {
                // Over two periods, for the subharmonic; the harmonics follow from sin((k+1)x) = 2 cos x sin kx - sin((k-1)x).
                phase = (phase + pitch / RATE / 2.0).fract();
                let (half_sine, half_cosine) = (TAU * phase).sin_cos();
                let (mut sine, mut before, mut voice) = (2.0 * half_sine * half_cosine, 0.0, 0.0);
                for amplitude in &amplitudes {
                    voice += amplitude * sine;
                    (sine, before) = (2.0 * (1.0 - 2.0 * half_sine * half_sine) * sine - before, sine);
                }
                hiss = 0.6 * hiss + *sample;
                let rough = 1.0 + roughness * (self.subharmonics * half_sine + self.breath * hiss);
                *sample = voice * rough * (last_gain + (gain - last_gain) * n as f32 / PIECE as f32);
            }
            last_gain = gain;
        }
        sound
    }
}
