//! Chooses the rule and its three thresholds on `dev`.

use heedful::Sensitivity;
use heedful::episode::{Pooling, Rule, Thresholds};
use heedful::model::Class;
use rayon::prelude::*;

use super::Choice;
use crate::evaluate::{Trials, at_threshold};

/// `dev` holds only a few false alarms at the default rate, too few to compare rules by. So they are also compared at
/// these multiples of it.
const RATE_MULTIPLES: [f32; 4] = [1.0, 2.0, 4.0, 8.0];
/// What a second of delay beyond the recipe's costs, in recall.
const DELAY_COST: f32 = 0.3;

/// The scores on `dev` are taken once, under this rule, so every candidate dozes as it does.
pub(super) const FIRST_RULE: Rule = Rule { doze_below: Some(-1.5), ..Rule::PAPER };

/// In every candidate the mixtures have a say: a veto, a share of the score, or both. A single step is vetoed only far
/// below the paper's floor, as they doubt a clear cry for half a second at a time, above all at a telephone's rate.
fn candidates() -> Vec<Rule> {
    let mut rules = Vec::new();
    let (mean, agreement) = (Pooling::Mean, Pooling::Agreement(0.75));
    let roles = [(mean, 0.0, -1.0), (mean, 1.0, -3.0), (agreement, 1.0, -3.0)];
    // Shorter windows and less persistence do about as well on `dev`, but rank a cough or a meow above one
    // long, smooth wail.
    for window_steps in [10, 12] {
        for (pooling, gmm_weight, gmm_floor) in roles {
            for persistence in [4.0, 6.0] {
                // The thresholds rise with persistence, but the level that sustains an episode should not.
                let (gmm_ceiling, sustain_margin) = (0.5, 2.5 + persistence / 3.0);
                let base = Rule { window_steps, pooling, persistence, sustain_margin, ..FIRST_RULE };
                rules.push(Rule { gmm_weight, gmm_ceiling, gmm_floor, ..base });
            }
        }
    }
    rules
}

/// Mean recall over the kinds of protest and over several rates of false alarms, less the cost of being slow.
fn merit(rule: Rule, trials: &Trials, choice: &Choice) -> f32 {
    let at = |multiple: f32| {
        let threshold = trials.threshold_for(rule, multiple * choice.false_alarms_per_hour.medium);
        trials.tally(at_threshold(rule, threshold))
    };
    let tallies = RATE_MULTIPLES.map(at);
    let lateness = (tallies[0].median_delay_seconds().unwrap_or(f32::MAX) - choice.delay_seconds).clamp(0.0, 1.0);
    tallies.iter().map(|tally| tally.mean_recall()).sum::<f32>() / tallies.len() as f32 - DELAY_COST * lateness
}

/// The candidate of most merit, with the lowest thresholds that keep to the recipe's rates of false alarms.
///
/// A `dev` split that is short, or has no noise, says nothing of a real day. Then a fine-tuned model keeps its `parent`
/// rule, and its thresholds may only rise.
pub(super) fn choose_rule(trials: &Trials, choice: &Choice, parent: Option<Rule>) -> Rule {
    let seconds: f32 = trials.negatives().map(|trial| trial.seconds).sum();
    let telling = seconds >= 3600.0 && trials.negatives().any(|trial| trial.clip.class == Class::Noise);
    let kept = parent.filter(|_| !telling);
    let rule = kept.unwrap_or_else(|| {
        let merits: Vec<_> = candidates().into_par_iter().map(|rule| (merit(rule, trials, choice), rule)).collect();
        merits.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are candidates").1
    });
    let threshold = |sensitivity| {
        let least = kept.map_or(f32::MIN, |kept| kept.thresholds.of(sensitivity));
        trials.threshold_for(rule, choice.false_alarms_per_hour.of(sensitivity)).max(least)
    };
    let [low, medium, high] = [Sensitivity::Low, Sensitivity::Medium, Sensitivity::High].map(threshold);
    Rule { thresholds: Thresholds { low: low.max(medium), medium, high: high.min(medium) }, ..rule }
}
