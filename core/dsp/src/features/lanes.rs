//! Frames side by side, in the widest vector instructions that the processor has.

use std::ops::{Add, Div, Mul, Sub};

use pulp::{Arch, Simd, WithSimd};
use wide::f32x4;

/// The frames that are analysed together.
pub(super) const FRAMES: usize = 16;

/// One value from each frame.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Row(pub [f32; FRAMES]);

/// Makes each of `frames` a column of `rows`, whose number must be a multiple of four.
pub(super) fn to_rows<const N: usize>(frames: &[[f32; N]], rows: &mut [Row; N]) {
    for (group, frames) in frames.as_chunks::<4>().0.iter().enumerate().take(FRAMES / 4) {
        for (index, rows) in rows.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            let block = f32x4::transpose(frames.each_ref().map(|frame| frame.as_chunks().0[index].into()));
            rows.iter_mut().zip(block).for_each(|(row, four)| row.0.as_chunks_mut().0[group] = four.to_array());
        }
    }
}

/// Copies the `group`th four columns of `rows`, whose number must be a multiple of four.
pub(super) fn from_rows<const N: usize>(rows: &[Row; N], group: usize, mut frames: [&mut [f32; N]; 4]) {
    for (index, rows) in rows.as_chunks::<4>().0.iter().enumerate() {
        let block = f32x4::transpose(rows.each_ref().map(|row| row.0.as_chunks().0[group].into()));
        frames.iter_mut().zip(block).for_each(|(frame, four)| frame.as_chunks_mut().0[index] = four.to_array());
    }
}

/// Work that is done alike on every frame. All that it calls must be inlined, or it loses the wide instructions.
pub(super) trait Kernel: Sized {
    fn run<S: Simd>(&mut self, columns: Columns<S>);

    /// Runs on the first `frames` columns, and on those that share a vector with them.
    fn run_on(self, frames: usize) {
        Arch::new().dispatch(Dispatch(self, frames));
    }
}

struct Dispatch<K>(K, usize);

impl<K: Kernel> WithSimd for Dispatch<K> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        for vector in 0..self.1.min(FRAMES).div_ceil(S::F32_LANES) {
            self.0.run(Columns { simd, vector });
        }
    }
}

/// The columns that one vector holds.
#[derive(Clone, Copy)]
pub(super) struct Columns<S> {
    simd: S,
    vector: usize,
}

impl<S: Simd> Columns<S> {
    #[inline(always)]
    pub fn load(self, row: &Row) -> Lanes<S> {
        Lanes(S::as_simd_f32s(&row.0).0[self.vector], self.simd)
    }

    #[inline(always)]
    pub fn store(self, row: &mut Row, lanes: Lanes<S>) {
        S::as_mut_simd_f32s(&mut row.0).0[self.vector] = lanes.0;
    }

    #[inline(always)]
    pub fn splat(self, value: f32) -> Lanes<S> {
        Lanes(self.simd.splat_f32s(value), self.simd)
    }
}

/// One value from each frame of some [`Columns`].
#[derive(Clone, Copy)]
pub(super) struct Lanes<S: Simd>(S::f32s, S);

macro_rules! operators {
    ($($operator:ident $method:ident $instruction:ident),*) => {$(
        impl<S: Simd> $operator for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.1.$instruction(self.0, other.0), self.1)
            }
        }

        impl<S: Simd> $operator<f32> for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                Self(self.1.$instruction(self.0, self.1.splat_f32s(other)), self.1)
            }
        }
    )*};
}
operators!(Add add add_f32s, Sub sub sub_f32s, Mul mul mul_f32s, Div div div_f32s);

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self(self.1.max_f32s(self.0, other.0), self.1)
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self(self.1.min_f32s(self.0, other.0), self.1)
    }

    #[inline(always)]
    pub fn at_least(self, least: f32) -> Self {
        Self(self.1.max_f32s(self.0, self.1.splat_f32s(least)), self.1)
    }

    /// 1 where it is above zero, and 0 elsewhere.
    #[inline(always)]
    pub fn is_positive(self) -> Self {
        let (simd, zero) = (self.1, self.1.splat_f32s(0.0));
        Self(simd.select_f32s(simd.greater_than_f32s(self.0, zero), simd.splat_f32s(1.0), zero), simd)
    }

    /// [`decibels`](super::decibels), of each lane.
    #[inline(always)]
    pub fn decibels(self) -> Self {
        const FRACTION_BITS: u32 = 23;
        const LEAST: u32 = std::f32::consts::FRAC_1_SQRT_2.to_bits();
        // Whole numbers that are added to the bits of this float are added to its value.
        const WHOLE: f32 = (1 << FRACTION_BITS) as f32;
        let simd = self.1;
        // A power is `2^exponent * mantissa`, with the mantissa within a factor of √2 of 1.
        let bits = simd.transmute_u32s_f32s(self.at_least(1e-10).0);
        let bits = simd.add_u32s(bits, simd.splat_u32s(1f32.to_bits() - LEAST));
        let exponent = simd.wrapping_dyn_shr_u32s(bits, simd.splat_u32s(FRACTION_BITS));
        let exponent = simd.add_u32s(exponent, simd.splat_u32s(WHOLE.to_bits()));
        let exponent = Self(simd.transmute_f32s_u32s(exponent), simd) - (WHOLE + 127.0);
        let mantissa = simd.and_u32s(bits, simd.splat_u32s((1 << FRACTION_BITS) - 1));
        let mantissa = Self(simd.transmute_f32s_u32s(simd.add_u32s(mantissa, simd.splat_u32s(LEAST))), simd);
        // The logarithm is `2 atanh(x)`, whose series is exact to a float after four terms.
        let x = (mantissa - 1.0) / (mantissa + 1.0);
        let square = x * x;
        let logarithm = x * (((square * (2.0 / 7.0) + 0.4) * square + 2.0 / 3.0) * square + 2.0);
        (logarithm + exponent * std::f32::consts::LN_2) * (10.0 * std::f32::consts::LOG10_E)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Decibels<'a>(&'a mut Row);

    impl Kernel for Decibels<'_> {
        #[inline(always)]
        fn run<S: Simd>(&mut self, columns: Columns<S>) {
            let levels = columns.load(self.0).decibels();
            columns.store(self.0, levels);
        }
    }

    #[test]
    fn decibels_are_the_plain_ones_with_and_without_vectors() {
        for first in -300..200 {
            let powers = Row(std::array::from_fn(|lane| 1.11f32.powi(first) * (1.0 + lane as f32 / 16.0)));
            for arch in [Arch::new(), Arch::Scalar] {
                let mut row = powers;
                arch.dispatch(Dispatch(Decibels(&mut row), FRAMES));
                for (level, power) in row.0.into_iter().zip(powers.0) {
                    assert!((level - super::super::decibels(power)).abs() < 3e-5, "{power}: {level}");
                }
            }
        }
    }
}
