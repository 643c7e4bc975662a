//! Compares the protest after each message of a trial with that after the reference.

use std::collections::BTreeMap;

use crate::journal::Decision;
use crate::statistics::t_quantile;

/// The chance that a report names any effect that is none. Each message gets an equal part of it.
const FALSE_CLAIMS: f64 = 0.005;
/// Seconds of protest are skewed, so the mean of fewer outcomes than this has no trustworthy interval.
const LEAST_OUTCOMES: u32 = 15;

/// One message of a trial.
#[derive(Debug, Clone, PartialEq)]
pub struct MessageResult {
    /// Its name in the settings, or `usual`.
    pub name: String,
    /// The other messages are compared with it.
    pub is_reference: bool,
    /// The length of the time after each alert in which protest was summed.
    pub outcome_minutes: u32,
    /// The alerts that had it, and after which that time was listened to.
    pub alerts: u32,
    /// The mean seconds of protest after them, weighted for any change in the probabilities.
    pub mean_seconds: f64,
    /// `None` for the reference, and where there is too little to compare.
    pub effect: Option<Effect>,
}

/// How many more seconds of protest followed a message than followed the reference.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Effect {
    /// The difference of the means; negative if there were fewer.
    pub seconds: f64,
    /// The lower end of Welch's interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The interval's confidence: 0.995, or more if the report holds several.
    pub confidence: f64,
}

impl Effect {
    /// Whether the interval leaves out "no difference".
    pub fn is_clear(&self) -> bool {
        self.high < 0.0 || self.low > 0.0
    }
}

/// Only the latest trial is shown: its participant, and its length of outcome.
pub(super) fn compare(decisions: &[Decision]) -> Vec<MessageResult> {
    let Some(latest) = decisions.iter().max_by_key(|decision| decision.time.time).map(|last| &last.draw) else {
        return Vec::new();
    };
    let mut arms = BTreeMap::<(bool, &str), Vec<(f64, f64)>>::new();
    for Decision { draw, protest, .. } in decisions {
        let is_of_trial = (&draw.participant, draw.outcome_minutes) == (&latest.participant, latest.outcome_minutes);
        if let Some(protest) = protest.filter(|_| is_of_trial && draw.number.is_some()) {
            let outcome = (protest.as_secs_f64(), 1.0 / draw.message_probability);
            arms.entry((draw.treated, &draw.message)).or_default().push(outcome);
        }
    }
    let means: Vec<_> = arms.iter().map(|(&arm, outcomes)| (arm, Mean::of(outcomes))).collect();
    let reference =
        means.iter().filter(|((treated, _), _)| !treated).map(|(_, mean)| mean).max_by_key(|mean| mean.count);
    let tail = FALSE_CLAIMS / 2.0 / means.len().saturating_sub(1).max(1) as f64;
    let result = |&((treated, name), ref mean): &((bool, &str), Mean)| MessageResult {
        name: name.to_owned(),
        is_reference: !treated,
        outcome_minutes: latest.outcome_minutes,
        alerts: mean.count,
        mean_seconds: mean.value,
        effect: reference.filter(|_| treated).and_then(|reference| mean.less(reference, tail)),
    };
    means.iter().map(result).collect()
}

struct Mean {
    count: u32,
    value: f64,
    variance: f64,
}

impl Mean {
    /// Of (value, weight) pairs.
    fn of(outcomes: &[(f64, f64)]) -> Self {
        let (count, weights) = (outcomes.len() as f64, outcomes.iter().map(|(_, weight)| weight).sum::<f64>());
        let value = outcomes.iter().map(|(value, weight)| value * weight).sum::<f64>() / weights;
        let scatter: f64 = outcomes.iter().map(|(own, weight)| ((own - value) * weight / weights).powi(2)).sum();
        Self { count: count as u32, value, variance: scatter * count / (count - 1.0) }
    }

    fn less(&self, other: &Self, tail: f64) -> Option<Effect> {
        let fewer = Some(self.count.min(other.count)).filter(|&fewer| fewer >= LEAST_OUTCOMES)?;
        let reach = t_quantile(tail, f64::from(fewer - 1)) * (self.variance + other.variance).sqrt();
        let seconds = self.value - other.value;
        Some(Effect { seconds, low: seconds - reach, high: seconds + reach, confidence: 1.0 - 2.0 * tail })
    }
}
