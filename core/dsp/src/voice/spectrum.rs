//! Spectra of short segments, at the many sizes that pitch periods call for.

use std::f32::consts::PI;
use std::f64::consts::TAU;
use std::ops::Range;

use realfft::RealFftPlanner;
use realfft::num_complex::{Complex32, Complex64};

use super::RATE;

/// The `length` samples around `centre`.
pub(super) fn around(audio: &[f32], centre: usize, length: usize) -> &[f32] {
    &audio[centre - length / 2..][..length]
}

/// The number of samples in so many periods.
pub(super) fn periods(count: f32, f0: f32) -> usize {
    (count * RATE / f0).round() as usize
}

pub(super) fn hann(length: usize) -> Vec<f32> {
    (0..length).map(|n| (PI * (n as f32 + 0.5) / length as f32).sin().powi(2)).collect()
}

pub(super) fn under_hamming(segment: &[f32]) -> Vec<f32> {
    let (turn, mut angle) = (Complex64::cis(TAU / (segment.len() - 1) as f64), Complex64::ONE);
    let weighted = |sample: &f32| {
        let weight = 0.54 - 0.46 * angle.re as f32;
        angle *= turn;
        sample * weight
    };
    segment.iter().map(weighted).collect()
}

/// The least even size from `length` up that has no prime factor above 5. Few sizes mean few plans, and quick ones.
pub(super) fn smooth_size(length: usize) -> usize {
    let divide_out = |mut rest: usize, factor: usize| {
        while rest.is_multiple_of(factor) {
            rest /= factor;
        }
        rest
    };
    (length.next_multiple_of(2)..)
        .step_by(2)
        .find(|size| [2, 3, 5].into_iter().fold(*size, divide_out) == 1)
        .unwrap_or(length)
}

/// Where the parabola through three neighbouring values peaks, from the middle one, and its height there.
pub(super) fn vertex(before: f32, middle: f32, after: f32) -> (f32, f32) {
    let bend = 2.0 * middle - before - after;
    let offset = if bend > 0.0 { (0.5 * (after - before) / bend).clamp(-0.5, 0.5) } else { 0.0 };
    (offset, middle + 0.25 * (after - before) * offset)
}

/// Keeps the plans of the sizes that it has met.
pub(super) struct Transforms(RealFftPlanner<f32>);

impl Default for Transforms {
    fn default() -> Self {
        Self(RealFftPlanner::new())
    }
}

impl Transforms {
    /// Of `samples`, with zeros up to `size`.
    pub fn forward(&mut self, mut samples: Vec<f32>, size: usize) -> Vec<Complex32> {
        let fft = self.0.plan_fft_forward(size);
        let mut bins = fft.make_output_vec();
        samples.resize(size, 0.0);
        fft.process(&mut samples, &mut bins).expect("the buffers have the FFT's size");
        bins
    }

    /// Of `bins`, with zeros above them, and not divided by `size`.
    pub fn inverse(&mut self, mut bins: Vec<Complex32>, size: usize) -> Vec<f32> {
        let (fft, mut samples) = (self.0.plan_fft_inverse(size), vec![0.0; size]);
        bins.resize(size / 2 + 1, Complex32::ZERO);
        (bins[0].im, bins[size / 2].im) = (0.0, 0.0);
        fft.process(&mut bins, &mut samples).expect("the buffers have the FFT's size");
        samples
    }

    pub fn power(&mut self, samples: Vec<f32>, size: usize) -> Power {
        Power {
            bins: self.forward(samples, size).iter().map(Complex32::norm_sqr).collect(),
            bin_hz: RATE / size as f32,
        }
    }

    /// The inverse of a spectrum without phase.
    pub fn cosines(&mut self, values: &[f32], size: usize) -> Vec<f32> {
        self.inverse(values.iter().map(Complex32::from).collect(), size)
    }
}

/// A power spectrum, from 0 to 8 kHz.
pub(super) struct Power {
    pub bins: Vec<f32>,
    pub bin_hz: f32,
}

impl Power {
    /// Between bins, by the parabola through the nearest three.
    pub fn at(&self, hz: f32) -> f32 {
        let place = hz / self.bin_hz;
        let bin = ((place + 0.5) as usize).clamp(1, self.bins.len() - 2);
        let (x, [before, middle, after]) = (place - bin as f32, [bin - 1, bin, bin + 1].map(|bin| self.bins[bin]));
        (middle + 0.5 * x * (after - before + x * (before + after - 2.0 * middle))).max(0.0)
    }

    /// The highest power in a range of frequencies.
    pub fn highest(&self, hz: Range<f32>) -> f32 {
        let hz = hz.start..hz.end.min(RATE / 2.0);
        let first = ((hz.start / self.bin_hz) as usize).max(1);
        let last = ((hz.end / self.bin_hz) as usize + 1).min(self.bins.len() - 2);
        let peaks = (first..=last).filter_map(|bin| {
            let [before, middle, after] = [bin - 1, bin, bin + 1].map(|bin| self.bins[bin]);
            let (offset, height) = (middle >= before && middle >= after).then(|| vertex(before, middle, after))?;
            hz.contains(&((bin as f32 + offset) * self.bin_hz)).then_some(height)
        });
        peaks.fold(self.at(hz.start).max(self.at(hz.end)), f32::max)
    }
}

/// Takes out a constant offset, and turns samples that are not numbers into silence.
#[derive(Default)]
pub(super) struct OffsetFilter {
    input: Option<f32>,
    output: f32,
}

impl OffsetFilter {
    pub fn push(&mut self, sample: f32) -> f32 {
        let sample = if sample.is_finite() { sample.clamp(-1e3, 1e3) } else { 0.0 };
        // The pole is at 13 Hz. In silence the output would decay into subnormal numbers, which are slow.
        let kept = if self.output.abs() < 1e-12 { 0.0 } else { 0.995 * self.output };
        self.output = sample - self.input.replace(sample).unwrap_or(sample) + kept;
        self.output
    }
}
