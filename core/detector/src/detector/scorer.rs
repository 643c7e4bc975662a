//! Decides which steps the network scores, and hands every step to the tracker.
//!
//! Most of a day scores low, and is scored sparsely. The mixtures screen one frame of each step. Where they
//! suspect protest, and once a second in any case, the network makes a spot check of 0.16 s. If that suspects protest
//! too, the network goes back over the last 1.6 s and scores every step from there on. A still room is not even screened,
//! and one spot check stands for ten seconds of it.
//!
//! Going back is also the only way in which the network's memory is ever built: at the start of a stream and after a
//! gap, it goes back over silence. So what it makes of a sound does not depend on when it began to listen.
//!
//! Where the steps' edges fall in a sound still moves its scores a little. So while a decision is near, the network takes
//! a second look, at steps cut 15 ms earlier, and the two are averaged.

use std::ops::Range;
use std::time::Duration;

use candle_core::Result;
use heedful_dsp::slices::highest_window;

use super::models::{Models, PIECE_STEPS};
use super::recent::{EARLY, Recent, STEP_SAMPLES};
use super::sounds::{REPORT_STEPS, SoundMeter};
use super::stillness::is_still;
use super::{BLOCK_STEPS, SPOT_CHECK_STEPS};
use crate::episode::{DetectorEvent, Evidence, LOGIT_LIMIT, STEP, Sensitivity, Sparse, Tracker};
use crate::features::decibels;
use crate::model::Model;
use crate::profile::Heard;
use crate::sound::{ClassWeights, SoundClass};

/// Sparse scoring decides on this many steps at once. It begins after so many low-scoring steps in a row.
const SPARSE_STEPS: usize = 8;
const LOW_STEPS: usize = 12;
/// A step is low if it is this far below what starts full scoring, so that doubtful sound does not switch to and fro.
const LOW_MARGIN: f32 = 0.75;
/// How far the network goes back: as far as it remembers, within these limits.
const CONTEXT_STEPS: Range<usize> = 40..250;
/// The skipped steps whose scores are then corrected. Earlier ones have too little before them to be trusted.
const REVISED_STEPS: usize = 16;
/// How long a spot check stands for a room that stays still.
const STILL_CHECK_STEPS: usize = 250;

pub(super) struct Scorer {
    pub model: Model,
    pub tracker: Tracker,
    pub heard: Heard,
    pub sparse: Option<Sparse>,
    recent: Recent,
    pub sounds: SoundMeter,
    /// For every step, for the second look, and for sparse scoring.
    full: Models,
    second: Models,
    spot: Models,
    /// That of the last spot check, which stands for the steps that are skipped.
    spot_embedding: Vec<f32>,
    /// The step since which the room has been still.
    still_since: Option<usize>,
    low_steps: usize,
    /// The stream time of the first sample since the last gap.
    origin: Duration,
    /// The stream time of the latest decision. Decisions never go back in time.
    decided: Duration,
    /// Kept for the next call that can report it.
    pub failure: Option<candle_core::Error>,
}

impl Scorer {
    pub fn new(model: &Model, sensitivity: Sensitivity) -> Self {
        let parts = model.parts();
        Self {
            model: model.clone(),
            tracker: Tracker::new(parts.rule, sensitivity),
            heard: Heard::new(model, Duration::ZERO),
            sparse: parts.rule.sparse,
            recent: Recent::new(parts.network.context_steps().clamp(CONTEXT_STEPS.start, CONTEXT_STEPS.end)),
            sounds: SoundMeter::default(),
            full: Models::new(model, 0),
            second: Models::new(model, EARLY),
            spot: Models::new(model, 0).without_gmm(),
            spot_embedding: vec![0.0; parts.network.width()],
            still_since: None,
            low_steps: 0,
            origin: Duration::ZERO,
            decided: Duration::ZERO,
            failure: None,
        }
    }

    /// Takes samples that spent up to `delay` in the resampler. The latest wait for [`Scorer::decide_all`], so that the
    /// network can take several blocks at once.
    pub fn push(&mut self, samples: &[f32], delay: Duration, events: &mut Vec<DetectorEvent>) {
        self.recent.push(samples);
        while self.recent.waiting() >= PIECE_STEPS.max(SPARSE_STEPS) * STEP_SAMPLES {
            self.decide_next(delay, events);
        }
    }

    /// Decides on every whole batch that waits.
    pub fn decide_all(&mut self, delay: Duration, events: &mut Vec<DetectorEvent>) {
        while self.wanted() == 0 {
            self.decide_next(delay, events);
        }
    }

    fn decide_next(&mut self, delay: Duration, events: &mut Vec<DetectorEvent>) {
        let steps = self.recent.take(self.batch_steps());
        self.decide(&steps, self.time(steps.end) + delay, events);
    }

    /// The samples that the next decision still lacks.
    pub fn wanted(&self) -> usize {
        (self.batch_steps() * STEP_SAMPLES).saturating_sub(self.recent.waiting())
    }

    /// How much sound is decided on at once.
    pub fn batch(&self) -> Duration {
        STEP * self.batch_steps() as u32
    }

    fn batch_steps(&self) -> usize {
        if self.low_steps < LOW_STEPS { BLOCK_STEPS } else { SPARSE_STEPS }
    }

    /// The audio ends `now`: scores the whole steps that are waiting, and ends the open episode.
    pub fn stop(&mut self, now: Duration, events: &mut Vec<DetectorEvent>) {
        let steps = self.recent.take(self.recent.waiting() / STEP_SAMPLES);
        self.decide(&steps, now, events);
        self.report_sounds(steps.end, events);
        self.tracker.close(self.decided, events);
    }

    /// Forgets all audio. The next sample is at stream time `origin`.
    pub fn restart(&mut self, origin: Duration) {
        self.recent.reset();
        self.tracker.forget();
        self.full.reset();
        self.second.reset();
        self.spot.reset();
        (self.origin, self.low_steps, self.still_since) = (origin, 0, None);
    }

    /// The stream time at which a step starts.
    fn time(&self, step: usize) -> Duration {
        let steps = (step - self.recent.context()) as u64;
        self.origin.saturating_add(Duration::from_millis(steps * STEP.as_millis() as u64))
    }

    fn decide(&mut self, steps: &Range<usize>, now: Duration, events: &mut Vec<DetectorEvent>) {
        self.decided = self.decided.max(now);
        if steps.is_empty() {
            return;
        }
        self.sounds.pass(self.recent.powers(steps));
        let skipped = match self.sparse.filter(|_| steps.len() == SPARSE_STEPS) {
            Some(sparse) => self.skip(steps, sparse, events),
            None => Ok(false),
        };
        if let Err(error) = skipped.and_then(|skipped| if skipped { Ok(()) } else { self.score(steps, events) }) {
            self.failure = Some(error);
        }
        if self.sounds.steps() >= REPORT_STEPS {
            self.report_sounds(steps.end, events);
        }
    }

    /// Whether the steps are low-scoring. If so, they have been handed on.
    fn skip(&mut self, steps: &Range<usize>, sparse: Sparse, events: &mut Vec<DetectorEvent>) -> Result<bool> {
        self.still_since = is_still(&self.recent, steps).then(|| self.still_since.unwrap_or(steps.start));
        let gmm: [f32; SPARSE_STEPS] = match self.still_since {
            Some(_) => [-LOGIT_LIMIT; _],
            None => self.spot.screen(&self.recent, steps).try_into().expect("one for each step"),
        };
        let (mut cnn, mut classes) = (-LOGIT_LIMIT, ClassWeights::default());
        if let Some(place) = self.steps_to_check(steps, &gmm, sparse) {
            if place != self.spot.scored() {
                self.spot.reset();
                self.spot.score(&self.recent, &place)?;
            }
            let (checked, embedding) = self.spot.results(&place).next_back().expect("steps were scored");
            if self.tracker.wakes(checked.cnn, embedding, sparse.wake) {
                return Ok(false);
            }
            self.sounds.add(&checked, embedding);
            self.spot_embedding.copy_from_slice(embedding);
            (cnn, classes) = (checked.cnn, checked.classes);
        }
        let skipped: [_; SPARSE_STEPS] = std::array::from_fn(|index| {
            let level_dbfs = decibels(self.recent.powers(steps)[index]);
            (self.time(steps.start + index + 1), Evidence { cnn, gmm: gmm[index], level_dbfs, classes })
        });
        self.heard.extend(skipped, &self.spot_embedding);
        for (at, evidence) in skipped {
            self.tracker.push(evidence, &self.spot_embedding, at, self.decided.max(at), events);
        }
        if self.tracker.is_open() {
            self.low_steps = 0;
        }
        Ok(true)
    }

    /// Where the mixtures suspect protest, or else the loudest of each second, so that it has a class.
    fn steps_to_check(&self, steps: &Range<usize>, gmm: &[f32], sparse: Sparse) -> Option<Range<usize>> {
        let (suspect, suspicion) = highest_window(gmm, Sparse::SCREEN_STEPS);
        let last = self.spot.scored();
        let was_still = self.still_since.is_some_and(|since| since <= last.start);
        let end = if suspicion >= sparse.gmm_gate {
            steps.end.min(steps.start + suspect + Sparse::SCREEN_STEPS + 1)
        } else if self.sounds.steps() < REPORT_STEPS || self.sounds.has_classes() {
            return None;
        } else if was_still && steps.end < last.end + STILL_CHECK_STEPS && !self.spot_named_a_sound() {
            last.end
        } else {
            let second = steps.end - REPORT_STEPS..steps.end;
            second.start + highest_window(self.recent.powers(&second), SPOT_CHECK_STEPS).0 + SPOT_CHECK_STEPS
        };
        Some(end - SPOT_CHECK_STEPS..end)
    }

    /// Such a check is not repeated, or one mistake would be reported as ten seconds of music or speech.
    fn spot_named_a_sound(&self) -> bool {
        let class = self.spot.results(&self.spot.scored()).next_back().and_then(|(step, _)| step.classes.likeliest());
        let is_reported = |class| self.model.parts().reported.iter().any(|(reported, _)| *reported == class);
        class.is_some_and(|(class, _)| class != SoundClass::Quiet && is_reported(class))
    }

    /// How many of the steps that wait will be scored in full, whatever `steps` turn out to hold. To score only those
    /// ahead leaves every result as it would be if the audio came a block at a time.
    fn sure_to_be_scored(&self, steps: &Range<usize>) -> usize {
        let sure = LOW_STEPS.saturating_sub(self.low_steps + steps.len()).next_multiple_of(BLOCK_STEPS);
        sure.min(self.recent.waiting() / (BLOCK_STEPS * STEP_SAMPLES) * BLOCK_STEPS)
    }

    /// Scores and hands on every step, after going back over any that were skipped.
    fn score(&mut self, steps: &Range<usize>, events: &mut Vec<DetectorEvent>) -> Result<()> {
        self.still_since = None;
        let skipped = self.full.catch_up(&self.recent, steps, self.sure_to_be_scored(steps))?;
        // Before the first step there is only the silence that the stream is taken to follow.
        if skipped > 0 && steps.start > self.recent.context() {
            let revised = self.full.results(&(steps.start - skipped.min(REVISED_STEPS)..steps.start)).rev();
            self.tracker.revise(revised.clone());
            self.heard.revise(revised);
            self.low_steps = 0;
        }
        let is_near = |above: &f32| self.full.results(steps).any(|(step, _)| step.cnn >= *above);
        let mut second_look = None;
        if !self.tracker.is_open() && self.model.parts().rule.second_look.as_ref().is_some_and(is_near) {
            self.second.catch_up(&self.recent, steps, 0)?;
            second_look = Some(self.second.results(steps));
        }
        for (step, (mut evidence, embedding)) in steps.clone().zip(self.full.results(steps)) {
            if let Some((other, _)) = second_look.as_mut().and_then(Iterator::next) {
                evidence.average(&other);
            }
            let at = self.time(step + 1);
            self.sounds.add(&evidence, embedding);
            self.heard.extend([(at, evidence)], embedding);
            self.tracker.push(evidence, embedding, at, self.decided.max(at), events);
            let is_low =
                self.sparse.is_some_and(|sparse| evidence.cnn < sparse.wake - LOW_MARGIN) && !self.tracker.is_open();
            self.low_steps = if is_low { self.low_steps + 1 } else { 0 };
        }
        Ok(())
    }

    fn report_sounds(&mut self, end: usize, events: &mut Vec<DetectorEvent>) {
        events.extend(self.sounds.report(self.time(end), &self.model.parts().reported).map(DetectorEvent::Sound));
    }
}
