//! Streaming conversion of mono audio to the 16 kHz at which Heedful works.
//!
//! The output is aligned with the input (the filter's delay is removed), is as long as the input once flushed, and
//! does not depend on how the input was cut into chunks.

mod interpolating;
mod polyphase;

use std::ops::RangeInclusive;
use std::time::Duration;

use self::interpolating::Interpolating;
use self::polyphase::Polyphase;

/// The rate of all audio after resampling, in hertz.
pub const SAMPLE_RATE: u32 = 16_000;
/// The rates that Heedful accepts, in hertz.
pub const INPUT_RATES: RangeInclusive<u32> = 8_000..=192_000;

/// A sample rate outside [`INPUT_RATES`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the sample rate is {0} Hz, but it must be from {min} to {max} Hz", min = INPUT_RATES.start(), max = INPUT_RATES.end())]
pub struct UnsupportedRate(pub u32);

/// The time that `samples` take at `rate` hertz.
pub fn duration_of(samples: u64, rate: u32) -> Duration {
    let rate = u64::from(rate);
    Duration::new(samples / rate, (samples % rate * 1_000_000_000 / rate) as u32)
}

/// Converts a stream to [`SAMPLE_RATE`]. It allocates when built, never when processing.
pub struct Resampler {
    rate: u32,
    /// Absent when the input is at 16 kHz already.
    filter: Option<Box<dyn Filter>>,
    samples_in: u64,
    samples_out: u64,
}

/// A sinc under a Blackman-Harris window. Its output is aligned with its input.
trait Filter: Send {
    fn push(&mut self, samples: &[f32], sink: &mut dyn FnMut(&[f32]));
    fn reset(&mut self);
    /// The most input samples that come in before a sample comes out.
    fn delay(&self) -> usize;
}

/// In input samples. 5 ms keep all up to 7 kHz, and let nothing fold back below it.
fn filter_length(rate: u32) -> usize {
    (rate as usize / 200).max(128)
}

/// As a share of the lower rate's Nyquist frequency.
fn cutoff(rate: u32) -> f32 {
    if rate > SAMPLE_RATE { 1.0 } else { 0.97 }
}

impl Resampler {
    /// A resampler for input at `rate` hertz.
    pub fn new(rate: u32) -> Result<Self, UnsupportedRate> {
        if !INPUT_RATES.contains(&rate) {
            return Err(UnsupportedRate(rate));
        }
        let filter = (rate != SAMPLE_RATE).then(|| match Polyphase::new(rate) {
            Some(polyphase) => Box::new(polyphase) as Box<dyn Filter>,
            None => Box::new(Interpolating::new(rate)),
        });
        Ok(Self { rate, filter, samples_in: 0, samples_out: 0 })
    }

    /// The rate of the input, in hertz.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// The longest that a sample waits inside before it comes out.
    pub fn delay(&self) -> Duration {
        duration_of(self.filter.as_ref().map_or(0, |filter| filter.delay() as u64), self.rate)
    }

    /// Takes any number of samples, and hands `sink` whatever output is ready.
    pub fn push(&mut self, samples: &[f32], mut sink: impl FnMut(&[f32])) {
        let Some(filter) = &mut self.filter else { return sink(samples) };
        self.samples_in += samples.len() as u64;
        filter.push(samples, &mut |ready| {
            self.samples_out += ready.len() as u64;
            sink(ready);
        });
    }

    /// Hands `sink` the rest of the output. What is pushed afterwards starts a new stream.
    pub fn flush(&mut self, mut sink: impl FnMut(&[f32])) {
        let Some(filter) = &mut self.filter else { return };
        let length = (self.samples_in * u64::from(SAMPLE_RATE) + u64::from(self.rate / 2)) / u64::from(self.rate);
        let mut left = length.saturating_sub(self.samples_out) as usize;
        while left > 0 {
            filter.push(&[0.0; 256], &mut |ready| {
                let wanted = &ready[..ready.len().min(left)];
                left -= wanted.len();
                sink(wanted);
            });
        }
        filter.reset();
        (self.samples_in, self.samples_out) = (0, 0);
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    fn tone(hertz: f64, rate: u32) -> Vec<f32> {
        (0..rate).map(|n| (TAU * hertz * f64::from(n) / f64::from(rate)).sin() as f32).collect()
    }

    fn convert(resampler: &mut Resampler, input: &[f32], chunk: usize) -> Vec<f32> {
        let mut output = Vec::new();
        for samples in input.chunks(chunk) {
            resampler.push(samples, |ready| output.extend_from_slice(ready));
        }
        resampler.flush(|ready| output.extend_from_slice(ready));
        output
    }

    #[test]
    fn output_keeps_length_and_phase_at_every_rate_and_chunk_size() {
        let expected = tone(200.0, SAMPLE_RATE);
        for rate in [8_000, 11_025, 16_000, 22_050, 44_100, 44_101, 48_000, 192_000] {
            let mut resampler = Resampler::new(rate).unwrap();
            assert!(resampler.delay() < Duration::from_millis(70), "{rate} Hz");
            let whole = convert(&mut resampler, &tone(200.0, rate), usize::MAX);
            assert_eq!(whole.len(), expected.len(), "{rate} Hz");
            let error = (500..15_500).map(|n| (whole[n] - expected[n]).abs()).fold(0.0, f32::max);
            assert!(error < 0.1, "{rate} Hz is off by {error}");
            for chunk in [1, 7, 480] {
                assert_eq!(convert(&mut resampler, &tone(200.0, rate), chunk), whole, "{rate} Hz by {chunk}");
            }
        }
    }

    #[test]
    fn sound_above_8_khz_does_not_fold_back() {
        for rate in [44_100, 44_101, 48_000] {
            let output = convert(&mut Resampler::new(rate).unwrap(), &tone(10_000.0, rate), 512);
            assert!(output[500..15_500].iter().all(|sample| sample.abs() < 1e-3), "{rate} Hz");
        }
    }

    #[test]
    fn a_7_khz_tone_comes_through_whole_and_pure() {
        for rate in [22_050, 44_100, 44_101, 48_000, 192_000] {
            let output = convert(&mut Resampler::new(rate).unwrap(), &tone(7_000.0, rate), 512);
            let power = output[800..15_200].iter().map(|sample| sample * sample).sum::<f32>() / 7_200.0;
            // The tone repeats every sixteen samples.
            let impurity = (800..15_200).map(|n| (output[n] - output[n + 16]).abs()).fold(0.0, f32::max);
            assert!((power - 1.0).abs() < 0.01 && impurity < 1e-3, "{rate} Hz: {power}, {impurity}");
        }
    }

    #[test]
    fn rates_out_of_range_are_named() {
        let error = Resampler::new(7_999).err().unwrap();
        assert_eq!(error.to_string(), "the sample rate is 7999 Hz, but it must be from 8000 to 192000 Hz");
        assert!(Resampler::new(192_001).is_err());
    }
}
