//! The filter for the usual rates, at which the output falls on the same places between input samples in every period.
//!
//! Sixteen neighbouring outputs of each period are then one matrix product with the input around them. That takes a third
//! of the time of rubato's FFT resampler, and a seventh of that of its sinc resampler.

use std::f64::consts::PI;

use super::{Filter, SAMPLE_RATE, cutoff, filter_length};
use crate::product::{Patch, Weights};
use crate::slices::resize;

const GROUP: usize = 16;
/// That of 11,025 Hz, in output samples.
const LONGEST_PERIOD: usize = 640;
/// The most input samples that are converted at once.
const PIECE: usize = 4096;
const BLACKMAN_HARRIS: [f64; 4] = [0.35875, 0.48829, 0.14128, 0.01168];

pub(super) struct Polyphase {
    /// For each group of a period's outputs, where its input begins, and its weights.
    groups: Vec<(usize, Weights)>,
    /// In input samples: the period, what a group reads, what a period reads, and the silence before the stream.
    period: usize,
    run: usize,
    reach: usize,
    lead: usize,
    input: Vec<f32>,
    starts: Vec<usize>,
    sums: Vec<f32>,
    output: Vec<f32>,
}

impl Polyphase {
    /// Absent if the rate has no short period.
    pub fn new(rate: u32) -> Option<Self> {
        let (from, to, lead) = (rate as usize, SAMPLE_RATE as usize, filter_length(rate) / 2);
        let outputs = (GROUP..=LONGEST_PERIOD).step_by(GROUP).find(|outputs| (outputs * from).is_multiple_of(to))?;
        let (period, run) = (outputs * from / to, 2 * lead + 1 + (GROUP * from).div_ceil(to));
        let band = f64::from(cutoff(rate)) * (to as f64 / from as f64).min(1.0);
        let group = |first_output: usize| {
            let first = first_output * from / to;
            let weight = |index: usize| {
                let time = ((first_output + index % GROUP) * from) as f64 / to as f64;
                windowed_sinc((first + index / GROUP) as f64 - lead as f64 - time, band, lead as f64) as f32
            };
            let biases = [0.0; GROUP];
            (first, Weights::new(&(0..run * GROUP).map(weight).chain(biases).collect::<Vec<_>>(), GROUP))
        };
        let groups: Vec<_> = (0..outputs).step_by(GROUP).map(group).collect();
        let (reach, most_periods) = (groups.last()?.0 + run, PIECE / period + 1);
        let mut input = Vec::with_capacity(reach + PIECE);
        input.resize(lead, 0.0);
        let [sums, output] = [GROUP, outputs].map(|width| Vec::with_capacity(most_periods * width));
        Some(Self { groups, period, run, reach, lead, input, starts: Vec::with_capacity(most_periods), sums, output })
    }
}

/// At `offset` samples from its middle, for a cutoff at `band` times the Nyquist frequency.
fn windowed_sinc(offset: f64, band: f64, half_length: f64) -> f64 {
    if offset.abs() >= half_length {
        return 0.0;
    }
    let ([a, b, c, d], x) = (BLACKMAN_HARRIS, (PI * offset / half_length).cos());
    let window = a + b * x + c * (2.0 * x * x - 1.0) + d * x * (4.0 * x * x - 3.0);
    window * if offset == 0.0 { band } else { (PI * band * offset).sin() / (PI * offset) }
}

impl Filter for Polyphase {
    fn push(&mut self, samples: &[f32], sink: &mut dyn FnMut(&[f32])) {
        for piece in samples.chunks(PIECE) {
            self.input.extend_from_slice(piece);
            let Some(spare) = self.input.len().checked_sub(self.reach) else { continue };
            let (periods, count) = (spare / self.period + 1, self.groups.len());
            self.starts.clear();
            self.starts.extend((0..periods).map(|period| period * self.period));
            resize(&mut self.output, periods * count * GROUP);
            for (index, (first, weights)) in self.groups.iter().enumerate() {
                weights.apply(&self.input[*first..], &self.starts, Patch::dense(self.run), &mut self.sums);
                let places = self.output.as_chunks_mut::<GROUP>().0[index..].iter_mut().step_by(count);
                places.zip(self.sums.as_chunks().0).for_each(|(place, sums)| *place = *sums);
            }
            self.input.drain(..periods * self.period);
            sink(&self.output);
        }
    }

    fn reset(&mut self) {
        self.input.clear();
        self.input.resize(self.lead, 0.0);
    }

    fn delay(&self) -> usize {
        self.reach - self.lead
    }
}
