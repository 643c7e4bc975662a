//! An alert, as plain data. The serde names are stored in journals and sent to webhooks, so they never change.

use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use super::{Settings, Stage};
use crate::Uid;
use crate::clock::Now;
use crate::journal::Verdict;
use crate::text::say;

/// One message for a caregiver.
// SwiftUI has an `Alert` of its own, hence the other name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(ffi, derive(uniffi::Record), uniffi(name = "CareAlert"))]
pub struct Alert {
    /// The same in events, in the journal, and in every attempt to deliver the alert.
    pub id: Uid,
    /// What happened.
    pub kind: AlertKind,
    /// When the alert was decided.
    pub time: Timestamp,
    /// How far local time was ahead of UTC then.
    pub utc_offset_seconds: i32,
    /// The notification's title.
    pub title: String,
    /// The notification's text.
    pub message: String,
    /// How insistently to show it.
    pub priority: Priority,
    /// The episode that it is about, if any.
    pub episode: Option<Uid>,
    /// Why it must not be shown or sent. A held-back alert is only recorded.
    pub held_back: Option<HeldBack>,
    /// It comes from a demonstration, not from a child.
    pub demo: bool,
}

impl Alert {
    /// A new alert in the words that `settings` give `stage`, with `{name}` replaced for each of `values`.
    pub(crate) fn new(settings: &Settings, stage: Stage, now: Now, values: &[(&str, &str)]) -> Self {
        let (kind, priority) = match stage {
            Stage::Sustained => (AlertKind::Sustained, Priority::High),
            Stage::Repeated => (AlertKind::Repeated, Priority::High),
            Stage::Scream => (AlertKind::Scream, Priority::High),
            Stage::Ongoing | Stage::Unacknowledged => (AlertKind::Escalation, Priority::Urgent),
            Stage::HeadsUp => (AlertKind::HeadsUp, Priority::Normal),
            Stage::Stronger | Stage::Again => (AlertKind::Escalation, Priority::High),
            Stage::Calm => (AlertKind::Calm, Priority::Low),
            Stage::Deaf | Stage::Paused | Stage::Interrupted | Stage::StoppedListening => {
                (AlertKind::Deaf, Priority::Urgent)
            }
            Stage::BatteryLow => (AlertKind::BatteryLow, Priority::High),
            Stage::SwitchedOff => (AlertKind::Deaf, Priority::Normal),
            Stage::HearingAgain | Stage::BackInTouch => (AlertKind::HearingAgain, Priority::Low),
            Stage::Test => (AlertKind::Test, Priority::High),
        };
        let (title, message) = settings.words(stage, values);
        let (id, time, utc_offset_seconds) = (Uid::random(), now.time, now.offset.seconds());
        Self {
            id,
            kind,
            time,
            utc_offset_seconds,
            title,
            message,
            priority,
            episode: None,
            held_back: None,
            demo: false,
        }
    }

    /// The answers that it takes. [`Action::fitting`] chooses among them where there is no room for all.
    pub fn actions(&self) -> &'static [Action] {
        const ALL: &[Action] = &[Action::Acknowledge, Action::Snooze, Action::NotAProtest, Action::Television];
        match self.kind {
            kind if kind.is_about_protest() => &ALL[..if self.episode.is_some() { ALL.len() } else { 2 }],
            kind if kind.wants_acknowledgement() => &ALL[..1],
            _ => &[],
        }
    }

    /// When the alert was decided, by the local clock of that moment.
    pub fn local_time(&self) -> DateTime {
        self.offset().to_datetime(self.time)
    }

    pub(crate) fn offset(&self) -> Offset {
        Offset::from_seconds(self.utc_offset_seconds).unwrap_or(Offset::UTC)
    }
}

/// What a caregiver can answer to an alert. Each answer acknowledges it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(ffi, derive(uniffi::Enum), uniffi(name = "NoticeAction"))]
pub enum Action {
    /// "I have seen it."
    Acknowledge,
    /// Hold back alerts about protest for as long as the Snooze button says.
    Snooze,
    /// Mark the episode as a false alarm, which also ends its cooldown.
    NotAProtest,
    /// The same, for a television or music.
    Television,
}

impl Action {
    /// How long the Snooze button snoozes.
    pub const SNOOZE: Duration = Duration::from_secs(15 * 60);

    /// The words on its button, on every phone.
    pub fn label(self) -> String {
        let key = ["button-acknowledge", "button-snooze", "button-not-a-protest", "button-television"][self as usize];
        say!(key, minutes = Self::SNOOZE.as_secs() / 60)
    }

    /// Those of `actions` that a notification with `room` for so many buttons shows. Android has room for three.
    ///
    /// Snooze gives way first, because it is also the home screen's main button.
    pub fn fitting(actions: &[Self], room: usize) -> Vec<Self> {
        let stays = |action: &Self| actions.len() <= room || *action != Self::Snooze;
        actions.iter().copied().filter(stays).take(room).collect()
    }

    /// What it does, when it is given to an alert about `episode`, apart from acknowledging that.
    pub(crate) fn consequence(self, episode: Option<Uid>) -> Option<Consequence> {
        match self {
            Self::Acknowledge => None,
            Self::Snooze => Some(Consequence::Snooze(Self::SNOOZE)),
            Self::NotAProtest => episode.map(|episode| Consequence::NotAProtest(episode, Verdict::FalseAlarm)),
            Self::Television => episode.map(|episode| Consequence::NotAProtest(episode, Verdict::Television)),
        }
    }
}

/// See [`Action::consequence`].
pub(crate) enum Consequence {
    Snooze(Duration),
    NotAProtest(Uid, Verdict),
}

/// What an alert tells.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[cfg_attr(ffi, derive(uniffi::Enum))]
pub enum AlertKind {
    /// One episode has lasted long enough.
    Sustained,
    /// Several short episodes came close together.
    Repeated,
    /// One scream or shout.
    Scream,
    /// The protest goes on or has grown far stronger, or nobody has acknowledged it.
    Escalation,
    /// No protest has been heard for a while, with the microphone working throughout.
    Calm,
    /// The monitor cannot hear, did not hear for a while, or has stopped.
    Deaf,
    /// The monitor hears again, after a `Deaf` alert.
    HearingAgain,
    /// Someone asked for a test.
    Test,
    /// The listening device will soon run out of power.
    BatteryLow,
    /// A sound has begun that often comes before this child's incidents.
    HeadsUp,
}

impl AlertKind {
    /// Whether its notification should have an Acknowledge button.
    pub fn wants_acknowledgement(self) -> bool {
        !matches!(self, Self::Calm | Self::HearingAgain | Self::BatteryLow | Self::HeadsUp)
    }

    /// Whether it says that the child may need support.
    pub fn is_about_protest(self) -> bool {
        matches!(self, Self::Sustained | Self::Repeated | Self::Scream | Self::Escalation)
    }
}

/// How insistently to show an alert.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(ffi, derive(uniffi::Enum), uniffi(name = "AlertPriority"))]
pub enum Priority {
    /// Without sound.
    Low,
    /// Like any notification.
    Normal,
    /// At once, over other things.
    High,
    /// As insistently as the phone allows.
    Urgent,
}

/// Why an alert was recorded but not shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[cfg_attr(ffi, derive(uniffi::Enum))]
pub enum HeldBack {
    /// The caregiver was alerted a short while ago.
    Cooldown,
    /// The caregiver asked for a pause.
    Snoozed,
    /// It fell in quiet hours.
    QuietHours,
}
