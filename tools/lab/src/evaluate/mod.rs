//! Measures a model on one split of a corpus, or on annotated recordings as they are.
//!
//! Each clip is set to a random level, placed in faint noise and run through a [`heedful::Detector`] once. The models'
//! scores are kept, so that any rule or threshold can then be tried on them in an instant.

mod classes;
mod frames;
mod interval;
mod offsets;
mod recordings;
mod render;
mod report;
mod tally;
mod trials;

use heedful::episode::{Rule, Thresholds};

pub use self::classes::{ClassFigures, every_class};
pub use self::frames::{Confusion, FrameFigures, Judge};
pub use self::interval::{rate_interval, share_interval};
pub use self::offsets::{OFFSETS, found_at_offsets, is_found};
pub use self::recordings::{Agreement, InPlace, Scored};
pub use self::report::{Evaluation, Mistake, Point, Rate, Recall};
pub use self::tally::{Found, Tally};
pub use self::trials::{Trial, Trials};

/// Why a split could not be scored.
#[derive(Debug, thiserror::Error)]
pub enum EvaluateError {
    /// The split lacks clips.
    #[error(transparent)]
    Corpus(#[from] crate::corpus::CorpusError),
    /// A clip cannot be read.
    #[error(transparent)]
    Audio(#[from] crate::audio::AudioError),
    /// The model is not valid.
    #[error(transparent)]
    Model(#[from] heedful::ModelError),
    /// The model could not be run.
    #[error(transparent)]
    Detector(#[from] heedful::DetectorError),
    /// A recording could not be searched.
    #[error(transparent)]
    Detect(#[from] crate::detect::DetectError),
    /// Annotations cannot be read, or do not fit their recording.
    #[error(transparent)]
    Annotations(#[from] crate::sheet::TextError),
    /// Some labels have no meaning.
    #[error(transparent)]
    Labels(#[from] crate::corpus::import::ImportError),
}

/// The rule with one threshold for every sensitivity.
pub fn at_threshold(rule: Rule, threshold: f32) -> Rule {
    Rule { thresholds: Thresholds { low: threshold, medium: threshold, high: threshold }, ..rule }
}
