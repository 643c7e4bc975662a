//! What a session asks of the Kotlin and Swift shells, and the buttons of its notifications.

use std::sync::Arc;
use std::time::Duration;

use heedful::alerts::Action;
use heedful::monitor::EventKind;
use heedful::session::{Activity, Effect, Notice, Topic};

use crate::notify::HttpRequest;
use crate::sink::AudioSink;

/// Something for a session's shell to do. Apps have no use for it.
#[derive(uniffi::Enum)]
pub enum SessionEffect {
    KeepPolling,
    OpenMicrophone { sink: Arc<AudioSink>, variant: u32 },
    CloseMicrophone,
    ReleaseMicrophone,
    ReadDevice,
    Show { notice: Notice },
    Withdraw { topic: Topic },
    ShowActivity { activity: Activity },
    Send { request: HttpRequest },
    Tell { event: EventKind },
    Log { warning: bool, text: String },
}

impl From<Effect> for SessionEffect {
    fn from(effect: Effect) -> Self {
        match effect {
            Effect::KeepPolling => Self::KeepPolling,
            Effect::OpenMicrophone { sink, variant } => {
                Self::OpenMicrophone { sink: Arc::new(AudioSink(sink)), variant }
            }
            Effect::CloseMicrophone => Self::CloseMicrophone,
            Effect::ReleaseMicrophone => Self::ReleaseMicrophone,
            Effect::ReadDevice => Self::ReadDevice,
            Effect::Show(notice) => Self::Show { notice },
            Effect::Withdraw(topic) => Self::Withdraw { topic },
            Effect::ShowActivity(activity) => Self::ShowActivity { activity },
            Effect::Send(request) => Self::Send { request: request.into() },
            Effect::Event(event) => Self::Tell { event: event.kind },
        }
    }
}

/// Those of a notice's `actions` to show where there is `room` for only so many. Android has room for three.
#[uniffi::export]
pub fn fitting_actions(actions: Vec<Action>, room: u8) -> Vec<Action> {
    Action::fitting(&actions, room.into())
}

/// The words on a button of a notification.
#[uniffi::export]
pub fn action_label(action: Action) -> String {
    action.label()
}

/// How long the Snooze button snoozes.
#[uniffi::export]
pub fn snooze_button_length() -> Duration {
    Action::SNOOZE
}
