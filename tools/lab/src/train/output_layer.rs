//! Fine-tunes on a small corpus, by shifting the log-odds of protest by a linear function of the embedding.
//!
//! The model's anchors stand in for the sound that such a corpus lacks. The rule, whatever the corpus holds: the shift is
//! small on other sound and on doubtful sound, and does not raise doubtful sound as a whole.
//!
//! Holding only the anchors of other sound is not enough. The network was fitted on them, so they score far lower than
//! the look-alikes of a new home, which lie among the faint protest.

use candle_core::{Device, Tensor};
use heedful::episode::sigmoid;
use heedful::model::{Network, Parts, Translation};
use heedful::sound::ProtestKind;
use heedful::{DetectorError, Model};
use heedful_dsp::slices::highest_window;
use rayon::prelude::*;

use super::crops::CropMaker;
use super::{Recipe, TrainError};
use crate::evaluate::EvaluateError;
use crate::matrix::{add, dot, invert};
use crate::profile::hear_samples;
use crate::{Progress, seeded};

const SCENES: usize = 500;
/// As long as an anchor's.
const WINDOW_STEPS: usize = 8;
/// Protest pulls while its log-odds are between these: below, the scene may hold none, and above, it is found already.
const FAINT: [f32; 2] = [-3.5, 4.0];
/// The mean and the deviation of the log-odds at which sound is doubtful: a small rise there starts an episode.
const DOUBTFUL: [f32; 2] = [1.5, 1.2];
/// The most root mean square of the shift, in log-odds. False alarms on sound like the child's grow with it.
const MOST_SHIFT: f64 = 0.15;
/// False alarms are taken to grow as `exp(GROWTH * shift)`, so a fall on one sound makes up for only part of a rise on another.
const GROWTH: f64 = 4.0;
/// What it costs to move the weights, and to move the mean of doubtful sound, against moving single anchors.
const RIDGE: f64 = 0.5;
const MEAN_COST: f64 = 100.0;

/// `from`, with its output layer moved toward the corpus. Embeddings stay as they are, and so the anchors stay true.
pub(super) fn fit(
    recipe: &Recipe,
    maker: &CropMaker,
    from: &Model,
    progress: &dyn Progress,
) -> Result<Parts, TrainError> {
    let mut parts = from.parts().clone();
    if parts.anchors.other.is_empty() {
        return Err(TrainError::Recipe("output_layer_only needs a model with anchors of other sound".into()));
    }
    let pull = pull(recipe, maker, from, progress).map_err(EvaluateError::from)?;
    let shift = bounded_shift(&pull, &parts)?;
    parts.network = shifted(&parts.network, &shift)?;

    let width = parts.network.width();
    let identity = (0..width + 2).flat_map(|row| (0..=width).map(move |column| f32::from(row == column))).collect();
    let medium = parts.rule.thresholds.medium;
    parts.translations.push(Translation { from: from.hash().into(), medium, matrix: identity });
    Ok(parts)
}

/// The mean slope, in the shift's weights, of the log-likelihood of scenes of the corpus. Each is judged by its highest window.
fn pull(recipe: &Recipe, maker: &CropMaker, model: &Model, progress: &dyn Progress) -> Result<Vec<f64>, DetectorError> {
    let scenes = SCENES.min(recipe.steps * recipe.batch);
    progress.begin("fitting the output layer", scenes as u64);
    let urns = [true, false].map(|protest| maker.library.urn(|clip| clip.is_protest() == protest));
    let slope = |index: usize| {
        // Three scenes in five are protest.
        let protest = index % 5 < 3;
        let urn = urns[usize::from(!protest)].as_ref().expect("the crop maker has sounds of both sides");
        let heard = hear_samples(model, &maker.of(urn, &mut seeded(recipe.seed, "tuning", index as u64)).audio)?;
        let logits: Vec<f32> = heard.steps().map(|step| step.evidence.cnn).collect();
        let (start, peak) = highest_window(&logits, WINDOW_STEPS);
        let slope = if protest { sigmoid(peak - FAINT[0]) * sigmoid(FAINT[1] - peak) } else { -sigmoid(peak) };
        progress.advance(1);
        Ok((f64::from(slope), inputs(&heard.mean_embedding(start..start + WINDOW_STEPS))))
    };
    let mut pull = vec![0.0; model.parts().network.width() + 1];
    for (slope, inputs) in (0..scenes).into_par_iter().map(slope).collect::<Result<Vec<_>, DetectorError>>()? {
        add(&mut pull, &inputs, slope / scenes as f64);
    }
    Ok(pull)
}

/// The weights that follow `pull` furthest for the least change on the anchors, cut back until they keep to the rule.
fn bounded_shift(pull: &[f64], Parts { network, anchors, .. }: &Parts) -> Result<Vec<f64>, TrainError> {
    let embeddings = [&anchors.other[..], &anchors.protest].concat();
    let rows: Vec<Vec<f64>> = embeddings.chunks(network.width()).map(inputs).collect();
    let other = shares((0..rows.len()).map(|index| f64::from(index < anchors.other.len() / network.width())));
    let doubt = |logit: f32| (-0.5 * f64::from((logit - DOUBTFUL[0]) / DOUBTFUL[1]).powi(2)).exp();
    let doubtful = shares(network.logits(&embeddings)?.into_iter().map(doubt));

    let (mut cost, mut mean) = (vec![vec![0.0; pull.len()]; pull.len()], vec![0.0; pull.len()]);
    let mut hold = |row: &[f64], weight: f64| cost.iter_mut().zip(row).for_each(|(sums, x)| add(sums, row, weight * x));
    for ((row, other), doubtful) in rows.iter().zip(&other).zip(&doubtful) {
        hold(row, (other + doubtful) / 2.0);
        add(&mut mean, row, *doubtful);
    }
    hold(&mean, MEAN_COST);
    cost.iter_mut().enumerate().for_each(|(index, row)| row[index] += RIDGE);
    let mut shift: Vec<f64> = invert(cost).iter().map(|row| dot(row, pull)).collect();

    let mean_of = |shares: &[f64], shift: &[f64], term: fn(f64) -> f64| -> f64 {
        rows.iter().zip(shares).map(|(row, share)| share * term(dot(row, shift))).sum()
    };
    let size = mean_of(&other, &shift, |x| x * x).max(mean_of(&doubtful, &shift, |x| x * x)).sqrt();
    shift.iter_mut().for_each(|weight| *weight *= (MOST_SHIFT / size).min(1.0));
    shift[network.width()] -= mean_of(&doubtful, &shift, |x| (GROWTH * x).exp()).ln() / GROWTH;
    Ok(shift)
}

/// Adds `shift` to the output for protest and to those of its kinds. The other classes keep their odds against each other.
fn shifted(network: &Network, shift: &[f64]) -> Result<Network, TrainError> {
    let mut matrices: Vec<_> = network.weights().collect();
    let (outputs, columns) = matrices.last_mut().expect("a network has an output layer");
    for (row, shift) in outputs.chunks_mut(*columns).zip(shift) {
        row.iter_mut().take(1 + ProtestKind::ALL.len()).for_each(|weight| *weight += *shift as f32);
    }
    let tensor = |(values, columns): (Vec<f32>, usize)| Tensor::from_vec(values, ((), columns), &Device::Cpu);
    let tensors = matrices.into_iter().map(tensor).collect::<Result<_, _>>()?;
    Ok(Network::new(&network.layers(), network.resolution(), tensors)?)
}

/// An embedding, and 1 for the bias.
fn inputs(embedding: &[f32]) -> Vec<f64> {
    embedding.iter().map(|value| f64::from(*value)).chain([1.0]).collect()
}

fn shares(weights: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let total: f64 = weights.clone().sum();
    weights.map(|weight| weight / total).collect()
}
