//! The home screen: one large state, one main action, and any alert that waits for an answer.

use crate::Uid;
use crate::alerts::Action;
use crate::health::Health;
use crate::session::{Notice, State, Topic, Warning};
use crate::text::{clock_time, say, sentence};

/// The meter is empty at the first level, and full at the second.
const METER_DBFS: [f32; 2] = [-70.0, -10.0];

/// The state, as it can be told from across a room.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Enum), uniffi(name = "HomeLook"))]
pub enum Look {
    /// A person has stopped it, or it was never started.
    Off,
    /// Something else has stopped it.
    Interrupted,
    /// No sound has arrived yet.
    Starting,
    /// All is well.
    Listening,
    /// It hears protest, or an alert about protest has no answer yet.
    Heard,
    /// It runs, but could notice nothing.
    CannotHear,
    /// It hears, but holds its alerts back.
    Snoozed,
}

/// What the main button does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Enum))]
pub enum HomeAction {
    /// Start listening.
    Start,
    /// Snooze for as long as an alert's Snooze button does.
    Snooze,
    /// Snooze for no time.
    EndSnooze,
    /// Try the microphone again at once.
    RetryMicrophone,
    /// Stop.
    StopDemo,
}

/// All that the home screen shows.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(ffi, derive(uniffi::Record), uniffi(name = "HomeState"))]
pub struct Home {
    /// The state.
    pub look: Look,
    /// The same in a word or two.
    pub title: String,
    /// A sentence more.
    pub detail: String,
    /// How loud the room is, from 0 to 1, while that is known.
    pub level: Option<f32>,
    /// Which microphone is listening, as a phrase, if the shell has named it.
    pub input: Option<String>,
    /// The main button.
    pub action: HomeAction,
    /// Its words.
    pub action_label: String,
    /// The microphone is meant to be on.
    pub is_listening: bool,
    /// The alerts that wait for an answer, beginning with protest.
    pub alerts: Vec<AlertCard>,
    /// Reasons not to rely on the device, the gravest first.
    pub warnings: Vec<WarningCard>,
}

/// An alert that waits for an answer. Give a press to the session's `respond`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct AlertCard {
    /// Its notification's topic.
    pub topic: Topic,
    /// The alert.
    pub id: Uid,
    /// Its episode.
    pub episode: Option<Uid>,
    /// When it was raised, as a phrase.
    pub time: String,
    /// Its title.
    pub title: String,
    /// Its advice.
    pub text: String,
    /// Its buttons.
    pub answers: Vec<Answer>,
}

/// A button of an alert.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Record), uniffi(name = "AlertAnswer"))]
pub struct Answer {
    /// What it does.
    pub action: Action,
    /// Its words.
    pub label: String,
}

/// A warning.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct WarningCard {
    /// A sentence.
    pub text: String,
    /// It is mended in the system's settings.
    pub needs_system_settings: bool,
}

impl From<&State> for Home {
    fn from(state: &State) -> Self {
        let (look, title, detail) = look(state);
        let (action, label) = match look {
            _ if state.demo => (HomeAction::StopDemo, "home-stop-demo"),
            Look::Off => (HomeAction::Start, "home-start"),
            Look::Interrupted => (HomeAction::Start, "home-resume"),
            Look::CannotHear => (HomeAction::RetryMicrophone, "home-retry"),
            _ if state.status.as_ref().is_some_and(|status| !status.snoozed_for.is_zero()) => {
                (HomeAction::EndSnooze, "home-end-snooze")
            }
            _ => (HomeAction::Snooze, "home-snooze"),
        };
        let warning = |&warning: &Warning| WarningCard {
            text: warning.text(),
            needs_system_settings: matches!(warning, Warning::MicrophoneDenied | Warning::CannotNotify),
        };
        let ([empty, full], heard) = (METER_DBFS, state.status.as_ref().filter(|status| status.health.hears()));
        Self {
            look,
            title: say!(title),
            detail: if state.demo { say!("home-demo") } else { detail },
            level: heard
                .and_then(|status| status.level_dbfs)
                .map(|level| ((level - empty) / (full - empty)).clamp(0.0, 1.0)),
            input: state.input.as_deref().map(|name| say!("home-input", name = name)),
            action,
            action_label: say!(label, minutes = Action::SNOOZE.as_secs() / 60),
            is_listening: state.is_listening(),
            alerts: state.alerts.iter().filter_map(alert_card).collect(),
            warnings: state.warnings.iter().filter(|&&warning| warning != Warning::Interrupted).map(warning).collect(),
        }
    }
}

/// The look, the key of its title, and its detail.
fn look(state: &State) -> (Look, &'static str, String) {
    let is_shown = |topic| state.alerts.iter().any(|notice| notice.topic == topic);
    let Some(status) = &state.status else {
        return match state.warnings.contains(&Warning::Interrupted) {
            true => (Look::Interrupted, "home-interrupted", say!("home-interrupted-detail")),
            false => (Look::Off, "home-off", say!("home-off-detail")),
        };
    };
    match status.health {
        Health::Starting => (Look::Starting, "home-starting", sentence(&status.health.to_string())),
        health if !health.hears() => (Look::CannotHear, "home-cannot-hear", sentence(&health.to_string())),
        _ if status.episode.is_some() => (Look::Heard, "home-heard", say!("home-heard-now")),
        _ if !status.snoozed_for.is_zero() => (
            Look::Snoozed,
            "home-snoozed",
            say!("snooze-left", count = status.snoozed_for.as_secs().div_ceil(60).max(1)),
        ),
        _ if is_shown(Topic::Protest) => (Look::Heard, "home-heard", say!("home-heard-earlier")),
        Health::Listening if state.is_silent => (Look::Listening, "home-listening", say!("home-beside-child")),
        Health::Listening => (Look::Listening, "home-listening", say!("home-listening-detail")),
        health => (Look::Listening, "home-listening", sentence(&health.to_string())),
    }
}

fn alert_card(notice: &Notice) -> Option<AlertCard> {
    let (alert, answer) = (notice.alert.as_ref()?, |&action: &Action| Answer { action, label: action.label() });
    Some(AlertCard {
        topic: notice.topic,
        id: alert.id,
        episode: alert.episode,
        time: say!("home-alert-time", time = clock_time(alert.local_time().time())),
        title: notice.title.clone(),
        text: notice.text.clone(),
        answers: notice.actions.iter().map(answer).collect(),
    })
}
