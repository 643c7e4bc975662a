//! The gradients of the custom operations. Only training needs them.

use candle_core::{Device, Result, Tensor};
use heedful_dsp::product::{Patch, Weights, gradient};
use heedful_dsp::slices::{add, zero_unless_positive};

use super::{Convolution, Kernel, Patches, SCRATCH, dot, inverse_rms, with_values};

/// Outputs whose slopes are carried back together: few enough to stay in the first cache.
const ROWS_AT_ONCE: usize = 20;

impl Kernel {
    /// The kernel's transpose, with biases of zero.
    fn transposed(&self) -> Result<&Weights> {
        if let Some(weights) = self.transposed.get() {
            return Ok(weights);
        }
        let rows = self.matrix.dim(0)? - 1;
        let matrix = self.matrix.detach().narrow(0, 0, rows)?.t()?.pad_with_zeros(0, 0, 1)?;
        let weights = with_values(&matrix, |values| Weights::new(values, rows))?;
        Ok(self.transposed.get_or_init(|| weights))
    }
}

pub(super) fn convolution(
    Convolution { geometry, kernel }: &Convolution,
    input: &Tensor,
    output: &Tensor,
    gradient: &Tensor,
) -> Result<(Option<Tensor>, Option<Tensor>)> {
    let (dims, channels) = (input.dims4()?, kernel.matrix.dim(1)?);
    let mut slopes = with_values(gradient, <[f32]>::to_vec)?;
    if geometry.relu {
        with_values(output, |output| zero_unless_positive(&mut slopes, output))?;
    }
    SCRATCH.with_borrow_mut(|(patches, sums)| {
        let (patch, ..) = with_values(input, |input| geometry.lay_out(input, dims, patches))??;
        let Patches { padded, starts } = patches;
        let of_weights = gradient::of_weights(padded, starts, patch, &slopes, channels);
        let of_weights = Some(Tensor::from_vec(of_weights, kernel.matrix.shape(), &Device::Cpu)?);
        if !input.track_op() {
            return Ok((None, of_weights));
        }

        let (transposed, rows) = (kernel.transposed()?, std::array::from_fn::<_, ROWS_AT_ONCE, _>(|n| n * channels));
        padded.fill(0.0);
        for (starts, slopes) in starts.chunks(ROWS_AT_ONCE).zip(slopes.chunks(ROWS_AT_ONCE * channels)) {
            transposed.apply(slopes, &rows[..starts.len()], Patch::dense(channels), sums);
            for (start, sums) in starts.iter().zip(sums.chunks_exact(transposed.stride)) {
                for (tap, run) in sums.chunks_exact(patch.run).take(patch.runs).enumerate() {
                    add(&mut padded[start + tap * patch.step..], run);
                }
            }
        }
        let mut of_input = Vec::with_capacity(input.elem_count());
        geometry.frame_places(dims).for_each(|place| of_input.extend_from_slice(&padded[place..][..dims.2 * dims.3]));
        Ok((Some(Tensor::from_vec(of_input, input.shape(), &Device::Cpu)?), of_weights))
    })
}

/// With `y = x / rms(x)`: `dx = (dy - y * mean(dy * y)) / rms(x)`.
pub(super) fn rms_norm(input: &Tensor, output: &Tensor, gradient: &Tensor) -> Result<Tensor> {
    let channels = input.dims4()?.3;
    let scales: Vec<f32> = with_values(input, |input| input.chunks_exact(channels).map(inverse_rms).collect())?;
    let mut gradient = with_values(gradient, <[f32]>::to_vec)?;
    with_values(output, |output| {
        for ((slopes, normed), scale) in
            gradient.chunks_exact_mut(channels).zip(output.chunks_exact(channels)).zip(scales)
        {
            let along = dot(slopes, normed) / channels as f32;
            slopes.iter_mut().zip(normed).for_each(|(slope, value)| *slope = (*slope - value * along) * scale);
        }
    })?;
    Tensor::from_vec(gradient, input.shape(), &Device::Cpu)
}
