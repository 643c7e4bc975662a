//! Whether a cry could have been heard in one block of audio.

use heedful_dsp::slices::{contains, difference_power, extremes, variance};

use super::Health;
use crate::resample::SAMPLE_RATE;

pub(super) const PER_SECOND: u32 = 10;
const STEP: f32 = 1.0 / 32_768.0;
/// The quietest real room spans more than a value and the 16-bit values next to it.
const STUCK_RANGE: f32 = 2.5 * STEP;
/// A room this faint is told from dither by its spectrum: it is never white.
const DITHER_RANGE: f32 = 4.5 * STEP;
/// Up to the smallest steps of G.711, white noise is dither too if it lacks the peaks of natural noise. In a block those
/// reach 3.4 times its root mean square.
const COARSE_DITHER_RANGE: f32 = 16.5 * STEP;
const DITHER_CREST: f32 = 2.5;
/// Neighbouring samples of white noise have a correlation below this.
const WHITE: f32 = 0.35;
/// Bytes that are not samples read as white noise of about -5 dBFS. This is the power of -12 dBFS.
const GARBLED_POWER: f32 = 0.063;
/// The spectrum is judged on this many samples.
const SPECTRUM_SAMPLES: usize = 512;
/// A block is chopped if this many of its tenths hold one value each.
const FLAT_TENTHS: usize = 3;
const FULL_SCALE: f32 = 0.99;
/// A block is clipped when more than one sample in this many is at full scale.
const CLIPPED_ONE_IN: usize = 50;
/// No microphone gives this many samples twice.
const PATTERN_SAMPLES: usize = 256;
/// The longest buffer whose repetition is found.
const LONGEST_LOOP_BLOCKS: u32 = 2 * PER_SECOND + 1;

/// Cuts audio into blocks, and judges each.
#[derive(Debug)]
pub(super) struct Blocks {
    length: usize,
    /// The distance between neighbouring samples of 16 kHz.
    lag: usize,
    /// The end of the last block, in which a pattern may have begun, and then the block being filled.
    samples: Vec<f32>,
    repeats: Repeats,
}

impl Blocks {
    const OVERLAP: usize = PATTERN_SAMPLES - 1;

    pub fn new(sample_rate: u32) -> Self {
        let (length, lag) = ((sample_rate / PER_SECOND) as usize, sample_rate.div_ceil(SAMPLE_RATE) as usize);
        Self { length, lag, samples: vec![0.0; Self::OVERLAP], repeats: Repeats::default() }
    }

    /// The most that [`Self::push`] takes now.
    pub fn wanted(&self) -> usize {
        Self::OVERLAP + self.length - self.samples.len()
    }

    /// If `samples` complete a block, returns the health that it shows.
    pub fn push(&mut self, samples: &[f32]) -> Option<Health> {
        self.samples.extend_from_slice(samples);
        (self.wanted() == 0).then(|| {
            let health = self.judge();
            self.samples.drain(..self.length);
            health
        })
    }

    fn judge(&mut self) -> Health {
        let block = &self.samples[Self::OVERLAP..];
        let (lowest, highest, clipped) = extremes(block, FULL_SCALE);
        let is_flat = |tenth: &&[f32]| tenth.iter().all(|sample| *sample == tenth[0]);
        self.repeats.age = self.repeats.age.saturating_add(1);
        if is_muted(block, highest - lowest, self.lag)
            || block.chunks_exact(self.length / 10).filter(is_flat).count() >= FLAT_TENTHS
        {
            Health::DigitalSilence
        } else if self.repeats.go_on(&self.samples) {
            Health::Repeating
        } else if clipped * CLIPPED_ONE_IN > block.len() {
            Health::Clipping
        } else if highest - lowest > 1.0 && is_garbled(block) {
            Health::Garbled
        } else {
            Health::Listening
        }
    }
}

fn is_muted(block: &[f32], range: f32, lag: usize) -> bool {
    if range <= STUCK_RANGE || range > COARSE_DITHER_RANGE {
        return range <= STUCK_RANGE;
    }
    let start = &block[..SPECTRUM_SAMPLES];
    let power = variance(start);
    correlation(start, lag, power) < WHITE && (range <= DITHER_RANGE || range / 2.0 < DITHER_CREST * power.sqrt())
}

/// Whether `samples` are loud white noise, as compressed audio is when it is read as PCM.
pub(crate) fn is_garbled(samples: &[f32]) -> bool {
    let power = variance(samples);
    // One lag alone would take a tone at a quarter of the rate for white.
    power > GARBLED_POWER && correlation(samples, 1, power).abs() < WHITE && correlation(samples, 2, power) > -WHITE
}

fn correlation(samples: &[f32], lag: usize, variance: f32) -> f32 {
    1.0 - difference_power(samples, lag) / (2.0 * variance)
}

/// Finds a driver that hands over one buffer again and again. It keeps a pattern, and watches for its return.
#[derive(Debug, Default)]
struct Repeats {
    pattern: Vec<f32>,
    /// Blocks since the pattern was taken or last found.
    age: u32,
    /// It has been found, and is due again by this age.
    period: Option<u32>,
    is_stuck: bool,
}

impl Repeats {
    fn go_on(&mut self, samples: &[f32]) -> bool {
        let due = self.period.unwrap_or(LONGEST_LOOP_BLOCKS);
        if self.age <= due && !self.pattern.is_empty() && contains(samples, &self.pattern) {
            // A buffer that comes twice is a hiccup.
            self.is_stuck = self.period.is_some();
            (self.period, self.age) = (Some(self.age + 1), 0);
        } else if self.pattern.is_empty() || self.age >= due {
            // From a peak, whose value is rare.
            let starts = &samples[Blocks::OVERLAP..=samples.len() - PATTERN_SAMPLES];
            let peak = extremes(starts, FULL_SCALE).1;
            let start = Blocks::OVERLAP + starts.iter().position(|sample| *sample == peak).unwrap_or(0);
            samples[start..][..PATTERN_SAMPLES].clone_into(&mut self.pattern);
            // A run of one value is no pattern: any dropout would match it.
            if self.pattern.iter().filter(|sample| **sample != self.pattern[PATTERN_SAMPLES - 1]).count() < 32 {
                self.pattern.clear();
            }
            (self.period, self.age, self.is_stuck) = (None, 0, false);
        }
        self.is_stuck
    }
}
