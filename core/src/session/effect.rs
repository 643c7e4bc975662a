//! What a session asks of the platform, and what it is told of the device.

use std::time::Duration;

use super::sink::AudioSink;
use crate::alerts::{Action, Alert};
use crate::monitor::Event;
use crate::notify::Request;

/// Something for the shell to do. A shell must handle every one, so a new kind is meant to break its build.
#[derive(Debug)]
pub enum Effect {
    /// There is work for some time. On one thread, call [`wait`](super::Session::wait) and then perform the effects,
    /// until it returns `false`.
    KeepPolling,
    /// Open the microphone, have it write to `sink`, and report to that whether it opened.
    OpenMicrophone {
        /// Takes the audio and the facts.
        sink: AudioSink,
        /// Grows while the microphone has given nothing but silence, which asks for another way to record.
        variant: u32,
    },
    /// Close the microphone, if it is open.
    CloseMicrophone,
    /// The run is over, so give up what was kept between openings.
    ReleaseMicrophone,
    /// Call [`report_device`](super::Session::report_device).
    ReadDevice,
    /// Show a notification after its delay, in place of any on the same topic, shown or waiting.
    Show(Notice),
    /// Remove the notification on this topic, shown or waiting.
    Withdraw(Topic),
    /// Update the notification that stays while Heedful listens, where there is one.
    ShowActivity(Activity),
    /// Make this request without waiting for it, and call [`report_outcome`](super::Session::report_outcome).
    Send(Request),
    /// Pass this on to the app, without waiting for it.
    Event(Event),
}

/// What the platform says of the device.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Device {
    /// A notification about protest would reach the user.
    pub can_notify: bool,
    /// It would make no sound, as in Do Not Disturb.
    pub is_muted: bool,
    /// The battery's charge, unless it is charging or there is none.
    pub battery_percent: Option<u8>,
}

impl Default for Device {
    fn default() -> Self {
        Self { can_notify: true, is_muted: false, battery_percent: None }
    }
}

/// An alert or a warning as a notification.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct Notice {
    /// What it is about.
    pub topic: Topic,
    /// Its title.
    pub title: String,
    /// Its text.
    pub text: String,
    /// How it draws attention.
    pub loudness: Loudness,
    /// Its buttons, which may not all fit. Give a press to the session's `respond`.
    pub actions: Vec<Action>,
    /// The alert behind it, unless it is a warning.
    pub alert: Option<Alert>,
    /// How long from now to show it. It is zero unless the shell has said that it can schedule notices.
    pub delay: Duration,
}

/// One notification is shown on each topic, so that a hard hour does not leave a pile.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(ffi, derive(uniffi::Enum), uniffi(name = "NoticeTopic"))]
pub enum Topic {
    /// Alerts about protest.
    Protest,
    /// The notice of calm, and the heads-up.
    Calm,
    /// Deafness, and its end.
    Hearing,
    /// A test alert.
    Test,
    /// Any alert of the demo.
    Demo,
    /// The warning of that name. A tap on it should resume listening.
    Interrupted,
    /// The warning of that name.
    MicrophoneDenied,
    /// The warning of that name.
    SecondPhoneUnreachable,
    /// The warning of that name.
    BatteryLow,
    /// The warning of that name.
    JournalFailing,
    /// The warning of that name.
    ProfileUnusable,
    /// The warning of that name.
    Muted,
}

/// How a notification draws attention.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Enum), uniffi(name = "NoticeLoudness"))]
pub enum Loudness {
    /// No sound, vibration or light, whatever the alert: the phone is beside the child.
    Silent,
    /// News that can wait.
    Quiet,
    /// With sound, over other things.
    Alert,
    /// As insistently as the phone allows.
    Urgent,
}

/// What the notification that stays should say.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Enum), uniffi(name = "ListeningActivity"))]
pub enum Activity {
    /// No sound has arrived yet.
    Starting,
    /// Protest could be noticed now.
    Listening {
        /// Anything that the caregiver should know, as a sentence.
        remark: Option<String>,
    },
    /// It could, but alerts are held back.
    Snoozed {
        /// For how long, as a sentence.
        remark: String,
    },
    /// It could not.
    NotHearing {
        /// Why, as a sentence.
        cause: String,
    },
}
