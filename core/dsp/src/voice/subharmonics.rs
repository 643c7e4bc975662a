//! The subharmonic-to-harmonic ratio (Sun, 2002).
//!
//! `D(f)` is the spectrum's sum at the even multiples of `f`, less that at the odd ones. At a quarter of the pitch that
//! is harmonics plus subharmonics, and at half the pitch it is harmonics less subharmonics.

use super::spectrum::{Power, Transforms, around, periods, under_hamming};

/// Sun's ceiling. It is raised for high voices, so that there are always five harmonics below it.
const CEILING_HZ: f32 = 1250.0;
const LEAST_HARMONICS: f32 = 5.0;
/// The tracked pitch is a subharmonic itself if most of its odd harmonics are below this share of their neighbours.
const WEAK: f32 = 0.7;

pub(super) fn ratio(
    audio: &[f32],
    centre: usize,
    f0: f32,
    bandwidth_hz: f32,
    transforms: &mut Transforms,
) -> Option<f32> {
    // Eight periods part the harmonics from what lies a quarter of the way between them.
    let segment = around(audio, centre, periods(8.0, f0));
    let power = transforms.power(under_hamming(segment), (3 * segment.len()).next_power_of_two());
    let pitch = if is_halved(&power, f0, bandwidth_hz) { 2.0 * f0 } else { f0 };
    let harmonics = (CEILING_HZ / pitch).max(LEAST_HARMONICS).min(bandwidth_hz / pitch) as usize;
    let highest = |parts: usize| {
        let difference = |step: f32| {
            let pair = |k: usize| power.at((2 * k) as f32 * step).sqrt() - power.at((2 * k - 1) as f32 * step).sqrt();
            (1..=harmonics * parts / 2).map(pair).sum::<f32>()
        };
        [0.98, 0.99, 1.0, 1.01, 1.02]
            .map(|scale| difference(scale * pitch / parts as f32))
            .into_iter()
            .fold(0.0, f32::max)
    };
    let (with, without) = (highest(4), highest(2));
    (harmonics > 0 && with + without > 0.0).then(|| ((with - without) / (with + without)).max(0.0))
}

/// A formant can weaken one odd harmonic against its neighbours, but not nearly all of them.
fn is_halved(power: &Power, f0: f32, bandwidth_hz: f32) -> bool {
    let height = |k: usize| power.highest((k as f32 - 0.2) * f0..(k as f32 + 0.2) * f0).sqrt();
    let odd = (3..12).step_by(2).filter(|k| (k + 1) as f32 * f0 < bandwidth_hz);
    let weak: Vec<bool> = odd.map(|k| height(k) < WEAK * (height(k - 1) * height(k + 1)).sqrt()).collect();
    weak.len() >= 2 && 4 * weak.iter().filter(|weak| **weak).count() > 3 * weak.len()
}
