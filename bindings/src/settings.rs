//! What a caregiver can set.

use std::collections::HashMap;

use heedful::Sensitivity;
use heedful::alerts::{self, Settings, Stage, Trial, TrialMessage};
use jiff::civil::Time;

use crate::error::{HeedfulError, Result};

type AlertStage = Stage;

/// An occasion with its own title and message. `StoppedListening`, `BackInTouch`, `SwitchedOff` and
/// `Interrupted` are told to other phones only.
#[uniffi::remote(Enum)]
#[non_exhaustive]
pub enum AlertStage {
    Sustained,
    Repeated,
    Scream,
    Ongoing,
    Unacknowledged,
    Calm,
    Deaf,
    HearingAgain,
    Test,
    StoppedListening,
    BackInTouch,
    SwitchedOff,
    Interrupted,
    Stronger,
    Paused,
    BatteryLow,
    Again,
    HeadsUp,
}

/// A part of each day by the local clock, in minutes after midnight. It may run over midnight.
#[derive(Debug, Clone, Copy, PartialEq, uniffi::Record)]
pub struct QuietHours {
    /// The first quiet minute.
    pub from_minute: i32,
    /// The first minute that is no longer quiet.
    pub until_minute: i32,
}

/// A micro-randomised trial. It changes the words of each incident's first alert, and never whether it is raised.
#[uniffi::remote(Record)]
pub struct Trial {
    /// The participant's id in the export. Use a code, not a name.
    pub participant: String,
    /// With the participant and the number of the draw, it decides each draw.
    pub seed: u64,
    /// The outcome is the seconds of protest in this many minutes after the alert.
    #[uniffi(default = 10)]
    pub outcome_minutes: u32,
    /// What their probabilities leave goes to the usual message, which is the reference; or else the first is.
    pub messages: Vec<TrialMessage>,
}

/// One arm of a trial.
#[uniffi::remote(Record)]
pub struct TrialMessage {
    /// Its name in the export and the report.
    pub name: String,
    /// What the caregiver reads.
    pub text: String,
    /// How often it is drawn.
    pub probability: f64,
}

/// How readily to detect, when to alert, and in what words. Begin with `defaultAlertSettings()`.
#[derive(Debug, Clone, PartialEq, uniffi::Record)]
pub struct AlertSettings {
    /// How readily an episode starts, and is believed.
    pub sensitivity: Sensitivity,
    /// A believed episode this long raises an alert. A scream does so at once.
    pub sustained_seconds: f64,
    /// So do this many episodes close together. 0 turns that off.
    pub repeated_episodes: u32,
    /// How close together.
    pub repeated_within_seconds: f64,
    /// The least time between alerts about protest. With the default, each incident has one first alert.
    pub cooldown_seconds: f64,
    /// This much further protest escalates an alert. 0 turns that off.
    pub ongoing_seconds: f64,
    /// So does this long without an acknowledgement, after which the next caregiver is told too. 0 turns that off.
    pub unacknowledged_seconds: f64,
    /// After an alert, this much listening without protest gives a notice. 0 turns that off.
    pub calm_minutes: f64,
    /// Deafness this long raises an alert.
    pub deaf_after_seconds: f64,
    /// That alert is repeated this often until it is acknowledged.
    pub deaf_repeat_seconds: f64,
    /// The second phone is told at most this long after the listener falls silent.
    pub stopped_after_seconds: f64,
    /// When to hold back all but escalations and deafness.
    pub quiet_hours: Option<QuietHours>,
    /// Titles in place of the default ones.
    pub titles: HashMap<AlertStage, String>,
    /// Messages in place of the default ones.
    pub messages: HashMap<AlertStage, String>,
    /// The child or the room, with which each alert's title begins. A route's server sees it.
    #[uniffi(default = None)]
    pub name: Option<String>,
    /// Give a gentle notice when a sound begins that this child's journal marks as a precursor.
    #[uniffi(default = false)]
    pub heads_up: bool,
    /// A trial of advisory messages, for research.
    #[uniffi(default = None)]
    pub trial: Option<Trial>,
}

/// Copies the fields that are the same on both sides.
macro_rules! settings {
    ($to:ident, $from:ident, $quiet_hours:expr $(, $rest:expr)?) => {
        $to {
            name: $from.name,
            heads_up: $from.heads_up,
            trial: $from.trial,
            sensitivity: $from.sensitivity,
            sustained_seconds: $from.sustained_seconds,
            repeated_episodes: $from.repeated_episodes,
            repeated_within_seconds: $from.repeated_within_seconds,
            cooldown_seconds: $from.cooldown_seconds,
            ongoing_seconds: $from.ongoing_seconds,
            unacknowledged_seconds: $from.unacknowledged_seconds,
            calm_minutes: $from.calm_minutes,
            deaf_after_seconds: $from.deaf_after_seconds,
            deaf_repeat_seconds: $from.deaf_repeat_seconds,
            stopped_after_seconds: $from.stopped_after_seconds,
            quiet_hours: $quiet_hours,
            titles: $from.titles.into_iter().collect(),
            messages: $from.messages.into_iter().collect(),
            $(..$rest)?
        }
    };
}

impl From<Settings> for AlertSettings {
    fn from(core: Settings) -> Self {
        let minute = |time: Time| i32::from(time.hour()) * 60 + i32::from(time.minute());
        let quiet = |hours: alerts::QuietHours| QuietHours {
            from_minute: minute(hours.from),
            until_minute: minute(hours.until),
        };
        settings!(Self, core, core.quiet_hours.map(quiet))
    }
}

impl TryFrom<AlertSettings> for Settings {
    type Error = HeedfulError;

    fn try_from(app: AlertSettings) -> Result<Self> {
        let time = |minute: i32| match minute {
            0..1440 => Ok(Time::new((minute / 60) as i8, (minute % 60) as i8, 0, 0)?),
            _ => Err(HeedfulError::BadSettings(format!("quiet hours: the minute is {minute}; it must be 0 to 1439"))),
        };
        let quiet = |hours: QuietHours| -> Result<_> {
            Ok(alerts::QuietHours { from: time(hours.from_minute)?, until: time(hours.until_minute)? })
        };
        let settings = settings!(Self, app, app.quiet_hours.map(quiet).transpose()?, Self::default());
        settings.validate()?;
        Ok(settings)
    }
}

/// The default settings.
#[uniffi::export]
pub fn default_alert_settings() -> AlertSettings {
    Settings::default().into()
}

/// The title that a stage has unless the settings give another.
#[uniffi::export]
pub fn default_title(stage: AlertStage) -> String {
    stage.default_title()
}

/// The message that a stage has unless the settings give another.
#[uniffi::export]
pub fn default_message(stage: AlertStage) -> String {
    stage.default_message()
}
