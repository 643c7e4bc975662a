//! What a session asks of the Kotlin and Swift shells.

use std::sync::Arc;
use std::time::Duration;

use heedful::session::{self, Activity, Effect, Loudness, Notice, Topic};

use crate::alerts::{CareAlert, NoticeAction};
use crate::events::MonitorEvent;
use crate::notify::HttpRequest;
use crate::sink::AudioSink;

pub(crate) type NoticeTopic = Topic;
type NoticeLoudness = Loudness;
type ListeningActivity = Activity;

/// One notification is shown on each topic. The last seven are warnings.
#[uniffi::remote(Enum)]
pub enum NoticeTopic {
    Protest,
    Calm,
    Hearing,
    Test,
    Demo,
    /// A tap on this one should resume listening.
    Interrupted,
    MicrophoneDenied,
    SecondPhoneUnreachable,
    BatteryLow,
    JournalFailing,
    ProfileUnusable,
    Muted,
}

/// How a notification draws attention.
#[uniffi::remote(Enum)]
pub enum NoticeLoudness {
    /// No sound, vibration or light, whatever the alert: the phone is beside the child.
    Silent,
    /// News that can wait.
    Quiet,
    /// With sound, over other things.
    Alert,
    /// As insistently as the phone allows.
    Urgent,
}

/// An alert or a warning as a notification.
#[uniffi::remote(Record)]
pub struct Notice {
    /// What it is about. It replaces any notification on the same topic.
    pub topic: NoticeTopic,
    /// Its title.
    pub title: String,
    /// Its text.
    pub text: String,
    /// How it draws attention.
    pub loudness: NoticeLoudness,
    /// Its buttons. Give a press to the session's `respond`.
    pub actions: Vec<NoticeAction>,
    /// The alert behind it, unless it is a warning.
    pub alert: Option<CareAlert>,
    /// How long from now to show it. In Kotlin it is zero unless the device `keepsStandbyNotice`.
    pub delay: Duration,
}

/// What the notification that stays while Heedful listens should say.
#[uniffi::remote(Enum)]
pub enum ListeningActivity {
    /// No sound has arrived yet.
    Starting,
    /// Protest could be noticed now.
    Listening { remark: Option<String> },
    /// It could, but alerts are held back.
    Snoozed { remark: String },
    /// It could not.
    NotHearing { cause: String },
}

/// Something for a session's shell to do. Apps have no use for it.
#[derive(uniffi::Enum)]
pub enum SessionEffect {
    KeepPolling,
    OpenMicrophone { sink: Arc<AudioSink>, variant: u32 },
    CloseMicrophone,
    ReleaseMicrophone,
    ReadDevice,
    Show { notice: Notice },
    Withdraw { topic: NoticeTopic },
    ShowActivity { activity: ListeningActivity },
    Send { request: HttpRequest },
    Tell { event: MonitorEvent },
    Log { warning: bool, text: String },
}

impl SessionEffect {
    pub(crate) fn of(effect: session::Effect) -> Option<Self> {
        Some(match effect {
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
            Effect::Event(event) => Self::Tell { event: MonitorEvent::of(event.kind)? },
        })
    }
}
