//! Samples what the fitted network makes of training sound, for the model to carry.

use candle_core::{Device, IndexOp, Result, Tensor};
use heedful::features::{FrontEnd, NetworkInput, VIEWS};
use heedful::model::{Anchors, History, Network};
use heedful_dsp::slices::highest_window;
use rayon::prelude::*;

use super::Recipe;
use super::crops::CropMaker;
use crate::seeded;

const CROPS: usize = 1280;
const WINDOW_STEPS: usize = 8;

pub(super) fn sample(recipe: &Recipe, maker: &CropMaker, network: &Network) -> Result<Anchors> {
    let anchor = |index: usize| {
        let mut rng = seeded(recipe.seed, "anchor", index as u64);
        let (crop, mut views) = (maker.any(&[], &mut rng).into_crop(&mut FrontEnd::new(recipe.resolution)), Vec::new());
        crop.show(
            0..recipe.crop_steps,
            recipe,
            &mut NetworkInput::new(recipe.input, recipe.resolution),
            &mut views,
            &mut rng,
        );
        let views = Tensor::from_vec(views, (1, (), recipe.resolution.bands(), VIEWS), &Device::Cpu)?;
        let output = network.forward(&views, &mut History::default(), |_, hidden| Ok(hidden))?;
        let (start, peak) = highest_window(&output.outputs.i((0, .., 0, 0))?.to_vec1()?, WINDOW_STEPS);
        let embedding = output.embeddings.i((0, start..start + WINDOW_STEPS, 0))?.mean(0)?.to_vec1::<f32>()?;
        Ok((crop.protest.is_some(), peak, embedding))
    };
    let sampled =
        (0..CROPS.min(recipe.steps * recipe.batch)).into_par_iter().map(anchor).collect::<Result<Vec<_>>>()?;
    let mut anchors = Anchors::default();
    for (protest, peak, embedding) in sampled {
        match protest {
            false => anchors.other.extend(embedding),
            // A crop of a protest clip in which the network hears none may well hold none.
            true if peak > 0.0 => anchors.protest.extend(embedding),
            true => {}
        }
    }
    Ok(anchors)
}
