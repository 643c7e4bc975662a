//! The filter for any odd rate: rubato's, which interpolates between the phases that it holds.

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Async, FixedAsync, Resampler as _, SincInterpolationParameters, SincInterpolationType, WindowFunction};

use super::{Filter, SAMPLE_RATE, cutoff, filter_length};

const PHASES: usize = 128;

pub(super) struct Interpolating {
    inner: Async<f32>,
    input: Vec<f32>,
    output: Vec<f32>,
    filter_length: usize,
    /// The output samples that come before the input's start, and how many of those are still to be dropped.
    lead: usize,
    to_drop: usize,
}

impl Interpolating {
    pub fn new(rate: u32) -> Self {
        let parameters = SincInterpolationParameters {
            sinc_len: filter_length(rate),
            f_cutoff: Some(cutoff(rate)),
            oversampling_factor: PHASES,
            interpolation: SincInterpolationType::Linear,
            window: WindowFunction::BlackmanHarris,
        };
        let ratio = f64::from(SAMPLE_RATE) / f64::from(rate);
        let inner = Async::new_sinc(ratio, 1.0, &parameters, rate as usize / 50, 1, FixedAsync::Input);
        let inner = inner.expect("the ratio and the chunk size are above zero");
        // The filter's middle, less what rubato has moved on by its first output.
        let lead = (inner.output_delay() as f64 - 1.0 - ratio / PHASES as f64).round() as usize;
        Self {
            input: Vec::with_capacity(inner.input_frames_max()),
            output: vec![0.0; inner.output_frames_max()],
            filter_length: parameters.sinc_len,
            lead,
            to_drop: lead,
            inner,
        }
    }

    /// Converts one full chunk.
    fn run(&mut self) -> &[f32] {
        let capacity = self.output.len();
        let input = InterleavedSlice::new(&self.input, 1, self.input.len()).expect("the length is the slice's own");
        let mut output =
            InterleavedSlice::new_mut(&mut self.output, 1, capacity).expect("the length is the slice's own");
        let (_, made) =
            self.inner.process_into_buffer(&input, &mut output, None).expect("the buffers have the sizes asked for");
        self.input.clear();
        let dropped = self.to_drop.min(made);
        self.to_drop -= dropped;
        &self.output[dropped..made]
    }
}

impl Filter for Interpolating {
    fn push(&mut self, mut samples: &[f32], sink: &mut dyn FnMut(&[f32])) {
        while !samples.is_empty() {
            let wanted = self.inner.input_frames_next();
            let (head, rest) = samples.split_at(samples.len().min(wanted - self.input.len()));
            self.input.extend_from_slice(head);
            samples = rest;
            if self.input.len() == wanted {
                sink(self.run());
            }
        }
    }

    fn reset(&mut self) {
        self.inner.reset();
        self.input.clear();
        self.to_drop = self.lead;
    }

    fn delay(&self) -> usize {
        self.filter_length / 2 + self.inner.input_frames_max()
    }
}
