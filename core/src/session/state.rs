//! How things stand in a session.

use super::effect::Topic;
use crate::monitor::Status;

/// How things stand in a [`Session`](super::Session).
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct State {
    /// The monitor's level, score and health, while one runs.
    pub status: Option<Status>,
    /// What runs is the demo scene, not the microphone.
    pub demo: bool,
    /// Why the last message on a route failed, while a monitor runs.
    pub route_problem: Option<String>,
    /// What the caregiver should know, the gravest first.
    pub warnings: Vec<Warning>,
}

impl State {
    /// The microphone is meant to be on. Whether it hears is in the status.
    pub fn is_listening(&self) -> bool {
        self.status.is_some() && !self.demo
    }
}

/// A reason not to rely on the device as it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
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
}

impl Warning {
    pub(super) const ALL: [Self; 7] = [
        Self::Interrupted,
        Self::MicrophoneDenied,
        Self::CannotNotify,
        Self::SecondPhoneUnreachable,
        Self::BatteryLow,
        Self::JournalFailing,
        Self::ProfileUnusable,
    ];

    /// English words to show.
    pub fn text(self) -> &'static str {
        match self {
            Self::Interrupted => "Heedful was interrupted and is not listening.",
            Self::MicrophoneDenied => "Heedful is no longer allowed to use the microphone.",
            Self::CannotNotify => "Notifications are off, so this phone cannot show alerts.",
            Self::SecondPhoneUnreachable => "Alerts are not reaching the second phone.",
            Self::BatteryLow => "The battery is low. Plug the phone in, or listening will stop.",
            Self::JournalFailing => "The history cannot be saved just now. Alerts go on.",
            Self::ProfileUnusable => "What this phone has learned cannot be used. Alerts go on.",
        }
    }

    /// The topic of its notification, if one could be shown.
    pub(super) fn topic(self) -> Option<Topic> {
        Some(match self {
            Self::Interrupted => Topic::Interrupted,
            Self::MicrophoneDenied => Topic::MicrophoneDenied,
            Self::CannotNotify => return None,
            Self::SecondPhoneUnreachable => Topic::SecondPhoneUnreachable,
            Self::BatteryLow => Topic::BatteryLow,
            Self::JournalFailing => Topic::JournalFailing,
            Self::ProfileUnusable => Topic::ProfileUnusable,
        })
    }
}
