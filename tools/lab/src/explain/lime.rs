//! LIME (Ribeiro, Singh and Guestrin, 2016): a weighted linear fit to a model's answers on altered copies of one input.

use rand::RngExt;

use crate::matrix::{add, dot, invert};
use crate::seeded;

/// Each copy lacks a share of the regions from this range. With many more gone, little of the sound would be left.
const HIDDEN_SHARES: std::ops::Range<f64> = 0.1..0.5;
/// The width of the kernel over a copy's cosine distance from the original.
const KERNEL_WIDTH: f64 = 0.25;
const RIDGE: f64 = 1.0;

/// For each copy, which regions it keeps.
pub(super) fn masks(regions: usize, samples: usize, seed: u64) -> Vec<Vec<bool>> {
    let mask = |index: usize| {
        let mut rng = seeded(seed, "mask", index as u64);
        let hidden = rng.random_range(HIDDEN_SHARES);
        (0..regions).map(|_| !rng.random_bool(hidden)).collect()
    };
    (0..samples).map(mask).collect()
}

pub(super) struct Line {
    /// Each region's weight and its standard error.
    pub weights: Vec<(f32, f32)>,
    /// The leave-one-out R².
    pub fit: f32,
}

/// Ridge regression of `values` on `masks`, in which copies nearer to the original count for more.
pub(super) fn fit(masks: &[Vec<bool>], values: &[f32]) -> Line {
    let regions = masks[0].len();
    let closeness = |mask: &Vec<bool>| {
        let distance = 1.0 - (mask.iter().filter(|kept| **kept).count() as f64 / regions as f64).sqrt();
        (-0.5 * (distance / KERNEL_WIDTH).powi(2)).exp()
    };
    let kernel: Vec<f64> = masks.iter().map(closeness).collect();
    let mean = kernel.iter().zip(values).map(|(k, y)| k * f64::from(*y)).sum::<f64>() / kernel.iter().sum::<f64>();
    // Each copy's inputs end in a 1, for the intercept.
    let inputs = |mask: &[bool]| mask.iter().map(|kept| f64::from(*kept)).chain([1.0]).collect::<Vec<f64>>();
    let copies: Vec<(Vec<f64>, f64, f64)> =
        masks.iter().zip(values).zip(kernel).map(|((mask, y), k)| (inputs(mask), f64::from(*y) - mean, k)).collect();

    let (mut gram, mut moments) = (vec![vec![0.0; regions + 1]; regions + 1], vec![0.0; regions + 1]);
    for (x, y, k) in &copies {
        gram.iter_mut().zip(x).for_each(|(row, xi)| add(row, x, k * xi));
        add(&mut moments, x, k * y);
    }
    gram.iter_mut().take(regions).enumerate().for_each(|(index, row)| row[index] += RIDGE);
    let inverse = invert(gram);
    let solve = |right: &[f64]| inverse.iter().map(|row| dot(row, right)).collect::<Vec<f64>>();
    let weights = solve(&moments);

    // The jackknife: leaving a copy out moves the weights by its influence times its own left-out error.
    let (mut unexplained, mut total, mut variances) = (0.0, 0.0, vec![0.0; regions + 1]);
    for (x, y, k) in &copies {
        let influence = solve(x);
        let error = (y - dot(&weights, x)) / (1.0 - k * dot(&influence, x));
        (unexplained, total) = (unexplained + k * error * error, total + k * y * y);
        variances.iter_mut().zip(influence).for_each(|(sum, influence)| *sum += (k * influence * error).powi(2));
    }
    Line {
        weights: weights.iter().zip(variances).take(regions).map(|(w, v)| (*w as f32, v.sqrt() as f32)).collect(),
        fit: if total > 1e-9 { (1.0 - unexplained / total) as f32 } else { 0.0 },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn linear_model_is_recovered() {
        let masks = masks(20, 600, 1);
        let values: Vec<f32> = masks.iter().map(|m| 5.0 + 2.0 * f32::from(m[3]) - f32::from(m[11])).collect();
        let line = fit(&masks, &values);
        for (index, (weight, _)) in line.weights.iter().enumerate() {
            let planted = [(3, 2.0), (11, -1.0)].iter().find(|(at, _)| *at == index).map_or(0.0, |(_, w)| *w);
            assert!((weight - planted).abs() < 0.03, "{index}: {weight}");
        }
        assert!(line.fit > 0.99);
    }

    #[test]
    fn noise_has_no_fit_and_errors_as_large_as_its_weights() {
        let (masks, mut rng) = (masks(96, 600, 1), seeded(1, "test", 0));
        let line = fit(&masks, &masks.iter().map(|_| rng.random()).collect::<Vec<f32>>());
        let spread = (line.weights.iter().map(|(weight, error)| (weight / error).powi(2)).sum::<f32>() / 96.0).sqrt();
        assert!(line.fit < 0.0 && (0.75..1.15).contains(&spread), "{} {spread}", line.fit);
    }
}
