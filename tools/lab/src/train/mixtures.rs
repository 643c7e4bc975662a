//! Fits the stacked Gaussian mixtures by expectation-maximization.

use heedful::features::{FrontEnd, GMM_FEATURES};
use heedful::model::{Class, ClassMixtures, Densities, Gaussian, Gmm};
use heedful_dsp::slices::log_sum_exp;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use super::crops::CropMaker;
use super::{Recipe, TrainError};
use crate::corpus::Strength;
use crate::{Progress, Rng, seeded};

const ITERATIONS: usize = 25;
/// No Gaussian is narrower than this share of the data's variance, or it could collapse onto repeated frames.
const VARIANCE_FLOOR: f64 = 0.005;
/// Relative log-likelihoods beyond this are outliers, which would set the width of a Gaussian alone.
const RELATIVE_LIMIT: f32 = 8.0;
const CROPS_PER_COMPONENT: usize = 50;

/// The mixtures, fitted on the loud frames of augmented crops. A class that the corpus lacks keeps its `parent` mixture.
pub(super) fn fit(
    recipe: &Recipe,
    maker: &CropMaker,
    parent: Option<&Gmm>,
    progress: &dyn Progress,
) -> Result<Gmm, TrainError> {
    let crops = (CROPS_PER_COMPONENT * recipe.gmm_components).min(recipe.steps * recipe.batch);
    progress.begin("fitting the mixtures", (crops * Class::ALL.len()) as u64);
    let (mut gaussians, mut all_frames) = (Vec::new(), Vec::new());
    for class in Class::ALL {
        if let Some(parent) = parent.filter(|_| maker.library.urn(|clip| clip.class == class).is_none()) {
            gaussians.extend(parent.of_class(class));
            all_frames.push(Vec::new());
            continue;
        }
        // Without a parent, a missing class describes all else on its side.
        let urn = (maker.library.urn(|clip| clip.class == class && clip.strength == Strength::Strong))
            .or_else(|| maker.library.urn(|clip| clip.is_protest() == (class == Class::Protest)))
            .expect("the crop maker has sounds of both sides");
        let loud_frames = |index: usize| {
            progress.advance(1);
            let scene = maker.of(&urn, &mut seeded(recipe.seed, class.name(), index as u64));
            scene.loud_features(&mut FrontEnd::new(recipe.resolution))
        };
        let frames: Vec<[f32; GMM_FEATURES]> = (0..crops).into_par_iter().flat_map_iter(loud_frames).collect();
        gaussians.extend(mixture(&frames, recipe.gmm_components, &mut seeded(recipe.seed, "means", class as u64))?);
        all_frames.push(frames);
    }
    stack(ClassMixtures::new(gaussians)?, &all_frames, recipe.stack_by_labels)
}

/// The paper's second level: two Gaussians over the union of all five classes' relative log-likelihoods. They start as
/// the Gaussians of a frame's own class and of the other classes. Unless `by_labels`, they then move freely, as in the
/// paper; with heavy tails they drift toward splitting the bulk from the outliers.
fn stack(
    classes: ClassMixtures,
    frames_by_class: &[Vec<[f32; GMM_FEATURES]>],
    by_labels: bool,
) -> Result<Gmm, TrainError> {
    let mut sides = [Vec::new(), Vec::new()];
    for (own, frames) in frames_by_class.iter().enumerate().filter(|(_, frames)| !frames.is_empty()) {
        classes.relative_log_likelihoods(frames, |relative| {
            let bounded = relative.map(|x| if by_labels { x.clamp(-RELATIVE_LIMIT, RELATIVE_LIMIT) } else { x });
            bounded.into_iter().enumerate().for_each(|(class, x)| sides[usize::from(class == own)].push([x]));
        });
    }
    let mut stack = sides.each_ref().map(|side| Gaussian { weight: 0.5, ..moments(side, |_| 1.0) }).to_vec();
    if !by_labels {
        stack = refine(&sides.concat(), stack)?;
    }
    Ok(Gmm::new(classes, [stack[0], stack[1]])?)
}

/// A mixture of `components` Gaussians, started at random frames.
fn mixture<const N: usize>(
    frames: &[[f32; N]],
    components: usize,
    rng: &mut Rng,
) -> Result<Vec<Gaussian<N>>, TrainError> {
    if frames.len() < components {
        return Err(TrainError::Recipe("the clips of a class hold too little sound for gmm_components".into()));
    }
    let overall = Gaussian { weight: 1.0 / components as f32, ..moments(frames, |_| 1.0) };
    refine(frames, frames.sample(rng, components).map(|frame| Gaussian { mean: *frame, ..overall }).collect())
}

fn refine<const N: usize>(
    frames: &[[f32; N]],
    mut gaussians: Vec<Gaussian<N>>,
) -> Result<Vec<Gaussian<N>>, TrainError> {
    let (count, floor) = (gaussians.len(), moments(frames, |_| 1.0).variance.map(|v| v * VARIANCE_FLOOR as f32));
    for _ in 0..ITERATIONS {
        let mut shares = Vec::with_capacity(frames.len() * count);
        Densities::new(&gaussians)?.of(frames, |densities| {
            let total = log_sum_exp(densities);
            shares.extend(densities.iter().map(|density| (density - total).max(-30.0).exp()));
        });
        gaussians.par_iter_mut().enumerate().for_each(|(component, gaussian)| {
            *gaussian = moments(frames, |frame| shares[frame * count + component]);
            gaussian.variance = std::array::from_fn(|i| gaussian.variance[i].max(floor[i]));
        });
    }
    Ok(gaussians)
}

/// The Gaussian of frames that each count by `share` of their index.
fn moments<const N: usize>(frames: &[[f32; N]], share: impl Fn(usize) -> f32) -> Gaussian<N> {
    let (mut total, mut sums, mut squares) = (1e-9, [0.0; N], [0.0; N]);
    for (index, frame) in frames.iter().enumerate() {
        let share = f64::from(share(index));
        total += share;
        for ((sum, square), value) in sums.iter_mut().zip(&mut squares).zip(frame.map(f64::from)) {
            *sum += share * value;
            *square += share * value * value;
        }
    }
    Gaussian {
        weight: (total / frames.len().max(1) as f64) as f32,
        mean: sums.map(|sum| (sum / total) as f32),
        variance: std::array::from_fn(|i| (squares[i] / total - (sums[i] / total).powi(2)).max(1e-6) as f32),
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;

    #[test]
    fn planted_gaussians_are_recovered() {
        let mut rng = seeded(1, "test", 0);
        let frames: Vec<[f32; 2]> = (0..8_000)
            .map(|n| if n % 4 == 0 { (6.0, 0.5) } else { (-2.0, 2.0) })
            .map(|(mean, deviation)| std::array::from_fn(|_| mean + deviation * rng.sample::<f32, _>(StandardNormal)))
            .collect();
        let mut fitted = mixture(&frames, 2, &mut rng).unwrap();
        fitted.sort_by(|a, b| a.weight.total_cmp(&b.weight));
        for (gaussian, (weight, mean, variance)) in fitted.iter().zip([(0.25, 6.0, 0.25), (0.75, -2.0, 4.0)]) {
            assert!((gaussian.weight - weight).abs() < 0.01 && (gaussian.mean[1] - mean).abs() < 0.1, "{gaussian:?}");
            assert!((gaussian.variance[0] / variance - 1.0).abs() < 0.1, "{gaussian:?}");
        }
    }
}
