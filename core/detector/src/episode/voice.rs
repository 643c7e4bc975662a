//! What the protest of the last seconds sounded like: the embedding by which a profile knows a sound again.

use super::{STEP, sigmoid};

/// A longer memory tells voices apart better than one window does.
const FADING_SECONDS: f32 = 4.0;

/// A fading mean of embeddings, in which a step counts for more the more it is like protest. So pauses and the talk
/// around a cry hardly move it.
#[derive(Debug, Default)]
pub(crate) struct Voice {
    mean: Vec<f32>,
    weight: f32,
}

impl Voice {
    /// Takes a step's log-odds of protest, and its embedding.
    pub fn push(&mut self, logit: f32, embedding: &[f32]) {
        let weight = sigmoid(2.0 * (logit - 1.0));
        self.weight = self.weight * (1.0 - STEP.as_secs_f32() / FADING_SECONDS) + weight;
        self.mean.resize(embedding.len(), 0.0);
        let share = weight / self.weight;
        self.mean.iter_mut().zip(embedding).for_each(|(mean, value)| *mean += share * (value - *mean));
    }

    pub fn embedding(&self) -> &[f32] {
        &self.mean
    }

    pub fn forget(&mut self) {
        self.mean.clear();
        self.weight = 0.0;
    }
}
