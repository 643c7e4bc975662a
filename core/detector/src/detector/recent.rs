//! The last seconds of audio, by steps, so that the network can go back over sound that it had skipped.

use std::ops::Range;

use heedful_dsp::slices::difference_power;

use crate::episode::STEP_FRAMES;
use crate::features::{HOP_SAMPLES, OVERLAP, OffsetFilter, dot};

pub(super) const STEP_SAMPLES: usize = STEP_FRAMES * HOP_SAMPLES;
/// How early the second look takes its steps: 15 ms, which is far from the grid of steps and from that of frames.
pub(super) const EARLY: usize = 3 * HOP_SAMPLES / 2;
/// The samples that the first frame reaches back to, when it is taken early.
const LEAD: usize = OVERLAP + EARLY;
/// A difference over this many samples leaves out rumble, and weights a cry at 1 kHz as it does hiss.
const VOICE_LAG: usize = 4;

/// Steps are numbered from the first of the silence that is taken to come before the stream.
pub(super) struct Recent {
    /// How many steps are kept before those that wait for a decision.
    context: usize,
    filter: OffsetFilter,
    /// [`LEAD`] samples, then the steps from `first` on.
    samples: Vec<f32>,
    first: usize,
    /// The mean square of each filtered step, from `first` on.
    powers: Vec<f32>,
    /// The same, without rumble.
    voice_powers: Vec<f32>,
    /// The first step that waits for a decision.
    next: usize,
}

impl Recent {
    pub fn new(context: usize) -> Self {
        let steps = 3 * context;
        let mut recent = Self {
            context,
            filter: OffsetFilter::default(),
            samples: Vec::with_capacity(LEAD + steps * STEP_SAMPLES),
            first: 0,
            powers: Vec::with_capacity(steps),
            voice_powers: Vec::with_capacity(steps),
            next: 0,
        };
        recent.reset();
        recent
    }

    /// Forgets all audio, and holds `context` steps of silence.
    pub fn reset(&mut self) {
        (self.filter, self.first, self.next) = (OffsetFilter::default(), 0, self.context);
        self.samples.clear();
        self.samples.resize(LEAD + self.context * STEP_SAMPLES, 0.0);
        for powers in [&mut self.powers, &mut self.voice_powers] {
            powers.clear();
            powers.resize(self.context, 0.0);
        }
    }

    pub fn context(&self) -> usize {
        self.context
    }

    /// Takes samples, and filters and measures each step that they complete. Steps wait until [`Recent::take`].
    pub fn push(&mut self, samples: &[f32]) {
        if self.next - self.first > 2 * self.context {
            let old = self.next - self.first - self.context;
            self.samples.drain(..old * STEP_SAMPLES);
            self.powers.drain(..old);
            self.voice_powers.drain(..old);
            self.first += old;
        }
        self.samples.extend_from_slice(samples);
        for step in self.samples[LEAD + self.powers.len() * STEP_SAMPLES..].chunks_exact_mut(STEP_SAMPLES) {
            self.filter.apply(step);
            self.powers.push(dot(step, step) / STEP_SAMPLES as f32);
            self.voice_powers.push(difference_power(step, VOICE_LAG) / 2.0);
        }
    }

    /// How many samples wait.
    pub fn waiting(&self) -> usize {
        self.samples.len() - LEAD - (self.next - self.first) * STEP_SAMPLES
    }

    /// The numbers of the next so many steps that wait. They wait no longer.
    pub fn take(&mut self, steps: usize) -> Range<usize> {
        self.next += steps;
        self.next - steps..self.next
    }

    /// These steps, taken up to [`EARLY`] samples `early`, after the samples that their first frame reaches back to.
    pub fn audio(&self, steps: &Range<usize>, early: usize) -> &[f32] {
        &self.samples[(steps.start - self.first) * STEP_SAMPLES + EARLY - early..]
            [..OVERLAP + steps.len() * STEP_SAMPLES]
    }

    /// The mean square of each of these steps.
    pub fn powers(&self, steps: &Range<usize>) -> &[f32] {
        &self.powers[steps.start - self.first..][..steps.len()]
    }

    /// The same, without rumble.
    pub fn voice_powers(&self, steps: &Range<usize>) -> &[f32] {
        &self.voice_powers[steps.start - self.first..][..steps.len()]
    }
}
