//! Multiple-instance logistic regression. A clip or an incident is found if any of its moments is, so each such *bag* of
//! moments is judged by its highest one.

use std::f32::consts::PI;

use heedful::episode::sigmoid;
use rayon::prelude::*;

const ITERATIONS: usize = 1_500;
const LEARNING_RATE: f32 = 0.2;
/// Draws the weights toward zero, as would a prior with a deviation of about 1.
const RIDGE: f32 = 0.5;
/// The chance that a bag is labelled protest and holds none that can be heard. Such a bag must not pull the weights.
const INAUDIBLE: f32 = 0.03;

/// The last of a moment's `N` inputs is 1.
pub(super) struct Bag<const N: usize> {
    pub protest: bool,
    pub weight: f32,
    pub moments: Vec<[f32; N]>,
}

/// The weights, by Adam on all the bags at once. Those of the inputs `against` are never positive, and the others never
/// negative, but for the last: so few bags would otherwise give a weight that makes no sense.
pub(super) fn fit<const N: usize>(bags: &[&Bag<N>], against: &[usize]) -> [f32; N] {
    let (mut weights, mut mean, mut mean_square) = ([0.0; N], [0.0; N], [0.0; N]);
    weights[0] = 1.0;
    for iteration in 1..=ITERATIONS {
        let slopes: Vec<_> = bags.par_iter().filter_map(|bag| bag.slope(&weights)).collect();
        let rate = LEARNING_RATE * (0.5 + 0.5 * (PI * iteration as f32 / ITERATIONS as f32).cos());
        for (index, weight) in weights.iter_mut().enumerate() {
            let prior = if index + 1 < N { RIDGE * *weight } else { 0.0 };
            let slope = prior + slopes.iter().map(|(slope, inputs)| slope * inputs[index]).sum::<f32>();
            mean[index] += 0.1 * (slope - mean[index]);
            mean_square[index] += (slope * slope - mean_square[index]) / iteration.min(30) as f32;
            *weight -= rate * mean[index] / (mean_square[index].sqrt() + 1e-6);
            if index + 1 < N {
                *weight = if against.contains(&index) { weight.min(0.0) } else { weight.max(0.0) };
            }
        }
    }
    weights
}

impl<const N: usize> Bag<N> {
    /// The slope of its loss at its highest moment, and that moment's inputs.
    fn slope(&self, weights: &[f32; N]) -> Option<(f32, &[f32; N])> {
        let sum = |inputs: &[f32; N]| inputs.iter().zip(weights).map(|(input, weight)| input * weight).sum::<f32>();
        let logits = self.moments.iter().map(|inputs| (sum(inputs), inputs));
        let (logit, inputs) = logits.max_by(|a, b| a.0.total_cmp(&b.0))?;
        let probability = sigmoid(logit);
        let audible = (1.0 - INAUDIBLE) * probability / (INAUDIBLE + (1.0 - INAUDIBLE) * probability);
        Some((self.weight * if self.protest { audible * (probability - 1.0) } else { probability }, inputs))
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn planted_weights_are_recovered_from_the_highest_moment_of_each_bag() {
        let mut rng = crate::seeded(1, "test", 0);
        let mut bag = |_| {
            let mut moment = |_| [rng.random_range(-2.0..2.0), rng.random_range(-2.0..2.0), 1.0];
            let moments: Vec<[f32; 3]> = (0..3).map(&mut moment).collect();
            let highest = moments.iter().map(|[a, b, _]| 2.0 * a - b - 1.5).fold(f32::MIN, f32::max);
            Bag {
                protest: rng.random::<f32>() < INAUDIBLE + (1.0 - INAUDIBLE) * sigmoid(highest),
                weight: 1.0,
                moments,
            }
        };
        let bags: Vec<Bag<3>> = (0..3_000).map(&mut bag).collect();
        let weights = fit(&bags.iter().collect::<Vec<_>>(), &[1]);
        assert_eq!(fit(&bags.iter().collect::<Vec<_>>(), &[])[1], 0.0);
        assert!(
            weights.iter().zip([2.0, -1.0, -1.5]).all(|(found, planted)| (found - planted).abs() < 0.3),
            "{weights:?}"
        );
    }
}
