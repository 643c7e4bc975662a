//! The intervals that the report and the heads-up rest on.

use std::ops::RangeInclusive;

/// The value that a standard normal variable exceeds with probability `tail`, which is at most a half.
///
/// Abramowitz and Stegun, formula 26.2.23. It is off by less than 0.0005.
pub(crate) fn normal_quantile(tail: f64) -> f64 {
    let t = (-2.0 * tail.ln()).sqrt();
    t - (2.515_517 + t * (0.802_853 + t * 0.010_328)) / (1.0 + t * (1.432_788 + t * (0.189_269 + t * 0.001_308)))
}

/// The same for Student's t, from three terms of its expansion in the degrees of freedom (their formula 26.7.5).
pub(crate) fn t_quantile(tail: f64, freedom: f64) -> f64 {
    let z = normal_quantile(tail);
    let terms = [
        (z.powi(3) + z) / 4.0,
        (5.0 * z.powi(5) + 16.0 * z.powi(3) + 3.0 * z) / 96.0,
        (3.0 * z.powi(7) + 19.0 * z.powi(5) + 17.0 * z.powi(3) - 15.0 * z) / 384.0,
    ];
    z + terms.iter().rev().fold(0.0, |sum, term| (sum + term) / freedom)
}

/// Wilson's interval for a `share` seen in `trials`, which need not be a whole number.
pub(crate) fn wilson(share: f64, trials: f64, quantile: f64) -> RangeInclusive<f64> {
    let weight = quantile * quantile / trials;
    let reach = (weight * share * (1.0 - share) + weight * weight / 4.0).sqrt();
    let end = |reach: f64| ((share + weight / 2.0 + reach) / (1.0 + weight)).clamp(0.0, 1.0);
    end(-reach)..=if share < 1.0 { end(reach) } else { 1.0 }
}

/// How many times as much as chance a share varies between groups of (hits, trials), and at least 1.
pub(crate) fn design_effect(groups: &[(f64, f64)]) -> f64 {
    let (hits, trials) = groups.iter().fold((0.0, 0.0), |sum, group| (sum.0 + group.0, sum.1 + group.1));
    let (share, count) = (hits / trials, groups.len() as f64);
    let scatter: f64 = groups.iter().map(|(hits, trials)| (hits - trials * share).powi(2)).sum();
    // With one group, or no variation, this is not a number, which `max` passes over.
    let effect = scatter / (trials * share * (1.0 - share)) * count / (count - 1.0);
    if effect.is_finite() { effect.max(1.0) } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_and_intervals_agree_with_the_tables() {
        let near = |value: f64, expected: f64, within: f64| assert!((value - expected).abs() < within, "{value}");
        near(normal_quantile(0.025), 1.960, 0.001);
        near(normal_quantile(0.001), 3.090, 0.001);
        near(t_quantile(0.025, 10.0), 2.228, 0.003);
        near(t_quantile(0.005, 8.0), 3.355, 0.01);
        let interval = wilson(0.45, 20.0, 1.96);
        near(*interval.start(), 0.2582, 0.001);
        near(*interval.end(), 0.6579, 0.001);
    }

    #[test]
    fn design_effect_grows_when_the_hits_come_in_clumps() {
        assert_eq!(design_effect(&[(5.0, 10.0); 4]), 1.0);
        assert_eq!(design_effect(&[(3.0, 10.0)]), 1.0);
        assert!(design_effect(&[(10.0, 10.0), (0.0, 10.0), (10.0, 10.0), (0.0, 10.0)]) > 10.0);
    }
}
