//! The steady sound of a bedroom: mains buzz, a fan, or a noise machine.

use std::f32::consts::TAU;

use rand::RngExt;

use super::{Loudness, RATE, add, gain, log_uniform, rumble, scale};
use crate::Rng;

const TABLE: usize = 2048;

/// `length` samples of one such sound, with a root mean square of about 1.
pub fn machine(length: usize, rng: &mut Rng) -> Vec<f32> {
    let mut sound = rumble(length, 1.0 - log_uniform(rng, [0.02, 1.0]), rng);
    let (pitch, highest, noise_db) = match rng.random_range(0..5) {
        0 | 1 => ([50.0, 60.0, 100.0, 120.0][rng.random_range(0..4)], log_uniform(rng, [800.0, 7_500.0]), -45.0..-10.0),
        2 | 3 => {
            let pitch = log_uniform(rng, [70.0, 1_200.0]);
            (pitch, log_uniform(rng, [pitch, 6_000.0]), -25.0..5.0)
        }
        _ => return sound,
    };
    scale(&mut sound, gain(rng.random_range(noise_db)));
    let (slope, unevenness_db) = (rng.random_range(0.2..1.5), rng.random_range(0.0..9.0));
    let sine: [f32; TABLE] = std::array::from_fn(|n| (TAU * n as f32 / TABLE as f32).sin());
    let mut period = [0.0; TABLE + 1];
    for harmonic in 1..=((highest / pitch) as usize).max(1) {
        let amplitude = gain(unevenness_db * rng.random_range(-1.0..1.0)) / (harmonic as f32).powf(slope);
        let phase = rng.random_range(0..TABLE);
        period
            .iter_mut()
            .enumerate()
            .for_each(|(n, sample)| *sample += amplitude * sine[(harmonic * n + phase) % TABLE]);
    }
    let sample = |n: usize| {
        let place = (n as f64 * f64::from(pitch / RATE)).fract() * TABLE as f64;
        let (index, between) = (place as usize, place.fract() as f32);
        period[index] + between * (period[index + 1] - period[index])
    };
    let tone: Vec<f32> = (0..length).map(sample).collect();
    add(&mut sound, &tone, 1.0 / Loudness::of(&tone).rms);
    let level = Loudness::of(&sound).rms;
    scale(&mut sound, 1.0 / level);
    sound
}
