//! Follows the scores step by step, and opens and closes episodes.

use std::sync::Arc;
use std::time::Duration;

use super::context::Context;
use super::rule::MEMORY_STEPS;
use super::{
    Adjustment, DetectorEvent, Episode, Evidence, Inputs, LOGIT_LIMIT, Rule, STEP, Score, Sensitivity, Voice, sigmoid,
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
    /// The steps that a new episode could still claim, oldest first.
    recent: Vec<Evidence>,
    /// It starts afresh after each episode, so that erasing one leaves nothing of it in the next.
    voice: Voice,
    /// The steps since the scores began to rise, and since they were last high enough to sustain an episode.
    rising_steps: usize,
    dip_steps: usize,
    context: Context,
    last_end: Duration,
    open: Option<Open>,
}

#[derive(Debug)]
struct Open {
    episode: Episode,
    /// The log-odds of its most probable moment, which still tell moments apart where the probability has reached 1.
    peak: f32,
    classes: ClassWeights,
}

impl Open {
    fn add(&mut self, step: &Evidence) {
        self.classes.add(&step.classes, 1.0);
        self.episode.kind = self.classes.likeliest_kind();
        self.episode.peak_level_dbfs = self.episode.peak_level_dbfs.max(step.level_dbfs);
    }

    fn note(&mut self, judgement: &Judgement, score: f32, voice: &Voice) {
        let episode = &mut self.episode;
        episode.confidence = episode.confidence.max(score);
        episode.believed |= judgement.believed;
        if let Some(inputs) = judgement.inputs.filter(|_| judgement.logit > self.peak) {
            (self.peak, episode.probability) = (judgement.logit, sigmoid(judgement.logit));
            voice.embedding().clone_into(&mut episode.embedding);
            inputs[..].clone_into(&mut episode.inputs);
        }
    }
}

/// What is made of one step's window.
struct Judgement {
    /// `None` if its value is too low for the decision to be asked.
    inputs: Option<Inputs>,
    /// The log-odds of distress.
    logit: f32,
    believed: bool,
    /// An episode starts here, if none is open.
    starts: bool,
}

impl Tracker {
    /// A tracker that has heard nothing. The rule must be valid.
    pub fn new(rule: Rule, sensitivity: Sensitivity) -> Self {
        Self {
            rule,
            sensitivity,
            adjustment: None,
            recent: Vec::new(),
            voice: Voice::default(),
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
        self.open.as_ref().map(|open| open.episode.clone())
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
        }
        self.recent.push(step);
        self.voice.push(step.cnn, embedding);

        let sustain = self.sustain();
        let pooled = self.rule.pool(&self.recent);
        let value = if self.rule.decision.is_some() { pooled } else { pooled + self.shift(sustain - pooled, None) };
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
        self.context.push(&step, moment.iter().map(|step| step.cnn).sum::<f32>() / moment.len() as f32);
        let judgement = self.judge(value);
        let mut protest = false;
        if let Some(open) = &mut self.open {
            open.note(&judgement, score, &self.voice);
            protest = match value >= sustain {
                true => self.rule.fuse(&step) + (value - pooled) >= sustain,
                false => judgement.believed,
            };
            if protest {
                open.episode.end = at;
                open.add(&step);
            } else if at >= self.earliest_close() {
                self.close(now, events);
            }
        } else if judgement.starts {
            protest = true;
            let mut open = self.begin(at, now);
            open.note(&judgement, score, &self.voice);
            events.push(DetectorEvent::EpisodeStarted(open.episode.clone()));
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
        judgement.inputs
    }

    fn judge(&self, value: f32) -> Judgement {
        if value + self.adjustment.as_ref().map_or(0.0, |adjustment| adjustment.reach()) < self.sustain() {
            return Judgement { inputs: None, logit: f32::MIN, believed: false, starts: false };
        }
        let spare = value - self.rule.thresholds.of(self.sensitivity);
        let (above, is_clear) = (value - self.rule.thresholds.medium, spare >= 0.0);
        let is_faint = !is_clear && self.open.is_none();
        let inputs = Some(self.context.inputs(&self.recent, self.rule.window_steps, above, is_faint));
        let Some((decision, of)) = self.rule.decision.as_ref().zip(inputs.as_ref()) else {
            return Judgement { inputs, logit: self.rule.score_logit(value), believed: is_clear, starts: is_clear };
        };
        let (logit, least) = (decision.logit(of), decision.least_logit(self.sensitivity));
        let shift = self.shift(if is_clear { 0.0 } else { least - logit }, Some(of));
        let believed = logit + shift >= least;
        Judgement { inputs, logit: logit + shift, believed, starts: believed || spare + shift.min(0.0) >= 0.0 }
    }

    /// What the lessons add. Where they could not add what is `lacking` it decides nothing, so most sound costs no work.
    fn shift(&self, lacking: f32, inputs: Option<&Inputs>) -> f32 {
        let adjustment = self.adjustment.as_ref().filter(|adjustment| adjustment.most_lift() >= lacking);
        adjustment.map_or(0.0, |adjustment| adjustment.shift(self.voice.embedding(), inputs))
    }

    /// Replaces the scores of the latest steps, newest first.
    pub(crate) fn revise<'a>(&mut self, revised: impl Iterator<Item = (Evidence, &'a [f32])>) {
        for (step, (evidence, embedding)) in self.recent.iter_mut().rev().zip(revised) {
            *step = evidence;
            self.voice.push(evidence.cnn, embedding);
        }
    }

    /// Whether a spot check reaches `wake`, with what lessons of very faint protest add to it.
    pub(crate) fn wakes(&self, logit: f32, embedding: &[f32], wake: f32) -> bool {
        let is_lifted = |lessons: &Arc<dyn Adjustment>| {
            logit + lessons.reach() >= wake && logit + lessons.shift(embedding, None) >= wake
        };
        logit >= wake || self.adjustment.as_ref().is_some_and(is_lifted)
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
            events.push(DetectorEvent::EpisodeEnded { episode: open.episode, at: now });
        }
        self.recent.clear();
        self.voice.forget();
        self.rising_steps = 0;
    }

    fn begin(&self, at: Duration, now: Duration) -> Open {
        let steps = (self.rule.window_steps + self.rising_steps.saturating_sub(1)).min(self.recent.len());
        let episode = Episode {
            start: at.saturating_sub(STEP * steps as u32).max(self.last_end),
            end: at,
            announced: now,
            confidence: 0.0,
            probability: 0.0,
            believed: false,
            peak_level_dbfs: f32::MIN,
            kind: None,
            embedding: Vec::new(),
            inputs: Vec::new(),
        };
        let mut open = Open { episode, peak: f32::MIN, classes: ClassWeights::default() };
        let (window, sustain) = (self.recent.len().saturating_sub(self.rule.window_steps), self.sustain());
        let counts = |index: &usize| *index >= window || self.rule.fuse(&self.recent[*index]) >= sustain;
        for index in (self.recent.len() - steps..self.recent.len()).filter(counts) {
            open.add(&self.recent[index]);
        }
        open
    }
}
