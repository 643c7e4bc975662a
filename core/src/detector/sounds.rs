//! Sums the classes of the scored steps into a report about once a second.

use std::time::Duration;

use crate::episode::{Evidence, STEP};
use crate::features::decibels;
use crate::sound::{ClassWeights, SoundClass, SoundReport};

/// A report covers at least this many steps, unless the audio ends: three batches of sparse scoring.
pub(super) const REPORT_STEPS: usize = 24;

#[derive(Default)]
pub(super) struct SoundMeter {
    steps: usize,
    energy: f32,
    classes: ClassWeights,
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
    pub fn add(&mut self, step: &Evidence) {
        self.classes.add(&step.classes, 10f32.powf(step.level_dbfs / 20.0));
    }

    /// Reports the steps up to `end`, if there are any, and starts again.
    pub fn report(&mut self, end: Duration, reported: &[(SoundClass, f32)]) -> Option<SoundReport> {
        let Self { steps, energy, classes } = std::mem::take(self);
        let is_sure =
            |(class, share): &(SoundClass, f32)| reported.iter().any(|(known, least)| known == class && share >= least);
        let class = classes.likeliest().filter(is_sure);
        (steps > 0).then(|| SoundReport {
            start: end.saturating_sub(STEP * steps as u32),
            end,
            level_dbfs: decibels(energy / steps as f32),
            class: class.map(|(class, _)| class),
            probability: class.map_or(0.0, |(_, share)| share),
        })
    }
}
