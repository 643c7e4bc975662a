//! Loops over every sample or channel, written so that the compiler vectorizes them.

use pulp::Arch;
use wide::f32x8;

use crate::features::dot;

#[inline(always)]
fn finite(sample: f32) -> f32 {
    if sample.abs() < f32::INFINITY { sample } else { 0.0 }
}

/// Copies samples, held within `limit`. NaN and infinite ones become silence.
#[inline(never)]
pub fn copy_limited(target: &mut [f32], samples: &[f32], limit: f32) {
    Arch::new().dispatch(
        #[inline(always)]
        || {
            for (slot, sample) in target.iter_mut().zip(samples) {
                let sample = finite(*sample);
                *slot = if sample.abs() > limit { limit.copysign(sample) } else { sample };
            }
        },
    );
}

/// The lowest sample, the highest, and how many reach `full_scale`. NaN and infinite ones count as silence.
#[inline(never)]
pub fn extremes(samples: &[f32], full_scale: f32) -> (f32, f32, usize) {
    // As integers in the floats' own order, because the compiler vectorizes the least and greatest of those alone.
    let ordered = |bits: i32| bits ^ ((bits >> 31) & i32::MAX);
    let (low, high, clipped) = Arch::new().dispatch(
        #[inline(always)]
        || {
            samples.iter().fold((i32::MAX, i32::MIN, 0), |(low, high, clipped), sample| {
                let sample = finite(*sample);
                let rank = ordered(sample.to_bits().cast_signed());
                (low.min(rank), high.max(rank), clipped + u32::from(sample.abs() >= full_scale))
            })
        },
    );
    let [low, high] = [low, high].map(|rank| f32::from_bits(ordered(rank).cast_unsigned()));
    (low, high, clipped as usize)
}

/// Turns 16-bit little-endian samples into floats, with full scale at 1.
#[inline(never)]
pub fn from_i16_le(target: &mut [f32], samples: &[[u8; 2]]) {
    target.iter_mut().zip(samples).for_each(|(slot, bytes)| *slot = f32::from(i16::from_le_bytes(*bytes)) / 32_768.0);
}

/// The mean square, without any offset.
#[inline(never)]
pub fn variance(samples: &[f32]) -> f32 {
    // Against the first sample, or a large offset would drown a faint sound in rounding.
    let shifted: Vec<f32> = samples.iter().map(|sample| sample - samples[0]).collect();
    let (whole, rest) = shifted.as_chunks::<8>();
    let sum =
        whole.iter().map(|values| f32x8::from_array(*values)).sum::<f32x8>().reduce_add() + rest.iter().sum::<f32>();
    let mean = sum / samples.len() as f32;
    dot(&shifted, &shifted) / samples.len() as f32 - mean * mean
}

/// Takes `sums` in rows of `stride`, and adds their values above zero to `target` in rows of `width`.
#[inline(never)]
pub fn add_rectified(target: &mut [f32], width: usize, sums: &[f32], stride: usize) {
    for (target, sums) in target.chunks_exact_mut(width).zip(sums.chunks(stride)) {
        target.iter_mut().zip(sums).for_each(|(value, sum)| *value += if *sum > 0.0 { *sum } else { 0.0 });
    }
}

/// Cuts `values` to `length`, or fills them up with zeros.
#[inline(never)]
pub fn resize(values: &mut Vec<f32>, length: usize) {
    values.truncate(length);
    values.extend(std::iter::repeat_n(0.0, length - values.len()));
}

/// `ln(sum(exp(value)))` of each run of `length` values.
#[inline(never)]
pub fn log_sum_exps(values: &[f32], length: usize) -> Vec<f32> {
    let (mut sums, mut terms) = (Vec::with_capacity(values.len() / length), Vec::with_capacity(length));
    // Eight runs side by side; the last stands in for any that are lacking.
    for runs in values.chunks(8 * length) {
        let count = runs.len() / length;
        let starts: [usize; 8] = std::array::from_fn(|run| run.min(count - 1) * length);
        terms.clear();
        terms.extend((0..length).map(|index| f32x8::from_array(std::array::from_fn(|run| runs[starts[run] + index]))));
        let largest = terms.iter().fold(terms[0], |largest, term| largest.fast_max(*term));
        let sum: f32x8 = terms.iter().map(|term| (*term - largest).fast_max((-20.0).into()).exp()).sum();
        sums.extend_from_slice(&(largest + sum.ln()).to_array()[..count]);
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn broken_samples_count_as_silence_in_vectors_and_beyond_them() {
        let samples = [0.5, f32::NAN, 3.0, 0.25, f32::NEG_INFINITY, 0.5, 0.5, 0.5, -1.0, f32::INFINITY];
        let mut limited = [9.0; 10];
        copy_limited(&mut limited, &samples, 2.0);
        assert_eq!(limited, [0.5, 0.0, 2.0, 0.25, 0.0, 0.5, 0.5, 0.5, -1.0, 0.0]);
        assert_eq!((extremes(&samples, 0.99), extremes(&samples[..8], 0.99)), ((-1.0, 3.0, 2), (0.0, 3.0, 1)));
        assert_eq!(variance(&[100.0, 102.0].repeat(5)), 1.0);
    }
}
