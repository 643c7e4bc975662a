//! The high-pass filter that takes a constant offset out of the audio.

use crate::vectorized;

/// A corner at 13 Hz.
const POLE: f32 = 0.995;
const PIECE: usize = 640;
/// Each output is made of the one this far before it, so that so many can be worked out side by side.
const LAG: usize = 16;

/// `y[n] = x[n] - x[n-1] + POLE * y[n-1]`.
#[derive(Debug, Clone)]
pub struct OffsetFilter {
    /// Absent at the start of a stream.
    last_input: Option<f32>,
    last_output: f32,
    /// Room for two stages of the work, each after [`LAG`] zeros.
    stages: Box<[[f32; LAG + PIECE]; 2]>,
}

impl Default for OffsetFilter {
    fn default() -> Self {
        Self { last_input: None, last_output: 0.0, stages: Box::new([[0.0; _]; _]) }
    }
}

impl OffsetFilter {
    /// Filters the next samples in place. Their number must be a multiple of sixteen.
    #[inline(never)]
    pub fn apply(&mut self, samples: &mut [f32]) {
        vectorized(
            #[inline(always)]
            || {
                for piece in samples.chunks_mut(PIECE) {
                    self.apply_to_piece(piece);
                }
            },
        );
    }

    #[inline(always)]
    fn apply_to_piece(&mut self, piece: &mut [f32]) {
        let [differences, sums] = &mut *self.stages;
        // In digital silence the filter would decay into subnormal numbers, which are slow.
        let carried = if self.last_output.abs() < 1e-12 { 0.0 } else { POLE * self.last_output };
        differences[LAG] = piece[0] - self.last_input.unwrap_or(piece[0]) + carried;
        for ((slot, sample), before) in differences[LAG + 1..].iter_mut().zip(&piece[1..]).zip(&*piece) {
            *slot = sample - before;
        }
        self.last_input = piece.last().copied();
        sum_of_four(differences, 1, &mut sums[LAG..]);
        sum_of_four(sums, 4, piece);
        // Carried in registers, since reading back what was just stored would wait for it.
        let (decay, mut before) = (POLE.powi(LAG as i32), [0.0; LAG]);
        for outputs in piece.as_chunks_mut::<LAG>().0 {
            before = std::array::from_fn(|lane| outputs[lane] + decay * before[lane]);
            *outputs = before;
        }
        self.last_output = piece[piece.len() - 1];
    }
}

/// Adds to each value after the first [`LAG`] the three that lie multiples of `step` before it, each decayed by its age.
#[inline(always)]
fn sum_of_four(values: &[f32; LAG + PIECE], step: usize, sums: &mut [f32]) {
    let decay = POLE.powi(step as i32);
    for (sum, at) in sums.iter_mut().zip(LAG..LAG + PIECE) {
        *sum =
            values[at] + decay * (values[at - step] + decay * (values[at - 2 * step] + decay * values[at - 3 * step]));
    }
}
