//! Loops over every sample or channel, written so that the compiler vectorizes them.

use wide::f32x8;

use crate::vectorized;

#[inline(always)]
fn finite(sample: f32) -> f32 {
    if sample.abs() < f32::INFINITY { sample } else { 0.0 }
}

/// Whether none is NaN or infinite.
#[inline(never)]
pub fn all_finite(values: &[f32]) -> bool {
    values.iter().fold(true, |all, value| all & value.is_finite())
}

/// Copies samples, held within `limit`. NaN and infinite ones become silence.
#[inline(never)]
pub fn copy_limited(target: &mut [f32], samples: &[f32], limit: f32) {
    vectorized(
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
    let (low, high, clipped) = vectorized(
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

/// Whether `pattern` occurs in `samples`. It is fast if the pattern's first value is rare there.
#[inline(never)]
pub fn contains(samples: &[f32], pattern: &[f32]) -> bool {
    const STRIDE: usize = 64;
    let (Some(&first), Some(last_start)) = (pattern.first(), samples.len().checked_sub(pattern.len())) else {
        return pattern.is_empty();
    };
    vectorized(
        #[inline(always)]
        || {
            for (index, starts) in samples[..=last_start].chunks(STRIDE).enumerate() {
                if starts.iter().fold(false, |any, sample| any | (*sample == first))
                    && (0..starts.len())
                        .any(|at| starts[at] == first && samples[index * STRIDE + at..].starts_with(pattern))
                {
                    return true;
                }
            }
            false
        },
    )
}

/// The mean square of the samples less their mean. There must be at least eight.
#[inline(never)]
pub fn variance(samples: &[f32]) -> f32 {
    // From the first sample, so that an offset costs no precision.
    let eights = samples.as_chunks::<8>().0;
    let shifted = eights.iter().map(|eight| f32x8::from_array(*eight) - samples[0]);
    let sums = shifted.fold([f32x8::ZERO; 2], |[sum, squares], eight| [sum + eight, squares + eight * eight]);
    let [mean, square] = sums.map(|sum| sum.reduce_add() / (8 * eights.len()) as f32);
    square - mean * mean
}

/// The mean square of each sample less the one `lag` before it.
#[inline(never)]
pub fn difference_power(samples: &[f32], lag: usize) -> f32 {
    let (later, earlier) = (samples[lag..].as_chunks::<8>().0, samples.as_chunks::<8>().0);
    let differences = later.iter().zip(earlier).map(|(a, b)| f32x8::from_array(*a) - f32x8::from_array(*b));
    differences.map(|difference| difference * difference).sum::<f32x8>().reduce_add() / (8 * later.len()) as f32
}

/// Turns 16-bit little-endian samples into floats, with full scale at 1.
#[inline(never)]
pub fn from_i16_le(target: &mut [f32], samples: &[[u8; 2]]) {
    target.iter_mut().zip(samples).for_each(|(slot, bytes)| *slot = f32::from(i16::from_le_bytes(*bytes)) / 32_768.0);
}

/// The first `width` values of each row of `stride`, raised to `least` where they are below it.
#[inline(never)]
pub fn rows_at_least(values: &[f32], stride: usize, width: usize, least: f32) -> Vec<f32> {
    let mut rows = vec![0.0; values.len() / stride * width];
    vectorized(
        #[inline(always)]
        || raise_rows(&mut rows, values, stride, width, least),
    );
    rows
}

#[inline(always)]
fn raise_rows(rows: &mut [f32], values: &[f32], stride: usize, width: usize, least: f32) {
    // Rows without padding are one long row, which fills the vectors better.
    let (stride, width) = if stride == width { (values.len().max(1), rows.len().max(1)) } else { (stride, width) };
    for (row, values) in rows.chunks_exact_mut(width).zip(values.chunks_exact(stride)) {
        row.iter_mut().zip(values).for_each(|(slot, value)| *slot = if *value < least { least } else { *value });
    }
}

/// Multiplies each row of `width` by the `factor` of that row.
#[inline(never)]
pub fn scale_rows(values: &mut [f32], width: usize, factor: fn(&[f32]) -> f32) {
    for row in values.chunks_exact_mut(width) {
        let factor = factor(row);
        row.iter_mut().for_each(|value| *value *= factor);
    }
}

/// Adds `values` to `sums`, as far as both reach.
#[inline(never)]
pub fn add(sums: &mut [f32], values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

/// Adds `values` times `factor` to `sums`, as far as both reach.
#[inline(never)]
pub fn add_scaled(sums: &mut [f32], values: &[f32], factor: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// Carries `slopes` back through a rectifier that gave `outputs`.
#[cfg(feature = "gradients")]
#[inline(never)]
pub fn zero_unless_positive(slopes: &mut [f32], outputs: &[f32]) {
    slopes.iter_mut().zip(outputs).for_each(|(slope, value)| *slope = if *value > 0.0 { *slope } else { 0.0 });
}

/// Where the `width` values with the highest mean start, and that mean. There must be that many.
pub fn highest_window(values: &[f32], width: usize) -> (usize, f32) {
    let means = values.windows(width).map(|window| window.iter().sum::<f32>() / width as f32);
    means.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).expect("there are that many values")
}

/// Cuts `values` to `length`, or fills them up with zeros.
#[inline(never)]
pub fn resize(values: &mut Vec<f32>, length: usize) {
    values.truncate(length);
    values.extend(std::iter::repeat_n(0.0, length - values.len()));
}

/// `exp(value - largest)`, eight at a time, and the largest value. Lanes beyond the values hold next to nothing.
fn exponentials(values: &[f32]) -> (impl Iterator<Item = f32x8>, f32) {
    let (whole, rest) = values.as_chunks::<8>();
    let last = (!rest.is_empty()).then(|| std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(f32::MIN)));
    let vectors = move || whole.iter().copied().chain(last).map(f32x8::from_array);
    let lanes = vectors().fold(f32x8::splat(f32::MIN), f32x8::fast_max).to_array();
    let largest = lanes.into_iter().fold(f32::MIN, f32::max);
    (vectors().map(move |terms| exp_below(terms, largest)), largest)
}

#[inline(always)]
fn exp_below(values: f32x8, largest: f32) -> f32x8 {
    (values - largest).fast_max((-30.0).into()).exp()
}

/// `ln(sum(exp(value)))`.
#[inline(never)]
pub fn log_sum_exp(values: &[f32]) -> f32 {
    let (terms, largest) = exponentials(values);
    largest + terms.sum::<f32x8>().reduce_add().ln()
}

/// Makes each value `exp(value - largest)`, but no less than `exp(-30)`.
#[inline(never)]
pub fn exponentiate(values: &mut [f32]) {
    let largest = exponentials(values).1;
    let power = |eight: [f32; 8]| exp_below(eight.into(), largest).to_array();
    let (whole, rest) = values.as_chunks_mut::<8>();
    whole.iter_mut().for_each(|eight| *eight = power(*eight));
    let last = power(std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(largest)));
    rest.copy_from_slice(&last[..rest.len()]);
}

/// Each value's share of `sum(exp(value))`.
#[inline(never)]
pub fn softmax(values: &[f32; 16]) -> [f32; 16] {
    let mut shares = [0.0; 16];
    shares.as_chunks_mut().0.iter_mut().zip(exponentials(values).0).for_each(|(slot, terms)| *slot = terms.to_array());
    let factor = shares.iter().sum::<f32>().recip();
    shares.map(|share| share * factor)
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
    }

    #[test]
    fn sums_of_exponentials_hold_for_any_length_and_size() {
        for length in [1, 2, 8, 11] {
            assert!((log_sum_exp(&vec![-900.0; length]) + 900.0 - (length as f32).ln()).abs() < 1e-3, "{length}");
        }
        let shares = softmax(&std::array::from_fn(|index| if index == 9 { 15f32.ln() + 200.0 } else { 200.0 }));
        assert!((shares[9] - 0.5).abs() < 1e-4 && (shares[0] - 1.0 / 30.0).abs() < 1e-4, "{shares:?}");
    }
}
