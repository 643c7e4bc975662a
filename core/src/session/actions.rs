//! What a caregiver does. It goes to the monitor if one runs, and otherwise to the journal.

use std::sync::Arc;
use std::time::Duration;

use super::distance::DistanceCheck;
use super::{CheckResult, Session, SessionError, Topic};
use crate::alerts::{Action, Consequence};
use crate::journal::{Change, Journal, JournalError};
use crate::monitor::{Command, MonitorError};
use crate::profile::{Lesson, Sound};
use crate::{Monitor, Uid};

/// The caregiver's actions.
impl Session {
    /// Says that a caregiver has seen every alert so far.
    pub fn acknowledge(&self) -> Result<(), SessionError> {
        self.check_open()?;
        self.update(|machine| machine.notices.withdraw_alerts(&mut machine.effects));
        self.monitor(true).inspect(|demo| demo.tell(Command::Acknowledge(None)));
        match self.monitor(false).map(|monitor| monitor.acknowledge(None)) {
            Some(Ok(())) => Ok(()),
            _ => self.with_journal(|journal| journal.acknowledge(None, self.clock.now())),
        }
    }

    /// Holds back all alerts but deafness, for up to 12 hours. Zero ends a snooze. If nothing listens, it does nothing.
    pub fn snooze(&self, length: Duration) -> Result<(), SessionError> {
        self.check_open()?;
        match self.monitor(false).map(|monitor| monitor.snooze(length)) {
            None | Some(Ok(()) | Err(MonitorError::Stopped)) => Ok(()),
            Some(Err(error)) => Err(error.into()),
        }
    }

    /// Does what a button of a [`Notice`](super::Notice) says, even if the run that raised it is over, and removes the notification.
    pub fn respond(&self, action: Action, topic: Topic, alert: Uid, episode: Option<Uid>) -> Result<(), SessionError> {
        self.check_open()?;
        self.update(|machine| machine.notices.withdraw(topic, &mut machine.effects));
        // A button left over from the demo must not snooze real listening.
        let demo = topic == Topic::Demo;
        if self.monitor(demo).is_some_and(|monitor| monitor.respond(action, alert, episode).is_ok()) || demo {
            return Ok(());
        }
        self.with_journal(|journal| {
            journal.acknowledge(Some(alert), self.clock.now())?;
            match action.consequence(episode) {
                Some(Consequence::NotAProtest(episode, verdict)) => {
                    journal.write(&[Change::NotAProtest { episode, verdict, time: self.clock.now() }])
                }
                Some(Consequence::Snooze(_)) | None => Ok(()),
            }
        })
    }

    /// Raises an alert that takes every way that a real one would.
    pub fn test_alert(&self) -> Result<(), SessionError> {
        Ok(self.listening_monitor()?.test_alert()?)
    }

    /// Listens for `length` for a test cry, such as [`synth::test_cry`](crate::synth::test_cry), which the shell then
    /// plays aloud. [`State::check`](super::State::check) gives the result. See [`Monitor::check_hearing`].
    pub fn check_hearing(&self, length: Duration) -> Result<(), SessionError> {
        let monitor = self.listening_monitor()?;
        self.update(|machine| {
            (machine.check, machine.distance) = (Some(CheckResult::Waiting), None);
            machine.tell_metering();
        });
        Ok(monitor.check_hearing(length)?)
    }

    /// Listens for up to 30 s for a voice from the child's place. [`State::distance`](super::State::distance) gives the
    /// result.
    pub fn check_distance(&self) -> Result<(), SessionError> {
        self.listening_monitor()?;
        self.update(|machine| {
            machine.distance = Some(DistanceCheck::new());
            machine.tell_metering();
        });
        Ok(())
    }

    /// The stretch that an app's button teaches a sound from, as its words say.
    #[doc(hidden)]
    pub fn lesson_length(sound: Sound) -> Duration {
        Duration::from_mins(if sound == Sound::Home { 5 } else { 1 })
    }

    /// Learns from the `last` stretch of what was heard. See [`Monitor::learn`].
    pub fn learn(&self, sound: Sound, last: Duration) -> Result<Lesson, SessionError> {
        Ok(self.listening_monitor()?.learn(sound, last)?)
    }

    /// Applies the profile as it is on the disk. See [`Monitor::reload_profile`].
    pub fn reload_profile(&self) -> Result<(), SessionError> {
        Ok(self.listening_monitor()?.reload_profile()?)
    }

    fn listening_monitor(&self) -> Result<Arc<Monitor>, SessionError> {
        self.check_open()?;
        self.monitor(false).ok_or(SessionError::NotListening)
    }

    fn with_journal(&self, change: impl FnOnce(&mut Journal) -> Result<(), JournalError>) -> Result<(), SessionError> {
        match self.journal_path(&self.setup()?).map(|path| change(&mut Journal::open_existing(path)?)) {
            // What is not in a journal needs no answer there.
            None | Some(Err(JournalError::NotFound(_))) => Ok(()),
            Some(result) => Ok(result?),
        }
    }
}
