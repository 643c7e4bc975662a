//! Cross-validation by participant, and labels permuted in the way that the design allows.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::cohort::Cohort;
use super::folds::{FOLDS, deal};
use super::kernel::Example;
use super::machine::{Classifier, Machine};
use crate::{Rng, seeded};

/// The cohort's rows with some of its columns, and with these labels.
pub(super) fn examples(cohort: &Cohort, columns: &[usize], positives: &[bool]) -> Vec<Example<f64>> {
    let example = |((participant, &positive), values): ((usize, &bool), &Vec<f64>)| Example {
        participant,
        positive,
        values: columns.iter().map(|column| values[*column]).collect(),
    };
    cohort.participants().into_iter().zip(positives).zip(&cohort.values).map(example).collect()
}

/// A participant with both labels swaps them or not. Those with one label exchange theirs, within their site if the
/// folds go by site.
pub(super) fn permute(participants: &[usize], positives: &[bool], sites: Option<&[usize]>, rng: &mut Rng) -> Vec<bool> {
    let (mut permuted, mut singles, mut row) = (positives.to_vec(), Vec::new(), 0);
    for rows in participants.chunk_by(|a, b| a == b) {
        match rows.len() {
            1 => singles.push(row),
            count if rng.random() => permuted[row..row + count].reverse(),
            _ => {}
        }
        row += rows.len();
    }
    let mut sources = singles.clone();
    sources.shuffle(rng);
    [&mut singles, &mut sources].into_iter().for_each(|rows| rows.sort_by_key(|row| sites.map(|sites| sites[*row])));
    singles.into_iter().zip(sources).for_each(|(row, source)| permuted[row] = positives[source]);
    permuted
}

pub(super) fn fold_count(sites: Option<&[usize]>) -> usize {
    sites.and_then(|sites| sites.iter().max()).map_or(FOLDS, |last| last + 1)
}

/// One machine for each fold, fitted without it.
pub(super) struct Validation<'a> {
    pub examples: &'a [Example<f64>],
    pub folds: Vec<usize>,
    pub machines: Vec<Machine>,
}

impl<'a> Validation<'a> {
    /// The same seed and labels give the same folds, whatever the classifier and the features.
    pub fn run(classifier: Classifier, examples: &'a [Example<f64>], sites: Option<&[usize]>, seed: u64) -> Self {
        let folds = sites.map_or_else(|| deal(examples, FOLDS, &mut seeded(seed, "folds", 0)), <[usize]>::to_vec);
        let fit = |fold: usize| {
            let train: Vec<_> = examples.iter().zip(&folds).filter(|(_, of)| **of != fold).map(|(e, _)| e).collect();
            Machine::fit(classifier, &train, &mut seeded(seed, "tuning", fold as u64))
        };
        Self { examples, machines: (0..fold_count(sites)).map(fit).collect(), folds }
    }

    /// Each row's score, from the machine that has not met its participant.
    pub fn scores(&self) -> Vec<f64> {
        self.examples
            .iter()
            .zip(&self.folds)
            .map(|(example, fold)| self.machines[*fold].score(&example.values))
            .collect()
    }
}
