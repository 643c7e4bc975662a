//! The paper's four figures for a classifier, with 95% intervals, and its ROC curve.

use serde::{Deserialize, Serialize};

use super::kernel::counts;
use crate::evaluate::share_interval;

/// How well held-out rows were told apart. Each figure is from 0 to 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Figures {
    pub accuracy: f64,
    pub accuracy_interval: [f32; 2],
    pub sensitivity: f64,
    pub sensitivity_interval: [f32; 2],
    pub specificity: f64,
    pub specificity_interval: [f32; 2],
    pub auc: f64,
    pub auc_interval: [f32; 2],
}

impl Figures {
    pub(super) fn of(scores: &[f64], positives: &[bool]) -> Self {
        let sizes = counts(positives.iter().copied());
        let right = counts(scores.iter().zip(positives).filter(|(score, p)| (**score > 0.0) == **p).map(|(_, p)| *p));
        let share = |right: usize, size: usize| (right as f64 / size as f64, share_interval(right, size));
        let (accuracy, accuracy_interval) = share(right[0] + right[1], scores.len());
        let [(specificity, specificity_interval), (sensitivity, sensitivity_interval)] =
            [0, 1].map(|i| share(right[i], sizes[i]));
        let auc = auc(scores, positives);
        let auc_interval = auc_interval(auc, sizes);
        Self {
            accuracy,
            accuracy_interval,
            sensitivity,
            sensitivity_interval,
            specificity,
            specificity_interval,
            auc,
            auc_interval,
        }
    }
}

/// The counts of other and positive rows at or above each score, from the highest.
fn steps(scores: &[f64], positives: &[bool]) -> Vec<[usize; 2]> {
    let mut rows: Vec<(f64, bool)> = scores.iter().copied().zip(positives.iter().copied()).collect();
    rows.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut steps = vec![[0, 0]];
    for tied in rows.chunk_by(|a, b| a.0 == b.0) {
        let ([no, yes], last) = (counts(tied.iter().map(|row| row.1)), steps[steps.len() - 1]);
        steps.push([last[0] + no, last[1] + yes]);
    }
    steps
}

/// Points of false-positive rate and sensitivity, from 0, 0 to 1, 1.
pub(super) fn roc(scores: &[f64], positives: &[bool]) -> Vec<[f32; 2]> {
    let sizes = counts(positives.iter().copied());
    steps(scores, positives).iter().map(|step| [0, 1].map(|label| step[label] as f32 / sizes[label] as f32)).collect()
}

pub(super) fn auc(scores: &[f64], positives: &[bool]) -> f64 {
    let [no, yes] = counts(positives.iter().copied());
    let area: usize = steps(scores, positives).windows(2).map(|s| (s[1][0] - s[0][0]) * (s[0][1] + s[1][1])).sum();
    area as f64 / (2 * no * yes) as f64
}

/// Newcombe's score interval (2006, method 5), which keeps its width at an AUC of 1.
fn auc_interval(auc: f64, [no, yes]: [usize; 2]) -> [f32; 2] {
    let others = (no + yes) as f64 / 2.0 - 1.0;
    let variance =
        |a: f64| a * (1.0 - a) * (1.0 + others * ((1.0 - a) / (2.0 - a) + a / (1.0 + a))) / (no * yes) as f64;
    [0.0, 1.0].map(|mut outside: f64| {
        let mut inside = auc;
        for _ in 0..30 {
            let middle = (inside + outside) / 2.0;
            *(if (middle - auc).abs() <= 1.96 * variance(middle).sqrt() { &mut inside } else { &mut outside }) = middle;
        }
        inside as f32
    })
}
