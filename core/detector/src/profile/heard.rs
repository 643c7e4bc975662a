//! What a detector keeps of recent sound, so that it can be learned from afterwards.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use half::f16;
use half::slice::HalfFloatSliceExt;

use crate::Model;
use crate::episode::{Evidence, STEP, Voice};

/// How far back a moment's voice reaches: 1.4 s. Erasing must find all that a moment owes something to.
const VOICE_STEPS: usize = 35;

/// What a model made of a stretch of sound, step by step. It holds no audio, and owes nothing to any profile.
///
/// [`Detector::heard`](crate::Detector::heard) gives one.
#[derive(Debug, Clone)]
pub struct Heard {
    /// The model that heard it.
    #[doc(hidden)]
    pub model: Model,
    pub(super) steps: VecDeque<Step>,
    longest: Duration,
    /// For live sound, the wall-clock time at which the stream began and the local offset in seconds.
    #[doc(hidden)]
    pub origin: Option<(jiff::Timestamp, i32)>,
}

/// 40 ms of a [`Heard`].
#[derive(Debug, Clone, PartialEq)]
pub struct Step {
    /// The stream time of its end.
    pub at: Duration,
    /// Both models' scores.
    pub evidence: Evidence,
    /// In half precision, and shared by the steps that one spot check stands for, since a listener keeps minutes of them.
    embedding: Arc<[f16]>,
}

impl Step {
    /// The network's last hidden layer.
    pub fn embedding(&self) -> Vec<f32> {
        self.embedding.to_f32_vec()
    }
}

impl Heard {
    /// Keeps the last `longest` of what it is given.
    #[doc(hidden)]
    pub fn new(model: &Model, longest: Duration) -> Self {
        Self { model: model.clone(), steps: VecDeque::new(), longest, origin: None }
    }

    /// Its steps, oldest first.
    #[doc(hidden)]
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter()
    }

    /// How much sound it holds, gaps left out.
    pub fn duration(&self) -> Duration {
        STEP * self.steps.len() as u32
    }

    /// The mean embedding of some of its steps.
    ///
    /// # Panics
    ///
    /// If it does not have those steps.
    #[doc(hidden)]
    pub fn mean_embedding(&self, steps: Range<usize>) -> Vec<f32> {
        let (mut mean, count) = (vec![0.0; self.model.parts().network.width()], steps.len() as f32);
        for step in self.steps.range(steps) {
            mean.iter_mut().zip(step.embedding()).for_each(|(mean, value)| *mean += value / count);
        }
        mean
    }

    /// The embedding by which a profile knows the sound that ends before step `end`.
    ///
    /// # Panics
    ///
    /// If it has fewer steps than that.
    #[doc(hidden)]
    pub fn voice(&self, end: usize) -> Vec<f32> {
        let mut voice = Voice::default();
        let steps = self.steps.range(end.saturating_sub(VOICE_STEPS)..end);
        steps.for_each(|step| voice.push(step.evidence.cnn, &step.embedding()));
        voice.embedding().into()
    }

    /// Takes the end and the evidence of steps that all have one embedding.
    #[doc(hidden)]
    pub fn extend(&mut self, steps: impl IntoIterator<Item = (Duration, Evidence)>, embedding: &[f32]) {
        if self.longest.is_zero() {
            return;
        }
        let (mut shared, mut spare) = (None, None);
        for (at, evidence) in steps {
            while let Some(old) = self.steps.pop_front_if(|old| at.saturating_sub(old.at) >= self.longest) {
                spare = Some(old.embedding);
            }
            let shared = shared.get_or_insert_with(|| {
                let mut buffer = spare.take().unwrap_or_else(|| vec![f16::ZERO; embedding.len()].into());
                Arc::make_mut(&mut buffer).convert_from_f32_slice(embedding);
                buffer
            });
            self.steps.push_back(Step { at, evidence, embedding: Arc::clone(shared) });
        }
    }

    /// Replaces the scores of the latest steps, newest first.
    pub(crate) fn revise<'a>(&mut self, revised: impl Iterator<Item = (Evidence, &'a [f32])>) {
        for (step, (evidence, embedding)) in self.steps.iter_mut().rev().zip(revised) {
            step.evidence = evidence;
            Arc::make_mut(&mut step.embedding).convert_from_f32_slice(embedding);
        }
    }

    /// The part after stream time `start`.
    pub(crate) fn since(&self, start: Duration) -> Self {
        let steps = self.steps.iter().filter(|step| step.at > start).cloned().collect();
        Self { steps, ..Self::new(&self.model, self.longest) }
    }
}
