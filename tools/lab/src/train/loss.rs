//! What the network is asked of each crop, as a loss and its slopes.
//!
//! A label covers a whole clip, though a cry has pauses and a weak clip may hold no protest at all. So this is
//! multiple-instance learning: a crop is judged by its highest window, and a protest label is only trusted so far.

use heedful::episode::{LOGIT_LIMIT, sigmoid};
use heedful::model::protest_logit;
use heedful::sound::ClassWeights;
use heedful_dsp::slices::highest_window;

use super::Loss;
use super::classes::ClassSet;
use super::crops::Crop;
use crate::corpus::Strength;

/// After protest stops, the score has this long to fall.
const RELEASE_STEPS: usize = 10;
/// A crop's first steps still hold the end of the crop before it.
const JOIN_STEPS: usize = 3;

/// The two parts of a crop's loss.
pub(super) struct Losses {
    pub protest: f32,
    pub classes: f32,
}

/// Cross-entropy against `target`, and its slope.
fn cross_entropy(logit: f32, target: f32) -> (f32, f32) {
    (logit.exp().ln_1p() - target * logit, sigmoid(logit) - target)
}

/// The slope of [`protest_logit`], where it gives `logit`.
fn logit_slope(logit: f32) -> f32 {
    1.0 - (logit / LOGIT_LIMIT).powi(2)
}

/// The losses of a row of `outputs` for each step of a crop; their slopes are written to `slopes`.
pub(super) fn crop_loss(loss: &Loss, crop: &Crop, outputs: &[f32], slopes: &mut [f32]) -> Losses {
    let width = outputs.len() / crop.loud.len();
    let logits: Vec<f32> = outputs.iter().step_by(width).map(|output| protest_logit(*output)).collect();
    let mut of_logits = vec![0.0; logits.len()];
    let mut losses = Losses { protest: protest_loss(loss, crop, &logits, &mut of_logits), classes: 0.0 };

    // A short sound counts as much as a long one, and what surrounds it counts for little.
    let loud = crop.loud.iter().filter(|loud| **loud).count();
    let peak = highest_window(&logits[JOIN_STEPS..], loss.window_steps).1;
    let label_weight = loss.label_weight * crop.protest.map_or(1.0, |strength| belief(loss, strength, peak));
    for (step, (outputs, slopes)) in outputs.chunks(width).zip(slopes.chunks_mut(width)).enumerate() {
        slopes[0] = of_logits[step] * logit_slope(logits[step]);
        let weight = label_weight / if crop.loud[step] { loud } else { 2 * logits.len() } as f32;
        losses.classes += class_loss(crop.classes[step], weight, &outputs[1..], &mut slopes[1..]);
    }
    losses
}

/// The loss of the last `outputs` of a spot check that ends with `step`; their slopes are written to `slopes`.
pub(super) fn spot_check_loss(loss: &Loss, crop: &Crop, step: usize, outputs: &[f32], slopes: &mut [f32]) -> f32 {
    let (logit, weight) = (protest_logit(outputs[0]), loss.spot_check_weight);
    let (target, belief) = match crop.protest.filter(|_| crop.loud[step]) {
        Some(strength) => (1.0 - loss.smoothing, belief(loss, strength, logit)),
        None => (loss.smoothing / 4.0, 1.0),
    };
    let (value, slope) = cross_entropy(logit, target);
    slopes[0] = weight * belief * slope * logit_slope(logit);
    let classes = class_loss(crop.classes[step], weight * belief * loss.label_weight, &outputs[1..], &mut slopes[1..]);
    weight * belief * value + classes
}

/// The chance that sound does hold protest, given its label and what the network thinks. It counts as a constant, as in
/// expectation-maximization, so sound that the network is sure holds none stops pulling.
fn belief(loss: &Loss, strength: Strength, logit: f32) -> f32 {
    let trust = if strength == Strength::Weak { loss.weak_trust } else { loss.strong_trust };
    sigmoid(logit + (trust / (1.0 - trust)).ln())
}

/// The loss of a crop's logits; their slopes are added to `slopes`.
fn protest_loss(loss: &Loss, crop: &Crop, logits: &[f32], slopes: &mut [f32]) -> f32 {
    let width = loss.window_steps;
    let (best, peak) = highest_window(&logits[JOIN_STEPS..], width);

    let mut total = 0.0;
    let mut ask = |steps: &[usize], logit_of: &dyn Fn(usize) -> f32, target: f32, weight: f32| {
        for &step in steps {
            let (value, slope) = cross_entropy(logit_of(step), target);
            total += weight * value / steps.len() as f32;
            slopes[step] += weight * slope / steps.len() as f32;
        }
    };
    let window: Vec<usize> = (JOIN_STEPS + best..).take(width).collect();
    let own = |step: usize| logits[step];
    let (no, yes) = (loss.smoothing / 4.0, 1.0 - loss.smoothing);
    let Some(strength) = crop.protest else {
        ask(&window, &|_| peak, no, 1.5 * (1.0 - loss.steps_weight));
        ask(&(JOIN_STEPS..logits.len()).collect::<Vec<_>>(), &own, no, loss.steps_weight);
        return total;
    };

    let belief = belief(loss, strength, peak);
    ask(&window, &|_| peak - crop.margin, yes, belief * (1.0 - loss.steps_weight));

    // Of the loud steps, only the best: the others may be a gasp, a word or a bump.
    let mut loud: Vec<usize> = (0..logits.len()).filter(|step| crop.loud[*step]).collect();
    loud.sort_by(|a, b| logits[*b].total_cmp(&logits[*a]));
    loud.truncate((loud.len() as f32 * loss.loud_share).ceil() as usize);
    ask(&loud, &|step| own(step) - crop.margin, yes, belief * loss.steps_weight);

    let outside = |step: &usize| *step < crop.span.start || *step >= crop.span.end + RELEASE_STEPS;
    let outside: Vec<usize> = (JOIN_STEPS..logits.len()).filter(outside).collect();
    ask(&outside, &own, no, loss.steps_weight * outside.len() as f32 / logits.len() as f32);
    total
}

/// The loss of one step's class outputs, if its sound is of any one of `classes`; their slopes are written to `slopes`.
fn class_loss(classes: Option<ClassSet>, weight: f32, outputs: &[f32], slopes: &mut [f32]) -> f32 {
    let Some(classes) = classes.filter(|_| !outputs.is_empty()) else { return 0.0 };
    let shares = ClassWeights::softmax(outputs);
    let right: f32 = classes.iter().map(|class| shares[class]).sum();
    slopes.iter_mut().zip(shares.0).for_each(|(slope, share)| *slope = weight * share);
    classes.iter().for_each(|class| slopes[class as usize] -= weight * shares[class] / right);
    -weight * right.ln()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::train::Recipe;

    fn crop(protest: Option<Strength>) -> Crop {
        let loud: Vec<bool> = (0..32).map(|step| (4..14).contains(&step)).collect();
        let classes = loud.iter().map(|loud| loud.then(|| ClassSet::side(protest.is_some()))).collect();
        Crop { frames: Vec::new(), loud, span: 3..15, protest, classes, margin: 1.0, place: None }
    }

    #[test]
    fn slopes_agree_with_finite_differences() {
        let loss = Loss { strong_trust: 1.0, ..Recipe::default().loss };
        for (protest, steps) in [(None, 32), (Some(Strength::Strong), 32), (None, 1), (Some(Strength::Strong), 1)] {
            let objective = |outputs: &[f32], slopes: &mut [f32]| match steps {
                1 => spot_check_loss(&loss, &crop(protest), 5, outputs, slopes),
                _ => {
                    let losses = crop_loss(&loss, &crop(protest), outputs, slopes);
                    losses.protest + losses.classes
                }
            };
            let values: Vec<f32> = (0..17 * steps).map(|n| (n as f32 * 1.7).sin() * 2.0 + n as f32 * 0.002).collect();
            let mut slopes = vec![0.0; values.len()];
            objective(&values, &mut slopes);
            for (index, slope) in slopes.iter().enumerate() {
                let nudged = |by: f32| {
                    let mut values = values.clone();
                    values[index] += by;
                    objective(&values, &mut vec![0.0; values.len()])
                };
                assert!(((nudged(0.005) - nudged(-0.005)) / 0.01 - slope).abs() < 3e-4, "{protest:?}, value {index}");
            }
        }
    }

    #[test]
    fn a_weak_clip_that_sounds_calm_pulls_less_than_a_strong_one() {
        let pull = |strength| {
            let mut slopes = [0.0; 32];
            protest_loss(&Recipe::default().loss, &crop(Some(strength)), &[-4.0; 32], &mut slopes);
            -slopes.iter().sum::<f32>()
        };
        assert!(pull(Strength::Strong) > 3.0 * pull(Strength::Weak) && pull(Strength::Weak) > 0.0);
    }
}
