//! Follows the scores step by step, and opens and closes episodes.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::rule::MEMORY_STEPS;
use super::{ADJUSTMENT_STEPS, Adjustment, DetectorEvent, Episode, Evidence, Rule, STEP, Score, Sensitivity, sigmoid};

/// Applies a [`Rule`] to a stream of steps. Episodes never overlap.
#[derive(Debug)]
pub struct Tracker {
    rule: Rule,
    threshold: f32,
    adjustment: Option<Arc<dyn Adjustment>>,
    /// The steps that a new episode could still claim, oldest first, and their embeddings end to end.
    recent: Vec<Evidence>,
    recent_embeddings: VecDeque<f32>,
    /// The steps since the scores began to rise, and since they were last high enough to sustain an episode.
    rising_steps: usize,
    dip_steps: usize,
    last_end: Duration,
    open: Option<Open>,
}

#[derive(Debug)]
struct Open {
    /// Its embedding is still a sum.
    episode: Episode,
    protest_steps: usize,
}

impl Open {
    fn add<'a>(&mut self, step: &Evidence, embedding: impl Iterator<Item = &'a f32>) {
        self.protest_steps += 1;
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
            threshold: rule.thresholds.of(sensitivity),
            adjustment: None,
            recent: Vec::new(),
            recent_embeddings: VecDeque::new(),
            rising_steps: 0,
            dip_steps: 0,
            last_end: Duration::ZERO,
            open: None,
        }
    }

    /// Applies from the next step on.
    pub fn set_sensitivity(&mut self, sensitivity: Sensitivity) {
        self.threshold = self.rule.thresholds.of(sensitivity);
    }

    /// Applies from the next step on.
    pub fn set_adjustment(&mut self, adjustment: Option<Arc<dyn Adjustment>>) {
        self.adjustment = adjustment;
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
    pub fn push(
        &mut self,
        step: Evidence,
        embedding: &[f32],
        at: Duration,
        now: Duration,
        events: &mut Vec<DetectorEvent>,
    ) {
        if self.recent.len() == MEMORY_STEPS {
            self.recent.remove(0);
            self.recent_embeddings.drain(..embedding.len());
        }
        self.recent.push(step);
        self.recent_embeddings.extend(embedding);

        let sustain = self.threshold - self.rule.sustain_margin;
        let pooled = self.rule.pool(&self.recent);
        let value = self.adjusted(pooled, embedding.len(), sustain);
        let score = self.rule.score(value);
        // A veto keeps an episode from starting, but does not hide where it began.
        let unvetoed = || Rule { gmm_floor: f32::MIN, ..self.rule }.pool(&self.recent);
        let is_high = value >= sustain || self.open.is_none() && unvetoed() >= sustain;
        self.dip_steps = if is_high { 0 } else { self.dip_steps + 1 };
        // A start is traced back through rising scores, across any dip that would not have ended an episode.
        let rising = self.dip_steps == 0 || self.rising_steps > 0 && self.dip_steps < self.rule.pause_steps;
        self.rising_steps = if rising { self.rising_steps + 1 } else { 0 };
        let mut protest = false;
        if let Some(open) = &mut self.open {
            open.episode.confidence = open.episode.confidence.max(score);
            protest = value >= sustain && self.rule.fuse(&step) + (value - pooled) >= sustain;
            if protest {
                open.episode.end = at;
                open.add(&step, embedding.iter());
            } else if at >= self.earliest_close() {
                self.close(now, events);
            }
        } else if value >= self.threshold {
            protest = true;
            let open = self.begin(score, embedding.len(), at, now);
            events.push(DetectorEvent::EpisodeStarted(open.so_far()));
            self.open = Some(open);
        }
        let (cnn, gmm) = (sigmoid(step.cnn), sigmoid(step.gmm));
        events.push(DetectorEvent::Score(Score { at, level_dbfs: step.level_dbfs, cnn, gmm, score, protest }));
    }

    /// Ends the open episode, if there is one, and forgets the recent steps.
    pub fn close(&mut self, now: Duration, events: &mut Vec<DetectorEvent>) {
        if let Some(open) = self.open.take() {
            self.last_end = open.episode.end;
            events.push(DetectorEvent::EpisodeEnded { episode: open.so_far(), at: now });
        }
        self.recent.clear();
        self.recent_embeddings.clear();
        self.rising_steps = 0;
    }

    /// A value that cannot reach `sustain` decides nothing, so it is left as it is. A quiet room then costs no work.
    fn adjusted(&self, value: f32, width: usize, sustain: f32) -> f32 {
        let matters = |adjustment: &&Arc<dyn Adjustment>| value + adjustment.most_lift() >= sustain;
        let Some(adjustment) = self.adjustment.as_ref().filter(matters) else { return value };
        let (steps, mut mean) = (ADJUSTMENT_STEPS.min(self.recent.len()), vec![0.0; width]);
        for index in self.recent.len() - steps..self.recent.len() {
            let embedding = self.recent_embeddings.range(index * width..);
            mean.iter_mut().zip(embedding).for_each(|(mean, value)| *mean += value / steps as f32);
        }
        adjustment.apply(value, &mean)
    }

    fn begin(&self, confidence: f32, width: usize, at: Duration, now: Duration) -> Open {
        let steps = (self.rule.window_steps + self.rising_steps - 1).min(self.recent.len());
        let episode = Episode {
            start: at.saturating_sub(STEP * steps as u32).max(self.last_end),
            end: at,
            announced: now,
            confidence,
            peak_level_dbfs: f32::MIN,
            embedding: vec![0.0; width],
        };
        let mut open = Open { episode, protest_steps: 0 };
        let (window, sustain) =
            (self.recent.len().saturating_sub(self.rule.window_steps), self.threshold - self.rule.sustain_margin);
        let counts = |index: &usize| *index >= window || self.rule.fuse(&self.recent[*index]) >= sustain;
        for index in (self.recent.len() - steps..self.recent.len()).filter(counts) {
            open.add(&self.recent[index], self.recent_embeddings.range(index * width..));
        }
        open
    }
}
