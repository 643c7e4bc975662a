//! The gradient of [`Weights::apply`](super::Weights::apply) with respect to its weights. Only training needs it.

use pulp::{Arch, Simd, WithSimd};

use super::{Patch, Weights};

/// Rows of slopes that are taken at once: few enough to stay in the first cache.
const ROWS_AT_ONCE: usize = 64;

/// The slopes of a matrix of so many columns, biases last, from `slopes`: a row for the patch at each of `starts`.
pub fn of_weights(input: &[f32], starts: &[usize], patch: Patch, slopes: &[f32], columns: usize) -> Vec<f32> {
    let kernel_rows = patch.run * patch.runs;
    let (slopes, mut sums) = (Weights::new(slopes, columns), Weights::zeros(kernel_rows + 1, columns));
    let (stride, sums) = (slopes.stride, &mut sums.values[sums.start..]);
    for (starts, slopes) in starts.chunks(ROWS_AT_ONCE).zip(slopes.values[slopes.start..].chunks(ROWS_AT_ONCE * stride))
    {
        Arch::new().dispatch(Outer { input, starts, patch, slopes, stride, sums });
    }
    let mut matrix = Vec::with_capacity((kernel_rows + 1) * columns);
    sums.chunks(stride).take(kernel_rows + 1).for_each(|row| matrix.extend_from_slice(&row[..columns]));
    matrix
}

/// Adds the outer product of each patch and its row of slopes to `sums`.
struct Outer<'a> {
    input: &'a [f32],
    starts: &'a [usize],
    patch: Patch,
    slopes: &'a [f32],
    stride: usize,
    sums: &'a mut [f32],
}

impl WithSimd for Outer<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let (Patch { run, runs, step, .. }, vectors) = (self.patch, self.stride / S::F32_LANES);
        let wide = S::REGISTER_COUNT >= 32;
        for tap in 0..runs {
            let mut first = 0;
            while first < run {
                let (offset, row, mut column) = (tap * step + first, tap * run + first, 0);
                let rows = [if wide { 8 } else { 4 }, 4, 1].into_iter().find(|rows| first + rows <= run).unwrap_or(1);
                while column < vectors {
                    column += match (rows, vectors - column) {
                        (8, 3 | 5..) => self.tile::<S, 8, 3>(simd, offset, row, column),
                        (8, 2..) => self.tile::<S, 8, 2>(simd, offset, row, column),
                        (8, _) => self.tile::<S, 8, 1>(simd, offset, row, column),
                        (4, 2..) => self.tile::<S, 4, 2>(simd, offset, row, column),
                        (4, _) => self.tile::<S, 4, 1>(simd, offset, row, column),
                        _ => self.tile::<S, 1, 1>(simd, offset, row, column),
                    };
                }
                first += rows;
            }
        }
        let biases = &mut self.sums[run * runs * self.stride..];
        for slopes in self.slopes.chunks_exact(self.stride).take(self.starts.len()) {
            biases.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
        }
    }
}

impl Outer<'_> {
    /// Adds to `ROWS` rows by `VECTORS` vectors of the sums, and returns `VECTORS`.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "constant indices keep the sums in registers")]
    fn tile<S: Simd, const ROWS: usize, const VECTORS: usize>(
        &mut self,
        simd: S,
        offset: usize,
        row: usize,
        column: usize,
    ) -> usize {
        let (stride, output) = (self.stride / S::F32_LANES, S::as_mut_simd_f32s(self.sums).0);
        let mut sums = [[simd.splat_f32s(0.0); VECTORS]; ROWS];
        for index in 0..ROWS {
            sums[index].copy_from_slice(&output[(row + index) * stride + column..][..VECTORS]);
        }
        for (start, slopes) in self.starts.iter().zip(S::as_simd_f32s(self.slopes).0.chunks_exact(stride)) {
            let (inputs, slopes) = (&self.input[start + offset..][..ROWS], &slopes[column..column + VECTORS]);
            for index in 0..ROWS {
                let value = simd.splat_f32s(inputs[index]);
                for vector in 0..VECTORS {
                    sums[index][vector] = simd.mul_add_e_f32s(value, slopes[vector], sums[index][vector]);
                }
            }
        }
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
    fn every_shape_of_tile_gives_the_plain_sum() {
        let patch = Patch { run: 13, runs: 2, step: 17, empty_runs: 0 };
        let input: Vec<f32> = (0..400).map(|n| (n as f32 * 0.7).sin()).collect();
        let starts: Vec<usize> = (0..70).map(|row| 5 * row).collect();
        for columns in [1, 32, 48, 96] {
            let slopes: Vec<f32> = (0..70 * columns).map(|n| (n as f32 * 1.3).cos()).collect();
            let found = of_weights(&input, &starts, patch, &slopes, columns);
            assert_eq!(found.len(), 27 * columns);
            for (index, found) in found.iter().enumerate() {
                let (k, column) = (index / columns, index % columns);
                let value = |row: usize| if k == 26 { 1.0 } else { input[5 * row + k / 13 * 17 + k % 13] };
                let expected: f32 = (0..70).map(|row| value(row) * slopes[row * columns + column]).sum();
                assert!((found - expected).abs() < 1e-3, "{columns} columns, weight {index}");
            }
        }
    }
}
