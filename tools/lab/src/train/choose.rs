//! Chooses on `dev`: the rule, its three thresholds, the mixtures' gate, and the classes to report.

use std::collections::BTreeMap;

use heedful::episode::{LOGIT_LIMIT, Pooling, Rule, STEP, Sparse, Thresholds};
use heedful::model::Class;
use heedful::{Sensitivity, SoundClass};
use heedful_dsp::slices::highest_window;
use rayon::prelude::*;

use super::Choice;
use crate::evaluate::{ClassFigures, Trial, Trials, at_threshold};

/// `dev` holds only a few false alarms at the default rate, too few to compare rules by. So they are also compared at
/// these multiples of it.
const RATE_MULTIPLES: [f32; 4] = [1.0, 2.0, 4.0, 8.0];
/// What a second of delay beyond the recipe's costs, in recall.
const DELAY_COST: f32 = 0.3;

/// The share of the announcements on `dev` that the mixtures' gate may put off. Hardly any is lost, since protest that
/// goes on has further chances, and a spot check is made each second whatever the mixtures say.
const GATED_SHARE: f32 = 0.04;
/// The gate must open within this many steps before an announcement.
const GATE_STEPS: usize = 12;
/// A class is reported if it is right this often, and found this often.
const LEAST_PRECISION: f32 = 0.7;
const LEAST_RECALL: f32 = 0.15;

/// The scores on `dev` are first taken under this rule. It starts no episode, so it always takes the second look.
pub(super) const FIRST_RULE: Rule = Rule {
    thresholds: Thresholds { low: 3.0 * LOGIT_LIMIT, medium: 3.0 * LOGIT_LIMIT, high: 3.0 * LOGIT_LIMIT },
    second_look: Some(0.0),
    ..Rule::PAPER
};

/// The mixtures have no say in the value, where they add nothing. Their job is to spare the network.
fn candidates() -> Vec<Rule> {
    let candidate = |window_steps: usize, (persistence, crying): (f32, f32)| Rule {
        window_steps,
        persistence,
        crying,
        pooling: Pooling::Mean,
        gmm_floor: -LOGIT_LIMIT,
        // The thresholds rise with the bonuses, but the level that sustains an episode should not.
        sustain_margin: 2.5 + 0.4 * (persistence + crying),
        ..FIRST_RULE
    };
    [8, 10]
        .into_iter()
        .flat_map(|steps| [(3.0, 3.0), (4.0, 3.0), (4.0, 4.0)].map(|bonus| candidate(steps, bonus)))
        .collect()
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

/// Whether a split is long and varied enough to say anything of a real day.
pub(super) fn is_telling(trials: &Trials) -> bool {
    let seconds: f32 = trials.negatives().map(|trial| trial.seconds).sum();
    seconds >= 3600.0 && trials.negatives().any(|trial| trial.clip.class == Class::Noise)
}

/// The candidate of most merit, with the lowest thresholds that keep to the recipe's rates of false alarms.
///
/// A rule that is to be `kept` stays as it is, but that its thresholds may rise.
pub(super) fn choose_rule(trials: &Trials, choice: &Choice, has_classes: bool, kept: Option<Rule>) -> Rule {
    let rule = kept.unwrap_or_else(|| {
        let merits: Vec<_> = candidates().into_par_iter().map(|rule| (merit(rule, trials, choice), rule)).collect();
        merits.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are candidates").1
    });
    let threshold = |sensitivity| {
        let least = kept.map_or(f32::MIN, |kept| kept.thresholds.of(sensitivity));
        trials.threshold_for(rule, choice.false_alarms_per_hour.of(sensitivity)).max(least)
    };
    let [low, medium, high] = [Sensitivity::Low, Sensitivity::Medium, Sensitivity::High].map(threshold);
    let rule = Rule { thresholds: Thresholds { low: low.max(medium), medium, high: high.min(medium) }, ..rule };
    let gmm_gate = gate(trials, rule);
    match kept {
        // The mixtures have been fitted again, so even a kept gate may have to open wider.
        Some(_) => {
            Rule { sparse: rule.sparse.map(|old| Sparse { gmm_gate: old.gmm_gate.min(gmm_gate), ..old }), ..rule }
        }
        None => Rule {
            sparse: Some(Sparse { gmm_gate, wake: choice.wake }).filter(|_| choice.wake > -LOGIT_LIMIT),
            weighing: if has_classes { choice.weighing } else { rule.weighing },
            ..rule
        },
    }
}

/// The highest gate that opens just before all but [`GATED_SHARE`] of the announcements of protest.
fn gate(trials: &Trials, rule: Rule) -> f32 {
    let suspicion = |trial: &Trial| {
        let announced = trial.episodes(rule).first()?.announced.div_duration_f32(STEP) as usize;
        let before = &trial.steps[announced.saturating_sub(GATE_STEPS)..announced.min(trial.steps.len())];
        let gmm: Vec<f32> = before.iter().map(|step| step.gmm).collect();
        (gmm.len() >= Sparse::SCREEN_STEPS).then(|| highest_window(&gmm, Sparse::SCREEN_STEPS).1)
    };
    let mut suspicions: Vec<f32> =
        trials.0.iter().filter(|trial| trial.clip.is_protest()).filter_map(suspicion).collect();
    suspicions.sort_by(f32::total_cmp);
    // A few clips say too little of the rarest.
    let index = ((suspicions.len() as f32 * GATED_SHARE) as usize).checked_sub(1);
    index.map_or(-LOGIT_LIMIT, |index| suspicions[index])
}

/// The classes that are named well enough to show a family, each from the lowest probability at which that holds.
pub(super) fn choose_classes(trials: &Trials) -> Vec<(SoundClass, f32)> {
    let mut chosen = BTreeMap::new();
    for least in [0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.25] {
        let good = |figures: &ClassFigures| figures.precision() >= LEAST_PRECISION && figures.recall() >= LEAST_RECALL;
        let classes = ClassFigures::of(&trials.0, |_| least).into_iter().filter(|(_, figures)| good(figures));
        chosen.extend(classes.map(|(class, _)| (class, least)));
    }
    chosen.remove(&SoundClass::Other);
    chosen.into_iter().collect()
}
