//! The features that describe a frame's overall shape: zero crossings, roll-off, centroid and contrast.

use std::ops::Range;

use pulp::Simd;

use super::lanes::{Columns, Row};
use super::{BIN_HZ, BINS, Magnitudes};
use crate::vectorized;

pub(super) const CONTRASTS: usize = 7;

/// librosa's octave bands from 200 Hz, in FFT bins.
const OCTAVES: [Range<usize>; CONTRASTS] = [0..6, 6..12, 12..25, 25..51, 51..102, 102..204, 204..BINS];
const ROLL_OFF_SHARE: f32 = 0.85;

pub(super) fn zero_crossing_rate(samples: &[f32]) -> f32 {
    let negative = |sample: &f32| *sample < -1e-10;
    let crossings: u32 = vectorized(
        #[inline(always)]
        || samples.iter().zip(&samples[1..]).map(|(a, b)| u32::from(negative(a) != negative(b))).sum(),
    );
    crossings as f32 / samples.len() as f32
}

/// The lowest frequency up to which 85% of the magnitude lies, and the magnitude's centre.
#[inline(always)]
pub(super) fn roll_off_and_centroid_hz<S: Simd>(columns: Columns<S>, magnitudes: &Magnitudes, rows: &mut [Row]) {
    // Summed from the top, the running totals add up to each magnitude times its bin.
    let [mut total, mut moment, mut bins] = [columns.splat(0.0); 3];
    for row in magnitudes[..BINS].iter().rev() {
        (moment, total) = (moment + total, total + columns.load(row));
    }
    let mut remaining = total * ROLL_OFF_SHARE;
    for row in &magnitudes[..BINS - 1] {
        remaining = remaining - columns.load(row);
        bins = bins + remaining.is_positive();
    }
    columns.store(&mut rows[0], bins * BIN_HZ);
    columns.store(&mut rows[1], moment / total.at_least(f32::MIN_POSITIVE) * BIN_HZ);
}

/// In each octave, the highest 2% of bins against the lowest 2%: two bins in the widest octave, one in the others.
#[inline(always)]
pub(super) fn contrasts<S: Simd>(columns: Columns<S>, magnitudes: &Magnitudes, rows: &mut [Row]) {
    for (contrast, bins) in rows.iter_mut().zip(OCTAVES) {
        let (mut high, mut low) = ([columns.splat(0.0); 2], [columns.splat(f32::MAX); 2]);
        for row in &magnitudes[bins.clone()] {
            let value = columns.load(row);
            high = [high[0].max(value), high[1].max(high[0].min(value))];
            low = [low[0].min(value), low[1].min(low[0].max(value))];
        }
        let [high, low] =
            if bins.len() > 75 { [(high[0] + high[1]) * 0.5, (low[0] + low[1]) * 0.5] } else { [high[0], low[0]] };
        columns.store(contrast, high.decibels() - low.decibels());
    }
}
