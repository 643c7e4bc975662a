//! Heedful notices a child's verbal protest (crying, screaming or shouting) in audio, on the device.
//!
//! Audio is never stored or sent. Heedful is not a medical or emergency device, and its default model has not been
//! validated on autistic children.
//!
//! There are three ways in, each built on the next. A [`Session`] keeps a device listening, and decides what it shows.
//! A [`Monitor`] is one run of live audio, with a worker thread, alerts and a journal. A [`Detector`] is for recordings;
//! it is deterministic and runs on the calling thread:
//!
//! ```
//! use heedful::{Detector, DetectorEvent, Model, Sensitivity};
//!
//! let mut detector = Detector::new(&Model::embedded(), Sensitivity::Medium, 16_000)?;
//! let mut events = Vec::new();
//! detector.push(&heedful::synth::demo_scene(), &mut events)?;
//! detector.finish(&mut events);
//! for event in events {
//!     if let DetectorEvent::EpisodeEnded { episode, .. } = event {
//!         println!("protest from {:?} to {:?}", episode.start, episode.end);
//!     }
//! }
//! # Ok::<(), heedful::DetectorError>(())
//! ```

// First, since its macro reaches only the modules below.
#[cfg(feature = "uniffi")]
#[macro_use]
mod ffi;

// What is hidden from the documentation is for the lab, the command and the bindings, and may change in any release.
pub mod alerts;
#[doc(hidden)]
pub mod checksum;
mod clock;
#[cfg(test)]
mod fuzz;
pub mod health;
pub mod journal;
pub mod monitor;
pub mod notify;
pub mod precursor;
mod private;
pub mod profile;
pub mod report;
pub mod ring;
#[doc(hidden)]
pub mod screens;
pub mod session;
mod statistics;
mod sync;
pub mod text;
mod uid;
#[cfg(feature = "voice")]
pub mod voice;

pub use heedful_detector::{
    Detector, DetectorError, DetectorEvent, Episode, Model, ModelError, OPEN_MODEL, ProtestKind, Score, Sensitivity,
    SoundClass, SoundReport, synth,
};
#[doc(hidden)]
pub use heedful_detector::{SoundDetail, detector, episode, model, sound};
#[doc(hidden)]
pub use heedful_dsp::{features, resample};

#[doc(hidden)]
pub use clock::SystemClock;
pub use clock::{Clock, ManualClock, Moment};
#[cfg(feature = "uniffi")]
#[doc(hidden)]
pub use ffi::UniFfiTag;
pub use monitor::Monitor;
pub use profile::Profile;
pub use session::Session;
pub use uid::{ParseUidError, Uid};
