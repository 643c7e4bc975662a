//! The forms of PCM that the ring takes, and the pace at which it comes.

use std::ops::RangeInclusive;
use std::time::Duration;

pub(super) const SAMPLE_RATES: RangeInclusive<u32> = 8_000..=192_000;
pub(super) const MOST_CHANNELS: u16 = 256;

/// The rate and layout of interleaved PCM.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Format {
    /// Frames a second, from 8,000 to 192,000.
    pub sample_rate: u32,
    /// Samples in a frame, from 1 to 256. They are averaged, after any that is the others' inverse has been turned over.
    pub channels: u16,
}

/// A [`Format`] that the ring does not take.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    /// The rate is out of range.
    #[error("the sample rate is {0} Hz; it must be from {min} to {max} Hz", min = SAMPLE_RATES.start(), max = SAMPLE_RATES.end())]
    SampleRate(u32),
    /// There are no channels.
    #[error("the audio has no channels; it must have at least one")]
    NoChannels,
    /// There are too many.
    #[error("the audio has {0} channels; it may have up to {MOST_CHANNELS}")]
    Channels(u16),
}

impl Format {
    /// One channel at `sample_rate`.
    pub const fn mono(sample_rate: u32) -> Self {
        Self { sample_rate, channels: 1 }
    }

    /// Whether the ring takes it.
    pub fn validate(self) -> Result<(), FormatError> {
        if !SAMPLE_RATES.contains(&self.sample_rate) {
            return Err(FormatError::SampleRate(self.sample_rate));
        }
        match self.channels {
            0 => Err(FormatError::NoChannels),
            1..=MOST_CHANNELS => Ok(()),
            channels => Err(FormatError::Channels(channels)),
        }
    }

    /// How long `frames` last.
    #[doc(hidden)]
    pub fn duration(self, frames: u64) -> Duration {
        Duration::from_secs(frames) / self.sample_rate
    }
}

/// How audio reaches the writer, which decides what a full ring does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Pace {
    /// From a microphone. A write never waits; what does not fit becomes a gap.
    #[default]
    RealTime,
    /// From a pipe or a file, faster or slower than real time. A write waits for room and loses nothing.
    Any,
}

/// How samples are laid out as bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum), uniffi(name = "PcmEncoding"))]
pub enum Encoding {
    /// Signed 16-bit, little-endian.
    I16Le,
    /// 32-bit float, little-endian.
    F32Le,
}

/// One PCM sample.
pub trait Sample: Copy {
    /// The sample, with full scale at ±1.
    fn to_f32(self) -> f32;
}

impl Sample for f32 {
    fn to_f32(self) -> f32 {
        self
    }
}

impl Sample for i16 {
    fn to_f32(self) -> f32 {
        f32::from(self) / 32_768.0
    }
}

impl Sample for i32 {
    fn to_f32(self) -> f32 {
        self as f32 / 2_147_483_648.0
    }
}
