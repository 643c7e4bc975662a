//! Follows the scores step by step, and opens and closes episodes.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::context::Context;
use super::rule::MEMORY_STEPS;
use super::{
    ADJUSTMENT_STEPS, Adjustment, DetectorEvent, Episode, Evidence, Inputs, LOGIT_LIMIT, Rule, STEP, Score,
    Sensitivity, sigmoid,
};
use crate::sound::ClassWeights;

/// The context counts protest by the mean of this many steps.
const CONTEXT_STEPS: usize = 5;

/// Applies a [`Rule`] to a stream of steps. Episodes never overlap.
#[derive(Debug)]
pub struct Tracker {
    rule: Rule,
    sensitivity: Sensitivity,
    adjustment: Option<Arc<dyn Adjustment>>,
    /// The steps that a new episode could still claim, oldest first, and their embeddings end to end.
    recent: Vec<Evidence>,
    recent_embeddings: VecDeque<f32>,
    /// The mean of the last few, for the adjustment.
    mean_embedding: Vec<f32>,
    /// The steps since the scores began to rise, and since they were last high enough to sustain an episode.
    rising_steps: usize,
    dip_steps: usize,
    context: Context,
    last_end: Duration,
    open: Option<Open>,
}

#[derive(Debug)]
struct Open {
    /// Its embedding is still a sum.
    episode: Episode,
    protest_steps: usize,
    classes: ClassWeights,
}

impl Open {
    fn add<'a>(&mut self, step: &Evidence, embedding: impl Iterator<Item = &'a f32>) {
        self.protest_steps += 1;
        self.classes.add(&step.classes, 1.0);
        self.episode.kind = self.classes.likeliest_kind();
        self.episode.peak_level_dbfs = self.episode.peak_level_dbfs.max(step.level_dbfs);
        self.episode.embedding.iter_mut().zip(embedding).for_each(|(sum, value)| *sum += value);
    }

    fn so_far(&self) -> Episode {
        let mut episode = self.episode.clone();
        episode.embedding.iter_mut().for_each(|sum| *sum /= self.protest_steps as f32);
        episode
    }
}

impl Tracker {
    /// A tracker that has heard nothing. The rule must be valid.
    pub fn new(rule: Rule, sensitivity: Sensitivity) -> Self {
        Self {
            rule,
            sensitivity,
            adjustment: None,
            recent: Vec::new(),
            recent_embeddings: VecDeque::new(),
            mean_embedding: Vec::new(),
            rising_steps: 0,
            dip_steps: 0,
            context: Context::default(),
            last_end: Duration::ZERO,
            open: None,
        }
    }

    /// Applies from the next step on.
    pub fn set_sensitivity(&mut self, sensitivity: Sensitivity) {
        self.sensitivity = sensitivity;
    }

    /// Applies from the next step on.
    pub fn set_adjustment(&mut self, adjustment: Option<Arc<dyn Adjustment>>) {
        self.adjustment = adjustment;
    }

    /// The value within which an episode goes on.
    fn sustain(&self) -> f32 {
        self.rule.thresholds.of(self.sensitivity) - self.rule.sustain_margin
    }

    pub(crate) fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// When the open episode will be closed, if no more protest is heard.
    pub(crate) fn earliest_close(&self) -> Duration {
        self.open.as_ref().map_or(Duration::ZERO, |open| open.episode.end + STEP * self.rule.pause_steps as u32)
    }

    /// The open episode, as far as it has come.
    pub fn open_episode(&self) -> Option<Episode> {
        self.open.as_ref().map(Open::so_far)
    }

    /// Takes the step that ends `at`, which could be scored at stream time `now`. All embeddings have one length.
    ///
    /// Returns what the decision goes by, if the step's value is high enough for it to be asked.
    pub fn push(
        &mut self,
        step: Evidence,
        embedding: &[f32],
        at: Duration,
        now: Duration,
        events: &mut Vec<DetectorEvent>,
    ) -> Option<Inputs> {
        if self.recent.len() == MEMORY_STEPS {
            self.recent.remove(0);
            self.recent_embeddings.drain(..embedding.len());
        }
        self.recent.push(step);
        self.recent_embeddings.extend(embedding);

        let sustain = self.sustain();
        let pooled = self.rule.pool(&self.recent);
        let value = self.adjusted(pooled, embedding.len(), sustain);
        let score = self.rule.score(value);
        // A veto keeps an episode from starting, but does not hide where it began.
        let can_veto = self.rule.gmm_floor > -LOGIT_LIMIT;
        let unvetoed = || if can_veto { Rule { gmm_floor: f32::MIN, ..self.rule }.pool(&self.recent) } else { pooled };
        let is_high = value >= sustain || self.open.is_none() && unvetoed() >= sustain;
        self.dip_steps = if is_high { 0 } else { self.dip_steps + 1 };
        // A start is traced back through rising scores, across any dip that would not have ended an episode.
        let rising = self.dip_steps == 0 || self.rising_steps > 0 && self.dip_steps < self.rule.pause_steps;
        self.rising_steps = if rising { self.rising_steps + 1 } else { 0 };
        let moment = &self.recent[self.recent.len().saturating_sub(CONTEXT_STEPS)..];
        self.context
            .push(&step, moment.iter().map(|step| step.cnn).sum::<f32>() / moment.len() as f32 + value - pooled);
        let starts = value >= self.rule.thresholds.of(self.sensitivity);
        let (above, is_faint) = (value - self.rule.thresholds.medium, !starts && self.open.is_none());
        let inputs =
            (value >= sustain).then(|| self.context.inputs(&self.recent, self.rule.window_steps, above, is_faint));
        let (probability, believed) = match &self.rule.decision {
            Some(decision) => {
                let probability = inputs.map_or(0.0, |inputs| decision.probability(&inputs));
                (probability, probability >= decision.thresholds.of(self.sensitivity))
            }
            None => (score, starts),
        };
        let mut protest = false;
        if let Some(open) = &mut self.open {
            open.episode.confidence = open.episode.confidence.max(score);
            open.episode.probability = open.episode.probability.max(probability);
            open.episode.believed |= believed;
            protest = value >= sustain && self.rule.fuse(&step) + (value - pooled) >= sustain;
            if protest {
                open.episode.end = at;
                open.add(&step, embedding.iter());
            } else if at >= self.earliest_close() {
                self.close(now, events);
            }
        } else if starts || believed {
            protest = true;
            let mut open = self.begin(embedding.len(), at, now);
            (open.episode.confidence, open.episode.probability, open.episode.believed) = (score, probability, believed);
            events.push(DetectorEvent::EpisodeStarted(open.so_far()));
            self.open = Some(open);
        }
        let (cnn, gmm) = (sigmoid(step.cnn), sigmoid(step.gmm));
        let open = self.open.as_ref().map(|open| &open.episode);
        let (probability, believed, kind) =
            open.map_or((0.0, false, None), |open| (open.probability, open.believed, open.kind));
        let level_dbfs = step.level_dbfs;
        events.push(DetectorEvent::Score(Score {
            at,
            level_dbfs,
            cnn,
            gmm,
            score,
            protest,
            probability,
            believed,
            kind,
        }));
        inputs
    }

    /// Replaces the scores of the latest steps, newest first.
    pub(crate) fn revise<'a>(&mut self, revised: impl Iterator<Item = (Evidence, &'a [f32])>) {
        for ((index, step), (evidence, embedding)) in self.recent.iter_mut().enumerate().rev().zip(revised) {
            *step = evidence;
            let old = self.recent_embeddings.range_mut(index * embedding.len()..);
            old.zip(embedding).for_each(|(old, new)| *old = *new);
        }
    }

    /// How far the adjustment raises sound like this, if at all.
    pub(crate) fn lift(&self, embedding: &[f32]) -> f32 {
        let lifting = self.adjustment.as_ref().filter(|adjustment| adjustment.most_lift() > 0.0);
        lifting.map_or(0.0, |adjustment| adjustment.apply(0.0, embedding).max(0.0))
    }

    /// After a gap, what came before it is no context.
    pub(crate) fn forget(&mut self) {
        self.context.forget();
    }

    pub(crate) fn forget_protest(&mut self) {
        self.context.forget_protest();
    }

    /// Ends the open episode, if there is one, and forgets the recent steps.
    pub fn close(&mut self, now: Duration, events: &mut Vec<DetectorEvent>) {
        if let Some(open) = self.open.take() {
            self.last_end = open.episode.end;
            if open.episode.confidence >= 0.5 {
                self.context.end_clear_episode();
            }
            events.push(DetectorEvent::EpisodeEnded { episode: open.so_far(), at: now });
        }
        self.recent.clear();
        self.recent_embeddings.clear();
        self.rising_steps = 0;
    }

    /// A value that cannot reach `sustain` decides nothing, so it is left as it is. A quiet room then costs no work.
    fn adjusted(&mut self, value: f32, width: usize, sustain: f32) -> f32 {
        let matters = |adjustment: &&Arc<dyn Adjustment>| value + adjustment.most_lift() >= sustain;
        let Some(adjustment) = self.adjustment.as_ref().filter(matters) else { return value };
        let (steps, mean) = (ADJUSTMENT_STEPS.min(self.recent.len()), &mut self.mean_embedding);
        mean.clear();
        mean.resize(width, 0.0);
        for index in self.recent.len() - steps..self.recent.len() {
            let embedding = self.recent_embeddings.range(index * width..);
            mean.iter_mut().zip(embedding).for_each(|(mean, value)| *mean += value / steps as f32);
        }
        adjustment.apply(value, mean)
    }

    fn begin(&self, width: usize, at: Duration, now: Duration) -> Open {
        let steps = (self.rule.window_steps + self.rising_steps - 1).min(self.recent.len());
        let episode = Episode {
            start: at.saturating_sub(STEP * steps as u32).max(self.last_end),
            end: at,
            announced: now,
            confidence: 0.0,
            probability: 0.0,
            believed: false,
            peak_level_dbfs: f32::MIN,
            kind: None,
            embedding: vec![0.0; width],
        };
        let mut open = Open { episode, protest_steps: 0, classes: ClassWeights::default() };
        let (window, sustain) = (self.recent.len().saturating_sub(self.rule.window_steps), self.sustain());
        let counts = |index: &usize| *index >= window || self.rule.fuse(&self.recent[*index]) >= sustain;
        for index in (self.recent.len() - steps..self.recent.len()).filter(counts) {
            open.add(&self.recent[index], self.recent_embeddings.range(index * width..));
        }
        open
    }
}
