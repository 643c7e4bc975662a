//! How well a model names the classes of sound, second by second.

use std::collections::BTreeMap;

use heedful::{SoundClass, SoundReport};
use serde::Serialize;

use super::Trial;
use crate::augment::{RATE, STEP_SAMPLES};

/// A second is of its clip's class if the clip is loud in this many of its steps.
const LOUD_STEPS: usize = 3;

/// One class, over the seconds whose class is known.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct ClassFigures {
    /// The seconds of this class.
    pub seconds: usize,
    /// The seconds that the model gave this class.
    pub named: usize,
    /// Those that are both.
    pub right: usize,
}

impl ClassFigures {
    /// The figures of every class that occurs or is named, if each is named only from its `least` probability on.
    pub fn of(trials: &[Trial], least: impl Fn(SoundClass) -> f32) -> BTreeMap<SoundClass, Self> {
        let mut classes = BTreeMap::<SoundClass, Self>::new();
        for (index, trial) in trials.iter().enumerate() {
            for report in &trial.sounds {
                // Every clip has a quiet lead. One in twenty makes that class about as common as the others.
                let truth = true_class(trial, report).filter(|class| *class != SoundClass::Quiet || index % 20 == 0);
                let Some(truth) = truth else { continue };
                classes.entry(truth).or_default().seconds += 1;
                if let Some(named) = report.class.filter(|class| report.probability >= least(*class)) {
                    let figures = classes.entry(named).or_default();
                    figures.named += 1;
                    figures.right += usize::from(named == truth);
                }
            }
        }
        classes
    }

    /// The share of the seconds given this class that were of it.
    pub fn precision(&self) -> f32 {
        self.right as f32 / self.named.max(1) as f32
    }

    /// The share of this class's seconds that were given it.
    pub fn recall(&self) -> f32 {
        self.right as f32 / self.seconds.max(1) as f32
    }
}

fn true_class(trial: &Trial, report: &SoundReport) -> Option<SoundClass> {
    let step = |time: std::time::Duration| (time.as_secs_f32() * RATE / STEP_SAMPLES as f32).round() as usize;
    let [start, end] = [report.start, report.end].map(|time| step(time).saturating_sub(Trial::FIRST_STEP));
    if end == 0 {
        return Some(SoundClass::Quiet);
    }
    let loud = trial.loud.iter().take(end).skip(start).filter(|loud| **loud).count();
    trial.class.filter(|_| loud >= LOUD_STEPS)
}

/// For a model that is to report its likeliest class, whichever that is.
pub fn every_class() -> Vec<(SoundClass, f32)> {
    SoundClass::ALL.map(|class| (class, 0.0)).into()
}
