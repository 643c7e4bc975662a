//! AdamW, or Muon for the layers' kernels, with a running average of the weights, and the checkpoint from which it resumes.
//!
//! Candle's own AdamW keeps its moments private, so a run could not be resumed exactly with it.

use std::collections::HashMap;
use std::f32::consts::PI;
use std::path::Path;

use candle_core::{Device, Tensor};
use heedful::features::dot;

use super::crops::Place;
use super::orthogonal::orthogonalize;
use super::{Recipe, TrainError};
use crate::output::{Content, Output};

const WARM_UP_STEPS: f32 = 100.0;
const BETAS: [f32; 2] = [0.9, 0.99];
/// A batch's gradient is never longer than this.
const MAX_GRADIENT: f32 = 2.0;

/// All the weights end to end, and what is known of each.
pub(super) struct Optimizer {
    pub step: usize,
    pub weights: Vec<f32>,
    /// The weights that the model gets: their mean over the last steps, which carries over to new sound better.
    pub average: Vec<f32>,
    /// Where other sound has lately been taken for protest.
    pub hard: Vec<Place>,
    mean: Vec<f32>,
    mean_square: Vec<f32>,
}

impl Optimizer {
    pub fn new(weights: Vec<f32>) -> Self {
        let zeros = vec![0.0; weights.len()];
        Self { step: 0, average: weights.clone(), weights, hard: Vec::new(), mean: zeros.clone(), mean_square: zeros }
    }

    /// Takes one step. `layers` are the shapes of the layers' matrices, which come first.
    pub fn update(&mut self, gradient: &[f32], layers: &[(usize, usize)], recipe: &Recipe) {
        self.step += 1;
        let step = self.step as f32;
        let clip = (MAX_GRADIENT / dot(gradient, gradient).sqrt()).min(1.0);
        let [first, second] = BETAS.map(|beta| 1.0 - beta.powf(step));
        let adam = |((mean, mean_square), slope): ((&mut f32, &mut f32), &f32)| {
            // The tiny terms keep a dead unit's moments from becoming subnormal, which is slow.
            *mean = BETAS[0] * *mean + (1.0 - BETAS[0]) * slope * clip + 1e-20;
            *mean_square = BETAS[1] * *mean_square + (1.0 - BETAS[1]) * (slope * clip).powi(2) + 1e-20;
            *mean / first / ((*mean_square / second).sqrt() + 1e-8)
        };
        let mut changes: Vec<f32> = self.mean.iter_mut().zip(&mut self.mean_square).zip(gradient).map(adam).collect();

        let mut start = 0;
        for &(rows, columns) in layers.iter().filter(|_| recipe.muon) {
            let kernel = start..start + (rows - 1) * columns;
            // Scaled to the usual size of Adam's change, so that one learning rate serves both.
            let scale = 0.2 * (rows.max(columns) as f32).sqrt();
            let direction = orthogonalize(&self.mean[kernel.clone()], columns);
            changes[kernel].iter_mut().zip(direction).for_each(|(change, value)| *change = scale * value);
            start += rows * columns;
        }

        let cosine = 0.51 + 0.49 * (PI * step / recipe.steps as f32).cos();
        let rate = recipe.learning_rate * (step / WARM_UP_STEPS).min(1.0) * cosine;
        let kept = recipe.weight_averaging.min(step / (step + 9.0));
        for (weight, change) in self.weights.iter_mut().zip(changes) {
            *weight -= rate * (change + recipe.weight_decay * *weight);
        }
        let mut rest = &mut self.weights[..];
        for (&(rows, columns), layer) in layers.iter().zip(&recipe.layers).filter(|_| recipe.anti_alias) {
            let matrix = rest.split_off_mut(..rows * columns).unwrap_or_default();
            if layer.stride == 2 && layer.dilation == 1 {
                anti_alias(&mut matrix[..(rows - 1) * columns], layer.frames);
            }
        }
        for (average, weight) in self.average.iter_mut().zip(&self.weights) {
            *average = kept * *average + (1.0 - kept) * weight;
        }
    }

    /// Saves the state of the run that `fingerprint` names.
    pub fn save(&self, path: &Path, fingerprint: &str) -> Result<(), TrainError> {
        let state = [&self.weights[..], &self.average, &self.mean, &self.mean_square].concat();
        let tensors = [
            (fingerprint, Tensor::from_vec(state, (4, self.weights.len()), &Device::Cpu)?),
            ("step_and_hard", Tensor::new([&[self.step as u32], self.hard.as_flattened()].concat(), &Device::Cpu)?),
        ];
        let bytes = safetensors::serialize(tensors, None).map_err(candle_core::Error::from)?;
        Ok(Output::new(path, Content::Model, true)?.write(bytes)?)
    }

    /// The state that was saved at `path`, if there is such a file.
    pub fn resume(path: &Path, fingerprint: &str) -> Result<Option<Self>, TrainError> {
        if !path.exists() {
            return Ok(None);
        }
        let read = |tensors: HashMap<String, Tensor>| {
            let [weights, average, mean, mean_square] = tensors.get(fingerprint)?.to_vec2().ok()?.try_into().ok()?;
            let numbers = tensors.get("step_and_hard")?.to_vec1::<u32>().ok()?;
            let (step, hard) = numbers.split_first()?;
            Some(Self { step: *step as usize, weights, average, hard: hard.as_chunks().0.into(), mean, mean_square })
        };
        let state = candle_core::safetensors::load(path, &Device::Cpu).ok().and_then(read);
        state.map(Some).ok_or_else(|| TrainError::ForeignCheckpoint(path.into()))
    }
}

/// Gives a kernel's even and odd frames the same total weight. A layer that skips every other frame would otherwise hear
/// a sound differently when it comes one frame later.
fn anti_alias(kernel: &mut [f32], frames: usize) {
    let (length, sign) = (kernel.len() / frames, |frame: usize| if frame.is_multiple_of(2) { 1.0 } else { -1.0 });
    for index in 0..length {
        let excess = (0..frames).map(|frame| sign(frame) * kernel[frame * length + index]).sum::<f32>() / frames as f32;
        (0..frames).for_each(|frame| kernel[frame * length + index] -= sign(frame) * excess);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_anti_aliased_kernel_ignores_what_alternates_and_keeps_the_rest() {
        let mut kernel = [4.0, 1.0, 0.0, 2.0, 2.0, 1.0];
        super::anti_alias(&mut kernel, 3);
        assert_eq!(kernel, [2.0, 1.0, 2.0, 2.0, 0.0, 1.0]);
    }
}
