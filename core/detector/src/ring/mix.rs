//! Makes one channel of several.

use std::num::NonZeroU16;
use std::ops::Range;

use crate::features::dot;

/// A channel whose likeness to the others falls below this would cancel them: their mean would lose 10 dB.
const CANCELLING: f32 = -0.8;
/// How long a likeness is remembered.
const MEMORY_SECONDS: f32 = 2.0;

/// A channel that the recording does not have.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("there is no channel {wanted}; the recording has {count}")]
pub struct NoSuchChannel {
    wanted: NonZeroU16,
    count: usize,
}

/// Takes the mean of the channels, or one of them. A channel that is the others' inverse, as from a miswired
/// microphone, is turned over first.
#[derive(Debug, Default)]
pub struct Mixer {
    channel: Option<NonZeroU16>,
    /// One for each channel after the first.
    polarities: Vec<Polarity>,
    mono: Vec<f32>,
}

#[derive(Debug, Clone, Default)]
struct Polarity {
    is_inverted: bool,
    /// Fading sums of the channel times those before it, and of the mean of both their squares.
    product: f32,
    energy: f32,
}

impl Mixer {
    /// With a `channel`, counted from 1, the others are left out.
    pub fn new(channel: Option<NonZeroU16>) -> Self {
        Self { channel, ..Self::default() }
    }

    /// One that allocates nothing for up to this many `channels` and `frames` at a time.
    pub(super) fn with_capacity(channels: usize, frames: usize) -> Self {
        Self { channel: None, polarities: Vec::with_capacity(channels), mono: Vec::with_capacity(frames) }
    }

    /// Begins anew, with this `channel` of `count`, or with all.
    pub(super) fn select(&mut self, channel: Option<NonZeroU16>, count: usize) -> Result<(), NoSuchChannel> {
        chosen(channel, count)?;
        self.channel = channel;
        self.polarities.clear();
        Ok(())
    }

    /// The next stretch as mono. Each of `channels` has the same length. NaN and infinite samples become silence.
    pub fn mix(&mut self, channels: &[impl AsRef<[f32]>], rate: u32) -> Result<&[f32], NoSuchChannel> {
        self.mix_planes(channels.iter().map(AsRef::as_ref), rate)
    }

    pub(super) fn mix_planes<'a>(
        &mut self,
        channels: impl ExactSizeIterator<Item = &'a [f32]>,
        rate: u32,
    ) -> Result<&[f32], NoSuchChannel> {
        let chosen = chosen(self.channel, channels.len())?;
        let mut others = channels.skip(chosen.start).take(chosen.len());
        let Some(first) = others.next() else { return Ok(&[]) };
        self.mono.resize(first.len(), 0.0);
        heedful_dsp::slices::copy_limited(&mut self.mono, first, f32::MAX);
        if chosen.len() > 1 && !self.mono.is_empty() {
            self.polarities.resize(others.len(), Polarity::default());
            for (channel, polarity) in others.zip(&mut self.polarities) {
                polarity.add(channel, &mut self.mono, rate);
            }
            self.mono.iter_mut().for_each(|sum| *sum /= chosen.len() as f32);
        }
        Ok(&self.mono)
    }
}

fn chosen(channel: Option<NonZeroU16>, count: usize) -> Result<Range<usize>, NoSuchChannel> {
    let Some(wanted) = channel else { return Ok(0..count) };
    let number = usize::from(wanted.get());
    if number <= count { Ok(number - 1..number) } else { Err(NoSuchChannel { wanted, count }) }
}

impl Polarity {
    fn add(&mut self, channel: &[f32], sums: &mut [f32], rate: u32) {
        let (length, before) = (sums.len() as f32, self.sign());
        // Constant offsets are no sound, whatever their signs.
        let (own, others) = (channel.iter().sum::<f32>(), sums.iter().sum::<f32>());
        let product = dot(channel, sums) - own * others / length;
        let energy = (dot(channel, channel) + dot(sums, sums) - (own * own + others * others) / length) / 2.0;
        if energy.is_finite() {
            let kept = (-length / rate as f32 / MEMORY_SECONDS).exp();
            (self.product, self.energy) = (kept * self.product + product, kept * self.energy + energy.max(1e-9));
            self.is_inverted = self.product < if self.is_inverted { 0.0 } else { CANCELLING * self.energy };
        }
        // The sign glides, so that its change makes no click.
        let slope = (self.sign() - before) / length;
        for ((sum, sample), index) in sums.iter_mut().zip(channel).zip(1u32..) {
            *sum += if sample.is_finite() { sample * (before + slope * index as f32) } else { 0.0 };
        }
    }

    fn sign(&self) -> f32 {
        if self.is_inverted { -1.0 } else { 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The last of ten stretches of a tone, mixed with what `other` makes of it, against the tone.
    fn gain(channel: u16, other: fn(f32) -> f32) -> Result<f32, NoSuchChannel> {
        let tone: Vec<f32> = (0..1600).map(|n| 0.2 * (n as f32 * 0.3).sin()).collect();
        let (mut mixer, other) = (Mixer::new(NonZeroU16::new(channel)), tone.iter().copied().map(other).collect());
        let gains = (0..10).map(|_| Ok(dot(mixer.mix(&[&tone, &other], 16_000)?, &tone) / dot(&tone, &tone)));
        gains.last().unwrap().map(|gain| (gain * 20.0).round() / 20.0)
    }

    #[test]
    fn channels_add_up_unless_they_would_cancel() {
        assert_eq!(gain(0, |x| x), Ok(1.0));
        assert_eq!(gain(0, |x| -x), Ok(1.0));
        assert_eq!(gain(0, |x| 0.3 - 0.8 * x), Ok(0.9));
        assert_eq!(gain(0, |_| f32::NAN), Ok(0.5));
    }

    #[test]
    fn one_channel_can_be_chosen() {
        assert_eq!(gain(2, |x| -0.5 * x), Ok(-0.5));
        assert_eq!(gain(3, |x| x).unwrap_err().to_string(), "there is no channel 3; the recording has 2");
    }
}
