//! The features that describe a frame's overall shape: zero crossings, roll-off, centroid and contrast.

use std::ops::Range;

use super::{BIN_HZ, BINS, Lanes, lane_decibels};

pub(super) const CONTRASTS: usize = 7;

/// librosa's octave bands from 200 Hz, in FFT bins.
const OCTAVES: [Range<usize>; CONTRASTS] = [0..6, 6..12, 12..25, 25..51, 51..102, 102..204, 204..BINS];
const ROLL_OFF_SHARE: f32 = 0.85;

pub(super) fn zero_crossing_rate(samples: &[f32]) -> f32 {
    let negative = |sample: &f32| *sample < -1e-10;
    let crossings: u32 = samples.iter().zip(&samples[1..]).map(|(a, b)| u32::from(negative(a) != negative(b))).sum();
    crossings as f32 / samples.len() as f32
}

/// The lowest frequency up to which 85% of the magnitude lies, and the magnitude's centre.
pub(super) fn roll_off_and_centroid_hz(magnitude: &[Lanes; BINS]) -> [Lanes; 2] {
    // Summed from the top, the running totals add up to each magnitude times its bin.
    let (mut total, mut moment) = (Lanes::ZERO, Lanes::ZERO);
    for value in magnitude.iter().rev() {
        moment += total;
        total += *value;
    }
    let (mut remaining, mut bins) = (total * ROLL_OFF_SHARE, Lanes::ZERO);
    for value in &magnitude[..BINS - 1] {
        remaining -= *value;
        bins += remaining.simd_gt(Lanes::ZERO) & Lanes::ONE;
    }
    [bins * BIN_HZ, moment / total.fast_max(f32::MIN_POSITIVE.into()) * BIN_HZ]
}

/// In each octave, the highest 2% of bins against the lowest 2%: two bins in the widest octave, one in the others.
pub(super) fn contrasts(magnitude: &[Lanes; BINS]) -> [Lanes; CONTRASTS] {
    OCTAVES.map(|bins| {
        let band = &magnitude[bins];
        let (mut high, mut low) = ([Lanes::ZERO; 2], [Lanes::splat(f32::MAX); 2]);
        if band.len() > 75 {
            for &value in band {
                high = [high[0].fast_max(value), high[1].fast_max(high[0].fast_min(value))];
                low = [low[0].fast_min(value), low[1].fast_min(low[0].fast_max(value))];
            }
            return lane_decibels((high[0] + high[1]) * 0.5) - lane_decibels((low[0] + low[1]) * 0.5);
        }
        band.iter().for_each(|value| (high[0], low[0]) = (high[0].fast_max(*value), low[0].fast_min(*value)));
        lane_decibels(high[0]) - lane_decibels(low[0])
    })
}
