//! A first pass over a recording, for its noise, its level and its bandwidth.
//!
//! The noise is the quietest sound that is not a voice: it has no pitch, or is far below the loud sound, or is a steady
//! tone such as mains hum. A recording without a pause has none that can be known.

use super::RATE;
use super::spectrum::{OffsetFilter, Transforms, hann};
use super::subtraction::{BINS, FRAME};
use crate::features::{decibels, dot};

/// Frames are sorted into whole decibels, from -100 dBFS.
const LEVELS: usize = 120;
/// The noise is the mean of the frames from the quietest tenth to this much above it.
const NOISE_SPREAD_DB: usize = 3;
const LEAST_NOISE_FRAMES: u64 = 3;
/// Sound with a pitch is a hum, and no voice, if it is this far below the loud sound.
const HUM_BELOW_DB: usize = 25;
/// It is also a hum if the level rests on a floor: the quietest sixth of the frames lie within [`NOISE_SPREAD_DB`].
/// That floor must be this far below the loudest tenth, or last longer than anyone holds a note, or lie below any child's
/// pitch for longer than a vowel.
const FLOOR_BELOW_DB: usize = 6;
const LONGEST_NOTE_FRAMES: u64 = 160;
const LONGEST_VOWEL_FRAMES: u64 = 45;
const LEAST_FLOOR_FRAMES: u64 = 10;
const MAINS_HZ: f32 = 160.0;
/// No room is this far below the loud sound. That is a recorder's gate or fade.
pub(super) const GATE_BELOW_DB: usize = 65;
/// Resamplers and codecs roll off above this.
const WIDEST_HZ: f32 = 7_600.0;
/// A recording that was once at a lower rate ends in a fall of at least this ratio of power, within this many bins.
const CLIFF: (f64, usize) = (300.0, 16);

/// What a [`Survey`] found.
#[derive(Debug, Clone, PartialEq)]
pub struct Conditions {
    /// The level of the noise, if there is a pause to hear it in.
    pub noise_dbfs: Option<f32>,
    /// The level that the loudest hundredth of the sound with a pitch reaches, if there is any.
    pub loud_dbfs: Option<f32>,
    /// Where the recording's spectrum ends.
    pub bandwidth_hz: f32,
    /// Whether the level rests on a steady floor.
    pub(super) has_floor: bool,
    /// The share of the sound that has a pitch.
    pub(super) pitched_share: f32,
    /// The noise's power spectrum, at one for each unit of white noise's mean square.
    pub(super) noise: Option<Vec<f32>>,
}

#[derive(Clone)]
struct Level {
    frames: u64,
    spectrum: [f64; BINS],
}

/// Listens to a whole recording, mono at 16 kHz.
pub struct Survey {
    filter: OffsetFilter,
    transforms: Transforms,
    window: Vec<f32>,
    frame: Vec<f32>,
    /// The length of the present run of equal samples, the sample, and whether the frame holds a long run.
    run: (usize, f32),
    muted: bool,
    /// The frames without a pitch, and those with one.
    levels: [Vec<Level>; 2],
}

impl Default for Survey {
    fn default() -> Self {
        let levels = vec![Level { frames: 0, spectrum: [0.0; BINS] }; LEVELS];
        Self {
            filter: OffsetFilter::default(),
            transforms: Transforms::default(),
            window: hann(FRAME),
            frame: Vec::with_capacity(FRAME),
            run: (0, 0.0),
            muted: false,
            levels: [levels.clone(), levels],
        }
    }
}

impl Survey {
    /// Takes the next samples.
    pub fn push(&mut self, samples: &[f32]) {
        for &sample in samples {
            self.run = (if (sample - self.run.1).abs() < 1e-7 { self.run.0 + 1 } else { 0 }, sample);
            // Digital silence is padding or a muted microphone, and says nothing of the room.
            self.muted |= self.run.0 >= FRAME / 4;
            self.frame.push(self.filter.push(sample));
            if self.frame.len() == FRAME {
                if !std::mem::take(&mut self.muted) {
                    self.sort_frame();
                }
                self.frame.clear();
            }
        }
    }

    fn sort_frame(&mut self) {
        let level = decibels(dot(&self.frame, &self.frame) / FRAME as f32);
        let pitched = self.has_pitch();
        let windowed = self.frame.iter().zip(&self.window).map(|(sample, weight)| sample * weight).collect();
        let (power, gain) = (self.transforms.power(windowed, FRAME), dot(&self.window, &self.window));
        let level = &mut self.levels[usize::from(pitched)][((level + 100.0) as usize).min(LEVELS - 1)];
        level.frames += 1;
        level.spectrum.iter_mut().zip(power.bins).for_each(|(sum, power)| *sum += f64::from(power / gain));
    }

    /// Whether the frame is much like itself a period later. Differences are compared, since rumble resembles itself too.
    fn has_pitch(&mut self) -> bool {
        let differences = self.frame.windows(2).map(|pair| pair[1] - 0.8 * pair[0]).collect();
        let power = self.transforms.power(differences, 2 * FRAME);
        let likeness = self.transforms.cosines(&power.bins, 2 * FRAME);
        let mut lags = (1..FRAME / 2).skip_while(|lag| likeness[*lag] > 0.0);
        lags.any(|lag| likeness[lag] > 0.55 * likeness[0] * (1.0 - lag as f32 / FRAME as f32))
    }

    /// Ends the recording.
    pub fn finish(mut self) -> Conditions {
        let loud = quantile(0.99, |level| self.levels[1][level].frames);
        let gated = loud.map_or(0, |loud| loud.saturating_sub(GATE_BELOW_DB));
        self.levels.iter_mut().flat_map(|levels| &mut levels[..gated]).for_each(|level| level.frames = 0);
        let [plain, pitched] = &self.levels;
        let steady = self.steady_floor(loud);
        let is_hum = |level: usize| {
            loud.is_some_and(|loud| level + HUM_BELOW_DB <= loud) || steady.is_some_and(|top| level <= top)
        };
        let noisy = |level: usize| [Some(&plain[level]), is_hum(level).then(|| &pitched[level])].into_iter().flatten();
        let quiet = quantile(0.2, |level| plain[level].frames + pitched[level].frames).unwrap_or(0);
        // A harsh cry has no pitch either, so noise must also be among the quietest sound.
        let floor = quantile(0.1, |level| noisy(level).map(|at| at.frames).sum()).filter(|floor| *floor <= quiet + 1);
        let noise = floor.and_then(|floor| {
            let chosen = || (floor..(floor + NOISE_SPREAD_DB + 1).min(LEVELS)).flat_map(noisy);
            let frames: u64 = chosen().map(|level| level.frames).sum();
            let mean = |bin: usize| (chosen().map(|level| level.spectrum[bin]).sum::<f64>() / frames as f64) as f32;
            (frames >= LEAST_NOISE_FRAMES).then(|| (0..BINS).map(mean).collect::<Vec<f32>>())
        });
        let [without, with] = [plain, pitched].map(|levels| levels.iter().map(|level| level.frames).sum::<u64>());
        Conditions {
            noise_dbfs: noise.as_ref().map(|noise| decibels(noise.iter().sum::<f32>() / BINS as f32)),
            loud_dbfs: loud.map(|level| level as f32 - 99.5),
            bandwidth_hz: self.bandwidth_hz(),
            has_floor: steady.is_some(),
            pitched_share: with as f32 / (with + without).max(1) as f32,
            noise,
        }
    }

    /// The highest level of a floor that is no voice.
    fn steady_floor(&self, loud: Option<usize>) -> Option<usize> {
        let frames = |level: usize| self.levels[0][level].frames + self.levels[1][level].frames;
        let (bottom, sixth) = (quantile(0.02, frames)?, quantile(1.0 / 6.0, frames)?);
        let top = (bottom + NOISE_SPREAD_DB).min(LEVELS - 1);
        let count: u64 = (bottom..=top).map(frames).sum();
        let power =
            |bin: usize| self.levels.iter().flat_map(|of| &of[bottom..=top]).map(|at| at.spectrum[bin]).sum::<f64>();
        let strongest_hz = (0..BINS).max_by(|a, b| power(*a).total_cmp(&power(*b)))? as f32 * RATE / FRAME as f32;
        let is_no_voice = loud.is_none()
            || sixth + FLOOR_BELOW_DB <= quantile(0.9, frames)?
            || count >= LONGEST_NOTE_FRAMES
            || count >= LONGEST_VOWEL_FRAMES && strongest_hz <= MAINS_HZ;
        (sixth < top && count >= LEAST_FLOOR_FRAMES && is_no_voice).then_some(top)
    }

    fn bandwidth_hz(&self) -> f32 {
        let mut above: Vec<f64> =
            (0..BINS).map(|bin| self.levels.iter().flatten().map(|level| level.spectrum[bin]).sum()).collect();
        // The most at or above each bin, so that the gaps between harmonics are no cliffs.
        (0..BINS - 1).rev().for_each(|bin| above[bin] = above[bin].max(above[bin + 1]));
        let bin_hz = RATE / FRAME as f32;
        let mut bins = (3_000.0 / bin_hz) as usize..BINS - CLIFF.1;
        let Some(before) = bins.find(|bin| above[*bin] > CLIFF.0 * above[bin + CLIFF.1]) else { return WIDEST_HZ };
        let edge = (before..BINS).take_while(|bin| above[*bin] > 0.1 * above[before]).last().unwrap_or(before);
        (edge as f32 * bin_hz).min(WIDEST_HZ)
    }
}

/// The level at which `share` of the counted frames is reached, if any are counted.
fn quantile(share: f64, frames_at: impl Fn(usize) -> u64) -> Option<usize> {
    let (total, mut below) = ((0..LEVELS).map(&frames_at).sum::<u64>(), 0);
    (0..LEVELS).find(|level| {
        below += frames_at(*level);
        below > 0 && below as f64 >= share * total as f64
    })
}
