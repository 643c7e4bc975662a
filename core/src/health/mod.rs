//! Whether the monitor can hear, judged from the audio that arrives.
//!
//! Audio is judged in tenths of a second counted from the first sample, so the verdicts do not depend on chunk size.

#[cfg(test)]
mod tests;

use crate::text::{say, serde_name};
use std::fmt;
use std::ops::Range;
use std::time::Duration;

use serde::Serialize;

const BLOCKS_PER_SECOND: u32 = 10;
/// A muted input gives one value, or with dither the 16-bit values next to it. The quietest real room spans more.
const MUTED_RANGE: f32 = 2.5 / 32_768.0;
/// This many blocks without sound are digital silence.
const SILENT_BLOCKS: u32 = 3 * BLOCKS_PER_SECOND;
/// How many blocks a loss of audio is reported for, so that a run of losses is one change.
const OVERRUN_BLOCKS: u32 = 2 * BLOCKS_PER_SECOND;
const FULL_SCALE: f32 = 0.99;
/// A block is clipped when more than one sample in this many is at full scale.
const CLIPPED_ONE_IN: usize = 50;
/// Clipping begins when this many of the last 32 blocks are clipped, so that a slammed door is not reported.
const CLIPPED_BLOCKS: u32 = 5;

/// How well the monitor hears.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Health {
    /// No sound has arrived yet.
    #[default]
    Starting,
    /// All is well.
    Listening,
    /// The sound is so loud that it is distorted. Detection goes on, less reliably.
    Clipping,
    /// Some audio has just been lost. Detection goes on.
    Overrun,
    /// No audio arrives.
    Stalled,
    /// Audio arrives, but holds no sound at all, as from a muted microphone.
    DigitalSilence,
    /// The host says that the system has silenced the microphone.
    MicrophoneSilenced,
    /// The host says that the microphone is gone.
    MicrophoneLost,
    /// Audio keeps arriving more slowly than real time: its rate is wrong, or much of it is dropped.
    TooSlow,
}

impl Health {
    /// Whether protest could be noticed now.
    pub fn hears(self) -> bool {
        matches!(self, Self::Listening | Self::Clipping | Self::Overrun)
    }
}

impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&say!(format!("health-{}", serde_name(self))))
    }
}

/// What the host knows about the microphone. It is believed sooner than the audio would show it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Microphone {
    /// Nothing is known to be wrong; the audio decides.
    #[default]
    Available,
    /// The system feeds silence in its place.
    Silenced,
    /// It is unplugged, interrupted or no longer permitted.
    Lost,
}

/// The block being filled.
#[derive(Debug)]
struct Block {
    samples: usize,
    clipped: usize,
    lowest: f32,
    highest: f32,
}

impl Block {
    const EMPTY: Self = Self { samples: 0, clipped: 0, lowest: f32::INFINITY, highest: f32::NEG_INFINITY };
}

/// Works out [`Health`].
#[derive(Debug)]
pub(crate) struct Tracker {
    block_samples: usize,
    block: Block,
    heard_sound: bool,
    silent_blocks: u32,
    overrun_blocks: u32,
    /// One bit for each of the last 32 blocks.
    clipped_history: u32,
    clipping: bool,
    stalled: bool,
    too_slow: bool,
    microphone: Microphone,
    /// The microphone has been opened again, so its fault stands only until the audio shows that it works.
    reopened: bool,
}

impl Tracker {
    pub fn new(sample_rate: u32) -> Self {
        Self {
            block_samples: (sample_rate / BLOCKS_PER_SECOND) as usize,
            block: Block::EMPTY,
            heard_sound: false,
            silent_blocks: 0,
            overrun_blocks: 0,
            clipped_history: 0,
            clipping: false,
            stalled: false,
            too_slow: false,
            microphone: Microphone::Available,
            reopened: false,
        }
    }

    pub fn set_sample_rate(&mut self, sample_rate: u32) {
        self.block_samples = (sample_rate / BLOCKS_PER_SECOND) as usize;
        self.block = Block::EMPTY;
    }

    /// The most that [`Self::push`] takes now.
    pub fn wanted(&self) -> usize {
        self.block_samples - self.block.samples
    }

    /// Takes up to [`Self::wanted`] samples. If they complete a block, returns whether it held sound.
    pub fn push(&mut self, samples: &[f32]) -> Option<bool> {
        let block = &mut self.block;
        block.samples += samples.len();
        let (lowest, highest, clipped) = heedful_dsp::slices::extremes(samples, FULL_SCALE);
        (block.lowest, block.highest) = (block.lowest.min(lowest), block.highest.max(highest));
        block.clipped += clipped;
        if block.samples < self.block_samples {
            return None;
        }
        let block = std::mem::replace(block, Block::EMPTY);
        let sound = block.highest - block.lowest > MUTED_RANGE;
        if self.reopened && (sound || self.microphone == Microphone::Lost) {
            self.set_microphone(Microphone::Available);
        }
        self.stalled = false;
        self.heard_sound |= sound;
        self.silent_blocks = if sound { 0 } else { self.silent_blocks.saturating_add(1) };
        self.overrun_blocks = self.overrun_blocks.saturating_sub(1);
        let clipped = sound && block.clipped * CLIPPED_ONE_IN > block.samples;
        self.clipped_history = self.clipped_history << 1 | u32::from(clipped);
        self.clipping = self.clipped_history.count_ones() >= if self.clipping { 1 } else { CLIPPED_BLOCKS };
        Some(sound)
    }

    /// Audio has stopped arriving.
    pub fn stall(&mut self) {
        self.stalled = true;
    }

    pub fn is_stalled(&self) -> bool {
        self.stalled
    }

    /// Audio was lost. What a stall lost has been reported as the stall.
    pub fn gap(&mut self) {
        if !self.stalled {
            self.overrun_blocks = OVERRUN_BLOCKS;
        }
    }

    pub fn set_microphone(&mut self, microphone: Microphone) {
        (self.microphone, self.reopened) = (microphone, false);
    }

    pub fn microphone_reopened(&mut self) {
        self.reopened = true;
    }

    pub fn set_too_slow(&mut self, too_slow: bool) {
        self.too_slow = too_slow;
    }

    /// The gravest thing that is true.
    pub fn health(&self) -> Health {
        match self.microphone {
            Microphone::Lost => Health::MicrophoneLost,
            Microphone::Silenced => Health::MicrophoneSilenced,
            Microphone::Available if self.stalled => Health::Stalled,
            Microphone::Available if self.too_slow => Health::TooSlow,
            Microphone::Available if self.silent_blocks >= SILENT_BLOCKS => Health::DigitalSilence,
            Microphone::Available if !self.heard_sound => Health::Starting,
            Microphone::Available if self.overrun_blocks > 0 => Health::Overrun,
            Microphone::Available if self.clipping => Health::Clipping,
            Microphone::Available => Health::Listening,
        }
    }
}

/// Finds the stretches of a recording that a monitor would call digital silence.
#[doc(hidden)]
#[derive(Debug)]
pub struct Silences {
    tracker: Tracker,
    sample_rate: u32,
    at: Duration,
    last_sound: Duration,
    found: Vec<Range<Duration>>,
}

impl Default for Silences {
    fn default() -> Self {
        let (at, sample_rate) = (Duration::ZERO, crate::resample::SAMPLE_RATE);
        Self { tracker: Tracker::new(sample_rate), sample_rate, at, last_sound: at, found: Vec::new() }
    }
}

impl Silences {
    /// Takes the next samples.
    pub fn push(&mut self, mut samples: &[f32], sample_rate: u32) {
        if std::mem::replace(&mut self.sample_rate, sample_rate) != sample_rate {
            self.tracker.set_sample_rate(sample_rate);
        }
        while !samples.is_empty() {
            let piece;
            (piece, samples) = samples.split_at(samples.len().min(self.tracker.wanted()));
            self.at += Duration::from_secs(piece.len() as u64) / sample_rate;
            match self.tracker.push(piece) {
                Some(true) => self.last_sound = self.at,
                Some(false) if self.tracker.silent_blocks >= SILENT_BLOCKS => {
                    self.found.pop_if(|last| last.start == self.last_sound);
                    self.found.push(self.last_sound..self.at);
                }
                _ => {}
            }
        }
    }

    /// The silent stretches of a recording that is `length` long. One that never held sound is silent throughout.
    pub fn finish(mut self, length: Duration) -> Vec<Range<Duration>> {
        if self.found.pop_if(|last| last.start == self.last_sound).is_some() || !self.tracker.heard_sound {
            self.found.push(self.last_sound..length);
        }
        self.found
    }
}
