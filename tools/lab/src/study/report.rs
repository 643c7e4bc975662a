//! Runs both classifiers on every feature set, and tests what they find against permuted labels.

use rayon::prelude::*;
use serde::Serialize;

use super::added::Added;
use super::cohort::{Cohort, FeatureSet, Group};
use super::figures::{Figures, auc, roc};
use super::importance::{self, Importance};
use super::machine::Classifier;
use super::validation::{Validation, examples, fold_count, permute};
use crate::{Progress, seeded};

/// Stands on everything that a study or a classifier puts out.
pub const NOTICE: &str = "Research output. It describes groups, and is no diagnosis or screening result for any child.";

/// How a study is run.
#[derive(Debug, Clone, Copy)]
pub struct Study {
    /// Chooses the folds and the permutations.
    pub seed: u64,
    /// How often the whole study is run again on permuted labels; 0 leaves the test out.
    pub permutations: usize,
}

impl Default for Study {
    fn default() -> Self {
        Self { seed: 1, permutations: 99 }
    }
}

/// One row of the paper's Table 3.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Outcome {
    /// The classifier.
    pub classifier: Classifier,
    /// Its features.
    pub feature_set: FeatureSet,
    /// Their number.
    pub features: usize,
    /// Over all folds' held-out rows together.
    #[serde(flatten)]
    pub figures: Figures,
    /// The share of labellings, the true one among them, that reach this AUC.
    pub p_value: Option<f64>,
    /// The share in which any row of the table reaches it: the figure to quote for the best row.
    pub p_value_of_best: Option<f64>,
    /// Points of false-positive rate and sensitivity.
    pub roc: Vec<[f32; 2]>,
    /// The features, the most important first.
    pub importance: Vec<Importance>,
}

/// What a study found.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Report {
    /// That it is research output.
    pub notice: &'static str,
    /// The label that sensitivity is about.
    pub positive: String,
    /// How many took part.
    pub participants: usize,
    /// The number of folds.
    pub folds: usize,
    /// The column whose values are the folds, if they were not dealt.
    pub folds_by: Option<String>,
    /// The seed.
    pub seed: u64,
    /// The number of permutations.
    pub permutations: usize,
    /// The names of all features.
    pub features: Vec<String>,
    /// The paper's Tables 1 and 2.
    pub groups: [Group; 2],
    /// Its Table 3.
    pub results: Vec<Outcome>,
    /// The same without the features that depend on the recording's level, and without a permutation test.
    pub results_without_level: Vec<Outcome>,
    /// What the covariates predict, and what the voice adds, if there are any.
    pub covariates: Option<Added>,
    /// What was left out, and why.
    pub notes: Vec<String>,
    /// Its [`Provenance`](crate::provenance::Provenance).
    pub provenance: String,
}

impl Study {
    /// The same cohort and seed give the same report, on any number of cores.
    pub fn run(&self, cohort: &Cohort, progress: &dyn Progress) -> Report {
        let (participants, positives) = (cohort.participants(), cohort.positives());
        let arms: Vec<(Classifier, FeatureSet)> = [Classifier::Pnn, Classifier::Svm]
            .into_iter()
            .flat_map(|c| cohort.sets().into_iter().map(move |set| (c, set)))
            .collect();
        progress.begin("cross-validating", 2 + self.permutations as u64);
        let [mut results, results_without_level] = [true, false].map(|with_level| {
            let outcomes =
                arms.par_iter().filter_map(|&(classifier, set)| self.outcome(cohort, classifier, set, with_level));
            let outcomes: Vec<Outcome> = outcomes.collect();
            progress.advance(1);
            outcomes
        });

        let permuted = |index: usize| {
            let labels =
                permute(&participants, &positives, cohort.sites(), &mut seeded(self.seed, "permutation", index as u64));
            let auc = |outcome: &Outcome| {
                let examples = examples(cohort, &cohort.columns(outcome.feature_set, true), &labels);
                auc(&Validation::run(outcome.classifier, &examples, cohort.sites(), self.seed).scores(), &labels)
            };
            let aucs = results.iter().map(auc).collect();
            progress.advance(1);
            aucs
        };
        let by_chance: Vec<Vec<f64>> = (0..self.permutations).into_par_iter().map(permuted).collect();
        for (index, outcome) in results.iter_mut().enumerate().filter(|_| self.permutations > 0) {
            let reaches = |auc: &f64| *auc >= outcome.figures.auc;
            let share = |count: usize| Some((count + 1) as f64 / (self.permutations + 1) as f64);
            outcome.p_value = share(by_chance.iter().filter(|aucs| reaches(&aucs[index])).count());
            outcome.p_value_of_best = share(by_chance.iter().filter(|aucs| aucs.iter().any(reaches)).count());
        }
        let (participants, folds) = (participants.last().map_or(0, |last| last + 1), fold_count(cohort.sites()));
        let provenance = (cohort.provenance.clone())
            .with("participants", participants)
            .with("features", cohort.features.len())
            .with("folds", folds)
            .with("seed", self.seed)
            .with_any("permutations", Some(self.permutations).filter(|count| *count > 0));
        Report {
            notice: NOTICE,
            positive: cohort.groups[1].label.clone(),
            participants,
            folds,
            folds_by: cohort.background.sites.as_ref().map(|sites| sites.name.clone()),
            seed: self.seed,
            permutations: self.permutations,
            features: cohort.features.clone(),
            groups: cohort.groups.clone(),
            results,
            results_without_level,
            covariates: Added::of(cohort, self.seed),
            notes: cohort.notes.clone(),
            provenance: provenance.to_string(),
        }
    }

    /// Absent if no feature is left.
    pub(super) fn outcome(
        &self,
        cohort: &Cohort,
        classifier: Classifier,
        set: FeatureSet,
        with_level: bool,
    ) -> Option<Outcome> {
        let (columns, positives) =
            (Some(cohort.columns(set, with_level)).filter(|c| !c.is_empty())?, cohort.positives());
        let examples = examples(cohort, &columns, &positives);
        let validation = Validation::run(classifier, &examples, cohort.sites(), self.seed);
        let (scores, names) = (validation.scores(), columns.iter().map(|column| cohort.features[*column].clone()));
        Some(Outcome {
            classifier,
            feature_set: set,
            features: columns.len(),
            figures: Figures::of(&scores, &positives),
            p_value: None,
            p_value_of_best: None,
            roc: roc(&scores, &positives),
            importance: importance::rank(&validation, names.collect(), self.seed),
        })
    }
}
