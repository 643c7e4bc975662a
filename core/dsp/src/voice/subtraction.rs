//! Spectral subtraction of a steady noise (Berouti, Schwartz and Makhoul, 1979).

use super::spectrum::{Transforms, hann};

pub(super) const FRAME: usize = 512;
pub(super) const BINS: usize = FRAME / 2 + 1;
const HOP: usize = FRAME / 4;
/// Noise varies about its mean, so twice the mean is taken away. That lowers a steady noise by about 10 dB.
const OVERSUBTRACTION: f32 = 2.0;
/// No bin keeps less than this share of its power.
const FLOOR: f32 = 0.02;

/// Its output is aligned with its input, and comes [`Subtraction::DELAY`] samples later at most.
pub(super) struct Subtraction {
    /// What is taken from each bin's power.
    noise: Vec<f32>,
    window: Vec<f32>,
    transforms: Transforms,
    input: Vec<f32>,
    output: Vec<f32>,
    /// Hops that are still to come from before the recording's start.
    early_hops: usize,
}

impl Subtraction {
    pub const DELAY: usize = FRAME;

    pub fn new(noise: &[f32]) -> Self {
        let mut subtraction = Self {
            noise: Vec::new(),
            window: hann(FRAME),
            transforms: Transforms::default(),
            input: vec![0.0; FRAME - HOP],
            output: vec![0.0; FRAME],
            early_hops: FRAME / HOP - 1,
        };
        subtraction.set_noise(noise);
        subtraction
    }

    pub fn set_noise(&mut self, noise: &[f32]) {
        let gain: f32 = self.window.iter().map(|weight| weight * weight).sum();
        self.noise = noise.iter().map(|power| OVERSUBTRACTION * gain * power).collect();
    }

    pub fn push(&mut self, sample: f32, cleaned: &mut Vec<f32>) {
        self.input.push(sample);
        if self.input.len() < FRAME {
            return;
        }
        // A muted microphone may fill most of a day, and leaves nothing to subtract from.
        if self.input.iter().any(|sample| *sample != 0.0) {
            self.add_frame();
        }
        match self.early_hops.checked_sub(1) {
            Some(left) => self.early_hops = left,
            None => cleaned.extend_from_slice(&self.output[..HOP]),
        }
        self.input.drain(..HOP);
        self.output.drain(..HOP);
        self.output.resize(FRAME, 0.0);
    }

    fn add_frame(&mut self) {
        let windowed = self.input.iter().zip(&self.window).map(|(sample, weight)| sample * weight).collect();
        let mut bins = self.transforms.forward(windowed, FRAME);
        for (bin, noise) in bins.iter_mut().zip(&self.noise) {
            *bin *= (1.0 - noise / bin.norm_sqr()).max(FLOOR).sqrt();
        }
        // The squares of Hann windows a quarter of their length apart sum to 1.5.
        for ((sum, sample), weight) in
            self.output.iter_mut().zip(self.transforms.inverse(bins, FRAME)).zip(&self.window)
        {
            *sum += sample * weight / (1.5 * FRAME as f32);
        }
    }
}
