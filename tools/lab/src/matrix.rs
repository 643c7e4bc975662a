//! The little linear algebra that ridge regression needs.

pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

pub(crate) fn add(sums: &mut [f64], values: &[f64], factor: f64) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// Gauss-Jordan elimination in place. The matrix is positive definite, so it needs no pivoting.
pub(crate) fn invert(mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for index in 0..matrix.len() {
        let mut row = std::mem::take(&mut matrix[index]);
        let pivot = std::mem::replace(&mut row[index], 1.0);
        row.iter_mut().for_each(|value| *value /= pivot);
        for other in matrix.iter_mut().filter(|other| !other.is_empty()) {
            let factor = std::mem::take(&mut other[index]);
            add(other, &row, -factor);
        }
        matrix[index] = row;
    }
    matrix
}
