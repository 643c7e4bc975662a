//! Why a monitor could not do as asked.

use std::time::Duration;

use crate::alerts::SettingsError;
use crate::detector::DetectorError;
use crate::journal::JournalError;
use crate::notify::RouteError;
use crate::profile::ProfileError;
use crate::ring::FormatError;

/// A snooze that is forgotten must end by itself.
pub(super) const LONGEST_SNOOZE: Duration = Duration::from_secs(12 * 3600);

/// Why a monitor could not start, or could not do as asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MonitorError {
    /// The audio's format is not supported.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// A setting is not allowed.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// The routes cannot be used together.
    #[error(transparent)]
    Route(#[from] RouteError),
    /// The detector could not be made.
    #[error(transparent)]
    Detector(#[from] DetectorError),
    /// The profile could not be taught.
    #[error(transparent)]
    Profile(#[from] ProfileError),
    /// The journal could not note the profile, so erasing would not reach the lesson. Nothing was learned.
    #[error("nothing was learned, because {0}")]
    Journal(#[from] JournalError),
    /// There is no [`Options::profile`](super::Options::profile).
    #[error("this monitor has no profile to teach")]
    NoProfile,
    /// The system has no thread to spare.
    #[error("cannot start a thread: {0}")]
    Thread(std::io::Error),
    /// The snooze is too long.
    #[error("a snooze may last at most {most} minutes, not {asked}", most = LONGEST_SNOOZE.as_secs() / 60, asked = .0.as_secs().div_ceil(60))]
    Snooze(Duration),
    /// The monitor has stopped. It cannot be started again; start a new one.
    #[error("the monitor has stopped")]
    Stopped,
}
