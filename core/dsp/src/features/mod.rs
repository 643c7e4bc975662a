//! The front end: a frame every 10 ms, and from one FFT of each, what both models listen to.
//!
//! Training and detection both use [`FrontEnd`]. It allocates when built, never when processing. The definitions are
//! librosa's, with a 512-point FFT under a Hann window and mel triangles of height 1.

mod lanes;
mod mel;
mod network_input;
mod offset;
mod shape;
mod spectrum;
#[cfg(test)]
mod tests;

use pulp::Simd;
use serde::{Deserialize, Serialize};
use wide::f32x8;

use self::lanes::{Columns, FRAMES, Kernel, Row, from_rows, to_rows};
use self::mel::MelBank;
pub use self::network_input::{Input, NetworkInput, VIEWS};
pub use self::offset::OffsetFilter;
use self::spectrum::Spectrum;
use crate::resample::SAMPLE_RATE;
use crate::vectorized;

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

/// Values are moved between frames and rows four at a time.
const PADDED_BINS: usize = BINS.next_multiple_of(4);
const PADDED_FEATURES: usize = GMM_FEATURES.next_multiple_of(4);

type Magnitudes = [Row; PADDED_BINS];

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
    mel: MelBank,
    buffers: Box<Buffers>,
}

struct Buffers {
    magnitudes: Magnitudes,
    /// Each band's level in decibels, its tonality and its balance.
    bands: [[Row; MAX_BANDS]; 3],
    spectrum: Spectrum,
    by_frame: [[f32; PADDED_BINS]; FRAMES],
}

/// Up to sixteen frames, transformed together.
pub struct Spectra<'a> {
    mel: &'a MelBank,
    samples: &'a [&'a [f32]],
    magnitudes: &'a Magnitudes,
    bands: &'a [[Row; MAX_BANDS]; 3],
}

impl FrontEnd {
    /// A front end of this resolution.
    pub fn new(resolution: Resolution) -> Self {
        Self {
            mel: MelBank::new(resolution.bands()),
            buffers: Box::new(Buffers {
                magnitudes: [Row::default(); _],
                bands: [[Row::default(); _]; _],
                spectrum: Spectrum::new(resolution.settings().frame_samples),
                by_frame: [[0.0; _]; _],
            }),
        }
    }

    /// Hands `sink` the frames that end with every `stride`th hop of `audio`, sixteen at a time. The first [`OVERLAP`]
    /// samples come before the first hop. All must be finite.
    pub fn analyse(&mut self, audio: &[f32], stride: usize, mut sink: impl FnMut(&Spectra)) {
        let (spacing, length) = (stride * HOP_SAMPLES, self.buffers.spectrum.window_length());
        let frames = (audio.len() - OVERLAP) / spacing;
        for first in (0..frames).step_by(FRAMES) {
            let frame = |index: usize| &audio[OVERLAP + frames.min(first + index + 1) * spacing - length..][..length];
            let samples: [&[f32]; FRAMES] = std::array::from_fn(frame);
            self.analyse_together(&samples[..FRAMES.min(frames - first)], &mut sink);
        }
    }

    #[inline(never)]
    fn analyse_together(&mut self, samples: &[&[f32]], sink: &mut dyn FnMut(&Spectra)) {
        let Buffers { magnitudes, bands, spectrum, by_frame } = &mut *self.buffers;
        vectorized(
            #[inline(always)]
            || {
                for (samples, magnitudes) in samples.iter().zip(by_frame.iter_mut()) {
                    spectrum.magnitudes(samples, magnitudes);
                }
                to_rows(&by_frame[..samples.len().next_multiple_of(4)], magnitudes);
            },
        );
        mel::Bands { bank: &self.mel, magnitudes, bands }.run_on(samples.len());
        sink(&Spectra { mel: &self.mel, samples, magnitudes, bands });
    }
}

impl Spectra<'_> {
    /// Hands `sink` each frame's mel bands, for the CNN.
    #[inline(never)]
    pub fn frames(&self, sink: &mut dyn FnMut(&Frame)) {
        let mut frames = [const { Frame { log_mel: [0.0; _], tonality: [0.0; _], balance: [0.0; _] } }; 4];
        for (group, samples) in self.samples.chunks(4).enumerate() {
            from_rows(&self.bands[0], group, frames.each_mut().map(|frame| &mut frame.log_mel));
            from_rows(&self.bands[1], group, frames.each_mut().map(|frame| &mut frame.tonality));
            from_rows(&self.bands[2], group, frames.each_mut().map(|frame| &mut frame.balance));
            frames[..samples.len()].iter().for_each(&mut *sink);
        }
    }

    /// Appends each frame's features for the GMM; see [`GMM_FEATURES`].
    #[inline(never)]
    pub fn gmm_features(&self, features: &mut Vec<[f32; GMM_FEATURES]>) {
        let (mut rows, mut frames) = ([Row::default(); PADDED_FEATURES], [[0.0; PADDED_FEATURES]; 4]);
        GmmFeatures { spectra: self, rows: &mut rows }.run_on(self.samples.len());
        for (group, samples) in self.samples.chunks(4).enumerate() {
            from_rows(&rows, group, frames.each_mut());
            for (frame, samples) in frames.iter_mut().zip(samples) {
                frame[MFCCS] = shape::zero_crossing_rate(samples);
                features.push(*frame.first_chunk().expect("it is longer"));
            }
        }
    }
}

/// All but the zero-crossing rate.
struct GmmFeatures<'a> {
    spectra: &'a Spectra<'a>,
    rows: &'a mut [Row; PADDED_FEATURES],
}

impl Kernel for GmmFeatures<'_> {
    #[inline(always)]
    fn run<S: Simd>(&mut self, columns: Columns<S>) {
        let Spectra { mel, magnitudes, bands, .. } = self.spectra;
        mel.mfccs(columns, &bands[0], &mut self.rows[..MFCCS]);
        shape::roll_off_and_centroid_hz(columns, magnitudes, &mut self.rows[MFCCS + 1..]);
        shape::contrasts(columns, magnitudes, &mut self.rows[MFCCS + 3..]);
    }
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
        left.iter().zip(right).fold(f32x8::ZERO, |sums, (a, b)| sums + f32x8::from_array(*a) * f32x8::from_array(*b));
    sums.reduce_add() + left_rest.iter().zip(right_rest).map(|(a, b)| a * b).sum::<f32>()
}
