//! The paper's stacked Gaussian mixtures: one for each class of sound, and one over their relative log-likelihoods.

use std::cell::RefCell;
use std::f32::consts::TAU;
use std::sync::Arc;

use heedful_dsp::product::{Patch, Weights};
use heedful_dsp::slices::log_sum_exp;
use serde::{Deserialize, Serialize};

use super::ModelError;
use crate::episode::LOGIT_LIMIT;
use crate::features::GMM_FEATURES;

/// The paper's classes of sound.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// Crying, screaming or shouting.
    Protest,
    /// Ordinary speech.
    Speech,
    /// Laughter, and speech with strong feeling.
    EmotionalSpeech,
    /// Instruments and singing.
    Music,
    /// Everything else.
    Noise,
}

impl Class {
    /// All five, in the order in which models hold them.
    pub const ALL: [Self; CLASSES] = [Self::Protest, Self::Speech, Self::EmotionalSpeech, Self::Music, Self::Noise];

    /// Its name in manifests and recipes.
    pub fn name(self) -> &'static str {
        ["protest", "speech", "emotional_speech", "music", "noise"][self as usize]
    }
}

const CLASSES: usize = 5;

/// One weighted Gaussian with a diagonal covariance.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Gaussian<const N: usize> {
    /// Its share of the mixture.
    pub weight: f32,
    /// Its mean.
    pub mean: [f32; N],
    /// Its variance in each dimension.
    pub variance: [f32; N],
}

impl<const N: usize> Gaussian<N> {
    /// Coefficients of `x`, then `x^2`, then 1, that sum to `ln(weight * density(x))`.
    fn coefficients(&self) -> impl Iterator<Item = f32> {
        let pairs = || self.mean.iter().zip(&self.variance);
        let constant: f32 = pairs().map(|(mean, variance)| mean * mean / variance + (TAU * variance).ln()).sum();
        pairs()
            .map(|(mean, variance)| mean / variance)
            .chain(self.variance.iter().map(|variance| -0.5 / variance))
            .chain([self.weight.ln() - 0.5 * constant])
    }
}

/// Scores frames against many Gaussians in one matrix product.
#[derive(Debug, Clone)]
pub struct Densities<const N: usize> {
    coefficients: Arc<Weights>,
    gaussians: usize,
}

impl<const N: usize> Densities<N> {
    /// Fails unless there are Gaussians, and all have positive weights and variances.
    pub fn new(gaussians: &[Gaussian<N>]) -> Result<Self, ModelError> {
        let coefficients: Vec<f32> = gaussians.iter().flat_map(Gaussian::coefficients).collect();
        if gaussians.is_empty() || !coefficients.iter().all(|value| value.is_finite()) {
            return Err(ModelError::Invalid("a mixture needs Gaussians with positive weights and variances".into()));
        }
        let by_term = (0..=2 * N).flat_map(|term| coefficients[term..].iter().copied().step_by(2 * N + 1));
        let coefficients = Arc::new(Weights::new(&by_term.collect::<Vec<f32>>(), gaussians.len()));
        Ok(Self { coefficients, gaussians: gaussians.len() })
    }

    /// Hands `sink` the `ln(weight * density)` of every Gaussian, frame after frame.
    pub fn of(&self, frames: &[[f32; N]], mut sink: impl FnMut(&[f32])) {
        thread_local! {
            static DENSITIES: RefCell<Vec<f32>> = RefCell::default();
        }
        let (starts, patch) = ([0, 1, 2, 3].map(|frame| 2 * N * frame), Patch::dense(2 * N));
        let mut densities = DENSITIES.take();
        for frames in frames.chunks(starts.len()) {
            let mut powers = [[[0.0; N]; 2]; 4];
            powers.iter_mut().zip(frames).for_each(|(powers, frame)| *powers = [*frame, frame.map(|x| x * x)]);
            let powers = powers.as_flattened().as_flattened();
            self.coefficients.apply(powers, &starts[..frames.len()], patch, &mut densities);
            densities.chunks_exact(self.coefficients.stride).for_each(|row| sink(&row[..self.gaussians]));
        }
        DENSITIES.set(densities);
    }
}

/// A mixture for each class.
#[derive(Debug, Clone)]
pub struct ClassMixtures {
    pub(super) gaussians: Vec<Gaussian<GMM_FEATURES>>,
    densities: Densities<GMM_FEATURES>,
}

impl ClassMixtures {
    /// From the same number of Gaussians for each class, in the order of [`Class::ALL`].
    pub fn new(gaussians: Vec<Gaussian<GMM_FEATURES>>) -> Result<Self, ModelError> {
        if !gaussians.len().is_multiple_of(CLASSES) {
            return Err(ModelError::Invalid("the five classes need the same number of Gaussians".into()));
        }
        Ok(Self { densities: Densities::new(&gaussians)?, gaussians })
    }

    /// Hands `sink`, for each frame, each class's log-likelihood less that of the likeliest other class.
    pub fn relative_log_likelihoods(&self, frames: &[[f32; GMM_FEATURES]], mut sink: impl FnMut([f32; CLASSES])) {
        let components = self.gaussians.len() / CLASSES;
        self.densities.of(frames, |densities| {
            let classes: [f32; CLASSES] =
                std::array::from_fn(|class| log_sum_exp(&densities[class * components..][..components]));
            sink(std::array::from_fn(|class| {
                let others = (0..CLASSES).filter(|other| *other != class).map(|other| classes[other]);
                classes[class] - others.fold(f32::MIN, f32::max)
            }));
        });
    }
}

/// The class mixtures, and the two-component mixture that makes a probability of their relative log-likelihoods.
#[derive(Debug, Clone)]
pub struct Gmm {
    pub(super) classes: ClassMixtures,
    /// The component for "not this class", then the one for "this class".
    pub(super) stack: [Gaussian<1>; 2],
    /// The second component's log-odds, as coefficients of `x`, `x^2` and 1.
    log_odds: [f32; 3],
}

impl Gmm {
    /// Stacks two Gaussians, fitted to relative log-likelihoods, on the class mixtures.
    pub fn new(classes: ClassMixtures, mut stack: [Gaussian<1>; 2]) -> Result<Self, ModelError> {
        Densities::new(&stack)?;
        stack.sort_by(|a, b| a.mean[0].total_cmp(&b.mean[0]));
        let mut log_odds = [0.0; 3];
        for (slot, (other, this)) in log_odds.iter_mut().zip(stack[0].coefficients().zip(stack[1].coefficients())) {
            *slot = this - other;
        }
        Ok(Self { classes, stack, log_odds })
    }

    /// The Gaussians of one class.
    pub fn of_class(&self, class: Class) -> &[Gaussian<GMM_FEATURES>] {
        let components = self.classes.gaussians.len() / CLASSES;
        &self.classes.gaussians[class as usize * components..][..components]
    }

    /// Appends the log-odds of protest for each frame, within [`LOGIT_LIMIT`].
    pub fn logits(&self, frames: &[[f32; GMM_FEATURES]], logits: &mut Vec<f32>) {
        self.classes
            .relative_log_likelihoods(frames, |classes| logits.push(self.logit(classes[Class::Protest as usize])));
    }

    /// The wider Gaussian wins in both tails, which would make the clearest cries the least probable. So the log-odds,
    /// a parabola, are held at their turning point.
    pub(super) fn logit(&self, relative: f32) -> f32 {
        let [linear, square, constant] = self.log_odds;
        let falling = linear + 2.0 * square * relative < 0.0;
        let x = if falling && square != 0.0 { -linear / (2.0 * square) } else { relative };
        (constant + x * (linear + x * square)).clamp(-LOGIT_LIMIT, LOGIT_LIMIT)
    }
}
