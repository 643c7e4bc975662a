//! The landmarks of one model's scores, so that no limit of learning depends on which model it is.

use super::shift::MOST_DROP;
use crate::Model;

/// Fewer anchors on a side say too little of it.
const LEAST_ANCHORS: usize = 8;

/// All are log-odds, like a window's value.
#[derive(Debug, Clone, Copy)]
pub struct Scale {
    /// The median of the anchors that are not protest.
    pub ordinary: f32,
    /// From there to the median of the protest anchors.
    pub unit: f32,
    /// The medium threshold.
    pub medium: f32,
    /// No profile learns to ignore sound that reaches this.
    pub sure: f32,
}

impl Scale {
    /// `None` if the model's anchors are too few, or it does not tell them apart.
    pub fn of(model: &Model) -> Option<Self> {
        let parts = model.parts();
        let sorted = |anchors: &[f32]| {
            let mut logits = parts.network.logits(anchors).ok()?;
            logits.sort_by(f32::total_cmp);
            Some(logits).filter(|logits| logits.len() >= LEAST_ANCHORS)
        };
        let (protest, other) = (sorted(&parts.anchors.protest)?, sorted(&parts.anchors.other)?);
        let (ordinary, medium) = (other[other.len() / 2], parts.rule.thresholds.medium);
        let unit = protest[protest.len() / 2] - ordinary;
        (unit > 0.0).then_some(Self { ordinary, unit, medium, sure: medium + MOST_DROP })
    }

    /// The least that can be learned as protest: a third of the way from ordinary sound to it.
    pub fn faintest_protest(&self) -> f32 {
        (self.ordinary + self.unit / 3.0).min(self.medium)
    }
}
