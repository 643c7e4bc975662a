//! Levels: measuring them, setting them, mixing, and squeezing their range.

use heedful::features::dot;
use rand::RngExt;

use super::{RATE, STEP_SAMPLES};
use crate::Rng;

/// The amplitude factor of a change in decibels.
pub fn gain(decibels: f32) -> f32 {
    10f32.powf(decibels / 20.0)
}

/// Multiplies every sample.
pub fn scale(sound: &mut [f32], factor: f32) {
    sound.iter_mut().for_each(|sample| *sample *= factor);
}

/// Mixes in `other`, times `factor`, as far as both reach.
pub fn add(sound: &mut [f32], other: &[f32], factor: f32) {
    sound.iter_mut().zip(other).for_each(|(sum, sample)| *sum += factor * sample);
}

/// White noise with a root mean square of 1.
pub fn white_noise(length: usize, rng: &mut Rng) -> Vec<f32> {
    let mut raw = vec![0i16; length];
    rng.fill(&mut raw[..]);
    raw.into_iter().map(|value| f32::from(value) * (3f32.sqrt() / 32768.0)).collect()
}

/// Noise with a root mean square of 1 that is duller the nearer `pole` is to 1.
pub fn rumble(length: usize, pole: f32, rng: &mut Rng) -> Vec<f32> {
    let (mut noise, mut last, factor) = (white_noise(length, rng), 0.0, (1.0 - pole * pole).sqrt());
    for sample in &mut noise {
        last = pole * last + factor * *sample;
        *sample = last;
    }
    noise
}

fn powers(sound: &[f32], length: usize) -> Vec<f32> {
    sound.chunks(length).map(|piece| dot(piece, piece) / length as f32).collect()
}

/// For each 40 ms, whether it is within 13 dB of the level `rms`.
pub fn loud_steps(sound: &[f32], rms: f32) -> Vec<bool> {
    powers(sound, STEP_SAMPLES).into_iter().map(|power| power > 0.05 * rms * rms).collect()
}

/// The loud part of a sound: its 50 ms frames within 15 dB of the loudest.
#[derive(Debug, Clone)]
pub struct Loudness {
    /// Their root mean square; never zero.
    pub rms: f32,
    /// The first sample of each.
    pub moments: Vec<usize>,
}

impl Loudness {
    const FRAME_SECONDS: f32 = 0.05;

    /// How long the loud part lasts.
    pub fn seconds(&self) -> f32 {
        self.moments.len() as f32 * Self::FRAME_SECONDS
    }

    /// Measures a sound.
    pub fn of(sound: &[f32]) -> Self {
        let frame = (RATE * Self::FRAME_SECONDS) as usize;
        let powers = powers(sound, frame);
        let least = powers.iter().copied().fold(0.0, f32::max) * gain(-15.0).powi(2);
        let loud: Vec<usize> = (0..powers.len()).filter(|index| powers[*index] >= least).collect();
        let mean = loud.iter().map(|index| powers[*index]).sum::<f32>() / loud.len().max(1) as f32;
        Self { rms: mean.sqrt() + 1e-9, moments: loud.into_iter().map(|index| index * frame).collect() }
    }
}

/// The stretches of a recording that hold only its own noise, joined: 0.2 s or more, each within 5 dB of its faintest
/// tenth and 15 dB below its loud parts.
pub fn pauses(sound: &[f32]) -> Vec<f32> {
    let powers = powers(sound, STEP_SAMPLES);
    let mut sorted: Vec<f32> = powers.iter().copied().filter(|power| *power > 1e-9).collect();
    sorted.sort_by(f32::total_cmp);
    let Some(faintest) = sorted.get(sorted.len() / 10) else { return Vec::new() };
    let quiet = 1e-9..(faintest * gain(5.0).powi(2)).min((Loudness::of(sound).rms * gain(-15.0)).powi(2));
    let (mut joined, mut start) = (Vec::new(), 0);
    for run in powers.chunk_by(|a, b| quiet.contains(a) == quiet.contains(b)) {
        if quiet.contains(&run[0]) && run.len() >= 5 {
            joined.extend(sound[start..].iter().take(run.len() * STEP_SAMPLES));
        }
        start += run.len() * STEP_SAMPLES;
    }
    joined
}

/// Dynamic range compression: whatever rises above `threshold`, an amplitude, rises only 1/`ratio` as many decibels.
pub fn compress(sound: &mut [f32], threshold: f32, ratio: f32, release_seconds: f32) {
    const PIECE: usize = 64;
    let release = (-(PIECE as f32) / (RATE * release_seconds)).exp();
    let (mut envelope, mut last_gain) = (0.0f32, 1.0);
    for piece in sound.chunks_mut(PIECE) {
        envelope = (dot(piece, piece) / PIECE as f32).sqrt().max(envelope * release);
        let gain = (envelope / threshold).max(1.0).powf(1.0 / ratio - 1.0);
        let slope = (gain - last_gain) / PIECE as f32;
        piece.iter_mut().zip(1u8..).for_each(|(sample, n)| *sample *= last_gain + slope * f32::from(n));
        last_gain = gain;
    }
}

/// An overdriven microphone: bends the waveform toward `limit`, which adds harmonics.
pub fn saturate(sound: &mut [f32], limit: f32) {
    sound.iter_mut().for_each(|sample| *sample /= (1.0 + (*sample / limit).powi(2)).sqrt());
}
