//! What the host and the profile's thread ask of the worker.

use std::time::Duration;

use crossbeam_channel::Sender;

use crate::Uid;
use crate::alerts::{Alert, Priority, Settings};
use crate::health::Microphone;
use crate::journal::Verdict;
use crate::notify::Answer;
use crate::profile::{Heard, Profile};

pub(crate) enum Command {
    Settings(Box<Settings>),
    Acknowledge(Option<Uid>),
    Snooze(Duration),
    Verdict(Uid, Verdict),
    Answer(Answer),
    /// A test cry is to be played within this time.
    Check(Duration),
    Microphone(Microphone),
    /// The microphone has been opened again. Its fault stands until the audio shows that it works.
    MicrophoneReopened,
    Metering(bool),
    Test,
    BatteryLow(u8, Priority),
    /// Caregivers were told that an earlier run was interrupted, so they are owed the news that this one hears.
    AfterInterruption,
    /// The system is about to suspend the process.
    ExpectSuspension,
    /// Alerts that an earlier run in this process has not delivered, each after its route's key.
    TakeOver(Vec<(String, Alert)>),
    /// The profile to apply, and why it is not all that the file holds.
    Profile(Box<Profile>, Option<String>),
    /// Asks what was heard in the last so much time.
    Recall(Duration, Sender<Heard>),
    CatchUp(Sender<()>),
    Stop(Ending),
}

/// Why a run ends.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Ending {
    /// A person has stopped it, or its recording is over.
    Deliberate,
    /// Its input has closed, which is deliberate only if that was a recording.
    InputClosed,
    /// Something else has ended it, for this cause.
    Interrupted(String),
    /// Heedful itself has failed, with this message.
    Fault(String),
}
