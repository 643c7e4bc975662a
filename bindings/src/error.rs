//! The one place where core's errors become the SDKs'.

use std::panic::{AssertUnwindSafe, catch_unwind};

use heedful::alerts::SettingsError;
use heedful::journal::JournalError;
use heedful::monitor::MonitorError;
use heedful::notify::RouteError;
use heedful::profile::ProfileError;
use heedful::ring::{Closed, FormatError};
use heedful::session::{SessionError, SetupError, TransferError};
use heedful::{DetectorError, ModelError, ParseUidError};

pub(crate) type Result<T, E = HeedfulError> = std::result::Result<T, E>;

/// Why a call failed. The message is a phrase that can be shown to a person.
#[derive(Debug, thiserror::Error, uniffi::Error)]
// Flat, because Kotlin would otherwise print the fields in place of the message.
#[uniffi(flat_error)]
pub enum HeedfulError {
    /// The model is missing, damaged or too new.
    #[error("{0}")]
    BadModel(String),
    /// A setting is not allowed, or the saved ones cannot be read.
    #[error("{0}")]
    BadSettings(String),
    /// A route's address or token cannot be used.
    #[error("{0}")]
    BadRoute(String),
    /// The audio's format is not supported, or the microphone cannot be opened.
    #[error("{0}")]
    BadAudio(String),
    /// An id, date or length makes no sense.
    #[error("{0}")]
    BadArgument(String),
    /// The journal has no such episode or incident. It may have been erased.
    #[error("{0}")]
    NoSuchEpisode(String),
    /// A file cannot be read or written: it is locked, damaged or too new, or the disk is full.
    #[error("{0}")]
    Storage(String),
    /// Nothing could be learned from the sound, or there is no such lesson to take back.
    #[error("{0}")]
    NotLearned(String),
    /// The call needs a monitor or a session that is listening.
    #[error("{0}")]
    Stopped(String),
    /// A fault in Heedful.
    #[error("a fault inside Heedful: {0}")]
    Fault(String),
}

/// Runs `call`, and makes an error of a panic. UniFFI would catch it too, but throw something that apps cannot name.
pub(crate) fn guarded<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(HeedfulError::Fault(text.unwrap_or("a panic").to_owned()))
    })
}

macro_rules! convert {
    ($($from:ty => $variant:ident),* $(,)?) => {$(
        impl From<$from> for HeedfulError {
            fn from(error: $from) -> Self {
                Self::$variant(error.to_string())
            }
        }
    )*};
}

convert! {
    ModelError => BadModel,
    SettingsError => BadSettings,
    heedful::resample::UnsupportedRate => BadAudio,
    RouteError => BadRoute,
    FormatError => BadAudio,
    Closed => Stopped,
    ParseUidError => BadArgument,
    jiff::Error => BadArgument,
}

#[cfg(feature = "voice")]
convert! { heedful::voice::SettingsError => BadSettings }

impl From<SetupError> for HeedfulError {
    fn from(error: SetupError) -> Self {
        match error {
            SetupError::Route(error) => error.into(),
            SetupError::File { .. } => Self::Storage(error.to_string()),
            _ => Self::BadSettings(error.to_string()),
        }
    }
}

impl From<SessionError> for HeedfulError {
    fn from(error: SessionError) -> Self {
        match error {
            SessionError::Closed | SessionError::NotListening => Self::Stopped(error.to_string()),
            SessionError::Listening => Self::BadSettings(error.to_string()),
            SessionError::Setup(error) => error.into(),
            SessionError::Monitor(error) => error.into(),
            SessionError::Journal(error) => error.into(),
            SessionError::Profile(error) => error.into(),
            SessionError::Transfer(TransferError::Foreign | TransferError::Newer | TransferError::NotEmpty) => {
                Self::BadArgument(error.to_string())
            }
            SessionError::Transfer(_) => Self::Storage(error.to_string()),
            _ => Self::Fault(error.to_string()),
        }
    }
}

impl From<DetectorError> for HeedfulError {
    fn from(error: DetectorError) -> Self {
        match error {
            DetectorError::Rate(_) => Self::BadAudio(error.to_string()),
            _ => Self::Fault(error.to_string()),
        }
    }
}

impl From<JournalError> for HeedfulError {
    fn from(error: JournalError) -> Self {
        match error {
            JournalError::NoSuchEpisode(_) | JournalError::NoSuchIncident(_) => Self::NoSuchEpisode(error.to_string()),
            JournalError::Invalid(_) | JournalError::AmbiguousId(_) => Self::BadArgument(error.to_string()),
            _ => Self::Storage(error.to_string()),
        }
    }
}

impl From<ProfileError> for HeedfulError {
    fn from(error: ProfileError) -> Self {
        use ProfileError::{Damaged, File, Newer, NotAProfile};
        match error {
            NotAProfile(_) | Newer { .. } | Damaged { .. } | File { .. } => Self::Storage(error.to_string()),
            _ => Self::NotLearned(error.to_string()),
        }
    }
}

impl From<MonitorError> for HeedfulError {
    fn from(error: MonitorError) -> Self {
        match error {
            MonitorError::Format(error) => error.into(),
            MonitorError::Settings(error) => error.into(),
            MonitorError::Route(error) => error.into(),
            MonitorError::Detector(error) => error.into(),
            MonitorError::Profile(error) => error.into(),
            MonitorError::Journal(_) => Self::Storage(error.to_string()),
            MonitorError::NoProfile => Self::NotLearned(error.to_string()),
            MonitorError::Snooze(_) => Self::BadArgument(error.to_string()),
            MonitorError::Stopped => Self::Stopped(error.to_string()),
            _ => Self::Fault(error.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn panic_becomes_an_error_with_its_text() {
        let error = guarded::<()>(|| panic!("index {} is out of range", 3)).unwrap_err();
        assert_eq!(error.to_string(), "a fault inside Heedful: index 3 is out of range");
    }
}
