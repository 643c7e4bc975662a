//! Heedful's detector: the ring, the models, episodes, the decision and what a profile adds to it.
//!
//! It starts no thread, and has no database or network. Use it through the `heedful` crate, which exports what is stable.

// As in `heedful`, whose `ffi` module gives the reason.
#[cfg(feature = "uniffi")]
macro_rules! module_path {
    () => {
        "heedful_ffi"
    };
}

pub mod detector;
pub mod episode;
pub mod model;
pub mod profile;
pub mod ring;
pub mod sound;
pub mod synth;

use heedful_dsp::{features, resample};

pub use detector::{Detector, DetectorError};
pub use episode::{DetectorEvent, Episode, Score, Sensitivity};
pub use model::{Model, ModelError};
pub use sound::{ProtestKind, SoundClass, SoundDetail, SoundReport};

/// UniFFI's derives look for this at the root of the crate.
#[cfg(feature = "uniffi")]
#[doc(hidden)]
pub struct UniFfiTag;

/// The file of the model that was fitted only on recordings that allow commercial use, for [`Model::from_bytes`]. It is
/// linked in only where it is used.
pub const OPEN_MODEL: &[u8] = include_bytes!("../models/open.safetensors");
