//! Whether the monitor can hear, by one measure: in how much of the recent time could a cry have been heard?
//!
//! Audio is judged in tenths of a second counted from the first sample, so the verdicts do not depend on chunk size.

mod block;
mod silences;
#[cfg(test)]
mod tests;

use std::fmt;

use serde::Serialize;

use self::block::Blocks;
pub(crate) use self::block::is_garbled;
#[doc(hidden)]
pub use self::silences::Silences;
use crate::text::{say, serde_name};

/// It is deaf when this many of the recent blocks were missed, and hears again after as many in which none was.
const DEAF_BLOCKS: u32 = 3 * block::PER_SECOND;
const RECENT_BLOCKS: u32 = 10 * block::PER_SECOND;
/// A scream could be lost in this many missed blocks in a row, so they are not time listened to.
const DROPOUT_BLOCKS: u32 = block::PER_SECOND;
/// How many blocks a loss of audio is reported for, so that a run of losses is one change.
const OVERRUN_BLOCKS: u32 = 2 * block::PER_SECOND;
/// Clipping begins when this many of the last 32 blocks are clipped, so that a slammed door is not reported.
const CLIPPED_BLOCKS: u32 = 5;

/// How well the monitor hears.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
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
    /// Live audio keeps arriving faster than real time: its rate, channels or sample size are not what was said.
    TooFast,
    /// The sound keeps cutting out, as behind noise suppression or a bad cable.
    Intermittent,
    /// The same samples arrive again and again, as from a driver that has hung.
    Repeating,
    /// What arrives is loud white noise, as when compressed audio is read as samples.
    Garbled,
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
#[doc(hidden)]
pub enum Microphone {
    /// Nothing is known to be wrong; the audio decides.
    #[default]
    Available,
    /// The system feeds silence in its place.
    Silenced,
    /// It is unplugged, interrupted or no longer permitted.
    Lost,
}

/// What a block has shown.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    /// No cry could have been heard in it.
    Missed,
    Heard,
    /// It was heard, and ends a stretch of missed blocks that could have hidden a scream.
    HeardAfterDropout,
}

/// Works out [`Health`].
#[derive(Debug)]
pub(crate) struct Tracker {
    blocks: Blocks,
    has_heard: bool,
    /// One bit for each recent block, the latest lowest.
    missed: u128,
    /// Why too many of them were missed.
    fault: Option<Health>,
    overrun_blocks: u32,
    /// One bit for each of the last 32 blocks.
    clipped_history: u32,
    clipping: bool,
    stalled: bool,
    wrong_speed: Option<Health>,
    microphone: Microphone,
    /// The microphone has been opened again, so its fault stands only until the audio shows that it works.
    reopened: bool,
}

impl Tracker {
    pub fn new(sample_rate: u32) -> Self {
        Self {
            blocks: Blocks::new(sample_rate),
            has_heard: false,
            missed: 0,
            fault: None,
            overrun_blocks: 0,
            clipped_history: 0,
            clipping: false,
            stalled: false,
            wrong_speed: None,
            microphone: Microphone::Available,
            reopened: false,
        }
    }

    pub fn set_sample_rate(&mut self, sample_rate: u32) {
        self.blocks = Blocks::new(sample_rate);
    }

    /// The most that [`Self::push`] takes now.
    pub fn wanted(&self) -> usize {
        self.blocks.wanted()
    }

    /// Takes up to [`Self::wanted`] samples, and returns the verdict on the block that they complete.
    pub fn push(&mut self, samples: &[f32]) -> Option<Verdict> {
        let block = self.blocks.push(samples)?;
        let verdict = match block.hears() {
            false => Verdict::Missed,
            true if self.has_heard && self.missed.trailing_ones() >= DROPOUT_BLOCKS => Verdict::HeardAfterDropout,
            true => Verdict::Heard,
        };
        if self.reopened && (block.hears() || self.microphone == Microphone::Lost) {
            self.set_microphone(Microphone::Available);
        }
        self.stalled = false;
        self.has_heard |= block.hears();
        self.overrun_blocks = self.overrun_blocks.saturating_sub(1);
        if verdict == Verdict::HeardAfterDropout && self.fault.is_none() {
            self.overrun_blocks = OVERRUN_BLOCKS;
        }
        self.count(block);
        self.clipped_history = self.clipped_history << 1 | u32::from(block == Health::Clipping);
        self.clipping = self.clipped_history.count_ones() >= if self.clipping { 1 } else { CLIPPED_BLOCKS };
        Some(verdict)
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

    /// [`Health::TooSlow`], [`Health::TooFast`] or neither.
    pub fn set_wrong_speed(&mut self, wrong_speed: Option<Health>) {
        self.wrong_speed = wrong_speed;
    }

    /// The gravest thing that is true.
    pub fn health(&self) -> Health {
        match (self.microphone, self.wrong_speed.or(self.fault)) {
            (Microphone::Lost, _) => Health::MicrophoneLost,
            (Microphone::Silenced, _) => Health::MicrophoneSilenced,
            _ if self.stalled => Health::Stalled,
            (_, Some(fault)) => fault,
            _ if !self.has_heard => Health::Starting,
            _ if self.overrun_blocks > 0 => Health::Overrun,
            _ if self.clipping => Health::Clipping,
            _ => Health::Listening,
        }
    }

    /// A fault that has lasted unbroken is named, and is over with the first sound. One that comes and goes is over
    /// only when it has stayed away.
    fn count(&mut self, block: Health) {
        self.missed = (self.missed << 1 | u128::from(!block.hears())) & ((1 << RECENT_BLOCKS) - 1);
        self.fault = match self.fault {
            Some(Health::Intermittent) if block.hears() => {
                self.fault.filter(|_| self.missed.trailing_zeros() < DEAF_BLOCKS)
            }
            _ if block.hears() || self.missed.count_ones() < DEAF_BLOCKS && self.fault.is_none() => None,
            Some(Health::Intermittent) if self.missed.trailing_ones() == RECENT_BLOCKS => Some(block),
            None if self.missed.trailing_ones() >= DEAF_BLOCKS => Some(block),
            None => Some(Health::Intermittent),
            known => known,
        };
    }
}
