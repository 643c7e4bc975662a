//! The network's two hot kernels, as Candle custom operations.
//!
//! Candle's own convolution and matrix product look up thread counts and wake a thread pool on every call, which costs
//! more than the arithmetic of a block. These run on the calling thread, and allocate only their result.
//!
//! Tensors are contiguous `f32`, shaped `[batch, time, band, channel]`.

#[cfg(feature = "gradients")]
mod gradients;

use std::cell::RefCell;
use std::sync::Arc;

use candle_core::{CpuStorage, CustomOp1, CustomOp2, Layout, Result, Shape, Storage, Tensor, bail};
use heedful_dsp::product::{Patch, Weights};
use heedful_dsp::slices::{resize, rows_at_least, scale_rows};

use crate::features::dot;

/// Where a convolution over time and bands reads.
#[derive(Debug, Clone, Copy)]
pub(super) struct Geometry {
    pub frames: usize,
    pub dilation: usize,
    pub stride: usize,
    /// Frames of zeros imagined before the input.
    pub time_padding: usize,
    pub bands: usize,
    pub band_stride: usize,
    /// Bands of zeros imagined on each side of the input.
    pub band_padding: usize,
    pub relu: bool,
}

/// A layer's weights: `[frames * bands * input channels + 1, output channels]`, with the biases as the last row.
#[derive(Debug)]
pub(super) struct Kernel {
    /// Unless it is being fitted, this has only the shape, and the values are kept once.
    matrix: Tensor,
    laid_out: Weights,
    #[cfg(feature = "gradients")]
    transposed: std::sync::OnceLock<Weights>,
}

/// A convolution of its first argument. The second is the kernel's matrix, through which gradients reach it.
pub(super) struct Convolution {
    geometry: Geometry,
    kernel: Arc<Kernel>,
}

/// An input with its padding, and where each output's patch lies in it.
#[derive(Default)]
struct Patches {
    padded: Vec<f32>,
    starts: Vec<usize>,
}

thread_local! {
    /// Reused by every convolution on a thread: the patches, and the product's rows.
    static SCRATCH: RefCell<(Patches, Vec<f32>)> = RefCell::default();
}

impl Kernel {
    pub fn new(matrix: Tensor) -> Result<Arc<Self>> {
        let columns = matrix.dims2()?.1;
        Ok(Arc::new(Self {
            laid_out: with_values(&matrix, |values| Weights::new(values, columns))?,
            matrix: if matrix.track_op() {
                matrix
            } else {
                Tensor::new(0f32, matrix.device())?.broadcast_as(matrix.shape())?
            },
            #[cfg(feature = "gradients")]
            transposed: std::sync::OnceLock::new(),
        }))
    }

    pub fn columns(&self) -> usize {
        self.matrix.dims()[1]
    }

    /// The matrix, row by row.
    pub fn values(&self) -> Vec<f32> {
        self.laid_out.rows().flat_map(|row| &row[..self.columns()]).copied().collect()
    }

    /// Adds to `sums` the product of one row of `input` and the columns from `first` on, biases included.
    pub fn add_product(&self, input: &[f32], first: usize, sums: &mut [f32]) {
        for (value, row) in input.iter().chain([&1.0]).zip(self.laid_out.rows()) {
            sums.iter_mut().zip(&row[first..]).for_each(|(sum, weight)| *sum += value * weight);
        }
    }

    pub fn convolve(self: &Arc<Self>, input: &Tensor, geometry: Geometry) -> Result<Tensor> {
        let convolution = Convolution { geometry, kernel: Arc::clone(self) };
        match self.matrix.track_op() {
            true => input.apply_op2(&self.matrix, convolution),
            false => input.apply_op2_no_bwd(&self.matrix, &convolution),
        }
    }
}

impl Geometry {
    /// One position times the weights: a dense layer.
    pub const DENSE: Self = Self {
        frames: 1,
        dilation: 1,
        stride: 1,
        time_padding: 0,
        bands: 1,
        band_stride: 1,
        band_padding: 0,
        relu: false,
    };

    /// Where each frame of an input starts among the padded values.
    fn frame_places(&self, (batch, frames, bands, channels): Dims) -> impl Iterator<Item = usize> {
        let (frame, before) = ((bands + 2 * self.band_padding) * channels, self.time_padding);
        let margin = self.band_padding * channels;
        (0..batch * frames).map(move |index| (index + (index / frames + 1) * before) * frame + margin)
    }

    /// Fills `patches`. Returns the shape of a patch, and the output's frames and bands.
    fn lay_out(&self, input: &[f32], dims: Dims, patches: &mut Patches) -> Result<(Patch, usize, usize)> {
        let (batch, frames, bands, channels) = dims;
        let (all_frames, all_bands) = (frames + self.time_padding, bands + 2 * self.band_padding);
        let spare_frames = all_frames.checked_sub((self.frames - 1) * self.dilation + 1);
        let (Some(spare_frames), Some(spare_bands)) = (spare_frames, all_bands.checked_sub(self.bands)) else {
            bail!("{self:?} does not fit input {dims:?}")
        };
        let (frames_out, bands_out) = (spare_frames / self.stride + 1, spare_bands / self.band_stride + 1);
        let frame = all_bands * channels;

        patches.padded.clear();
        for (place, values) in self.frame_places(dims).zip(input.chunks_exact(bands * channels)) {
            resize(&mut patches.padded, place);
            patches.padded.extend_from_slice(values);
        }
        resize(&mut patches.padded, batch * all_frames * frame);
        patches.starts.clear();
        for row in 0..batch * frames_out {
            let first = (row / frames_out * all_frames + row % frames_out * self.stride) * frame;
            patches.starts.extend((0..bands_out).map(|band| first + band * self.band_stride * channels));
        }
        let empty_runs = self.time_padding.saturating_sub((frames_out - 1) * self.stride).div_ceil(self.dilation);
        let patch = Patch { run: self.bands * channels, runs: self.frames, step: self.dilation * frame, empty_runs };
        Ok((patch, frames_out, bands_out))
    }
}

type Dims = (usize, usize, usize, usize);

impl CustomOp2 for Convolution {
    fn name(&self) -> &'static str {
        "convolution"
    }

    fn cpu_fwd(&self, s1: &CpuStorage, l1: &Layout, _: &CpuStorage, l2: &Layout) -> Result<(CpuStorage, Shape)> {
        let (dims, (rows, channels), weights) = (l1.shape().dims4()?, l2.shape().dims2()?, &self.kernel.laid_out);
        SCRATCH.with_borrow_mut(|(patches, sums)| {
            let (patch, frames, bands) = self.geometry.lay_out(values(s1, l1)?, dims, patches)?;
            if rows != patch.run * patch.runs + 1 {
                bail!("{:?} with {rows} rows of weights does not fit input {dims:?}", self.geometry)
            }
            weights.apply(&patches.padded, &patches.starts, patch, sums);
            let least = if self.geometry.relu { 0.0 } else { f32::NEG_INFINITY };
            let output = rows_at_least(sums, weights.stride, channels, least);
            Ok((CpuStorage::F32(output), (dims.0, frames, bands, channels).into()))
        })
    }

    #[cfg(feature = "gradients")]
    fn bwd(
        &self,
        input: &Tensor,
        _: &Tensor,
        output: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        gradients::convolution(self, input, output, gradient)
    }
}

/// Scales each position's channels to a root mean square of 1, so that no input, however odd, gives huge scores.
pub(super) fn rms_norm(input: &Tensor) -> Result<Tensor> {
    if input.track_op() { input.apply_op1(RmsNorm) } else { input.apply_op1_no_bwd(&RmsNorm) }
}

struct RmsNorm;

fn inverse_rms(channels: &[f32]) -> f32 {
    (dot(channels, channels) / channels.len() as f32 + 1e-5).sqrt().recip()
}

impl CustomOp1 for RmsNorm {
    fn name(&self) -> &'static str {
        "rms-norm"
    }

    fn cpu_fwd(&self, storage: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        let mut output = values(storage, layout)?.to_vec();
        scale_rows(&mut output, layout.shape().dims4()?.3, inverse_rms);
        Ok((CpuStorage::F32(output), layout.shape().clone()))
    }

    #[cfg(feature = "gradients")]
    fn bwd(&self, input: &Tensor, output: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        gradients::rms_norm(input, output, gradient).map(Some)
    }
}

fn values<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    let Some((start, end)) = layout.contiguous_offsets() else { bail!("the tensor is not contiguous") };
    Ok(&storage.as_slice()?[start..end])
}

/// Lends `read` a tensor's values, without copying them if they are contiguous.
pub fn with_values<T>(tensor: &Tensor, read: impl FnOnce(&[f32]) -> T) -> Result<T> {
    let tensor = tensor.contiguous()?;
    let (storage, layout) = tensor.storage_and_layout();
    let Storage::Cpu(storage) = &*storage else { bail!("the tensor is not on the CPU") };
    Ok(read(values(storage, layout)?))
}
