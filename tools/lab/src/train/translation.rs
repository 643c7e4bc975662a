//! Fits the map that carries an earlier model's lessons over to a new one, on training sound that both have heard.

use heedful::model::Translation;
use heedful::{DetectorError, Model};
use rayon::prelude::*;

use super::Recipe;
use super::crops::CropMaker;
use crate::matrix::{add, invert};
use crate::profile::hear_samples;
use crate::{Progress, seeded};

const SCENES: usize = 6_000;
/// Of each scene, this many windows count: those that the earlier model finds most like protest, as a lesson's are.
const WINDOWS: usize = 4;
const WINDOW_STEPS: usize = 8;
const RIDGE: f64 = 10.0;

/// Ridge regression from `earlier`'s embedding and window value to `model`'s.
pub(super) fn fit(
    recipe: &Recipe,
    maker: &CropMaker,
    earlier: &Model,
    model: &Model,
    progress: &dyn Progress,
) -> Result<Translation, DetectorError> {
    let scenes = SCENES.min(recipe.steps * recipe.batch);
    progress.begin("carrying lessons over", scenes as u64);
    let pairs_of = |index: usize| {
        let audio = maker.any(&[], &mut seeded(recipe.seed, "translation", index as u64)).audio;
        let mut pairs: Vec<_> = windows(earlier, &audio)?.into_iter().zip(windows(model, &audio)?).collect();
        pairs.sort_by(|a, b| b.0[b.0.len() - 1].total_cmp(&a.0[a.0.len() - 1]));
        pairs.truncate(WINDOWS);
        progress.advance(1);
        Ok(pairs)
    };
    let pairs = (0..scenes).into_par_iter().map(pairs_of).collect::<Result<Vec<_>, DetectorError>>()?;

    let (inputs, outputs) = (earlier.parts().network.width() + 2, model.parts().network.width() + 1);
    let (mut gram, mut moments) = (vec![vec![0.0; inputs]; inputs], vec![vec![0.0; outputs]; inputs]);
    for (mut from, to) in pairs.into_iter().flatten() {
        from.push(1.0);
        for ((gram, moments), factor) in gram.iter_mut().zip(&mut moments).zip(&from) {
            add(gram, &from, *factor);
            add(moments, &to, *factor);
        }
    }
    gram.iter_mut().enumerate().for_each(|(index, row)| row[index] += RIDGE);
    let solve = |row: Vec<f64>| {
        let mut weights = vec![0.0; outputs];
        moments.iter().zip(row).for_each(|(moments, factor)| add(&mut weights, moments, factor));
        weights.into_iter().map(|weight| weight as f32)
    };
    let matrix = invert(gram).into_iter().flat_map(solve).collect();
    Ok(Translation { from: earlier.hash().into(), medium: earlier.parts().rule.thresholds.medium, matrix })
}

/// The mean embedding and then the value of every fourth window.
fn windows(model: &Model, audio: &[f32]) -> Result<Vec<Vec<f64>>, DetectorError> {
    let heard = hear_samples(model, audio)?;
    let evidence: Vec<_> = heard.steps().map(|step| step.evidence).collect();
    let window = |end: usize| {
        let mean = heard.mean_embedding(end - WINDOW_STEPS..end);
        // A veto's value is far below all others, and would bend the line.
        let value = model.parts().rule.pool(&evidence[..end]).max(-heedful::episode::LOGIT_LIMIT);
        mean.into_iter().chain([value]).map(f64::from).collect()
    };
    Ok((2 * WINDOW_STEPS..=evidence.len()).step_by(4).map(window).collect())
}
