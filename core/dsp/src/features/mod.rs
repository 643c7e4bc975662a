//! The front end: a frame every 10 ms, and from one FFT of each, what both models listen to.
//!
//! Training and detection both use [`FrontEnd`]. It allocates when built, never when processing. The definitions are
//! librosa's, with a 512-point FFT under a Hann window and mel triangles of height 1.

mod mel;
mod network_input;
mod offset;
mod shape;
#[cfg(test)]
mod tests;

use std::f32::consts::TAU;
use std::sync::Arc;

use realfft::num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};
use serde::{Deserialize, Serialize};
use wide::f32x8;

use self::mel::MelBank;
pub use self::network_input::{Input, NetworkInput, VIEWS};
pub use self::offset::OffsetFilter;
use crate::resample::SAMPLE_RATE;

/// Samples in the papers' frame: 25 ms.
pub const FRAME_SAMPLES: usize = 400;
/// Samples from one frame to the next: 10 ms.
pub const HOP_SAMPLES: usize = 160;
/// The samples that a frame reaches back to, before its own hop.
pub const OVERLAP: usize = FFT_SIZE - HOP_SAMPLES;
/// The most log-mel bands that a frame has.
pub const MAX_BANDS: usize = 80;
/// Features for the GMM: 24 MFCCs, zero-crossing rate, roll-off, centroid and 7 spectral contrasts, in that order.
pub const GMM_FEATURES: usize = MFCCS + 3 + shape::CONTRASTS;

const MFCCS: usize = 24;
const FFT_SIZE: usize = 512;
const BINS: usize = FFT_SIZE / 2 + 1;
const BIN_HZ: f32 = SAMPLE_RATE as f32 / FFT_SIZE as f32;

/// One value from each of eight frames, which are analysed side by side in vector instructions.
type Lanes = f32x8;
const LANES: usize = 8;

/// How finely the spectrum is resolved.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Resolution {
    /// 40 bands from 25 ms, as in the paper.
    #[default]
    Coarse,
    /// 80 bands from 32 ms, which keeps the harmonics of a child's voice apart.
    Fine,
}

/// What a model file records of the front end that it was fitted with.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FrontEndSettings {
    sample_rate: u32,
    frame_samples: usize,
    hop_samples: usize,
    fft_size: usize,
    mel_bands: usize,
    mel_low_hz: u32,
    mel_high_hz: u32,
    mfccs: usize,
    views: usize,
}

impl Resolution {
    /// The number of mel bands.
    pub fn bands(self) -> usize {
        self.settings().mel_bands
    }

    /// All that defines the front end at this resolution.
    pub fn settings(self) -> FrontEndSettings {
        let (frame_samples, mel_bands) = match self {
            Self::Coarse => (FRAME_SAMPLES, 40),
            Self::Fine => (FFT_SIZE, MAX_BANDS),
        };
        FrontEndSettings {
            sample_rate: SAMPLE_RATE,
            frame_samples,
            hop_samples: HOP_SAMPLES,
            fft_size: FFT_SIZE,
            mel_bands,
            mel_low_hz: mel::LOW_HZ,
            mel_high_hz: mel::HIGH_HZ,
            mfccs: MFCCS,
            views: VIEWS,
        }
    }

    /// The resolution that has these settings, if this release has one.
    pub fn of(settings: &FrontEndSettings) -> Option<Self> {
        [Self::Coarse, Self::Fine].into_iter().find(|resolution| resolution.settings() == *settings)
    }
}

/// The mel bands of one frame. Those beyond [`Resolution::bands`] are zero.
#[derive(Debug, Clone, PartialEq)]
pub struct Frame {
    /// The power in each mel band, in decibels.
    pub log_mel: [f32; MAX_BANDS],
    /// In each mel band, how peaked the spectrum is: 0 if flat, near 1 for a lone harmonic.
    pub tonality: [f32; MAX_BANDS],
    /// In each mel band, where its power lies, from about -1 at its lower edge to 1 at its upper. This follows the
    /// small unsteadiness of pitch that tells a voice from a siren, which the bands' levels are too coarse to show.
    pub balance: [f32; MAX_BANDS],
}

/// Analyses frames of 16 kHz audio that has passed an [`OffsetFilter`]. It keeps nothing from one call to the next, so a
/// frame has the same features whichever other frames are asked for.
pub struct FrontEnd {
    window: Vec<f32>,
    fft: Arc<dyn RealToComplex<f32>>,
    spectrum: [Complex32; BINS],
    /// Each frame's magnitudes, with room to be read in whole vectors.
    magnitudes: Box<[[f32; BINS.next_multiple_of(LANES)]; LANES]>,
    scratch: Vec<Complex32>,
    mel: MelBank,
}

/// Up to eight frames, transformed together.
pub struct Spectra<'a> {
    mel: &'a MelBank,
    samples: &'a [&'a [f32]],
    magnitude: &'a [Lanes; BINS],
    bands: &'a [[Lanes; MAX_BANDS]; 3],
}

impl FrontEnd {
    /// A front end of this resolution.
    pub fn new(resolution: Resolution) -> Self {
        let (fft, length) = (RealFftPlanner::new().plan_fft_forward(FFT_SIZE), resolution.settings().frame_samples);
        Self {
            window: (0..length).map(|n| 0.5 - 0.5 * (TAU * n as f32 / length as f32).cos()).collect(),
            spectrum: [Complex32::ZERO; BINS],
            magnitudes: Box::new([[0.0; _]; _]),
            scratch: fft.make_scratch_vec(),
            fft,
            mel: MelBank::new(resolution.bands()),
        }
    }

    /// Hands `sink` the frames that end with every `stride`th hop of `audio`, eight at a time. The first [`OVERLAP`]
    /// samples come before the first hop. All must be finite.
    pub fn analyse(&mut self, audio: &[f32], stride: usize, mut sink: impl FnMut(&Spectra)) {
        let (spacing, length) = (stride * HOP_SAMPLES, self.window.len());
        let frames = (audio.len() - OVERLAP) / spacing;
        for first in (0..frames).step_by(LANES) {
            let frame = |lane: usize| &audio[OVERLAP + frames.min(first + lane + 1) * spacing - length..][..length];
            let samples: [&[f32]; LANES] = std::array::from_fn(frame);
            self.analyse_lanes(&samples[..LANES.min(frames - first)], &mut sink);
        }
    }

    fn transform(&mut self, lane: usize, samples: &[f32]) {
        let mut windowed = [0.0; FFT_SIZE];
        for ((slot, sample), weight) in windowed.iter_mut().zip(samples).zip(&self.window) {
            *slot = sample * weight;
        }
        self.fft
            .process_with_scratch(&mut windowed, &mut self.spectrum, &mut self.scratch)
            .expect("the buffers have the FFT's size");
        self.magnitudes[lane].iter_mut().zip(&self.spectrum).for_each(|(slot, bin)| *slot = bin.norm_sqr().sqrt());
    }

    #[inline(never)]
    fn analyse_lanes(&mut self, samples: &[&[f32]], sink: &mut dyn FnMut(&Spectra)) {
        samples.iter().enumerate().for_each(|(lane, samples)| self.transform(lane, samples));
        let mut magnitude = [Lanes::ZERO; BINS.next_multiple_of(LANES)];
        for (index, bins) in magnitude.as_chunks_mut().0.iter_mut().enumerate() {
            *bins = Lanes::transpose(std::array::from_fn(|lane| self.magnitudes[lane].as_chunks().0[index].into()));
        }
        let magnitude = magnitude.first_chunk().expect("it is longer");
        sink(&Spectra { mel: &self.mel, samples, magnitude, bands: &self.mel.bands(magnitude) });
    }
}

impl Spectra<'_> {
    /// Hands `sink` each frame's mel bands, for the CNN.
    #[inline(never)]
    pub fn frames(&self, sink: &mut dyn FnMut(&Frame)) {
        let [log_mel, tonality, balance] = self.bands.each_ref().map(by_frame);
        for lane in 0..self.samples.len() {
            sink(&Frame { log_mel: log_mel[lane], tonality: tonality[lane], balance: balance[lane] });
        }
    }

    /// Appends each frame's features for the GMM; see [`GMM_FEATURES`].
    #[inline(never)]
    pub fn gmm_features(&self, features: &mut Vec<[f32; GMM_FEATURES]>) {
        let mut gmm = [Lanes::ZERO; GMM_FEATURES.next_multiple_of(LANES)];
        gmm[..MFCCS].copy_from_slice(&self.mel.mfccs(&self.bands[0]));
        gmm[MFCCS + 1..MFCCS + 3].copy_from_slice(&shape::roll_off_and_centroid_hz(self.magnitude));
        gmm[MFCCS + 3..GMM_FEATURES].copy_from_slice(&shape::contrasts(self.magnitude));
        for (mut frame, samples) in by_frame(&gmm).into_iter().zip(self.samples) {
            frame[MFCCS] = shape::zero_crossing_rate(samples);
            features.push(*frame.first_chunk().expect("it is longer"));
        }
    }
}

/// `N` must be a multiple of eight.
fn by_frame<const N: usize>(values: &[Lanes; N]) -> [[f32; N]; LANES] {
    let mut frames = [[0.0; N]; LANES];
    for (index, eight) in values.as_chunks().0.iter().enumerate() {
        for (frame, values) in frames.iter_mut().zip(Lanes::transpose(*eight)) {
            frame.as_chunks_mut().0[index] = values.to_array();
        }
    }
    frames
}

/// [`decibels`], of eight powers.
fn lane_decibels(power: Lanes) -> Lanes {
    power.fast_max(1e-10.into()).ln() * (10.0 * std::f32::consts::LOG10_E)
}

/// A power ratio in decibels, floored at -100.
pub fn decibels(power: f32) -> f32 {
    10.0 * std::f32::consts::LOG10_E * power.max(1e-10).ln()
}

/// A single instruction, where `f32::max` must also look for NaN.
fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The sum of products, in eight running sums.
#[inline]
pub fn dot(left: &[f32], right: &[f32]) -> f32 {
    debug_assert_eq!(left.len(), right.len());
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<8>(), right.as_chunks::<8>());
    let sums =
        left.iter().zip(right).fold(Lanes::ZERO, |sums, (a, b)| sums + Lanes::from_array(*a) * Lanes::from_array(*b));
    sums.reduce_add() + left_rest.iter().zip(right_rest).map(|(a, b)| a * b).sum::<f32>()
}
