//! How things stand in a session.

use serde::Serialize;

use super::effect::{Notice, Topic};
use crate::monitor::Status;
use crate::text::{say, serde_name};

/// How things stand in a [`Session`](super::Session).
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct State {
    /// The monitor's level, score and health, while one runs.
    pub status: Option<Status>,
    /// What runs is the demo scene, not the microphone.
    pub demo: bool,
    /// What the caregiver should know, the gravest first.
    pub warnings: Vec<Warning>,
    /// The notifications of alerts that wait for an answer, beginning with protest.
    pub alerts: Vec<Notice>,
    /// It lies beside the child, or does not know yet that it does not.
    pub is_silent: bool,
    /// The name of the microphone that is open, if the shell has given one.
    pub input: Option<String>,
    /// How the last [check of hearing](super::Session::check_hearing) stands, if there has been one.
    pub check: Option<CheckResult>,
    /// How the last [check of the distance](super::Session::check_distance) stands, if one has followed that.
    pub distance: Option<CheckResult>,
}

/// How a check of hearing stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Enum))]
pub enum CheckResult {
    /// It goes on.
    Waiting,
    /// The sound was noticed.
    Heard,
    /// The time is over, and it was not.
    NotHeard,
}

impl State {
    /// The microphone is meant to be on. Whether it hears is in the status.
    pub fn is_listening(&self) -> bool {
        self.status.is_some() && !self.demo
    }
}

/// A reason not to rely on the device as it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[cfg_attr(ffi, derive(uniffi::Enum), uniffi(name = "WarningKind"))]
pub enum Warning {
    /// Listening ended without anyone stopping it: the app was killed, the phone restarted, or Heedful failed.
    Interrupted,
    /// The permission to use the microphone was taken away while listening.
    MicrophoneDenied,
    /// It is listening, but the system will not show its alerts.
    CannotNotify,
    /// Messages on a route are failing.
    SecondPhoneUnreachable,
    /// The battery is nearly flat.
    BatteryLow,
    /// Alerts go on, but nothing is being recorded.
    JournalFailing,
    /// What was learned on this device is not being used.
    ProfileUnusable,
    /// Alerts are meant to sound on this device, but Do Not Disturb, its volume or its settings will not let them.
    Muted,
}

impl Warning {
    pub(super) const ALL: [Self; 8] = [
        Self::Interrupted,
        Self::MicrophoneDenied,
        Self::CannotNotify,
        Self::Muted,
        Self::SecondPhoneUnreachable,
        Self::BatteryLow,
        Self::JournalFailing,
        Self::ProfileUnusable,
    ];

    /// A sentence to show.
    pub fn text(self) -> String {
        say!(format!("warning-{}", serde_name(&self)))
    }

    /// The topic of its notification, if one could be shown.
    pub(super) fn topic(self) -> Option<Topic> {
        Some(match self {
            Self::Interrupted => Topic::Interrupted,
            Self::MicrophoneDenied => Topic::MicrophoneDenied,
            Self::CannotNotify => return None,
            Self::Muted => Topic::Muted,
            Self::SecondPhoneUnreachable => Topic::SecondPhoneUnreachable,
            Self::BatteryLow => Topic::BatteryLow,
            Self::JournalFailing => Topic::JournalFailing,
            Self::ProfileUnusable => Topic::ProfileUnusable,
        })
    }
}
