//! The network's layers, which are data, so that a model file can describe any stack of them.

use serde::{Deserialize, Serialize};

use super::ModelError;
use super::ops::Geometry;
use crate::episode::STEP_FRAMES;
use crate::features::VIEWS;

const MAX_LAYERS: usize = 32;
/// The most that any size of a layer may be.
pub(crate) const MAX_EXTENT: usize = 512;
/// The most values that a layer may keep or gather for one step.
const MAX_LAYER_VALUES: usize = 1 << 20;

/// One convolution with a ReLU, and what follows it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Layer {
    /// Output channels.
    pub channels: usize,
    /// The kernel's extent in time.
    pub frames: usize,
    /// The distance between the kernel's frames.
    pub dilation: usize,
    /// Input frames for each output frame.
    pub stride: usize,
    /// The kernel's extent in frequency; 0 spans all bands and leaves one.
    pub bands: usize,
    /// Input bands for each output band.
    pub band_stride: usize,
    /// Keep the largest of this many neighbouring bands.
    pub band_pool: usize,
    /// Add the layer's input to its output.
    pub residual: bool,
    /// Scale the output to a root mean square of 1.
    pub normalize: bool,
}

impl Default for Layer {
    fn default() -> Self {
        Self {
            channels: 64,
            frames: 1,
            dilation: 1,
            stride: 1,
            bands: 0,
            band_stride: 1,
            band_pool: 1,
            residual: false,
            normalize: false,
        }
    }
}

/// A layer, fitted to the size of its input.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stage {
    pub layer: Layer,
    /// Its time padding is the number of past frames that the layer needs.
    pub geometry: Geometry,
    pub channels_in: usize,
}

/// The stages for an input of so many bands, and the width of the embedding that they end in.
pub(super) fn plan(layers: &[Layer], bands: usize) -> Result<(Vec<Stage>, usize), ModelError> {
    if layers.len() > MAX_LAYERS {
        return Err(ModelError::Invalid(format!("it has {} layers; the limit is {MAX_LAYERS}", layers.len())));
    }
    let (mut bands_in, mut channels_in, mut frames_per_output) = (bands, VIEWS, 1);
    let mut stages = Vec::new();
    for (index, &layer) in layers.iter().enumerate() {
        let require = |holds: bool, rule: &str| match holds {
            true => Ok(()),
            false => Err(ModelError::Invalid(format!("layer {}: {rule}", index + 1))),
        };
        let Layer { channels, frames, dilation, stride, band_stride, band_pool, .. } = layer;
        let (bands, band_padding) = if layer.bands == 0 { (bands_in, 0) } else { (layer.bands, layer.bands / 2) };
        let sizes = [channels, frames, dilation, stride, bands, band_stride, band_pool];
        require(sizes.iter().all(|size| (1..=MAX_EXTENT).contains(size)), "every size must be from 1 to 512")?;
        require(layer.bands == 0 || layer.bands % 2 == 1, "bands must be odd, or 0 for all")?;
        let span = (frames - 1) * dilation + 1;
        require(span >= stride, "the stride skips frames")?;
        let gathered = span.max(frames * bands).saturating_mul(bands_in * channels_in);
        require(gathered <= MAX_LAYER_VALUES, "it spans more than 2^20 values")?;
        let bands_out = (bands_in + 2 * band_padding - bands) / band_stride + 1;
        require(bands_out % band_pool == 0, "band_pool must divide the number of bands")?;
        let bands_out = bands_out / band_pool;
        let keeps_shape = (stride, bands_out, channels) == (1, bands_in, channels_in);
        require(keeps_shape || !layer.residual, "a residual layer must keep its input's shape")?;
        frames_per_output *= stride;
        require(frames_per_output <= STEP_FRAMES, "the strides multiply to more than 4")?;

        let time_padding = span - stride;
        let geometry =
            Geometry { frames, dilation, stride, time_padding, bands, band_stride, band_padding, relu: true };
        stages.push(Stage { layer, geometry, channels_in });
        (bands_in, channels_in) = (bands_out, channels);
    }
    if (frames_per_output, bands_in) != (STEP_FRAMES, 1) {
        return Err(ModelError::Invalid("the strides must multiply to 4, and the layers end in one band".into()));
    }
    Ok((stages, channels_in))
}
