//! The decision: how probable it is that a child here is in distress now.
//!
//! It is two logistic regressions on the same inputs, and the higher one counts. A scream or a sudden cry is told mostly
//! by how loud it is, and faint crying by how it goes on, so one set of weights would serve neither.

use serde::{Deserialize, Serialize};

use super::{Sensitivity, Thresholds, logit_of};

/// What the decision goes by. Each is of about unit size.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Input {
    /// The window's value, less the medium threshold.
    Value,
    /// The mixtures' log-odds over the window.
    Mixtures,
    /// The share of the last 2.56 s that was classed as a cry or a sob.
    Crying,
    /// The window's peak against what this microphone has heard in the last minutes, in bels.
    AboveMinutes,
    /// The same against the last hours.
    AboveHours,
    /// The same against the quietest of the last minutes.
    AboveFloor,
    /// ln(1 + seconds) of recent screaming, however faint.
    RecentScreaming,
    /// The same for crying and sobbing.
    RecentCrying,
    /// The same for children at play, laughter and animals.
    LookAlikes,
    /// The share of the last minute that was speech or music, unless its level was steady.
    Programme,
    /// 1 when listening starts, and 0 once the usual levels are well known.
    JustStarted,
    /// Always 1.
    Constant,
}

/// A number for each [`Input`], in that order.
pub type Inputs = [f32; Input::Constant as usize + 1];

/// The fitted weights, and the probability from which each sensitivity believes an episode.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Decision {
    pub sudden: Inputs,
    pub lasting: Inputs,
    pub thresholds: Thresholds,
}

impl Decision {
    /// The log-odds of distress.
    pub fn logit(&self, inputs: &Inputs) -> f32 {
        let sum = |weights: &Inputs| weights.iter().zip(inputs).map(|(weight, input)| weight * input).sum::<f32>();
        sum(&self.sudden).max(sum(&self.lasting))
    }

    /// The log-odds from which this sensitivity believes an episode.
    pub fn least_logit(&self, sensitivity: Sensitivity) -> f32 {
        logit_of(self.thresholds.of(sensitivity))
    }

    /// How far the log-odds lie above what medium sensitivity asks.
    pub fn margin(&self, inputs: &Inputs) -> f32 {
        self.logit(inputs) - self.least_logit(Sensitivity::Medium)
    }
}
