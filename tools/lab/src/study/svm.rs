//! The support vector machine: LIBSVM's, with a radial kernel, and with both labels weighted alike.

use libsvm_rs::train::svm_train;
use libsvm_rs::{KernelType, SvmNode, SvmParameter, SvmProblem};

use super::folds::deal;
use super::kernel::{Example, Kernel, Vote, counts, distance};
use crate::Rng;

const SEARCH_FOLDS: usize = 4;
const COSTS: [f64; 5] = [0.25, 1.0, 4.0, 16.0, 64.0];
/// The kernel's gamma, times the number of features.
const WIDTHS: [f32; 4] = [1.0 / 16.0, 0.25, 1.0, 4.0];

/// Chooses the cost and the width by grid search. `used` is the number of features that vary.
pub(super) fn fit(examples: &[Example<f32>], used: usize, rng: &mut Rng) -> Kernel {
    let (grid, folds) = (Grid::new(examples), deal(examples, SEARCH_FOLDS, rng));
    let sizes = counts(examples.iter().map(|example| example.positive));
    let mut trials = Vec::new();
    for gamma in WIDTHS.map(|width| width / used as f32) {
        let kernel = grid.kernel(gamma);
        // Errors decide, each weighted by the size of the other label; among equals, the hinge loss does.
        let mut losses = [(0, 0.0); COSTS.len()];
        for fold in 0..SEARCH_FOLDS {
            let (test, train): (Vec<usize>, Vec<usize>) = (0..examples.len()).partition(|row| folds[*row] == fold);
            let problem = grid.problem(&kernel, &train);
            let mut last: Option<Solution> = None;
            for (cost, (errors, hinge)) in COSTS.into_iter().zip(&mut losses) {
                let solution = last.take().filter(|last| last.is_unbounded).unwrap_or_else(|| solve(&problem, cost));
                let Solution { support, bias, .. } = last.insert(solution);
                for &row in &test {
                    let score = *bias + support.iter().map(|(index, c)| c * kernel[row][train[*index]]).sum::<f64>();
                    let (positive, weight) = (examples[row].positive, sizes[usize::from(!examples[row].positive)]);
                    *errors += weight * usize::from((score > 0.0) != positive);
                    *hinge += weight as f64 * (1.0 - if positive { score } else { -score }).max(0.0);
                }
            }
        }
        trials.extend(losses.into_iter().zip(COSTS).map(|(loss, cost)| (loss, cost, gamma)));
    }
    let best = trials.into_iter().min_by(|(a, ..), (b, ..)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let (_, cost, gamma) = best.expect("the grid is not empty");
    grid.fit(cost, gamma)
}

/// The squared distances between all examples, which every point of the search shares.
pub(super) struct Grid<'a> {
    examples: &'a [Example<f32>],
    distances: Vec<Vec<f32>>,
}

impl<'a> Grid<'a> {
    pub fn new(examples: &'a [Example<f32>]) -> Self {
        let (ones, mut squares) = (vec![1.0; examples[0].values.len()], examples[0].values.clone());
        let row =
            |a: &Example<f32>| examples.iter().map(|b| distance(&a.values, &b.values, &ones, &mut squares)).collect();
        Self { examples, distances: examples.iter().map(row).collect() }
    }

    /// On all examples.
    pub fn fit(&self, cost: f64, gamma: f32) -> Kernel {
        let all: Vec<usize> = (0..self.examples.len()).collect();
        let Solution { support, bias, .. } = solve(&self.problem(&self.kernel(gamma), &all), cost);
        let (rows, coefficients) = support.into_iter().map(|(row, c)| (self.examples[row].values.clone(), c)).unzip();
        Kernel { weights: vec![gamma; self.examples[0].values.len()], rows, vote: Vote::Margin { coefficients, bias } }
    }

    fn kernel(&self, gamma: f32) -> Vec<Vec<f64>> {
        self.distances
            .iter()
            .map(|row| row.iter().map(|distance| f64::from((-gamma * distance).exp())).collect())
            .collect()
    }

    /// In LIBSVM's form for a ready kernel: each row starts with its own number.
    fn problem(&self, kernel: &[Vec<f64>], rows: &[usize]) -> SvmProblem {
        let instance = |(&row, number): (&usize, i32)| {
            let values = std::iter::once(f64::from(number)).chain(rows.iter().map(|other| kernel[row][*other]));
            values.zip(0..).map(|(value, index)| SvmNode { index, value }).collect()
        };
        SvmProblem {
            labels: rows.iter().map(|row| if self.examples[*row].positive { 1.0 } else { -1.0 }).collect(),
            instances: rows.iter().zip(1..).map(instance).collect(),
        }
    }
}

struct Solution {
    /// The support vectors' rows and coefficients.
    support: Vec<(usize, f64)>,
    bias: f64,
    /// No coefficient has reached the cost, so every higher cost gives the same.
    is_unbounded: bool,
}

fn solve(problem: &SvmProblem, cost: f64) -> Solution {
    libsvm_rs::set_quiet(true);
    let sizes = counts(problem.labels.iter().map(|label| *label > 0.0));
    let weights = sizes.map(|size| problem.labels.len() as f64 / (2 * size) as f64);
    let weight = [-1, 1].into_iter().zip(weights).collect();
    let parameter = SvmParameter { kernel_type: KernelType::Precomputed, c: cost, weight, ..SvmParameter::default() };
    let model = svm_train(problem, &parameter);
    // Its score is positive for the label that it lists first.
    let sign = f64::from(model.label[0]);
    let support: Vec<_> =
        model.sv_indices.iter().zip(&model.sv_coef[0]).map(|(number, c)| (number - 1, sign * c)).collect();
    let is_unbounded = support.iter().all(|(_, c)| c.abs() < cost * weights[usize::from(*c > 0.0)]);
    Solution { support, bias: -sign * model.rho[0], is_unbounded }
}
