//! A fitted classifier. Both kinds score a row by its distances to rows that they keep.

use heedful::voice::Statistics;
use serde::{Deserialize, Serialize};

use super::kernel::{Example, Kernel, Vote};
use super::{pnn, svm};
use crate::Rng;

/// A z-score counts only this far, so that one wild measure cannot outweigh all others.
const FARTHEST: f64 = 4.0;

/// The paper's two classifiers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Classifier {
    /// The probabilistic neural network.
    Pnn,
    /// The support vector machine.
    Svm,
}

impl std::fmt::Display for Classifier {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(["PNN", "SVM"][*self as usize])
    }
}

/// How one feature becomes a z-score. One that is constant, or missing in most rows, has no spread and counts for nothing.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Scale {
    pub mean: f64,
    sd: Option<f64>,
}

impl Scale {
    pub fn of(values: impl ExactSizeIterator<Item = f64>) -> Self {
        let (rows, present): (usize, Vec<f64>) = (values.len(), values.filter(|value| value.is_finite()).collect());
        match Statistics::of(&present).filter(|of| 2 * of.count >= rows && of.mean.is_finite()) {
            Some(Statistics { mean, sd, .. }) => {
                Self { mean, sd: sd.filter(|sd| sd.is_finite() && *sd > 1e-9 * mean.abs()) }
            }
            None => Self { mean: 0.0, sd: None },
        }
    }

    pub fn counts(self) -> bool {
        self.sd.is_some()
    }

    /// Absent if the value is missing, or the feature counts for nothing.
    pub fn z_score(self, value: f64) -> Option<f64> {
        self.sd.filter(|_| value.is_finite()).map(|sd| (value - self.mean) / sd)
    }

    /// A missing value takes the mean's place.
    pub fn apply(self, value: f64) -> f32 {
        self.z_score(value).map_or(0.0, |z| z.clamp(-FARTHEST, FARTHEST) as f32)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Machine {
    pub scales: Vec<Scale>,
    pub kernel: Kernel,
}

impl Machine {
    /// Scales, fills in and tunes on `examples` alone.
    pub fn fit(classifier: Classifier, examples: &[&Example<f64>], rng: &mut Rng) -> Self {
        let scale = |column: usize| Scale::of(examples.iter().map(|example| example.values[column]));
        let scales: Vec<Scale> = (0..examples[0].values.len()).map(scale).collect();
        let scaled = |&&Example { participant, positive, ref values }: &&Example<f64>| Example {
            participant,
            positive,
            values: apply(&scales, values),
        };
        let scaled: Vec<Example<f32>> = examples.iter().map(scaled).collect();
        let used = scales.iter().filter(|scale| scale.counts()).count().max(1);
        let kernel = match classifier {
            Classifier::Pnn => pnn::fit(&scaled, used),
            Classifier::Svm => svm::fit(&scaled, used, rng),
        };
        Self { scales, kernel }
    }

    pub fn scaled(&self, values: &[f64]) -> Vec<f32> {
        apply(&self.scales, values)
    }

    /// Above zero for the positive label.
    pub fn score(&self, values: &[f64]) -> f64 {
        self.kernel.score(&self.kernel.distances(&self.scaled(values)))
    }

    /// Whether its parts fit each other, and `features` features.
    pub fn is_whole(&self, features: usize) -> bool {
        let Kernel { weights, rows, vote } = &self.kernel;
        let votes = match vote {
            Vote::Margin { coefficients, .. } => coefficients.len() == rows.len(),
            Vote::Densities { positive } => {
                positive.len() == rows.len() && positive.contains(&true) && positive.contains(&false)
            }
        };
        votes && rows.iter().map(Vec::len).chain([weights.len(), self.scales.len()]).all(|length| length == features)
    }
}

fn apply(scales: &[Scale], values: &[f64]) -> Vec<f32> {
    scales.iter().zip(values).map(|(scale, value)| scale.apply(*value)).collect()
}
