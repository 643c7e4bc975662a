//! Makes a matrix's singular values all about 1, which is what the Muon optimizer does to each layer's update.

use heedful::features::dot;
use heedful_dsp::product::{Patch, Weights, gradient};

/// Of the Newton-Schulz iteration `X = X(a + bA + cA^2)`, with `A = X'X`. They are tuned to be quick, not exact.
const COEFFICIENTS: [f32; 3] = [3.4445, -4.7750, 2.0315];
const ITERATIONS: usize = 5;

/// `values` are the matrix, row by row.
pub(super) fn orthogonalize(values: &[f32], columns: usize) -> Vec<f32> {
    let [a, b, c] = COEFFICIENTS;
    let norm = dot(values, values).sqrt() + 1e-12;
    let mut x: Vec<f32> = values.iter().map(|value| value / norm).collect();
    let (starts, row): (Vec<usize>, _) =
        ((0..values.len().max(columns * columns)).step_by(columns).collect(), Patch::dense(columns));
    // `X'X`, and below it a row that is not needed.
    let gram = |x: &[f32], rows: usize| gradient::of_weights(x, &starts[..rows], row, x, columns);
    let mut product = Vec::new();
    for _ in 0..ITERATIONS {
        let once = gram(&x, x.len() / columns);
        let mut factor = gram(&once[..columns * columns], columns);
        factor.iter_mut().zip(once).for_each(|(twice, once)| *twice = b * once + c * *twice);
        factor[columns * columns..].fill(0.0);
        factor.iter_mut().step_by(columns + 1).take(columns).for_each(|diagonal| *diagonal += a);
        let factor = Weights::new(&factor, columns);
        factor.apply(&x, &starts[..x.len() / columns], row, &mut product);
        x.chunks_mut(columns)
            .zip(product.chunks(factor.stride))
            .for_each(|(x, new)| x.copy_from_slice(&new[..columns]));
    }
    x
}

#[cfg(test)]
mod tests {
    #[test]
    fn unequal_directions_come_out_about_equal() {
        let result = super::orthogonalize(&[30.0, 0.0, 0.0, -0.5, 0.0, 0.0], 2);
        assert!((0.65..1.25).contains(&result[0]) && (-1.25..-0.65).contains(&result[3]), "{result:?}");
        assert_eq!([result[1], result[2], result[4], result[5]], [0.0; 4]);
    }
}
