//! The rule that joins both models' scores over a short window. A model carries its own.

use serde::{Deserialize, Serialize};

use super::{Decision, Evidence, LOGIT_LIMIT, Sensitivity, sigmoid};
use crate::sound::SoundClass;

const MAX_WINDOW_STEPS: usize = 50;
/// How far back a start can be traced: 2.56 s.
pub(super) const MEMORY_STEPS: usize = 64;
/// How far back persistence looks: 1.6 s.
const PERSISTENCE_STEPS: usize = 40;
/// The network's log-odds over which a step comes to count toward persistence. It is a ramp, because at a sharp edge the
/// least shift of a sound in time would move the value.
const PROTEST_LIKE: std::ops::Range<f32> = -1.75..0.75;
/// The value of a step or window that the mixtures veto: below every threshold.
const VETOED: f32 = -8.0 * LOGIT_LIMIT;

/// The share of the last 2.56 s that the network classed as a cry or a sob.
pub(super) fn crying_share(steps: &[Evidence]) -> f32 {
    let crying = |step: &Evidence| step.classes[SoundClass::Cry] + step.classes[SoundClass::Sob];
    steps.iter().rev().take(MEMORY_STEPS).map(crying).sum::<f32>() / MEMORY_STEPS as f32
}

/// How a window's steps become one value.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pooling {
    /// Their mean. The mixtures veto the window if they reach their floor in none of its steps.
    Mean,
    /// The value that this share of them reaches. The mixtures veto each step below their floor.
    Agreement(f32),
}

/// A number for each sensitivity.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Thresholds {
    pub low: f32,
    pub medium: f32,
    pub high: f32,
}

impl Thresholds {
    /// The threshold of one sensitivity.
    pub fn of(&self, sensitivity: Sensitivity) -> f32 {
        match sensitivity {
            Sensitivity::Low => self.low,
            Sensitivity::Medium => self.medium,
            Sensitivity::High => self.high,
        }
    }
}

/// When scores make an episode. All values are log-odds; a step's value is
/// `cnn + gmm_weight * min(gmm, gmm_ceiling)`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    /// The length of the window.
    pub window_steps: usize,
    /// How the window's steps become one value.
    pub pooling: Pooling,
    /// The mixtures' share in a step's value.
    pub gmm_weight: f32,
    /// The mixtures' log-odds count only up to this. They judge 25 ms at a time, so their doubt says more than their
    /// confidence.
    #[serde(default)]
    pub gmm_ceiling: f32,
    /// Below this the mixtures veto.
    pub gmm_floor: f32,
    /// The fitted weight, in the window's value, of the share of the last 1.6 s that was protest-like.
    #[serde(default)]
    pub persistence: f32,
    /// The same for the share of the last 2.56 s that was classed as a cry or a sob.
    #[serde(default)]
    pub crying: f32,
    /// Where an episode starts.
    pub thresholds: Thresholds,
    /// An open episode goes on while the window's value stays within this of the threshold.
    pub sustain_margin: f32,
    /// A pause this long ends the episode.
    pub pause_steps: usize,
    /// Which episodes are believed. Without it all are, and an episode's probability is its confidence.
    pub decision: Option<Decision>,
    /// Outside an episode, a block in which the network's log-odds reach this is scored again 15 ms earlier, and the
    /// two are averaged.
    pub second_look: Option<f32>,
    /// When sound is scored sparsely. Without it, every step is scored.
    pub sparse: Option<Sparse>,
}

/// The two gates that sound must pass before the network scores every step of it. Both are log-odds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sparse {
    /// The network makes a spot check where the mixtures' mean over [`Sparse::SCREEN_STEPS`] reaches this.
    pub gmm_gate: f32,
    /// It scores every step from a spot check that reaches this, until its scores have stayed well below it for a while.
    pub wake: f32,
}

impl Sparse {
    /// The steps that the mixtures judge together.
    pub const SCREEN_STEPS: usize = 3;
}

impl Rule {
    /// The paper's: both models say protest in 90% of 0.3 s. In whole steps that is seven of eight, over 0.32 s.
    pub const PAPER: Self = Self {
        window_steps: 8,
        pooling: Pooling::Agreement(0.9),
        gmm_weight: 0.0,
        gmm_ceiling: 0.0,
        gmm_floor: 0.0,
        persistence: 0.0,
        crying: 0.0,
        thresholds: Thresholds { low: 1.0, medium: 0.0, high: -1.0 },
        sustain_margin: 0.0,
        pause_steps: 50,
        decision: None,
        second_look: None,
        sparse: None,
    };

    /// Names the first value that is out of range.
    pub fn validate(&self) -> Result<(), String> {
        let Thresholds { low, medium, high } = self.thresholds;
        let share = if let Pooling::Agreement(share) = self.pooling { share } else { 1.0 };
        let mut limits = vec![
            ("window_steps", self.window_steps as f32, 1.0, MAX_WINDOW_STEPS as f32),
            ("the agreement", share, 0.0, 1.0),
            ("gmm_weight", self.gmm_weight, 0.0, 2.0),
            ("gmm_ceiling", self.gmm_ceiling, 0.0, LOGIT_LIMIT),
            ("persistence", self.persistence, 0.0, LOGIT_LIMIT),
            ("crying", self.crying, 0.0, LOGIT_LIMIT),
            ("gmm_floor", self.gmm_floor, -LOGIT_LIMIT, LOGIT_LIMIT),
            ("the medium threshold", medium, -3.0 * LOGIT_LIMIT, 3.0 * LOGIT_LIMIT),
            ("the low threshold", low, medium, 3.0 * LOGIT_LIMIT),
            ("the high threshold", high, -3.0 * LOGIT_LIMIT, medium),
            ("sustain_margin", self.sustain_margin, 0.0, LOGIT_LIMIT),
            ("pause_steps", self.pause_steps as f32, 1.0, 1500.0),
            ("second_look", self.second_look.unwrap_or(0.0), -LOGIT_LIMIT, LOGIT_LIMIT),
            ("sparse.gmm_gate", self.sparse.map_or(0.0, |sparse| sparse.gmm_gate), -LOGIT_LIMIT, LOGIT_LIMIT),
            ("sparse.wake", self.sparse.map_or(0.0, |sparse| sparse.wake), -LOGIT_LIMIT, LOGIT_LIMIT),
        ];
        if let Some(Decision { sudden, lasting, thresholds: Thresholds { low, medium, high } }) = self.decision {
            limits.extend(
                sudden.into_iter().chain(lasting).map(|weight| ("a weight of the decision", weight, -1e3, 1e3)),
            );
            limits.extend([
                ("the decision's medium threshold", medium, 1e-6, 1.0),
                ("the decision's low threshold", low, medium, 1.0),
                ("the decision's high threshold", high, 1e-6, medium),
            ]);
        }
        match limits.into_iter().find(|(_, value, min, max)| !(min..=max).contains(&value)) {
            Some((name, value, min, max)) => Err(format!("{name} is {value}, but it must be from {min} to {max}")),
            None => Ok(()),
        }
    }

    /// One step's value, before any veto.
    pub fn fuse(&self, step: &Evidence) -> f32 {
        step.cnn + self.gmm_weight * step.gmm.min(self.gmm_ceiling)
    }

    /// The value of the window that ends with the last of `steps`. Fewer steps than a window are never protest.
    pub fn pool(&self, steps: &[Evidence]) -> f32 {
        let [window, persistence, crying] = self.terms(steps);
        window + self.persistence * persistence + self.crying * crying
    }

    /// What that value is a weighted sum of: the pooled window, persistence and crying.
    pub fn terms(&self, steps: &[Evidence]) -> [f32; 3] {
        let memory = &steps[steps.len().saturating_sub(PERSISTENCE_STEPS)..];
        let like = |step: &Evidence| step.cnn.clamp(PROTEST_LIKE.start, PROTEST_LIKE.end) - PROTEST_LIKE.start;
        let like = memory.iter().map(like).sum::<f32>() / (PROTEST_LIKE.end - PROTEST_LIKE.start);
        [self.pool_window(steps), like / PERSISTENCE_STEPS as f32, crying_share(steps)]
    }

    fn pool_window(&self, steps: &[Evidence]) -> f32 {
        let Some(first) = steps.len().checked_sub(self.window_steps) else { return VETOED };
        let window = &steps[first..];
        let allowed = |step: &Evidence| step.gmm >= self.gmm_floor;
        match self.pooling {
            Pooling::Mean if window.iter().any(allowed) => {
                window.iter().map(|step| self.fuse(step)).sum::<f32>() / window.len() as f32
            }
            Pooling::Mean => VETOED,
            Pooling::Agreement(share) => {
                let mut values = [VETOED; MAX_WINDOW_STEPS];
                for (value, step) in values.iter_mut().zip(window).filter(|(_, step)| allowed(step)) {
                    *value = self.fuse(step);
                }
                let agreeing = ((share * window.len() as f32).round() as usize).max(1);
                *values[..window.len()].select_nth_unstable_by(window.len() - agreeing, f32::total_cmp).1
            }
        }
    }

    /// A window's value on the scale that users see, which means the same for every model: 0.5 is the medium threshold.
    pub fn score(&self, value: f32) -> f32 {
        sigmoid(self.score_logit(value))
    }

    pub(super) fn score_logit(&self, value: f32) -> f32 {
        2.0 * (value - self.thresholds.medium)
    }
}
