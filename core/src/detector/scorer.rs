//! Collects 16 kHz audio into blocks, runs both models on each, and hands the steps to the tracker.
//!
//! While the sound is plainly no protest, it dozes: of each few blocks it scores only the loudest, whose scores stand
//! for all. If that one is not plain, all of them are scored in order, so the start of a cry is not lost.

use std::time::Duration;

use candle_core::{Device, Tensor};
use heedful_dsp::slices::variance;

use super::BLOCK_STEPS;
use crate::episode::{DetectorEvent, Evidence, STEP, STEP_FRAMES, Sensitivity, Tracker};
use crate::features::{FrontEnd, GMM_FEATURES, HOP_SAMPLES, MEL_BANDS, OVERLAP, VIEWS, Views, decibels};
use crate::model::{Model, Stream};
use crate::profile::Heard;

const BLOCK_FRAMES: usize = BLOCK_STEPS * STEP_FRAMES;
const STEP_SAMPLES: usize = STEP_FRAMES * HOP_SAMPLES;
const BLOCK_SAMPLES: usize = BLOCK_STEPS * STEP_SAMPLES;
/// Dozing scores one block in this many. It begins after so many plain steps in a row.
const DOZE_BLOCKS: usize = 4;
const PLAIN_STEPS: usize = 12;
/// The network first hears this much silence, so that a recording trimmed to a cry is judged like one that is not.
const LEAD_BLOCKS: usize = 5;

/// What the models make of one step: the evidence, and the embedding.
type Step = (Evidence, Vec<f32>);

pub(super) struct Scorer {
    pub model: Model,
    front_end: FrontEnd,
    views: Views,
    network: Stream,
    pub tracker: Tracker,
    pub memory: Heard,
    /// The samples that the next frame reaches back to, then those that wait; and the stream time of the first that waits.
    samples: Vec<f32>,
    start: Duration,
    pub doze_below: Option<f32>,
    plain_steps: usize,
    /// Whether the front end has missed samples.
    skipped: bool,
    started: bool,
    /// The stream time of the latest decision. Decisions never go back in time.
    decided: Duration,
    /// Kept for the next call that can report it.
    pub failure: Option<candle_core::Error>,
}

impl Scorer {
    pub fn new(model: &Model, sensitivity: Sensitivity) -> Self {
        Self {
            model: model.clone(),
            front_end: FrontEnd::default(),
            views: Views::new(model.parts().input),
            network: Stream::new(&model.parts().network),
            tracker: Tracker::new(model.parts().rule, sensitivity),
            memory: Heard::new(model, Duration::ZERO),
            samples: vec![0.0; OVERLAP],
            start: Duration::ZERO,
            doze_below: model.parts().rule.doze_below,
            plain_steps: 0,
            skipped: false,
            started: false,
            decided: Duration::ZERO,
            failure: None,
        }
    }

    /// Takes samples that spent up to `delay` in the resampler.
    pub fn push(&mut self, mut samples: &[f32], delay: Duration, events: &mut Vec<DetectorEvent>) {
        while !samples.is_empty() {
            let (head, rest) = samples.split_at(samples.len().min(self.wanted()));
            self.samples.extend_from_slice(head);
            samples = rest;
            if self.wanted() == 0 {
                self.decide(self.start + self.batch() + delay, events);
            }
        }
    }

    /// The samples that the next decision still lacks.
    pub fn wanted(&self) -> usize {
        OVERLAP + self.blocks() * BLOCK_SAMPLES - self.samples.len()
    }

    /// How much sound is decided on at once.
    pub fn batch(&self) -> Duration {
        STEP * (self.blocks() * BLOCK_STEPS) as u32
    }

    fn blocks(&self) -> usize {
        if self.plain_steps < PLAIN_STEPS { 1 } else { DOZE_BLOCKS }
    }

    /// The audio ends `now`: scores the whole steps that are waiting, and ends the open episode.
    pub fn stop(&mut self, now: Duration, events: &mut Vec<DetectorEvent>) {
        self.decide(now, events);
        self.tracker.close(self.decided, events);
    }

    /// Forgets all audio. The next sample is at stream time `origin`.
    pub fn restart(&mut self, origin: Duration) {
        self.started = false;
        self.front_end.reset();
        self.network.reset();
        self.views = Views::new(self.model.parts().input);
        (self.samples, self.start, self.plain_steps, self.skipped) = (vec![0.0; OVERLAP], origin, 0, false);
    }

    fn decide(&mut self, now: Duration, events: &mut Vec<DetectorEvent>) {
        let steps = (self.samples.len() - OVERLAP) / STEP_SAMPLES;
        self.decided = self.decided.max(now);
        if let Err(error) = self.report(steps, events) {
            self.failure = Some(error);
        }
        self.samples.drain(..steps * STEP_SAMPLES);
        self.start += STEP * steps as u32;
    }

    fn report(&mut self, steps: usize, events: &mut Vec<DetectorEvent>) -> candle_core::Result<()> {
        if steps > 0 && !std::mem::replace(&mut self.started, true) {
            self.hear_silence()?;
        }
        if steps == DOZE_BLOCKS * BLOCK_STEPS && self.doze(events)? {
            return Ok(());
        }
        for first in (0..steps).step_by(BLOCK_STEPS) {
            for ((evidence, embedding), step) in
                self.score(first, BLOCK_STEPS.min(steps - first))?.into_iter().zip(first..)
            {
                self.hand_on(step, evidence, &embedding, events);
                let is_plain = self.is_plain(&evidence) && !self.tracker.is_open();
                self.plain_steps = if is_plain { self.plain_steps + 1 } else { 0 };
            }
        }
        Ok(())
    }

    fn hear_silence(&mut self) -> candle_core::Result<()> {
        let waiting = std::mem::replace(&mut self.samples, vec![0.0; OVERLAP + BLOCK_SAMPLES]);
        let heard = (0..LEAD_BLOCKS).try_for_each(|_| self.score(0, BLOCK_STEPS).map(drop));
        self.samples = waiting;
        self.front_end.reset();
        heard
    }

    /// Whether the loudest of the waiting blocks is plain. If so, they have all been reported.
    fn doze(&mut self, events: &mut Vec<DetectorEvent>) -> candle_core::Result<bool> {
        let powers: [[f32; BLOCK_STEPS]; DOZE_BLOCKS] = std::array::from_fn(|block| {
            std::array::from_fn(|step| {
                variance(&self.samples[OVERLAP + block * BLOCK_SAMPLES + step * STEP_SAMPLES..][..STEP_SAMPLES])
            })
        });
        let power = |block: &usize| powers[*block].iter().sum::<f32>();
        let loudest = (0..DOZE_BLOCKS).max_by(|a, b| power(a).total_cmp(&power(b))).unwrap_or(0);
        self.skipped = true;
        let scored = self.score(loudest * BLOCK_STEPS, BLOCK_STEPS)?;
        self.skipped = true;
        if !scored.iter().all(|(evidence, _)| self.is_plain(evidence)) {
            self.plain_steps = 0;
            return Ok(false);
        }
        self.views.skip((DOZE_BLOCKS - 1) * BLOCK_FRAMES);
        for (step, (power, (evidence, embedding))) in
            powers.as_flattened().iter().zip(scored.iter().cycle()).enumerate()
        {
            self.hand_on(step, Evidence { level_dbfs: decibels(*power), ..*evidence }, embedding, events);
        }
        // A profile can lift even plain sound.
        if self.tracker.is_open() {
            self.plain_steps = 0;
        }
        Ok(true)
    }

    fn is_plain(&self, evidence: &Evidence) -> bool {
        self.doze_below.is_some_and(|level| evidence.cnn < level)
    }

    fn hand_on(&mut self, step: usize, evidence: Evidence, embedding: &[f32], events: &mut Vec<DetectorEvent>) {
        let at = self.start + STEP * (step as u32 + 1);
        self.memory.push(at, evidence, embedding);
        self.tracker.push(evidence, embedding, at, self.decided.max(at), events);
    }

    /// Runs both models on up to a block of the waiting steps.
    fn score(&mut self, first: usize, steps: usize) -> candle_core::Result<Vec<Step>> {
        let (before, samples) = self.samples[first * STEP_SAMPLES..].split_first_chunk().expect("the overlap is kept");
        if std::mem::take(&mut self.skipped) {
            self.front_end.resume(before);
        }
        let frames = steps * STEP_FRAMES;
        let mut views = Vec::with_capacity(frames * MEL_BANDS * VIEWS);
        let (mut features, mut powers) = ([[0.0; GMM_FEATURES]; BLOCK_FRAMES], [0.0; BLOCK_FRAMES]);
        let mut index = 0;
        self.front_end.push(&samples.as_chunks().0[..frames], |frame| {
            views.extend_from_slice(self.views.push(frame).as_flattened());
            (features[index], powers[index]) = (frame.gmm, frame.power);
            index += 1;
        });

        let views = Tensor::from_vec(views, (frames, MEL_BANDS, VIEWS), &Device::Cpu)?;
        let outputs: Vec<Vec<f32>> = views.apply_op1_no_bwd(&self.network)?.to_vec2()?;
        let gmm = self.model.parts().gmm.logits(&features[..frames])?;
        let step = |(step, mut embedding): (usize, Vec<f32>)| {
            let mean =
                |values: &[f32]| values[step * STEP_FRAMES..][..STEP_FRAMES].iter().sum::<f32>() / STEP_FRAMES as f32;
            Some((Evidence { cnn: embedding.pop()?, gmm: mean(&gmm), level_dbfs: decibels(mean(&powers)) }, embedding))
        };
        Ok(outputs.into_iter().enumerate().filter_map(step).collect())
    }
}
