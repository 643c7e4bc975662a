//! Chooses on `dev`: the rule, its three thresholds, the mixtures' gate, and the classes to report.

use std::collections::BTreeMap;

use heedful::episode::{LOGIT_LIMIT, Pooling, Rule, STEP, Sparse, Thresholds};
use heedful::model::Class;
use heedful::{Sensitivity, SoundClass};
use heedful_dsp::slices::highest_window;

use super::Recipe;
use super::bags::{self, Bag};
use crate::evaluate::{ClassFigures, Trial, Trials};

/// 0.4 s.
const WINDOW_STEPS: usize = 10;
/// An episode goes on down to this value, whatever its threshold: where the network finds protest as likely as not.
const SUSTAIN: f32 = 0.0;

/// What a false alarm and a missed cry cost against a missed scream.
const FALSE_ALARM_WEIGHT: f32 = 8.0;
const CRYING_WEIGHT: f32 = 3.0;
/// Where `dev` has no screams, the weights of persistence and crying would grow until no brief sound could start an episode.
const MOST_WEIGHT: f32 = 4.0;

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

/// The rule with the weights of its value fitted, each clip being a bag. The mixtures have no say in the value.
fn fitted(trials: &Trials, recipe: &Recipe) -> Rule {
    let rule = Rule { window_steps: WINDOW_STEPS, pooling: Pooling::Mean, gmm_floor: -LOGIT_LIMIT, ..FIRST_RULE };
    let bag = |trial: &Trial| {
        let terms = (WINDOW_STEPS..=trial.steps.len()).map(|end| rule.terms(&trial.steps[..end]));
        let moments = terms.filter(|terms| terms[0] > -LOGIT_LIMIT / 2.0).map(|[a, b, c]| [a, b, c, 1.0]);
        let protest = trial.clip.is_protest();
        let weight = match recipe.classes.get(&trial.clip.label) {
            _ if !protest => FALSE_ALARM_WEIGHT,
            Some(SoundClass::Cry | SoundClass::Sob) => CRYING_WEIGHT,
            _ => 1.0,
        };
        Bag { protest, weight, moments: moments.collect() }
    };
    let bags: Vec<Bag<4>> = trials.0.iter().map(bag).collect();
    let [window, persistence, crying, _] = bags::fit(&bags.iter().collect::<Vec<_>>(), &[]);
    let against_window = |weight: f32| (weight / window.max(0.1)).min(MOST_WEIGHT);
    Rule { persistence: against_window(persistence), crying: against_window(crying), sustain_margin: 4.0, ..rule }
}

/// Whether a split is long and varied enough to say anything of a real day.
pub(super) fn is_telling(trials: &Trials) -> bool {
    let seconds: f32 = trials.negatives().map(|trial| trial.seconds).sum();
    seconds >= 3600.0 && trials.negatives().any(|trial| trial.clip.class == Class::Noise)
}

/// The fitted rule, with the lowest thresholds that keep to the recipe's rates of false alarms.
///
/// A rule that is to be `kept` stays as it is, but that its thresholds may rise.
pub(super) fn choose_rule(trials: &Trials, recipe: &Recipe, kept: Option<Rule>) -> Rule {
    let (rule, choice) = (kept.unwrap_or_else(|| fitted(trials, recipe)), &recipe.choice);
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
            sustain_margin: (medium - SUSTAIN).clamp(2.5, LOGIT_LIMIT),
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
