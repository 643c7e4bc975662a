//! Sums the classes of the scored steps into a report about once a second.

use std::time::Duration;

use crate::episode::{Evidence, STEP};
use crate::features::decibels;
use crate::sound::{ClassWeights, SoundClass, SoundDetail, SoundReport};

/// A report covers at least this many steps, unless the audio ends: three batches of sparse scoring.
pub(super) const REPORT_STEPS: usize = 24;

#[derive(Default)]
pub(super) struct SoundMeter {
    steps: usize,
    energy: f32,
    classes: ClassWeights,
    pub details: Option<Details>,
}

/// What is kept beside the reports, if it is asked for.
pub(super) struct Details {
    pub done: Vec<SoundDetail>,
    /// The weighted sum of the embeddings since the last report, and the sum of the weights.
    embedding: Vec<f32>,
    weight: f32,
}

impl Details {
    pub fn new(width: usize) -> Self {
        Self { done: Vec::new(), embedding: vec![0.0; width], weight: 0.0 }
    }
}

impl SoundMeter {
    /// The steps since the last report.
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// Whether the network has scored any of them.
    pub fn has_classes(&self) -> bool {
        self.classes != ClassWeights::default()
    }

    /// Counts steps of these mean squares, scored or not.
    pub fn pass(&mut self, powers: &[f32]) {
        self.steps += powers.len();
        self.energy += powers.iter().sum::<f32>();
    }

    /// Weights a scored step by its amplitude, so that a bark is not outvoted by the pauses around it.
    pub fn add(&mut self, step: &Evidence, embedding: &[f32]) {
        let amplitude = 10f32.powf(step.level_dbfs / 20.0);
        self.classes.add(&step.classes, amplitude);
        if let Some(details) = &mut self.details {
            heedful_dsp::slices::add_scaled(&mut details.embedding, embedding, amplitude);
            details.weight += amplitude;
        }
    }

    /// Reports the steps up to `end`, if there are any, and starts again.
    pub fn report(&mut self, end: Duration, reported: &[(SoundClass, f32)]) -> Option<SoundReport> {
        let Self { steps, energy, classes, details } = std::mem::take(self);
        let start = end.saturating_sub(STEP * steps as u32);
        self.details = details;
        if let Some(details) = self.details.as_mut().filter(|_| steps > 0) {
            let (weight, total) = (std::mem::take(&mut details.weight), classes.0.iter().sum::<f32>());
            let embedding = details.embedding.iter_mut().map(|sum| std::mem::take(sum) / weight).collect();
            details.done.push(SoundDetail { start, end, classes: classes.0.map(|sum| sum / total), embedding });
        }
        let is_sure =
            |(class, share): &(SoundClass, f32)| reported.iter().any(|(known, least)| known == class && share >= least);
        let class = classes.likeliest().filter(is_sure);
        (steps > 0).then(|| SoundReport {
            start,
            end,
            level_dbfs: decibels(energy / steps as f32),
            class: class.map(|(class, _)| class),
            probability: class.map_or(0.0, |(_, share)| share),
        })
    }
}
