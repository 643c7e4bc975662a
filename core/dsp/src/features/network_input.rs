//! What the network sees of the mel bands.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use wide::f32x8;

use super::{Frame, MAX_BANDS, Resolution, larger};
use crate::vectorized;

/// Values for each band.
pub const VIEWS: usize = 4;

/// Which values a network was fitted on.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    /// The level against the recent peak and against the band's own recent mean, the tonality, and the balance. None
    /// of them changes with the recording's gain.
    #[default]
    Relative,
    /// The level as it is, as in the paper. The other values are zero.
    Plain,
}

/// Anything further below the peak is floored, so that a dead-quiet recording and an ordinary one look alike.
const RANGE_DB: f32 = 60.0;
/// The peak falls by 10 dB a second, and is forgotten after one second, however loud it was.
const PEAK_DECAY_DB: f32 = 0.1;
const PEAK_FRAMES: usize = 100;
/// The band level of a tone at about -65 dBFS. Fainter sound is not amplified further.
const LOWEST_PEAK_DB: f32 = -22.0;
/// A time constant of 0.7 s.
const MEAN_RATE: f32 = 0.014;

/// Follows the peak of the last second, and each band's recent mean. A mean is held between the floor and the peak, so
/// earlier sound is forgotten with its peak.
#[derive(Debug, Clone)]
pub struct NetworkInput {
    input: Input,
    bands: usize,
    frames: usize,
    /// The number and level of each frame that is, or may yet become, the peak. The first is.
    peaks: VecDeque<(usize, f32)>,
    means: [f32; MAX_BANDS],
}

impl NetworkInput {
    /// One that has seen nothing.
    pub fn new(input: Input, resolution: Resolution) -> Self {
        let peaks = VecDeque::with_capacity(PEAK_FRAMES + 1);
        Self { input, bands: resolution.bands(), frames: 0, peaks, means: [0.0; _] }
    }

    /// Forgets all frames.
    pub fn reset(&mut self) {
        self.peaks.clear();
    }

    /// Takes the next frame, and appends its views band by band, scaled to about unit size.
    #[inline(never)]
    pub fn push(&mut self, frame: &Frame, output: &mut Vec<f32>) {
        let levels = &frame.log_mel[..self.bands];
        if self.input == Input::Plain {
            return output.extend(levels.iter().flat_map(|level| [(level + 20.0) / 20.0, 0.0, 0.0, 0.0]));
        }
        if self.peaks.is_empty() {
            self.means = frame.log_mel;
        }
        let eights = levels.as_chunks().0.iter().map(|eight| f32x8::from_array(*eight));
        let loudest = eights.fold(f32x8::splat(LOWEST_PEAK_DB), f32x8::fast_max).to_array();
        let peak = self.peak(loudest.into_iter().fold(LOWEST_PEAK_DB, larger));
        let mut views = [[0.0; VIEWS]; MAX_BANDS];
        vectorized(
            #[inline(always)]
            || relative_views(frame, peak, &mut self.means, &mut views),
        );
        output.extend_from_slice(views[..self.bands].as_flattened());
    }

    fn peak(&mut self, loudest: f32) -> f32 {
        self.frames = self.frames.wrapping_add(1);
        let now = self.frames;
        let decayed = |(frame, level): &(usize, f32)| level - PEAK_DECAY_DB * now.wrapping_sub(*frame) as f32;
        while self.peaks.pop_back_if(|earlier| decayed(earlier) <= loudest).is_some() {}
        self.peaks.pop_front_if(|(frame, _)| now.wrapping_sub(*frame) >= PEAK_FRAMES);
        self.peaks.push_back((now, loudest));
        decayed(&self.peaks[0])
    }
}

/// Also moves each band's mean on.
#[inline(always)]
fn relative_views(frame: &Frame, peak: f32, means: &mut [f32; MAX_BANDS], views: &mut [[f32; VIEWS]; MAX_BANDS]) {
    let floor = peak - RANGE_DB;
    for (band, view) in views.iter_mut().enumerate() {
        let (level, mean) = (larger(frame.log_mel[band], floor), -larger(-larger(means[band], floor), -peak));
        means[band] = mean + MEAN_RATE * (level - mean);
        // A faint band's shape is that of noise, so it fades with the level.
        let height = (level - floor) * RANGE_DB.recip();
        let (tonality, balance) = (3.0 * height * frame.tonality[band], 4.0 * height * frame.balance[band]);
        *view = [3.0 * height - 1.2, (level - mean) * 12f32.recip(), tonality - 0.4, balance];
    }
}
