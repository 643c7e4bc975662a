//! The probabilistic neural network: a Parzen density for each label, with one smoothing width for each feature.
//!
//! A feature's weight is `1 / (2 σ²)`. The weights are tuned so that each participant's label is likely under the
//! densities of all other participants. A weight must earn a small price, or with more features than participants
//! some weights would explain any labels.

use heedful::features::dot;
use heedful_dsp::product::{Patch, Weights};
use heedful_dsp::slices::{add, exponentiate};

use super::kernel::{Example, Kernel, Vote, counts};

const STEPS: usize = 24;
/// The price of a unit of weight, against the log-likelihood of all rows.
const PRICE: f32 = 1.0;
/// A label is taken to be wrong this often, so that one odd participant cannot decide the widths.
const DOUBT: f32 = 0.02;

/// `used` is the number of features that vary.
pub(super) fn fit(examples: &[Example<f32>], used: usize) -> Kernel {
    let mut weights = vec![2.0 / used as f32; examples[0].values.len()];
    let (left_out, mut best) = (LeftOut::new(examples), (f32::INFINITY, weights.clone()));
    for step in 0..STEPS {
        let (loss, slopes) = left_out.loss(&weights);
        if loss < best.0 {
            best = (loss, weights.clone());
        }
        // Exponentiated gradient: the feature with the steepest slope moves by a set factor, and the others by less.
        let steepest = slopes.iter().fold(f32::MIN_POSITIVE, |steepest, slope| slope.abs().max(steepest));
        let pace = 1.2 * (1.0 - step as f32 / STEPS as f32);
        weights.iter_mut().zip(slopes).for_each(|(weight, slope)| *weight *= (-pace * (slope / steepest)).exp());
    }
    let positive = examples.iter().map(|example| example.positive).collect();
    Kernel {
        weights: best.1,
        rows: examples.iter().map(|e| e.values.clone()).collect(),
        vote: Vote::Densities { positive },
    }
}

/// Judges each row by the other participants' rows.
///
/// A distance is `Σ w (a - b)² = Σ w a² - 2 Σ w a b + Σ w b²`, so all of them, and their slopes, are two matrix products.
pub(super) struct LeftOut<'a> {
    examples: &'a [Example<f32>],
    /// The values, with a column for each example, and with a column for each feature.
    by_example: Weights,
    by_feature: Weights,
    squares: Vec<Vec<f32>>,
    /// For each label, 1 at the examples that have it.
    labels: [Vec<f32>; 2],
    /// For each example, those of its participant.
    own: Vec<Vec<usize>>,
}

impl<'a> LeftOut<'a> {
    pub fn new(examples: &'a [Example<f32>]) -> Self {
        let (count, width) = (examples.len(), examples[0].values.len());
        let unbiased = |values: Vec<f32>, columns| Weights::new(&[values, vec![0.0; columns]].concat(), columns);
        let own = |a: &Example<f32>| (0..count).filter(|b| examples[*b].participant == a.participant).collect();
        Self {
            examples,
            by_example: unbiased((0..width).flat_map(|k| examples.iter().map(move |e| e.values[k])).collect(), count),
            by_feature: unbiased(examples.iter().flat_map(|e| e.values.iter().copied()).collect(), width),
            squares: examples.iter().map(|e| e.values.iter().map(|value| value * value).collect()).collect(),
            labels: [false, true].map(|label| examples.iter().map(|e| f32::from(e.positive == label)).collect()),
            own: examples.iter().map(own).collect(),
        }
    }

    /// The loss with both labels weighted alike, and its slope by each weight.
    pub fn loss(&self, weights: &[f32]) -> (f32, Vec<f32>) {
        let (count, width, stride) = (self.examples.len(), weights.len(), self.by_example.stride);
        let starts = |length: usize| (0..count).map(|row| row * length).collect::<Vec<_>>();
        let (mut doubled, mut table) = (Vec::with_capacity(count * width), Vec::new());
        for example in self.examples {
            doubled.extend(example.values.iter().zip(weights).map(|(value, weight)| 2.0 * value * weight));
        }
        self.by_example.apply(&doubled, &starts(width), Patch::dense(width), &mut table);
        let lengths: Vec<f32> = self.squares.iter().map(|squares| -dot(squares, weights)).collect();

        // Each row becomes the kernel's values, up to a factor that cancels, and then the loss's slopes by the distances.
        let (sizes, mut loss) = (counts(self.examples.iter().map(|e| e.positive)), PRICE * weights.iter().sum::<f32>());
        let mut column_sums = vec![0.0; count];
        for ((example, own), row) in self.examples.iter().zip(&self.own).zip(table.chunks_exact_mut(stride)) {
            let (row, left_out) = (&mut row[..count], counts(own.iter().map(|own| self.examples[*own].positive)));
            add(row, &lengths);
            own.iter().for_each(|own| row[*own] = f32::MIN);
            exponentiate(row);
            own.iter().for_each(|own| row[*own] = 0.0);
            let others = [0, 1].map(|label| (sizes[label] - left_out[label]).max(1) as f32);
            let densities = [0, 1].map(|label| dot(row, &self.labels[label]) / others[label]);
            let (label, total) = (usize::from(example.positive), densities[0] + densities[1]);
            let (right, share) = (densities[label] / total, count as f32 / (2 * sizes[label]) as f32);
            loss -= share * (right + DOUBT).ln();
            let [no, yes] =
                [0, 1].map(|of| share * (f32::from(of == label) - right) / (others[of] * total * (right + DOUBT)));
            row.iter_mut().zip(&self.labels[1]).for_each(|(value, positive)| *value *= no + (yes - no) * positive);
            add(&mut column_sums, row);
        }

        // Each row sums to zero, so the term in `a²` is gone.
        let (mut mixed, mut slopes) = (Vec::new(), vec![PRICE; width]);
        self.by_feature.apply(&table, &starts(stride), Patch::dense(count), &mut mixed);
        for ((example, sum), mixed) in self.examples.iter().zip(column_sums).zip(mixed.chunks(self.by_feature.stride)) {
            let terms = example.values.iter().zip(mixed).map(|(value, mixed)| value * (sum * value - 2.0 * mixed));
            slopes.iter_mut().zip(terms).for_each(|(slope, term)| *slope += term);
        }
        (loss, slopes)
    }
}
