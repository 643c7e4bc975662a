//! The model, compiled in or from the app.

use crate::error::{Result, guarded};

/// What a detector or monitor runs. One model can serve any number of them.
#[derive(uniffi::Object)]
pub struct Model(pub(crate) heedful::Model);

#[uniffi::export]
impl Model {
    /// The default model, or the open one in a build with `open-model`. It fails if the library holds neither.
    #[uniffi::constructor]
    pub fn embedded() -> Result<Self> {
        #[cfg(feature = "open-model")]
        return guarded(|| Ok(Self(heedful::Model::from_bytes(heedful::OPEN_MODEL)?)));
        #[cfg(all(feature = "embedded-model", not(feature = "open-model")))]
        return guarded(|| Ok(Self(heedful::Model::embedded())));
        #[cfg(not(any(feature = "embedded-model", feature = "open-model")))]
        Err(crate::HeedfulError::BadModel("this build of Heedful holds no model; load one from a file".into()))
    }

    /// Reads a model file.
    #[uniffi::constructor]
    pub fn from_file(path: String) -> Result<Self> {
        guarded(|| Ok(Self(heedful::Model::load(path)?)))
    }

    /// Reads the contents of a model file.
    #[uniffi::constructor]
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        guarded(|| Ok(Self(heedful::Model::from_bytes(&bytes)?)))
    }
}
