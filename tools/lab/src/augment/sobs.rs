//! Sobbing, which corpora lack: a whimper that the breath breaks into bursts, between gasps.

use std::f32::consts::{PI, TAU};

use rand::RngExt;

use super::{Loudness, RATE, add, breathy, gain, log_uniform, scale, white_noise};
use crate::Rng;

/// At least `length` samples of sobbing in the voice of `sound`.
pub fn sobs(sound: &[f32], length: usize, rng: &mut Rng) -> Vec<f32> {
    let (burst_seconds, depth) = (log_uniform(rng, [0.15, 0.34]), rng.random_range(0.6..1.0));
    between_gasps(sound, length, 0.4, rng, |whimper, rng| break_up(whimper, burst_seconds, depth, rng))
}

/// The same gasps and half-closed mouth around a voice that is left unbroken, as in sighs, yawns and breathless talk.
/// Without these as other sound, any gasp would be protest.
pub fn sighs(sound: &[f32], length: usize, rng: &mut Rng) -> Vec<f32> {
    between_gasps(sound, length, 1.2, rng, |sigh, _| {
        let (length, ramp) = (sigh.len(), samples(0.1) as f32);
        sigh.iter_mut().enumerate().for_each(|(n, sample)| *sample *= (n.min(length - n) as f32 / ramp).min(1.0));
    })
}

fn between_gasps(
    sound: &[f32],
    length: usize,
    longest_pause_seconds: f32,
    rng: &mut Rng,
    shape: impl Fn(&mut [f32], &mut Rng),
) -> Vec<f32> {
    let mut voice = if rng.random_bool(0.4) { breathy(sound, rng.random_range(0.0..0.8), rng) } else { sound.to_vec() };
    close_mouth(&mut voice, log_uniform(rng, [300.0, 4_000.0]));
    let Loudness { rms, moments } = Loudness::of(&voice);
    let (breather, gasp_db, mut joined) = (Breather::new(rng), rng.random_range(-22.0..5.0), Vec::new());
    while joined.len() < length {
        if rng.random_bool(0.75) {
            joined.extend(breather.gasp(gasp_db, rng));
        }
        joined.resize(joined.len() + samples(rng.random_range(0.04..0.2)), 0.0);
        let start = moments.get(rng.random_range(0..=moments.len() / 2)).copied().unwrap_or(0);
        let mut breath = voice[start..voice.len().min(start + samples(rng.random_range(0.7..2.0)))].to_vec();
        shape(&mut breath, rng);
        scale(&mut breath, 1.0 / rms);
        joined.extend(breath);
        joined.resize(joined.len() + samples(rng.random_range(0.05..longest_pause_seconds)), 0.0);
    }
    joined
}

fn samples(seconds: f32) -> usize {
    (seconds * RATE) as usize
}

/// Two low-pass filters of one pole each.
fn close_mouth(sound: &mut [f32], corner_hz: f32) {
    let (share, mut last) = (1.0 - (-TAU * corner_hz / RATE).exp(), [0.0; 2]);
    for sample in sound {
        last[0] += share * (*sample - last[0]);
        last[1] += share * (last[0] - last[1]);
        *sample = last[1];
    }
}

/// The first burst is often held, and the others grow fainter.
fn break_up(mut sound: &mut [f32], burst_seconds: f32, depth: f32, rng: &mut Rng) {
    let (mut level, fading, sounding) = (1.0, rng.random_range(0.75..1.0), rng.random_range(0.5..0.95));
    let mut hold_chance = 0.4;
    while !sound.is_empty() {
        let held = if rng.random_bool(hold_chance) { rng.random_range(1.5..3.0) } else { rng.random_range(0.8..1.25) };
        let (length, ramp) = (samples(burst_seconds * held), 0.15 * burst_seconds * RATE);
        let end = length as f32 - (1.0 - sounding) * burst_seconds * RATE;
        let burst = sound.split_off_mut(..length.min(sound.len())).unwrap_or_default();
        for (n, sample) in burst.iter_mut().enumerate() {
            let open = (n as f32 / ramp).min((end - n as f32) / (2.0 * ramp)).clamp(0.0, 1.0);
            *sample *= level * (1.0 - depth + depth * open * open);
        }
        (level, hold_chance) = (level * fading, 0.1);
    }
}

/// One person's way of breathing in: through the mouth, or with higher resonances through the nose.
struct Breather {
    /// The frequency, bandwidth and amplitude of each resonance.
    resonances: [(f32, f32, f32); 5],
}

impl Breather {
    fn new(rng: &mut Rng) -> Self {
        let (tract, tilt_db) = (rng.random_range(0.85..1.3), rng.random_range(-6.0..5.0));
        let resonance = |(index, hz): (usize, f32)| {
            let level = gain(tilt_db * index as f32 + rng.random_range(-6.0..6.0));
            (hz * tract * rng.random_range(0.85..1.15), log_uniform(rng, [120.0, 700.0]), level)
        };
        let mut all = [850.0, 1_500.0, 2_700.0, 3_800.0, 5_000.0].into_iter().enumerate().map(resonance);
        Self { resonances: std::array::from_fn(|_| all.next().unwrap_or_default()) }
    }

    /// One breath in, which may catch once or twice.
    fn gasp(&self, level_db: f32, rng: &mut Rng) -> Vec<f32> {
        let (catches, mut gasp) = (if rng.random_bool(0.7) { 1 } else { rng.random_range(2..=3) }, Vec::new());
        for _ in 0..catches {
            let noise = white_noise(samples(rng.random_range(0.2..0.55) / catches as f32), rng);
            let mut breath = vec![0.0; noise.len()];
            for (hz, bandwidth_hz, level) in self.resonances {
                let (radius, angle, mut last) = ((-PI * bandwidth_hz / RATE).exp(), TAU * hz / RATE, [0.0; 2]);
                let feedback = [2.0 * radius * angle.cos(), -radius * radius];
                let ring = |sample: &f32| {
                    last = [sample + feedback[0] * last[0] + feedback[1] * last[1], last[0]];
                    last[0]
                };
                add(&mut breath, &noise.iter().map(ring).collect::<Vec<_>>(), level * angle.sin());
            }
            let swell = |n: usize| (PI * n as f32 / noise.len() as f32).sin();
            breath.iter_mut().enumerate().for_each(|(n, sample)| *sample *= swell(n));
            let factor = gain(level_db + rng.random_range(-4.0..4.0)) / Loudness::of(&breath).rms;
            gasp.extend(breath.iter().map(|sample| sample * factor));
            gasp.resize(gasp.len() + samples(0.04), 0.0);
        }
        gasp
    }
}
