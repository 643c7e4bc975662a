//! The voice measures of Santos and others, for research on toddlers' vocalizations. They diagnose nothing.
//!
//! ```
//! use heedful::voice::{Measure, Settings, analyze};
//!
//! # let samples = vec![0.0; 16_000];
//! for vocalization in analyze(&samples, &Settings::default())? {
//!     println!("{:?}: {:?} Hz", vocalization.seconds(), vocalization.statistics(Measure::F0));
//! }
//! # Ok::<(), heedful::voice::SettingsError>(())
//! ```
//!
//! What cannot be measured is missing, never zero. `docs/voice.md` defines each measure.

#[doc(hidden)]
pub use heedful_dsp::voice::*;
pub use heedful_dsp::voice::{Frame, Measure, Settings, SettingsError, Statistics, Vocalization, Voice, analyze};
