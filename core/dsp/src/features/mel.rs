//! Mel bands on Slaney's scale, and the cepstral coefficients made from them.

use std::f32::consts::PI;

use pulp::Simd;

use super::lanes::{Columns, Kernel, Row};
use super::{BIN_HZ, MAX_BANDS, MFCCS, Magnitudes};

/// Below this, phone microphones differ most and children's voices hold nothing.
pub(super) const LOW_HZ: u32 = 100;
/// Above this, resamplers and codecs roll off, each in its own way.
pub(super) const HIGH_HZ: u32 = 7_000;

/// Slaney's scale is linear, at 15 mels to the kilohertz, up to 1 kHz; above, 27 mels make a factor of 6.4.
fn mel_from_hz(hz: f32) -> f32 {
    if hz < 1000.0 { hz * 0.015 } else { 15.0 + 27.0 * (hz / 1000.0).log(6.4) }
}

fn hz_from_mel(mel: f32) -> f32 {
    if mel < 15.0 { mel / 0.015 } else { 1000.0 * 6.4f32.powf((mel - 15.0) / 27.0) }
}

struct Triangle {
    first_bin: usize,
    weights: Vec<f32>,
    /// The weights times each bin's distance from the centre, in half-widths.
    levers: Vec<f32>,
    area: f32,
}

pub(super) struct MelBank {
    triangles: Vec<Triangle>,
    /// The orthonormal DCT-II. Each row is even or odd about its middle, so half of it is enough.
    cosines: [[f32; MAX_BANDS / 2]; MFCCS],
}

impl MelBank {
    pub(super) fn new(bands: usize) -> Self {
        let (low, high) = (mel_from_hz(LOW_HZ as f32), mel_from_hz(HIGH_HZ as f32));
        let edge = |index: usize| hz_from_mel(low + (high - low) * index as f32 / (bands + 1) as f32) / BIN_HZ;
        let triangle = |band: usize| {
            let (left, centre, right) = (edge(band), edge(band + 1), edge(band + 2));
            let first_bin = left.ceil() as usize;
            let width = right.ceil() as usize - first_bin;
            let height = |bin: f32| ((bin - left) / (centre - left)).min((right - bin) / (right - centre)).max(0.0);
            let bins = || (first_bin..first_bin + width).map(|bin| bin as f32);
            let levers = bins().map(|bin| height(bin) * 2.0 * (bin - centre) / (right - left)).collect();
            Triangle { first_bin, weights: bins().map(height).collect(), levers, area: bins().map(height).sum() }
        };
        let cosines = std::array::from_fn(|k| {
            std::array::from_fn(|band| {
                let scale = (if k == 0 { 1.0 } else { 2.0 } / bands as f32).sqrt();
                scale * (PI * k as f32 * (band as f32 + 0.5) / bands as f32).cos()
            })
        });
        Self { triangles: (0..bands).map(triangle).collect(), cosines }
    }

    #[inline(always)]
    pub(super) fn mfccs<S: Simd>(&self, columns: Columns<S>, log_mel: &[Row; MAX_BANDS], mfccs: &mut [Row]) {
        const TOGETHER: usize = 8;
        let bands = self.triangles.len();
        for (rows, cosines) in mfccs.chunks_exact_mut(TOGETHER).zip(self.cosines.as_chunks::<TOGETHER>().0) {
            let mut sums = [columns.splat(0.0); TOGETHER];
            for band in 0..bands.min(MAX_BANDS) / 2 {
                let (low, high) = (columns.load(&log_mel[band]), columns.load(&log_mel[bands - 1 - band]));
                let folded = [low + high, low - high];
                for (k, sum) in sums.iter_mut().enumerate() {
                    *sum = *sum + folded[k % 2] * cosines[k][band];
                }
            }
            for (row, sum) in rows.iter_mut().zip(sums) {
                columns.store(row, sum);
            }
        }
    }
}

/// Finds each band's level in decibels, its tonality and its balance.
pub(super) struct Bands<'a> {
    pub bank: &'a MelBank,
    pub magnitudes: &'a Magnitudes,
    pub bands: &'a mut [[Row; MAX_BANDS]; 3],
}

impl Kernel for Bands<'_> {
    #[inline(always)]
    fn run<S: Simd>(&mut self, columns: Columns<S>) {
        let [levels, tonality, balance] = &mut *self.bands;
        for (band, Triangle { first_bin, weights, levers, area }) in self.bank.triangles.iter().enumerate() {
            let [mut sum, mut power, mut moment] = [columns.splat(0.0); 3];
            for ((row, weight), lever) in self.magnitudes[*first_bin..].iter().zip(weights).zip(levers) {
                let value = columns.load(row);
                let square = value * value;
                (sum, power, moment) = (sum + value * *weight, power + square * *weight, moment + square * *lever);
            }
            let inverse = columns.splat(1.0) / power.at_least(1e-10);
            columns.store(&mut levels[band], power.decibels());
            columns.store(&mut tonality[band], columns.splat(1.0) - sum * sum * inverse * area.recip());
            columns.store(&mut balance[band], moment * inverse);
        }
    }
}
