//! The high-pass filter that takes a constant offset out of the audio.

use wide::f32x4;

/// A corner at 13 Hz.
const POLE: f32 = 0.995;

/// `y[n] = x[n] - x[n-1] + POLE * y[n-1]`.
#[derive(Debug, Clone, Default)]
pub struct OffsetFilter {
    /// Absent at the start of a stream.
    last_input: Option<f32>,
    last_output: f32,
}

impl OffsetFilter {
    /// Filters the next samples in place, four at a time. Their number must be a multiple of four.
    #[inline(never)]
    pub fn apply(&mut self, samples: &mut [f32]) {
        let Some(first) = samples.first() else { return };
        let response =
            |first: i32| f32x4::from_array([0, 1, 2, 3].map(|n| if n < first { 0.0 } else { POLE.powi(n - first) }));
        let (of_last, of_new) = (response(-1), [0, 1, 2, 3].map(response));
        let (mut previous, mut filtered) = (self.last_input.unwrap_or(*first), self.last_output);
        for piece in samples.chunks_mut(640) {
            // In digital silence the filter would decay into subnormal numbers, which are slow.
            if filtered.abs() < 1e-12 {
                filtered = 0.0;
            }
            for four in piece.as_chunks_mut().0 {
                let [a, b, c, d] = *four;
                let new =
                    (of_new[0] * (a - previous) + of_new[1] * (b - a)) + (of_new[2] * (c - b) + of_new[3] * (d - c));
                *four = (new + of_last * filtered).to_array();
                (previous, filtered) = (d, four[3]);
            }
        }
        (self.last_input, self.last_output) = (Some(previous), filtered);
    }
}
