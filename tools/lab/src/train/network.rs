//! Fits the CNN, in rounds: make fresh crops, learn from them, save a checkpoint.
//!
//! Every random choice is seeded by its place in the run, and gradients are summed in a fixed order. So the result
//! depends neither on the number of cores nor on where the run was interrupted.

use std::path::Path;

use candle_core::{Device, Result as CandleResult, Tensor, Var};
use heedful::detector::SPOT_CHECK_STEPS;
use heedful::features::{FrontEnd, NetworkInput, VIEWS};
use heedful::model::{History, Network, with_values};
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use super::crops::{Crop, CropMaker};
use super::loss::{Losses, crop_loss, spot_check_loss};
use super::optimizer::Optimizer;
use super::{Recipe, TrainError};
use crate::{Progress, Rng, seeded};

const ROUND_STEPS: usize = 30;
/// Crops that go through the network together. They are joined end to end, so that it learns to hear a sound the same
/// whatever came before.
const PIECE: usize = 8;
/// Other sound is hard if its loss at first sight is above this: its best window is then about a third likely to be protest.
const HARD_LOSS: f32 = 0.35;
/// The latest so many hard places are kept.
const HARD_PLACES: usize = 6_000;

/// Takes a crop's place in its piece and the network's outputs for it, and fills in their slopes.
type Objective<'a> = dyn FnMut(usize, &[f32], &mut [f32]) + 'a;

pub(super) struct Trainer<'a> {
    recipe: &'a Recipe,
    maker: &'a CropMaker<'a>,
    shapes: Vec<(usize, usize)>,
}

impl<'a> Trainer<'a> {
    pub fn new(recipe: &'a Recipe, maker: &'a CropMaker<'a>) -> Result<Self, TrainError> {
        let shapes = Network::weight_shapes(&recipe.layers, recipe.resolution, recipe.has_classes())?;
        Ok(Self { recipe, maker, shapes })
    }

    /// Trains from `start`, or from random weights. A checkpoint is its file, and the fingerprint of this run.
    pub fn fit(
        &self,
        start: Option<&Network>,
        checkpoint: Option<(&Path, &str)>,
        progress: &dyn Progress,
    ) -> Result<Network, TrainError> {
        // glibc hands freed memory back to the system until it has once seen a block this large freed. Faulting the
        // pages in again at every step would take a quarter of the time.
        drop(std::hint::black_box(vec![0u8; 30 << 20]));
        let resumed = checkpoint.map(|(path, fingerprint)| Optimizer::resume(path, fingerprint)).transpose()?.flatten();
        let mut optimizer = resumed.map_or_else(|| self.initial_weights(start).map(Optimizer::new), Ok)?;
        progress.begin(
            if optimizer.step > 0 { "resuming the network" } else { "fitting the network" },
            self.recipe.steps as u64,
        );
        progress.advance(optimizer.step as u64);
        while optimizer.step < self.recipe.steps {
            let loss = self.round(&mut optimizer, progress)?;
            if !loss.is_finite() {
                return Err(TrainError::Recipe("training diverged; lower learning_rate".into()));
            }
            if let Some((path, fingerprint)) = checkpoint {
                optimizer.save(path, fingerprint)?;
            }
            progress.note(&format!("loss {loss:.3}"));
        }
        self.network(&self.matrices(&optimizer.average)?)
    }

    fn initial_weights(&self, start: Option<&Network>) -> Result<Vec<f32>, TrainError> {
        let (mut rng, mut weights) = (seeded(self.recipe.seed, "weights", 0), Vec::new());
        for (index, &(rows, columns)) in self.shapes.iter().enumerate() {
            if let Some((values, _)) = start.and_then(|network| network.weights().nth(index)) {
                weights.extend(values);
                continue;
            }
            // He's scale, but residual layers and outputs start small, so that the first steps are calm.
            let damping = if self.recipe.layers.get(index).is_some_and(|layer| !layer.residual) { 1.0 } else { 0.3 };
            let deviation = damping * (2.0 / rows as f32).sqrt();
            weights.extend((0..(rows - 1) * columns).map(|_| deviation * rng.sample::<f32, _>(StandardNormal)));
            weights.extend(std::iter::repeat_n(0.0, columns));
        }
        Ok(weights)
    }

    fn matrices(&self, mut weights: &[f32]) -> CandleResult<Vec<Tensor>> {
        let matrix = |&(rows, columns): &(usize, usize)| {
            let values = weights.split_off(..rows * columns).unwrap_or_default();
            Tensor::from_slice(values, (rows, columns), &Device::Cpu)
        };
        self.shapes.iter().map(matrix).collect()
    }

    fn network(&self, matrices: &[Tensor]) -> Result<Network, TrainError> {
        Ok(Network::new(&self.recipe.layers, self.recipe.resolution, matrices.to_vec())?)
    }

    /// Shows each fresh crop once, then replays them, the hard ones more often. Returns the loss on first sight.
    fn round(&self, optimizer: &mut Optimizer, progress: &dyn Progress) -> Result<f32, TrainError> {
        let Recipe { seed, batch, reuse, .. } = *self.recipe;
        let steps = ROUND_STEPS.min(self.recipe.steps - optimizer.step);
        let first = (optimizer.step * batch) as u64;
        let fresh = |front_end: &mut FrontEnd, index: usize| {
            self.maker.any(&optimizer.hard, &mut seeded(seed, "crop", first + index as u64)).into_crop(front_end)
        };
        let front_end = || FrontEnd::new(self.recipe.resolution);
        let crops: Vec<Crop> = (0..steps.div_ceil(reuse) * batch).into_par_iter().map_init(front_end, fresh).collect();

        let mut losses = Vec::new();
        for chosen in crops.chunks(batch) {
            losses.extend(self.step(optimizer, &chosen.iter().collect::<Vec<_>>())?);
            progress.advance(1);
        }
        // A place that was drawn for being hard is not noted again, or a few mislabelled screams would crowd out the rest.
        let hard = crops.iter().zip(&losses).filter(|(crop, loss)| crop.protest.is_none() && loss.protest > HARD_LOSS);
        optimizer.hard.extend(hard.filter_map(|(crop, _)| crop.place));
        optimizer.hard.drain(..optimizer.hard.len().saturating_sub(HARD_PLACES));
        let hardness =
            WeightedIndex::new(losses.iter().map(|loss| 0.25 + loss.protest.min(1.5))).expect("weights are positive");
        let mut rng = seeded(seed, "replay", first);
        for _ in steps.div_ceil(reuse)..steps {
            self.step(optimizer, &(0..batch).map(|_| &crops[rng.sample(&hardness)]).collect::<Vec<_>>())?;
            progress.advance(1);
        }
        Ok(losses.iter().map(|loss| loss.protest + loss.classes).sum::<f32>() / losses.len() as f32)
    }

    /// Learns from one batch, and returns each crop's losses.
    fn step(&self, optimizer: &mut Optimizer, batch: &[&Crop]) -> Result<Vec<Losses>, TrainError> {
        let variable = |matrix: &Tensor| Var::from_tensor(matrix).map(Var::into_inner);
        let variables = self.matrices(&optimizer.weights)?.iter().map(variable).collect::<CandleResult<Vec<_>>>()?;
        let network = self.network(&variables)?;
        let first = (optimizer.step * batch.len()) as u64;
        let piece = |(index, crops): (usize, &[&Crop])| {
            self.gradient(&network, &variables, crops, &mut seeded(self.recipe.seed, "showing", first + index as u64))
        };
        let pieces = batch.par_chunks(PIECE).enumerate().map(piece).collect::<CandleResult<Vec<_>>>()?;

        let (mut gradient, mut losses) = (vec![0.0; optimizer.weights.len()], Vec::new());
        for (matrices, of_piece) in pieces {
            let mut rest = &mut gradient[..];
            for matrix in matrices {
                let sums = rest.split_off_mut(..matrix.elem_count()).unwrap_or_default();
                with_values(&matrix, |slopes| crate::augment::add(sums, slopes, 1.0 / batch.len() as f32))?;
            }
            losses.extend(of_piece);
        }
        optimizer.update(&gradient, &self.shapes[..self.recipe.layers.len()], self.recipe);
        Ok(losses)
    }

    fn gradient(
        &self,
        network: &Network,
        variables: &[Tensor],
        crops: &[&Crop],
        rng: &mut Rng,
    ) -> CandleResult<(Vec<Tensor>, Vec<Losses>)> {
        let (recipe, width) = (self.recipe, network.outputs());
        let (mut views, mut joined) = (NetworkInput::new(recipe.input, recipe.resolution), Vec::new());
        crops.iter().for_each(|crop| crop.show(0..recipe.crop_steps, recipe, &mut views, &mut joined, rng));
        let (mut spots, mut checked) = (Vec::new(), Vec::new());
        for crop in crops.iter().filter(|_| recipe.loss.spot_check_weight > 0.0) {
            let steps = crop.spot_check(SPOT_CHECK_STEPS, rng);
            views.reset();
            crop.show(steps.clone(), recipe, &mut views, &mut spots, rng);
            checked.push(steps.end - 1);
        }

        // The slopes of the losses are known in closed form. Candle carries them back through the network, as the
        // gradient of the outputs weighted by them.
        let mut weighted = |views: Vec<f32>, batch: usize, loss: &mut Objective| {
            let views = Tensor::from_vec(views, (batch, (), recipe.resolution.bands(), VIEWS), &Device::Cpu)?;
            let after_layer = |layer, hidden| match recipe.dropout.get(layer) {
                Some(&rate) if rate > 0.0 => dropout(&hidden, rate, rng),
                _ => Ok(hidden),
            };
            let outputs = network.forward(&views, &mut History::default(), after_layer)?.outputs;
            let (mut slopes, each) = (vec![0.0; outputs.elem_count()], outputs.elem_count() / crops.len());
            with_values(&outputs, |values| {
                let rows = values.chunks(each).zip(slopes.chunks_mut(each));
                rows.enumerate().for_each(|(index, (values, slopes))| loss(index, values, slopes));
            })?;
            (&outputs * Tensor::from_vec(slopes, outputs.shape(), &Device::Cpu)?)?.sum_all()
        };
        let mut losses = Vec::new();
        let mut total = weighted(joined, 1, &mut |index, outputs, slopes| {
            losses.push(crop_loss(&recipe.loss, crops[index], outputs, slopes));
        })?;
        if !checked.is_empty() {
            let last = (SPOT_CHECK_STEPS - 1) * width;
            let spots = weighted(spots, crops.len(), &mut |index, outputs, slopes| {
                spot_check_loss(&recipe.loss, crops[index], checked[index], &outputs[last..], &mut slopes[last..]);
            })?;
            total = (total + spots)?;
        }
        let mut gradients = total.backward()?;
        let slopes = |variable| gradients.remove(variable).expect("every matrix reaches an output");
        Ok((variables.iter().map(slopes).collect(), losses))
    }
}

/// Candle's own generator cannot be seeded, so the mask is drawn here.
fn dropout(hidden: &Tensor, rate: f32, rng: &mut Rng) -> CandleResult<Tensor> {
    let mut draws = vec![0u8; hidden.elem_count()];
    rng.fill(&mut draws[..]);
    let mask = draws.into_iter().map(|draw| if f32::from(draw) < rate * 256.0 { 0.0 } else { 1.0 / (1.0 - rate) });
    hidden * Tensor::from_vec(mask.collect::<Vec<f32>>(), hidden.shape(), &Device::Cpu)?
}
