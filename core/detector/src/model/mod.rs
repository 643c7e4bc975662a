//! The ensemble: a causal CNN, stacked Gaussian mixtures, and the rule that joins them, all in one file.
//!
//! Apps need only [`Model`]. The parts are public so that training fits the very code that detection runs.

mod file;
mod gmm;
mod layer;
mod network;
mod ops;
#[cfg(test)]
mod tests;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[doc(hidden)]
pub use self::file::redescribed;
pub use self::file::{FORMAT_VERSION, MAX_MODEL_BYTES};
#[doc(hidden)]
pub use self::gmm::{Class, ClassMixtures, Densities, Gaussian, Gmm};
pub use self::layer::Layer;
pub(crate) use self::layer::MAX_EXTENT;
#[doc(hidden)]
pub use self::network::{History, Network, Output, protest_logit, read_outputs};
#[doc(hidden)]
pub use self::ops::with_values;
use crate::episode::{Inputs, Rule};
use crate::features::Input;
use crate::sound::SoundClass;

/// Why a model cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The file could not be read.
    #[error("cannot read the model {}: {cause}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The file is larger than [`MAX_MODEL_BYTES`].
    #[error("the model file is larger than the limit of {} MB", MAX_MODEL_BYTES >> 20)]
    TooLarge,
    /// The file is some other kind of file, or has been cut short or changed.
    #[error("the file is not a Heedful model, or is damaged: {0}")]
    Damaged(String),
    /// A later release wrote the file.
    #[error("the model has format version {found}, but this Heedful reads up to {FORMAT_VERSION}; update Heedful")]
    Newer {
        /// The file's format version.
        found: u64,
    },
    /// The parts are whole, but do not make a model.
    #[error("the model is not valid: {0}")]
    Invalid(String),
}

impl From<candle_core::Error> for ModelError {
    fn from(error: candle_core::Error) -> Self {
        Self::Invalid(error.to_string())
    }
}

/// Embeddings of training sound, end to end, each the mean over a clip's most protest-like 0.3 s. They stand in for the
/// corpus when a phone learns, so that new lessons can be held against the old. No sound can be rebuilt from them.
#[derive(Debug, Clone, Default, PartialEq)]
#[doc(hidden)]
pub struct Anchors {
    /// Of protest.
    pub protest: Vec<f32>,
    /// Of other sound.
    pub other: Vec<f32>,
    /// Close calls in simulated homes. A model with no decision has none.
    pub reference: Reference,
}

/// The most probable moments of episodes that the decision only just believed, or nearly did. These are what a lesson
/// can lose or set off, so its cost is reckoned on them.
#[derive(Debug, Clone, Default, PartialEq)]
#[doc(hidden)]
pub struct Reference {
    /// A list for each kind of protest: cries, screams and sobs, near and far.
    pub protest: Vec<Vec<CloseCall>>,
    /// Those that were no protest.
    pub other: Vec<CloseCall>,
}

/// An episode's [embedding](crate::Episode::embedding) and [inputs](crate::Episode::inputs).
#[derive(Debug, Clone, PartialEq)]
#[doc(hidden)]
#[allow(missing_docs)]
pub struct CloseCall {
    pub embedding: Vec<f32>,
    pub inputs: Inputs,
}

/// Turns what an earlier model made of a sound into what this one would make of it, so that lessons outlive a model.
#[derive(Debug, Clone, PartialEq)]
#[doc(hidden)]
pub struct Translation {
    /// The earlier model's hash.
    pub from: String,
    /// The earlier model's medium threshold, on which its episodes' confidence rests.
    pub medium: f32,
    /// A linear map, row by row: from an embedding, a window's value and 1, to an embedding and a window's value.
    pub matrix: Vec<f32>,
}

impl Translation {
    /// What this model would give for an earlier `embedding` and window `value`. `None` if the embedding does not fit.
    pub fn apply(&self, embedding: &[f32], value: f32, width: usize) -> Option<(Vec<f32>, f32)> {
        (self.matrix.len() == (embedding.len() + 2) * (width + 1)).then_some(())?;
        let mut sums = vec![0.0; width + 1];
        for (factor, row) in embedding.iter().chain(&[value, 1.0]).zip(self.matrix.chunks_exact(width + 1)) {
            sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += factor * weight);
        }
        sums.pop().map(|value| (sums, value))
    }
}

/// What a model is made of.
#[derive(Debug, Clone)]
#[doc(hidden)]
pub struct Parts {
    /// What the CNN sees.
    pub input: Input,
    /// The CNN.
    pub network: Network,
    /// What the CNN made of the sound that it was fitted on.
    pub anchors: Anchors,
    /// The classes that the CNN names well enough to be reported, each with the probability that it must reach.
    pub reported: Vec<(SoundClass, f32)>,
    /// One for each earlier model whose lessons carry over.
    pub translations: Vec<Translation>,
    /// The mixtures.
    pub gmm: Gmm,
    /// How their scores become episodes.
    pub rule: Rule,
    /// How the model was made. Detection does not read it.
    pub recipe: serde_json::Value,
}

/// A checked, unchanging model. Clones share it.
#[derive(Clone)]
pub struct Model {
    parts: Arc<Parts>,
    hash: Arc<str>,
}

impl Model {
    /// The default model, which is compiled in.
    #[cfg(feature = "embedded-model")]
    pub fn embedded() -> Self {
        static MODEL: std::sync::LazyLock<Model> = std::sync::LazyLock::new(|| {
            Model::from_bytes(include_bytes!("../../models/default.safetensors")).expect("tests load this very file")
        });
        MODEL.clone()
    }

    /// Reads a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, ModelError> {
        let mut bytes = Vec::new();
        File::open(&path)
            .and_then(|file| file.take(MAX_MODEL_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(|cause| ModelError::Read { path: path.as_ref().into(), cause })?;
        Self::from_bytes(&bytes)
    }

    /// Reads the contents of a model file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        let (parts, hash) = file::read(bytes)?;
        Ok(Self { parts: Arc::new(parts), hash: hash.into() })
    }

    /// The model that saving `parts` and loading them again gives.
    #[doc(hidden)]
    pub fn from_parts(parts: &Parts) -> Result<Self, ModelError> {
        Self::from_bytes(&file::write(parts)?)
    }

    /// The contents of the model's file.
    pub fn to_bytes(&self) -> Result<Vec<u8>, ModelError> {
        file::write(&self.parts)
    }

    /// Names this model among all others: a SHA-256 of its contents, in hexadecimal.
    pub fn hash(&self) -> &str {
        &self.hash
    }

    /// How to carry over what the model with this hash has learned, if that can be done.
    #[doc(hidden)]
    pub fn translation_from(&self, hash: &str) -> Option<&Translation> {
        self.parts.translations.iter().find(|translation| translation.from == hash)
    }

    /// The network, mixtures, rule and recipe.
    #[doc(hidden)]
    pub fn parts(&self) -> &Parts {
        &self.parts
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Model").field(&self.hash).finish()
    }
}
