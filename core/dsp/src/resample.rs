//! Streaming conversion of mono audio to the 16 kHz at which Heedful works.
//!
//! The output is aligned with the input (the filter's delay is removed), is as long as the input once flushed, and
//! does not depend on how the input was cut into chunks.

use std::ops::RangeInclusive;
use std::time::Duration;

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler as _, SincInterpolationParameters, SincInterpolationType, WindowFunction};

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
    filter: Option<Filter>,
}

struct Filter {
    inner: Box<Async<f32>>,
    input: Vec<f32>,
    output: Vec<f32>,
    /// In output samples.
    delay: u64,
    samples_in: u64,
    /// Counts the delay too, which is never handed on.
    samples_out: u64,
}

impl Resampler {
    /// A resampler for input at `rate` hertz.
    pub fn new(rate: u32) -> Result<Self, UnsupportedRate> {
        if !INPUT_RATES.contains(&rate) {
            return Err(UnsupportedRate(rate));
        }
        Ok(Self { rate, filter: (rate != SAMPLE_RATE).then(|| Filter::new(rate)) })
    }

    /// The rate of the input, in hertz.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// The longest that a sample waits inside before it comes out.
    pub fn delay(&self) -> Duration {
        self.filter.as_ref().map_or(Duration::ZERO, |filter| {
            duration_of(filter.delay, SAMPLE_RATE) + duration_of(filter.inner.input_frames_max() as u64, self.rate)
        })
    }

    /// Takes any number of samples, and hands `sink` whatever output is ready.
    pub fn push(&mut self, mut samples: &[f32], mut sink: impl FnMut(&[f32])) {
        let Some(filter) = &mut self.filter else { return sink(samples) };
        filter.samples_in += samples.len() as u64;
        while !samples.is_empty() {
            let wanted = filter.inner.input_frames_next();
            let (head, rest) = samples.split_at(samples.len().min(wanted - filter.input.len()));
            filter.input.extend_from_slice(head);
            samples = rest;
            if filter.input.len() == wanted {
                sink(filter.run(u64::MAX));
            }
        }
    }

    /// Hands `sink` the rest of the output. What is pushed afterwards starts a new stream.
    pub fn flush(&mut self, mut sink: impl FnMut(&[f32])) {
        let Some(filter) = &mut self.filter else { return };
        let length = (filter.samples_in * u64::from(SAMPLE_RATE) + u64::from(self.rate / 2)) / u64::from(self.rate);
        let end = length + filter.delay;
        while filter.samples_out < end {
            filter.input.resize(filter.inner.input_frames_next(), 0.0);
            sink(filter.run(end));
        }
        filter.inner.reset();
        filter.input.clear();
        (filter.samples_in, filter.samples_out) = (0, 0);
    }
}

impl Filter {
    fn new(rate: u32) -> Self {
        // At a usual rate the output falls on a few places between two input samples, and each gets a filter of its own.
        let places = (2..=640).find(|places| (places * rate).is_multiple_of(SAMPLE_RATE));
        let parameters = SincInterpolationParameters {
            // 5 ms keep all up to 7 kHz, and let nothing fold back below it.
            sinc_len: (rate as usize / 200).max(128),
            f_cutoff: Some(if rate > SAMPLE_RATE { 1.0 } else { 0.97 }),
            oversampling_factor: places.unwrap_or(128) as usize,
            interpolation: places.map_or(SincInterpolationType::Linear, |_| SincInterpolationType::Nearest),
            window: WindowFunction::BlackmanHarris,
        };
        let ratio = f64::from(SAMPLE_RATE) / f64::from(rate);
        let inner = Async::new_sinc(ratio, 1.0, &parameters, rate as usize / 50, 1, FixedAsync::Input);
        let inner = Box::new(inner.expect("the ratio and the chunk size are above zero"));
        Self {
            input: Vec::with_capacity(inner.input_frames_max()),
            output: vec![0.0; inner.output_frames_max()],
            // The filter's middle, less what rubato has moved on by its first output.
            delay: (inner.output_delay() as f64 - 1.0 - ratio / parameters.oversampling_factor as f64).round() as u64,
            inner,
            samples_in: 0,
            samples_out: 0,
        }
    }

    /// Converts one full chunk, and returns the output that lies after the delay and before sample `end`.
    fn run(&mut self, end: u64) -> &[f32] {
        let capacity = self.output.len();
        let input = InterleavedSlice::new(&self.input, 1, self.input.len()).expect("the length is the slice's own");
        let mut output =
            InterleavedSlice::new_mut(&mut self.output, 1, capacity).expect("the length is the slice's own");
        let (_, made) =
            self.inner.process_into_buffer(&input, &mut output, None).expect("the buffers have the sizes asked for");
        self.input.clear();
        let within = |sample: u64| sample.saturating_sub(self.samples_out).min(made as u64) as usize;
        let ready = within(self.delay)..within(end);
        self.samples_out += made as u64;
        &self.output[ready]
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
