//! The voice measures of Santos and others, for research on toddlers' vocalizations. They diagnose nothing.
//!
//! A recording at 16 kHz is read twice, so that any length takes the same memory. A [`Survey`] finds its noise floor;
//! a [`Segmenter`] then follows and subtracts the noise and cuts out each vocalization, which an [`Analyzer`] measures.
//! [`analyze`] does all three for audio in memory.
//!
//! What cannot be measured is missing, never zero. `docs/voice.md` defines each measure.

mod analyzer;
mod cepstrum;
mod floor;
mod formants;
mod harmonics;
mod measure;
mod pitch;
mod pulses;
mod segmenter;
mod spectrum;
mod statistics;
mod subharmonics;
mod subtraction;
mod survey;
#[cfg(test)]
mod tests;

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

pub use self::analyzer::Analyzer;
pub use self::measure::{Frame, Measure};
pub use self::segmenter::{Excerpt, MAX_SECONDS, Segmenter};
pub use self::statistics::{Feature, Participant, Statistic, Statistics, Vocalization};
pub use self::survey::{Conditions, Survey};
use crate::features::HOP_SAMPLES;
use crate::resample::SAMPLE_RATE;

const RATE: f32 = SAMPLE_RATE as f32;
/// The time from one frame to the next.
pub const FRAME_SECONDS: f64 = HOP_SAMPLES as f64 / SAMPLE_RATE as f64;
const THRESHOLDS_DBFS: RangeInclusive<f32> = -100.0..=0.0;

/// Whose voice is measured. It sets where formants are looked for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Voice {
    /// A vocal tract of 7 cm, as in the paper.
    #[default]
    Toddler,
    /// One of 11.5 cm, about five to eight years.
    Child,
    /// One of 16 cm.
    Adult,
}

/// How a recording is analysed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// Whose voice it is.
    pub voice: Voice,
    /// Whether the noise spectrum is subtracted first.
    pub subtract_noise: bool,
    /// The paper's energy threshold. If absent, it follows the noise floor.
    pub threshold_dbfs: Option<f32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { voice: Voice::default(), subtract_noise: true, threshold_dbfs: None }
    }
}

/// A threshold out of range.
#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
#[error("the threshold is {0} dBFS, but it must be from {min} to {max}", min = THRESHOLDS_DBFS.start(), max = THRESHOLDS_DBFS.end())]
pub struct SettingsError(f32);

impl Settings {
    /// Names what is out of range.
    pub fn validate(&self) -> Result<(), SettingsError> {
        self.threshold_dbfs.filter(|dbfs| !THRESHOLDS_DBFS.contains(dbfs)).map_or(Ok(()), |bad| Err(SettingsError(bad)))
    }
}

/// Finds and measures the vocalizations in a recording of one voice, mono at 16 kHz.
pub fn analyze(samples: &[f32], settings: &Settings) -> Result<Vec<Vocalization>, SettingsError> {
    let mut survey = Survey::default();
    survey.push(samples);
    let conditions = survey.finish();
    let (mut segmenter, mut excerpts) = (Segmenter::new(&conditions, settings, None)?, Vec::new());
    segmenter.push(samples, &mut excerpts);
    segmenter.finish(&mut excerpts);
    let mut analyzer = Analyzer::new(settings.voice, conditions.bandwidth_hz);
    Ok(excerpts.iter().map(|excerpt| analyzer.measure(excerpt)).collect())
}
