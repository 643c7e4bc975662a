//! Why a session refused a call.

use super::setup::SetupError;
use super::transfer::TransferError;
use crate::journal::JournalError;
use crate::monitor::MonitorError;
use crate::profile::ProfileError;

/// Why a call on a [`Session`](super::Session) failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SessionError {
    /// The session has been closed.
    #[error("the session is closed")]
    Closed,
    /// The call needs a session that is listening.
    #[error("Heedful is not listening")]
    NotListening,
    /// The change needs a session that is not listening.
    #[error("stop listening before changing routes, the journal or the capture")]
    Listening,
    /// The setup cannot be used, read or saved.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// The monitor could not start, or could not do as asked.
    #[error(transparent)]
    Monitor(#[from] MonitorError),
    /// The journal cannot be changed.
    #[error(transparent)]
    Journal(#[from] JournalError),
    /// The profile cannot be changed.
    #[error(transparent)]
    Profile(#[from] ProfileError),
    /// A file for a new device cannot be made or taken in.
    #[error(transparent)]
    Transfer(#[from] TransferError),
}
