//! Cepstral peak prominence (Hillenbrand, 1994) and harmonics-to-noise ratios (de Krom, 1993), from five periods.

use std::ops::RangeInclusive;

use super::spectrum::{Transforms, around, periods, smooth_size, under_hamming};
use super::{Frame, Measure, RATE};

const BANDS_HZ: [(Measure, f32); 3] = [(Measure::Hnr05, 500.0), (Measure::Hnr15, 1500.0), (Measure::Hnr25, 2500.0)];

pub(super) fn measure(audio: &[f32], centre: usize, f0: f32, transforms: &mut Transforms, frame: &mut Frame) {
    let segment = around(audio, centre, periods(5.0, f0));
    let size = smooth_size(segment.len());
    let power = transforms.power(under_hamming(segment), size);
    // Against the highest bin, so that nothing below depends on the gain.
    let highest = power.bins.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let levels: Vec<f32> = power.bins.iter().map(|power| (power / highest).max(1e-12).ln()).collect();
    let mut cepstrum = transforms.cosines(&levels, size);
    cepstrum.iter_mut().for_each(|value| *value /= size as f32);

    let period = RATE / f0;
    frame.set(Measure::Cpp, prominence_db(&cepstrum[..size / 2], period));
    let noise = noise_floor(&levels, cepstrum, period, transforms);
    for (measure, top_hz) in BANDS_HZ.into_iter().filter(|(_, top_hz)| f0 < *top_hz) {
        let energy = |levels: &[f32]| {
            levels[1..=(top_hz / power.bin_hz).round() as usize].iter().map(|level| level.exp()).sum::<f32>()
        };
        frame.set(measure, 10.0 * (energy(&levels) / energy(&noise)).log10());
    }
}

/// The quefrencies within a tenth of a period of `place`, and at least the two beside it.
fn near(place: f32, period: f32) -> RangeInclusive<usize> {
    (place - 0.1 * period).floor() as usize..=(place + 0.1 * period).ceil() as usize
}

fn prominence_db(cepstrum: &[f32], period: f32) -> Option<f32> {
    let level = |quefrency: usize| 20.0 * cepstrum[quefrency].abs().max(1e-6).log10();
    let peak = near(period, period).max_by(|a, b| cepstrum[*a].abs().total_cmp(&cepstrum[*b].abs()))?;
    // From 1 ms on, as is usual; but from 500 Hz up from half a period, or the peak would lie at or outside the line's end.
    let line = ((RATE / 1000.0).min(period / 2.0) as usize)..cepstrum.len();
    let (count, middle) = (line.len() as f32, (line.start + line.end - 1) as f32 / 2.0);
    let (mut mean, mut slope) = (0.0, 0.0);
    for (offset, level) in line.map(|quefrency| (quefrency as f32 - middle, level(quefrency))) {
        mean += level / count;
        slope += offset * level * 12.0 / (count * (count * count - 1.0));
    }
    Some(level(peak) - mean - slope * (peak as f32 - middle))
}

/// The log spectrum without its rahmonics, lowered under the spectrum between each two harmonics.
fn noise_floor(levels: &[f32], mut cepstrum: Vec<f32>, period: f32, transforms: &mut Transforms) -> Vec<f32> {
    let size = cepstrum.len();
    for quefrency in [1.0, 2.0].into_iter().flat_map(|rahmonic| near(rahmonic * period, period)) {
        (cepstrum[quefrency], cepstrum[size - quefrency]) = (0.0, 0.0);
    }
    let mut floor: Vec<f32> = transforms.forward(cepstrum, size).iter().map(|bin| bin.re).collect();
    let edge = |harmonic: usize| ((harmonic as f32 * size as f32 / period).round() as usize + 1).min(levels.len());
    for band in (0..).map(|harmonic| edge(harmonic)..edge(harmonic + 1)).take_while(|band| !band.is_empty()) {
        let excess = band.clone().map(|bin| floor[bin] - levels[bin]).fold(0.0, f32::max);
        floor[band].iter_mut().for_each(|level| *level -= excess);
    }
    floor
}
