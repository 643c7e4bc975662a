//! The levels of harmonics and formants, plain and corrected for the vocal tract, as VoiceSauce defines them.

use std::f64::consts::{PI, TAU};

use super::Measure::*;
use super::spectrum::{Transforms, around, periods};
use super::{Frame, RATE};

/// Hawks and Miller's curve turns steeply upward beyond the formants that it was fitted to, and their scale for pitch
/// was drawn between men and women. Both are held at these limits.
const HIGHEST_FORMANT_HZ: f64 = 5_000.0;
const HIGHEST_PITCH_HZ: f64 = 500.0;

/// Takes the frame's pitch and formants as they are.
pub(super) fn measure(audio: &[f32], centre: usize, bandwidth_hz: f32, transforms: &mut Transforms, frame: &mut Frame) {
    let Some(f0) = frame.get(F0) else { return };
    let segment = around(audio, centre, periods(3.0, f0));
    let power = transforms.power(segment.to_vec(), (6 * segment.len()).next_power_of_two());
    let formants = [F1, F2, F3].map(|formant| frame.get(formant));
    let places = [Some(f0), Some(2.0 * f0), Some(4.0 * f0), formants[0], formants[1], formants[2]];
    for (place, (plain, corrected)) in
        places.into_iter().zip([(H1, H1c), (H2, H2c), (H4, H4c), (A1, A1c), (A2, A2c), (A3, A3c)])
    {
        let Some(hz) = place.filter(|hz| *hz < bandwidth_hz) else { continue };
        let level = 10.0 * power.highest(0.9 * hz..1.1 * hz).log10();
        let boosts =
            formants[..if plain == A3 { 3 } else { 2 }].iter().map(|formant| Some(boost_db(hz, (*formant)?, f0)));
        frame.set(plain, level);
        frame.set(corrected, boosts.sum::<Option<f32>>().map(|boost| level - boost));
    }
    let plain = [(H1H2, H1, H2), (H2H4, H2, H4), (H1A1, H1, A1), (H1A2, H1, A2), (H1A3, H1, A3)];
    let corrected = [(H1H2c, H1c, H2c), (H2H4c, H2c, H4c), (H1A1c, H1c, A1c), (H1A2c, H1c, A2c), (H1A3c, H1c, A3c)];
    for (difference, first, second) in plain.into_iter().chain(corrected) {
        frame.set(difference, frame.get(first).zip(frame.get(second)).map(|(first, second)| first - second));
    }
}

/// How much a formant raises the level at `hz` (Iseli and Alwan, 2004).
fn boost_db(hz: f32, formant_hz: f32, f0: f32) -> f32 {
    let [at, formant] = [hz, formant_hz].map(|hz| TAU * f64::from(hz / RATE));
    let radius = (-PI * bandwidth_hz(formant_hz.into(), f0.into()) / f64::from(RATE)).exp();
    let distance = |angle: f64| 1.0 + radius * radius - 2.0 * radius * angle.cos();
    (10.0 * (distance(formant).powi(2) / (distance(formant + at) * distance(formant - at))).log10()) as f32
}

/// The usual bandwidth of a formant (Hawks and Miller, 1995). It is steadier than a measured one.
fn bandwidth_hz(formant_hz: f64, f0: f64) -> f64 {
    let coefficients = match formant_hz < 500.0 {
        true => [165.327516, -6.73636734e-1, 1.80874446e-3, -4.52201682e-6, 7.49514e-9, -4.70219241e-12],
        false => [15.8146139, 8.10159009e-2, -9.79728215e-5, 5.28725064e-8, -1.07099364e-11, 7.91528509e-16],
    };
    let curve = coefficients.iter().rev().fold(0.0, |sum, c| sum * formant_hz.min(HIGHEST_FORMANT_HZ) + c);
    (1.0 + 0.25 * (f0.min(HIGHEST_PITCH_HZ) - 132.0) / 88.0) * curve
}
