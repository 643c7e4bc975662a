//! "You missed one just now."

use std::time::Duration;

use jiff::Timestamp;

use super::{Session, SessionError};
use crate::clock::Now;
use crate::journal::Journal;
use crate::monitor::MonitorError;
use crate::profile::{Lesson, ProfileError, Sound};
use crate::sync::lock;
use crate::text::say;
use crate::{Moment, Uid};

/// What "just now" covers. The incident spans the same time as the lesson, which is how erasing it finds the lesson.
const JUST_NOW: Duration = Duration::from_secs(60);

/// What came of [`Session::missed_one`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct MissedOne {
    /// The incident that it became, or joined.
    pub incident: Option<Uid>,
    /// What was learned.
    pub lesson: Option<Lesson>,
    /// One sentence that tells the caregiver so.
    pub text: String,
}

/// The last time that a caregiver said so.
#[derive(Clone, Copy)]
pub(super) struct LastMissed {
    time: Timestamp,
    /// What the journal made of it.
    seen: Option<Uid>,
}

impl Session {
    /// A caregiver says that the last minute held this child's protest. It is added to the journal as an incident and,
    /// while listening, learned. Erasing the incident erases the lesson. Saying so again within a minute does nothing.
    ///
    /// It fails if the journal cannot be written, or if there is none and nothing could be learned either.
    #[doc(hidden)]
    pub fn missed_one(&self) -> Result<MissedOne, SessionError> {
        // Held throughout, so that a second tap waits for the first, and no lesson follows the erasure of everything.
        let _life_cycle = lock(&self.life_cycle);
        let mut journal = self.journal_path(&self.setup()?).map(Journal::open).transpose()?;
        let (now, last) = (Now::of(&*self.clock).moment(), lock(&self.machine).last_missed);
        if last.is_some_and(|last| last.covers(now.time, journal.as_ref())) {
            return Ok(MissedOne { incident: None, lesson: None, text: say!("missed-again") });
        }
        let start = Moment { time: now.time.checked_sub(JUST_NOW).unwrap_or(now.time), ..now };
        let seen = journal.as_mut().map(|journal| journal.add_missed(start, Some(JUST_NOW))).transpose()?;
        let incident = journal.zip(seen).map(|(journal, seen)| journal.incident_of(seen)).transpose()?;
        let (lesson, key) = match (self.learn(Sound::Protest, JUST_NOW), seen) {
            (Ok(lesson), Some(_)) => (Some(lesson), "missed-learned"),
            (Ok(lesson), None) => (Some(lesson), "missed-not-recorded"),
            (Err(error), Some(_)) => (None, why_not_learned(&error)),
            (Err(error), None) => return Err(error),
        };
        lock(&self.machine).last_missed = Some(LastMissed { time: now.time, seen });
        Ok(MissedOne { incident, lesson, text: say!(key) })
    }
}

impl LastMissed {
    /// One that has been erased since no longer counts.
    fn covers(self, now: Timestamp, journal: Option<&Journal>) -> bool {
        now.duration_since(self.time).unsigned_abs() < JUST_NOW
            && journal.zip(self.seen).is_none_or(|(journal, seen)| journal.episode(seen).is_ok())
    }
}

fn why_not_learned(error: &SessionError) -> &'static str {
    match error {
        SessionError::NotListening | SessionError::Monitor(MonitorError::Stopped) => "missed-not-listening",
        SessionError::Monitor(MonitorError::Profile(ProfileError::NothingHeard | ProfileError::NoProtest)) => {
            "missed-nothing-to-learn"
        }
        _ => "missed-not-learned",
    }
}
