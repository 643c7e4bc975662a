//! Jitter and shimmer in Praat's "local" forms, from glottal pulses that are found by matching each period to the next.

use std::f32::consts::PI;

use super::spectrum::{around, vertex};
use super::{Frame, Measure, RATE};
use crate::features::{FRAME_SAMPLES, HOP_SAMPLES, dot};

/// A sample is 2.5% of a period at 400 Hz, so pulses are placed on a grid this much finer, and between its points.
const FINE: usize = 4;
const TAPS: usize = 24;
/// Neighbouring periods or amplitudes further apart than these factors are a break in the voice, as in Praat.
const PERIOD_FACTOR: f32 = 1.3;
const AMPLITUDE_FACTOR: f32 = 1.6;
/// A period that is less like the one before it is no pulse.
const LEAST_LIKENESS: f32 = 0.3;

/// One period.
struct Pulse {
    /// In samples.
    place: f64,
    /// The samples to the next pulse, if that was found.
    period: Option<f32>,
    amplitude: f32,
}

/// The sound, at each fraction of a sample.
struct Phases([Vec<f32>; FINE]);

impl Phases {
    fn new(audio: &[f32]) -> Self {
        Self(std::array::from_fn(|phase| {
            let tap = |index: usize| {
                let x = PI * (index as f32 + 1.0 - (TAPS / 2) as f32 - phase as f32 / FINE as f32);
                if x == 0.0 { 1.0 } else { x.sin() / x * (x / TAPS as f32).cos().powi(2) }
            };
            let taps: [f32; TAPS] = std::array::from_fn(tap);
            [0.0; TAPS / 2 - 1].into_iter().chain(audio.windows(TAPS).map(|near| dot(near, &taps))).collect()
        }))
    }

    fn around(&self, fine_place: usize, length: usize) -> &[f32] {
        around(&self.0[fine_place % FINE], fine_place / FINE, length)
    }

    fn pulse(&self, place: f64, expected: f32) -> Pulse {
        let here = (place * FINE as f64).round() as usize;
        let model = self.around(here, expected.round() as usize);
        let [shortest, longest] = [0.8, 1.25].map(|factor| (factor * expected * FINE as f32) as usize);
        let likeness = |lag: usize| {
            let later = self.around(here + lag, model.len());
            dot(model, later) / dot(later, later).sqrt().max(f32::MIN_POSITIVE)
        };
        let values: Vec<f32> = (shortest..=longest).map(likeness).collect();
        let peaks = values.windows(3).zip(shortest + 1..).filter(|(v, _)| v[1] > v[0] && v[1] >= v[2]);
        let best = peaks.map(|(v, lag)| (vertex(v[0], v[1], v[2]), lag)).max_by(|a, b| a.0.1.total_cmp(&b.0.1));
        let found = best.filter(|((_, height), _)| *height > LEAST_LIKENESS * dot(model, model).sqrt());

        // The root mean square under a Hann window of 0.4 periods. Rounding its place or width would add shimmer.
        let (half, offset) = (0.2 * expected * FINE as f32, (place * FINE as f64 - here as f64) as f32);
        let (mut energy, mut weights) = (0.0, 0.0);
        for at in here - half as usize..=here + half as usize {
            let weight = (PI / 2.0 * ((at as isize - here as isize) as f32 - offset) / half).cos().powi(4);
            (energy, weights) = (energy + weight * self.around(at, 1)[0].powi(2), weights + weight);
        }
        let amplitude = (energy / weights).sqrt();
        Pulse { place, period: found.map(|((offset, _), lag)| (lag as f32 + offset) / FINE as f32), amplitude }
    }
}

/// Measures one unbroken run of voiced frames, whose first has its middle at `first_centre`.
pub(super) fn measure(audio: &[f32], first_centre: usize, frames: &mut [Frame]) {
    let periods: Vec<f32> = frames.iter().filter_map(|frame| Some(RATE / frame.get(Measure::F0)?)).collect();
    // Matching reaches at most two of the longest periods beyond the run.
    let reach = 4 * HOP_SAMPLES;
    let length = periods.len() * HOP_SAMPLES;
    let phases = Phases::new(&audio[first_centre - HOP_SAMPLES / 2 - reach..][..length + 2 * reach]);
    let period_at = |place: f64| periods[((place as usize).saturating_sub(reach) / HOP_SAMPLES).min(periods.len() - 1)];
    let loudest_after = |place: f64| {
        let (start, samples) = (place as usize, &phases.0[0]);
        let period = start..start + period_at(place) as usize;
        period.max_by(|a, b| samples[*a].abs().total_cmp(&samples[*b].abs())).unwrap_or(start) as f64
    };

    let (mut pulses, mut place) = (Vec::new(), loudest_after(reach as f64));
    while place < (reach + length) as f64 {
        let pulse = phases.pulse(place, period_at(place));
        place = match pulse.period {
            Some(period) => place + f64::from(period),
            None => loudest_after(place + f64::from(period_at(place) / 2.0)),
        };
        pulses.push(pulse);
    }

    for (index, (frame, period)) in frames.iter_mut().zip(&periods).enumerate() {
        let centre = (reach + index * HOP_SAMPLES + HOP_SAMPLES / 2) as f64;
        let half = f64::from((2.5 * period).max(FRAME_SAMPLES as f32 / 2.0));
        let [first, end] = [centre - half, centre + half].map(|at| pulses.partition_point(|pulse| pulse.place < at));
        let pairs = || pulses[first..end].windows(2);
        let periods = pairs().filter_map(|pair| pair[0].period.zip(pair[1].period));
        let amplitudes =
            pairs().filter(|pair| pair[0].period.is_some()).map(|pair| (pair[0].amplitude, pair[1].amplitude));
        frame.set(Measure::Jitter, local_percent(periods, PERIOD_FACTOR));
        frame.set(Measure::Shimmer, local_percent(amplitudes, AMPLITUDE_FACTOR));
    }
}

/// The mean difference between neighbours against their mean, if there are two such pairs or more.
fn local_percent(pairs: impl Iterator<Item = (f32, f32)>, factor: f32) -> Option<f32> {
    let (mut count, mut differences, mut sizes) = (0, 0.0, 0.0);
    for (a, b) in pairs.filter(|(a, b)| a.max(*b) <= factor * a.min(*b)) {
        (count, differences, sizes) = (count + 1, differences + (a - b).abs(), sizes + (a + b) / 2.0);
    }
    (count >= 2).then(|| 100.0 * differences / sizes)
}
