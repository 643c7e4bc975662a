//! The magnitudes of one windowed frame.

use std::f32::consts::TAU;
use std::sync::Arc;

use pulp::bytemuck::cast_slice_mut;
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftPlanner};

use super::{FFT_SIZE, PADDED_BINS};

const HALF: usize = FFT_SIZE / 2;
const QUARTER: usize = FFT_SIZE / 4;

/// Takes the even and the odd samples as one complex signal of half the length, and separates them afterwards. `realfft`
/// does the same, but without vectors its separating takes twice as long as the FFT.
#[repr(C, align(64))]
pub(super) struct Spectrum {
    packed: [Complex32; HALF],
    /// The parts of `exp(-τ i k / FFT_SIZE)` for `k` from 1.
    turns: [[f32; QUARTER]; 2],
    /// Halved, for the separating.
    window: Vec<f32>,
    fft: Arc<dyn Fft<f32>>,
    scratch: Vec<Complex32>,
}

impl Spectrum {
    /// With a Hann window of this length.
    pub fn new(length: usize) -> Self {
        let fft = FftPlanner::new().plan_fft_forward(HALF);
        let angle = |index: usize| -TAU * (index + 1) as f32 / FFT_SIZE as f32;
        Self {
            packed: [Complex32::ZERO; _],
            turns: [f32::cos, f32::sin].map(|part| std::array::from_fn(|index| part(angle(index)))),
            window: (0..length).map(|n| 0.25 - 0.25 * (TAU * n as f32 / length as f32).cos()).collect(),
            scratch: vec![Complex32::ZERO; fft.get_inplace_scratch_len()],
            fft,
        }
    }

    pub fn window_length(&self) -> usize {
        self.window.len()
    }

    #[inline(always)]
    pub fn magnitudes(&mut self, samples: &[f32], magnitudes: &mut [f32; PADDED_BINS]) {
        let (windowed, padding) = cast_slice_mut::<_, f32>(&mut self.packed).split_at_mut(samples.len());
        for ((slot, sample), weight) in windowed.iter_mut().zip(samples).zip(&self.window) {
            *slot = sample * weight;
        }
        padding.fill(0.0);
        self.fft.process_with_scratch(&mut self.packed, &mut self.scratch);
        separate(&self.packed, &self.turns, magnitudes);
    }
}

#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "in this form the loops become vectors")]
fn separate(packed: &[Complex32; HALF], turns: &[[f32; QUARTER]; 2], magnitudes: &mut [f32; PADDED_BINS]) {
    let [mut real, mut imaginary] = [[0.0; HALF]; 2];
    for k in 0..HALF {
        (real[k], imaginary[k]) = (packed[k].re, packed[k].im);
    }
    let [mut rising, mut falling] = [[0.0; QUARTER]; 2];
    for index in 0..QUARTER {
        let (low, high) = (index + 1, HALF - 1 - index);
        let even = Complex32::new(real[low] + real[high], imaginary[low] - imaginary[high]);
        let odd = Complex32::new(imaginary[low] + imaginary[high], real[high] - real[low]);
        let odd = odd * Complex32::new(turns[0][index], turns[1][index]);
        (rising[index], falling[index]) = ((even + odd).norm_sqr().sqrt(), (even - odd).norm_sqr().sqrt());
    }
    for index in 0..QUARTER {
        magnitudes[QUARTER + index] = falling[QUARTER - 1 - index];
    }
    magnitudes[1..=QUARTER].copy_from_slice(&rising);
    (magnitudes[0], magnitudes[HALF]) = (2.0 * (real[0] + imaginary[0]).abs(), 2.0 * (real[0] - imaginary[0]).abs());
}
