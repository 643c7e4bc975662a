//! What the covariates predict alone, and what the voice adds to them.
//!
//! Both are logistic regressions in the study's own folds. The second also has the voice classifier's score, which for the
//! training rows comes from folds within them.

use rand::RngExt;
use serde::Serialize;

use super::cohort::{Cohort, FeatureSet};
use super::figures::{Figures, auc};
use super::folds::deal;
use super::kernel::{Example, counts};
use super::machine::{Classifier, Machine, Scale};
use super::validation::{Validation, examples};
use crate::matrix::{add, dot, invert};
use crate::seeded;

const INNER_FOLDS: usize = 5;
const RESAMPLES: usize = 2_000;
/// The penalty on each squared weight of a z-score.
const RIDGE: f64 = 1.0;

/// The covariates against the voice.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Added {
    /// The covariates' names.
    pub names: Vec<String>,
    /// What they predict without the voice.
    pub alone: Figures,
    /// With each classifier's score from all features.
    pub with_voice: Vec<WithVoice>,
}

/// The covariates and one classifier together.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct WithVoice {
    /// The classifier.
    pub classifier: Classifier,
    /// What they predict.
    #[serde(flatten)]
    pub figures: Figures,
    /// Their AUC less that of the covariates alone.
    pub auc_gain: f64,
    /// 95%, from resampling the participants.
    pub auc_gain_interval: [f64; 2],
}

impl Added {
    /// Absent if the cohort has no covariates.
    pub(super) fn of(cohort: &Cohort, seed: u64) -> Option<Self> {
        let covariates = Some(&cohort.background.covariates).filter(|all| !all.is_empty())?;
        let encoded: Vec<_> = covariates.iter().map(|covariate| covariate.encoded(&cohort.people)).collect();
        let known: Vec<Vec<f64>> =
            (0..cohort.people.len()).map(|row| encoded.iter().flat_map(|of| of[row].clone()).collect()).collect();
        let positives = cohort.positives();
        let examples = examples(cohort, &cohort.columns(FeatureSet::All, true), &positives);
        let validations = [Classifier::Pnn, Classifier::Svm]
            .map(|kind| (kind, Validation::run(kind, &examples, cohort.sites(), seed)));
        let alone = held_out(&validations[0].1.folds, &positives, |_| known.clone());
        let with_voice = validations.iter().map(|(classifier, validation)| {
            let scores = held_out(&validation.folds, &positives, |fold| {
                let voice = voice_scores(*classifier, validation, fold, seed);
                known.iter().zip(voice).map(|(known, voice)| [&known[..], &[voice]].concat()).collect()
            });
            WithVoice {
                classifier: *classifier,
                figures: Figures::of(&scores, &positives),
                auc_gain: auc(&scores, &positives) - auc(&alone, &positives),
                auc_gain_interval: gain_interval(&examples, [&alone, &scores], seed),
            }
        });
        let names = covariates.iter().map(|covariate| covariate.name.clone()).collect();
        Some(Self { names, with_voice: with_voice.collect(), alone: Figures::of(&alone, &positives) })
    }
}

/// Each row's score from a machine that has met neither its participant nor `fold`.
fn voice_scores(classifier: Classifier, validation: &Validation, fold: usize, seed: u64) -> Vec<f64> {
    let Validation { examples, folds, machines } = validation;
    let mut scores: Vec<f64> = examples.iter().map(|example| machines[fold].score(&example.values)).collect();
    let rows: Vec<usize> = (0..examples.len()).filter(|row| folds[*row] != fold).collect();
    let train: Vec<Example<f64>> = rows.iter().map(|row| examples[*row].clone()).collect();
    let mut rng = seeded(seed, "inner folds", fold as u64);
    let inner = deal(&train, INNER_FOLDS, &mut rng);
    for part in 0..INNER_FOLDS {
        let rest: Vec<_> =
            train.iter().zip(&inner).filter(|(_, of)| **of != part).map(|(example, _)| example).collect();
        let machine = Machine::fit(classifier, &rest, &mut rng);
        for (row, _) in rows.iter().zip(&inner).filter(|(_, of)| **of == part) {
            scores[*row] = machine.score(&examples[*row].values);
        }
    }
    scores
}

/// Each row's log-odds from a regression that was fitted without its fold, on that fold's `inputs`.
fn held_out(folds: &[usize], positives: &[bool], inputs: impl Fn(usize) -> Vec<Vec<f64>>) -> Vec<f64> {
    let mut scores = vec![0.0; folds.len()];
    for fold in 0..=folds.iter().copied().max().unwrap_or(0) {
        let (inputs, (test, train)): (_, (Vec<usize>, Vec<usize>)) =
            (inputs(fold), (0..folds.len()).partition(|row| folds[*row] == fold));
        let scales: Vec<Scale> =
            (0..inputs[0].len()).map(|column| Scale::of(train.iter().map(|row| inputs[*row][column]))).collect();
        let scaled = |row: usize| -> Vec<f64> {
            scales.iter().zip(&inputs[row]).map(|(scale, value)| f64::from(scale.apply(*value))).chain([1.0]).collect()
        };
        let weights = logistic(&train.iter().map(|row| (scaled(*row), positives[*row])).collect::<Vec<_>>());
        test.into_iter().for_each(|row| scores[row] = dot(&weights, &scaled(row)));
    }
    scores
}

/// By Newton's method, with both labels weighted alike.
fn logistic(rows: &[(Vec<f64>, bool)]) -> Vec<f64> {
    let (sizes, mut weights) = (counts(rows.iter().map(|row| row.1)), vec![0.0; rows[0].0.len()]);
    for _ in 0..12 {
        let mut slopes: Vec<f64> = weights.iter().map(|weight| RIDGE * weight).collect();
        let identity = |row: usize| (0..weights.len()).map(|column| RIDGE * f64::from(row == column)).collect();
        let mut curvature: Vec<Vec<f64>> = (0..weights.len()).map(identity).collect();
        for (values, positive) in rows {
            let share = rows.len() as f64 / (2 * sizes[usize::from(*positive)]) as f64;
            let chance = 1.0 / (1.0 + (-dot(&weights, values)).exp());
            add(&mut slopes, values, share * (chance - f64::from(*positive)));
            curvature
                .iter_mut()
                .zip(values)
                .for_each(|(row, value)| add(row, values, share * chance * (1.0 - chance) * value));
        }
        weights.iter_mut().zip(invert(curvature)).for_each(|(weight, row)| *weight -= dot(&row, &slopes));
    }
    weights
}

fn gain_interval(examples: &[Example<f64>], [before, after]: [&[f64]; 2], seed: u64) -> [f64; 2] {
    let (rows, mut rng): (Vec<usize>, _) = ((0..examples.len()).collect(), seeded(seed, "bootstrap", 0));
    let people: Vec<&[usize]> = rows.chunk_by(|a, b| examples[*a].participant == examples[*b].participant).collect();
    let gain = |_| {
        let drawn: Vec<usize> =
            people.iter().flat_map(|_| people[rng.random_range(0..people.len())]).copied().collect();
        let positives: Vec<bool> = drawn.iter().map(|row| examples[*row].positive).collect();
        let auc = |scores: &[f64]| auc(&drawn.iter().map(|row| scores[*row]).collect::<Vec<_>>(), &positives);
        auc(after) - auc(before)
    };
    // A draw with a single label has no AUC.
    let mut gains: Vec<f64> = (0..RESAMPLES).map(gain).filter(|gain| gain.is_finite()).collect();
    gains.sort_by(f64::total_cmp);
    [gains[gains.len() / 40], gains[gains.len() - 1 - gains.len() / 40]]
}
