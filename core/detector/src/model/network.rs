//! The causal CNN, for training and for streams alike.
//!
//! An output depends only on the present and the past. So a stream is run block by block, with a [`History`] of the few
//! frames that each layer needs again, and gives the result of running it whole.

use std::sync::Arc;

use candle_core::{D, Device, Result, Tensor};

use super::ModelError;
use super::layer::{Layer, Stage, plan};
use super::ops::{Geometry, Kernel, rms_norm, with_values};
use crate::episode::{LOGIT_LIMIT, STEP_FRAMES};
use crate::features::Resolution;
use crate::sound::{ClassWeights, ProtestKind, SoundClass};

/// The layers and their weights. Clones share them.
#[derive(Debug, Clone)]
pub struct Network {
    resolution: Resolution,
    stages: Vec<Stage>,
    /// One for each layer, then the one that makes the outputs of the embedding.
    kernels: Vec<Arc<Kernel>>,
}

/// Each layer's latest input. A new one stands for zeros.
#[derive(Debug, Clone, Default)]
pub struct History(Vec<Option<Tensor>>);

impl History {
    /// Forgets all input.
    pub fn reset(&mut self) {
        self.0.clear();
    }
}

/// What the network gives for each 40 ms step.
#[derive(Debug)]
pub struct Output {
    /// The last hidden layer, `[batch, steps, 1, width]`.
    pub embeddings: Tensor,
    /// `[batch, steps, 1, outputs]`: one for protest, then one for each [`SoundClass`] if there are classes.
    pub outputs: Tensor,
}

/// The log-odds of protest, within [`LOGIT_LIMIT`], from a step's first output.
pub fn protest_logit(output: f32) -> f32 {
    LOGIT_LIMIT * (output / LOGIT_LIMIT).tanh()
}

/// The log-odds of protest and the classes' probabilities, from all of a step's outputs.
///
/// With classes, the log-odds are the mean of the first output's and of those of the three kinds of protest together.
pub fn read_outputs(outputs: &[f32]) -> (f32, ClassWeights) {
    let (direct, classes) = (protest_logit(outputs[0]), ClassWeights::softmax(&outputs[1..]));
    if outputs.len() == 1 {
        return (direct, classes);
    }
    let (protest, other) = classes.0.split_at(ProtestKind::ALL.len());
    let by_class = (protest.iter().sum::<f32>() / other.iter().sum::<f32>()).ln().clamp(-LOGIT_LIMIT, LOGIT_LIMIT);
    ((direct + by_class) / 2.0, classes)
}

impl Network {
    /// The rows and columns of the matrices that [`Network::new`] needs. Each one's last row is its biases.
    pub fn weight_shapes(
        layers: &[Layer],
        resolution: Resolution,
        classes: bool,
    ) -> std::result::Result<Vec<(usize, usize)>, ModelError> {
        let (stages, width) = plan(layers, resolution.bands())?;
        let shape = |stage: &Stage| {
            (stage.geometry.frames * stage.geometry.bands * stage.channels_in + 1, stage.layer.channels)
        };
        Ok(stages.iter().map(shape).chain([(width + 1, 1 + usize::from(classes) * SoundClass::ALL.len())]).collect())
    }

    /// A network of `layers`, if they fit together and `weights` fit them.
    pub fn new(
        layers: &[Layer],
        resolution: Resolution,
        weights: Vec<Tensor>,
    ) -> std::result::Result<Self, ModelError> {
        let actual: Vec<_> = weights.iter().map(|matrix| matrix.dims2().unwrap_or_default()).collect();
        let expected = Self::weight_shapes(layers, resolution, actual.last().is_some_and(|(_, outputs)| *outputs > 1))?;
        if actual != expected {
            return Err(ModelError::Invalid(format!("the layers need weights of {expected:?}, not {actual:?}")));
        }
        let kernels = weights.into_iter().map(Kernel::new).collect::<Result<_>>()?;
        Ok(Self { resolution, stages: plan(layers, resolution.bands())?.0, kernels })
    }

    /// The layers, first to last.
    pub fn layers(&self) -> Vec<Layer> {
        self.stages.iter().map(|stage| stage.layer).collect()
    }

    /// That of its input.
    pub fn resolution(&self) -> Resolution {
        self.resolution
    }

    /// The length of an embedding.
    pub fn width(&self) -> usize {
        self.stages.last().map_or(0, |stage| stage.layer.channels)
    }

    /// The number of outputs for each step.
    pub fn outputs(&self) -> usize {
        self.kernels[self.stages.len()].columns()
    }

    /// Whether it names classes of sound.
    pub fn has_classes(&self) -> bool {
        self.outputs() > 1
    }

    /// How many earlier steps an output depends on.
    pub fn context_steps(&self) -> usize {
        let reach = |frames: usize, stage: &Stage| frames * stage.geometry.stride + stage.geometry.time_padding;
        self.stages.iter().rev().fold(0, reach).div_ceil(STEP_FRAMES)
    }

    /// Each matrix's values and its number of columns, in the order of [`Network::weight_shapes`].
    pub fn weights(&self) -> impl Iterator<Item = (Vec<f32>, usize)> {
        self.kernels.iter().map(|kernel| (kernel.values(), kernel.columns()))
    }

    /// The log-odds of protest for each of some embeddings, end to end.
    pub fn logits(&self, embeddings: &[f32]) -> Result<Vec<f32>> {
        let mut logits = Vec::new();
        // A few at a time, because the thread keeps the largest buffer that a convolution has needed.
        for embeddings in embeddings.chunks(32 * self.width()) {
            let embeddings = Tensor::from_slice(embeddings, (1, (), 1, self.width()), &Device::Cpu)?;
            let outputs = self.kernels[self.stages.len()].convolve(&embeddings, Geometry::DENSE)?;
            with_values(&outputs, |rows| logits.extend(rows.chunks(self.outputs()).map(|row| read_outputs(row).0)))?;
        }
        Ok(logits)
    }

    /// The classes' probabilities for one embedding. It allocates nothing.
    pub fn classes(&self, embedding: &[f32]) -> ClassWeights {
        let outputs = &mut [0.0; SoundClass::ALL.len()][..self.outputs() - 1];
        self.kernels[self.stages.len()].add_product(embedding, 1, outputs);
        ClassWeights::softmax(outputs)
    }

    /// Runs whole steps of views, `[batch, frames, bands, 4]`, that follow `history`, and brings that up to date. Each
    /// layer's output passes through `after_layer`, with the layer's index, which is where training applies dropout.
    pub fn forward(
        &self,
        views: &Tensor,
        history: &mut History,
        mut after_layer: impl FnMut(usize, Tensor) -> Result<Tensor>,
    ) -> Result<Output> {
        history.0.resize(self.stages.len(), None);
        let mut hidden = views.clone();
        for (index, ((stage, kernel), past)) in self.stages.iter().zip(&self.kernels).zip(&mut history.0).enumerate() {
            let Stage { layer, mut geometry, .. } = *stage;
            let (mut input, needed) = (hidden.clone(), geometry.time_padding);
            if let Some(past) = past.as_ref().filter(|_| needed > 0) {
                let (frames, kept) = (past.dim(1)?, past.dim(1)?.min(needed));
                input = Tensor::cat(&[&past.narrow(1, frames - kept, kept)?, &hidden], 1)?;
                geometry.time_padding -= kept;
            }
            let mut output = kernel.convolve(&input, geometry)?;
            *past = Some(input);
            if layer.band_pool > 1 {
                // Not `max_pool2d`, whose gradient is wrong.
                let ((batch, frames, bands, channels), pool) = (output.dims4()?, layer.band_pool);
                output = output.reshape((batch, frames, bands / pool, pool, channels))?.max(D::Minus2)?;
            }
            if layer.residual {
                output = (output + hidden)?;
            }
            hidden = after_layer(index, if layer.normalize { rms_norm(&output)? } else { output })?;
        }
        Ok(Output { outputs: self.kernels[self.stages.len()].convolve(&hidden, Geometry::DENSE)?, embeddings: hidden })
    }
}
