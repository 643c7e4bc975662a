//! Alerts, and the answers to them.

use std::time::Duration;

use heedful::Uid;
use heedful::alerts::{Action, Alert, AlertKind, HeldBack, Priority};

use crate::time::PointInTime;

uniffi::custom_type!(Uid, String, {
    remote,
    lower: |id| id.to_string(),
    try_lift: |text| Ok(text.parse()?),
});

// SwiftUI has an `Alert` of its own.
pub(crate) type CareAlert = Alert;
pub(crate) type NoticeAction = Action;
type AlertPriority = Priority;

/// One message for a caregiver.
#[uniffi::remote(Record)]
pub struct CareAlert {
    /// The same in events, in the journal and on the second phone.
    pub id: Uid,
    /// What happened.
    pub kind: AlertKind,
    /// When the alert was decided.
    pub time: PointInTime,
    /// How far local time was ahead of UTC then.
    pub utc_offset_seconds: i32,
    /// The notification's title.
    pub title: String,
    /// The notification's text.
    pub message: String,
    /// How insistently to show it.
    pub priority: AlertPriority,
    /// The episode that it is about, if any.
    pub episode: Option<Uid>,
    /// Why it was only recorded.
    pub held_back: Option<HeldBack>,
    /// It comes from a demonstration, not from a child.
    pub demo: bool,
}

/// What an alert tells.
#[uniffi::remote(Enum)]
#[non_exhaustive]
pub enum AlertKind {
    /// One episode has lasted long enough.
    Sustained,
    /// Several short episodes came close together.
    Repeated,
    /// One loud and confident scream.
    Scream,
    /// The protest goes on or has grown far stronger, or nobody has acknowledged it.
    Escalation,
    /// No protest has been heard for a while.
    Calm,
    /// The monitor cannot hear, or did not for a while.
    Deaf,
    /// The monitor hears again.
    HearingAgain,
    /// Someone asked for a test.
    Test,
    /// The listening device will soon run out of power.
    BatteryLow,
    /// A sound has begun that often comes before this child's incidents.
    HeadsUp,
}

/// How insistently to show an alert.
#[uniffi::remote(Enum)]
pub enum AlertPriority {
    Low,
    Normal,
    High,
    Urgent,
}

/// Why an alert was recorded but not shown.
#[uniffi::remote(Enum)]
#[non_exhaustive]
pub enum HeldBack {
    Cooldown,
    Snoozed,
    QuietHours,
}

/// A button of a notification. Each acknowledges the alert.
#[uniffi::remote(Enum)]
pub enum NoticeAction {
    Acknowledge,
    Snooze,
    NotAProtest,
    Television,
}

/// Those of a notice's `actions` to show where there is `room` for only so many. Android has room for three.
#[uniffi::export]
pub fn fitting_actions(actions: Vec<NoticeAction>, room: u8) -> Vec<NoticeAction> {
    Action::fitting(&actions, room.into())
}

/// The words on a button of a notification.
#[uniffi::export]
pub fn action_label(action: NoticeAction) -> String {
    action.label()
}

/// How long the Snooze button snoozes.
#[uniffi::export]
pub fn snooze_button_length() -> Duration {
    Action::SNOOZE
}
