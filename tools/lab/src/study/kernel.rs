//! What both classifiers are made of: rows, and a kernel that scores a row by its distances to them.

use heedful::features::dot;
use serde::{Deserialize, Serialize};

/// One row of a study.
#[derive(Debug, Clone)]
pub(super) struct Example<T> {
    pub participant: usize,
    pub positive: bool,
    pub values: Vec<T>,
}

/// How the kernel's values at the kept rows make a score.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Vote {
    /// A weighted sum.
    Margin { coefficients: Vec<f64>, bias: f64 },
    /// The logarithm of the positive rows' mean against the others'.
    Densities { positive: Vec<bool> },
}

/// The kernel at a kept row is `exp(-distance)`, and the distance is the weighted sum of squared differences.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Kernel {
    pub weights: Vec<f32>,
    pub rows: Vec<Vec<f32>>,
    pub vote: Vote,
}

impl Kernel {
    pub fn distances(&self, values: &[f32]) -> Vec<f32> {
        let mut squares = vec![0.0; values.len()];
        self.rows.iter().map(|row| distance(row, values, &self.weights, &mut squares)).collect()
    }

    /// Above zero for the positive label.
    pub fn score(&self, distances: &[f32]) -> f64 {
        match &self.vote {
            Vote::Margin { coefficients, bias } => {
                bias + coefficients.iter().zip(distances).map(|(c, d)| c * f64::from(-d).exp()).sum::<f64>()
            }
            Vote::Densities { positive } => log_ratio(positive, distances),
        }
    }
}

/// Leaves the squared differences in `squares`.
pub(super) fn distance(a: &[f32], b: &[f32], weights: &[f32], squares: &mut [f32]) -> f32 {
    squares.iter_mut().zip(a.iter().zip(b)).for_each(|(square, (a, b))| *square = (a - b) * (a - b));
    dot(squares, weights)
}

/// The logarithm of the paper's `f` for the positive label against that for the other. Their common factor cancels.
fn log_ratio(positive: &[bool], distances: &[f32]) -> f64 {
    let [other, positive] = [false, true].map(|label| {
        let own =
            || distances.iter().zip(positive).filter(|(_, positive)| **positive == label).map(|(d, _)| f64::from(*d));
        let nearest = own().fold(f64::INFINITY, f64::min);
        (own().map(|distance| (nearest - distance).exp()).sum::<f64>() / own().count() as f64).ln() - nearest
    });
    positive - other
}

/// The number of the other rows, and of the positive ones.
pub(super) fn counts(positives: impl Iterator<Item = bool>) -> [usize; 2] {
    positives.fold([0, 0], |[no, yes], positive| [no + usize::from(!positive), yes + usize::from(positive)])
}
