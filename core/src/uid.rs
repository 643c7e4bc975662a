//! Names for alerts and episodes that need no database to hand them out.

use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Names one alert or episode from the moment it is decided, whether or not the journal has saved it yet.
///
/// It is 64 random bits, written as 16 hexadecimal digits. It is unique, not secret.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Uid(pub u64);

/// The text is not a [`Uid`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not an id: expected 16 hexadecimal digits")]
pub struct ParseUidError(String);

impl Uid {
    /// A new name.
    pub fn random() -> Self {
        // Each `RandomState` has fresh keys, seeded by the system, and making one cannot fail.
        Self(RandomState::new().hash_one(0u8))
    }

    /// The same name for the same text, on every device.
    pub(crate) fn of(text: &str) -> Self {
        Self(Sha256::digest(text).iter().take(8).fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }
}

impl fmt::Display for Uid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl fmt::Debug for Uid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Uid {
    type Err = ParseUidError;

    fn from_str(text: &str) -> Result<Self, ParseUidError> {
        let well_formed = text.len() == 16 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        u64::from_str_radix(text, 16).ok().filter(|_| well_formed).map(Self).ok_or_else(|| ParseUidError(text.into()))
    }
}

impl From<Uid> for String {
    fn from(id: Uid) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for Uid {
    type Error = ParseUidError;

    fn try_from(text: String) -> Result<Self, ParseUidError> {
        text.parse()
    }
}
