//! The matrix product of both models, in the widest vector instructions that the processor has.
//!
//! A call has from two to a few hundred rows. A general product would spend longer on gathering and packing them than on the
//! arithmetic, so this one reads its input where it lies, and its weights are laid out once.

#[cfg(feature = "gradients")]
pub mod gradient;

use pulp::{Arch, Simd, WithSimd};

/// The values in a cache line, and in the widest vector.
const LINE: usize = 16;

/// A layer's weights, with its biases as the last row. Each row starts on a cache line.
#[derive(Debug)]
pub struct Weights {
    values: Vec<f32>,
    start: usize,
    /// The length of a row, here and in the output. Columns beyond the real ones are zero.
    pub stride: usize,
}

/// Where one row of input lies.
#[derive(Debug, Clone, Copy)]
pub struct Patch {
    /// The values in a run.
    pub run: usize,
    /// The number of runs.
    pub runs: usize,
    /// From the start of one run to that of the next.
    pub step: usize,
    /// The first so many runs hold only zeros in every row, and are passed over.
    pub empty_runs: usize,
}

impl Patch {
    /// So many values in a row.
    pub fn dense(run: usize) -> Self {
        Self { run, runs: 1, step: 0, empty_runs: 0 }
    }
}

impl Weights {
    /// From a matrix of so many columns, row by row.
    pub fn new(matrix: &[f32], columns: usize) -> Self {
        let mut weights = Self::zeros(matrix.len() / columns, columns);
        let rows = weights.values[weights.start..].chunks_exact_mut(weights.stride);
        rows.zip(matrix.chunks_exact(columns)).for_each(|(row, source)| row[..columns].copy_from_slice(source));
        weights
    }

    fn zeros(rows: usize, columns: usize) -> Self {
        let stride = columns.next_multiple_of(LINE);
        let values = vec![0.0; rows * stride + LINE];
        Self { start: values.as_ptr().align_offset(LINE * size_of::<f32>()).min(LINE), values, stride }
    }

    /// Each row, with its padding.
    pub fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.values[self.start..][..self.values.len() - LINE].chunks_exact(self.stride)
    }

    /// Makes `output` one row for the patch at each of `starts` in `input`.
    pub fn apply(&self, input: &[f32], starts: &[usize], patch: Patch, output: &mut Vec<f32>) {
        crate::slices::resize(output, starts.len() * self.stride);
        Arch::new().dispatch(Product { weights: self, input, starts, patch, output });
    }
}

struct Product<'a> {
    weights: &'a Weights,
    input: &'a [f32],
    starts: &'a [usize],
    patch: Patch,
    output: &'a mut [f32],
}

impl WithSimd for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let mut row = 0;
        while row < self.starts.len() {
            row += match self.starts.len() - row {
                left if left % 5 == 0 => self.rows::<S, 5>(simd, row),
                left if left % 6 == 0 => self.rows::<S, 6>(simd, row),
                4.. => self.rows::<S, 4>(simd, row),
                2.. => self.rows::<S, 2>(simd, row),
                _ => self.rows::<S, 1>(simd, row),
            };
        }
    }
}

impl Product<'_> {
    /// Fills `ROWS` rows of the output, and returns `ROWS`. A tile is as wide as the registers allow: each vector of it
    /// needs one for each row's sum and one for the weights, and one more holds the input.
    #[inline(always)]
    fn rows<S: Simd, const ROWS: usize>(&mut self, simd: S, row: usize) -> usize {
        let (vectors, widest, mut column) =
            (self.weights.stride / S::F32_LANES, (S::REGISTER_COUNT - 1) / (ROWS + 1), 0);
        while column < vectors {
            column += match vectors - column {
                8.. if widest >= 8 => self.tile::<S, ROWS, 8>(simd, row, column),
                4.. if widest >= 4 => self.tile::<S, ROWS, 4>(simd, row, column),
                3.. if widest >= 3 => self.tile::<S, ROWS, 3>(simd, row, column),
                2.. => self.tile::<S, ROWS, 2>(simd, row, column),
                _ => self.tile::<S, ROWS, 1>(simd, row, column),
            };
        }
        ROWS
    }

    /// Fills `ROWS` rows by `VECTORS` vectors of the output, and returns `VECTORS`.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "constant indices keep the sums in registers")]
    fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(&mut self, simd: S, row: usize, column: usize) -> usize {
        let (Patch { run, runs, step, empty_runs }, stride) = (self.patch, self.weights.stride / S::F32_LANES);
        let weights = S::as_simd_f32s(&self.weights.values[self.weights.start..]).0;
        let biases: [S::f32s; VECTORS] = std::array::from_fn(|vector| weights[runs * run * stride + column + vector]);
        let mut sums = [biases; ROWS];
        for tap in empty_runs..runs {
            let mut inputs = [&self.input[..run]; ROWS];
            for index in 0..ROWS {
                inputs[index] = &self.input[self.starts[row + index] + tap * step..][..run];
            }
            for (k, weights) in (0..run).zip(weights[tap * run * stride..].chunks_exact(stride)) {
                let weights = &weights[column..column + VECTORS];
                for index in 0..ROWS {
                    let value = simd.splat_f32s(inputs[index][k]);
                    for vector in 0..VECTORS {
                        sums[index][vector] = simd.mul_add_e_f32s(value, weights[vector], sums[index][vector]);
                    }
                }
            }
        }
        let output = S::as_mut_simd_f32s(self.output).0;
        for index in 0..ROWS {
            output[(row + index) * stride + column..][..VECTORS].copy_from_slice(&sums[index]);
        }
        VECTORS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_of_tile_gives_the_plain_sum_with_and_without_vectors() {
        let patch = Patch { run: 7, runs: 3, step: 11, empty_runs: 0 };
        let input: Vec<f32> = (0..100).map(|n| (n as f32 * 0.7).sin()).collect();
        for (rows, columns) in
            [1, 2, 4, 5, 7, 14].into_iter().flat_map(|rows| [1, 32, 48, 80, 96, 128].map(|columns| (rows, columns)))
        {
            let matrix: Vec<f32> = (0..22 * columns).map(|n| (n as f32 * 1.3).cos()).collect();
            let (weights, starts) = (Weights::new(&matrix, columns), (0..rows).map(|row| 5 * row).collect::<Vec<_>>());
            let (mut fast, mut plain) = (Vec::new(), vec![0.0; rows * weights.stride]);
            weights.apply(&input, &starts, patch, &mut fast);
            Arch::Scalar.dispatch(Product {
                weights: &weights,
                input: &input,
                starts: &starts,
                patch,
                output: &mut plain,
            });
            for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
                let term = |k: usize| input[5 * row + k / 7 * 11 + k % 7] * matrix[k * columns + column];
                let expected = matrix[21 * columns + column] + (0..21).map(term).sum::<f32>();
                let at = row * weights.stride + column;
                assert!(
                    (fast[at] - expected).abs() < 1e-4 && (plain[at] - expected).abs() < 1e-4,
                    "{rows} by {columns}"
                );
            }
        }
    }
}
