//! The counts that incidents' surroundings are compared with. They are kept by the hour, and erased with their days.
//!
//! Only a minute near an episode is kept by itself, since whether it counts depends on what that episode turns out to be.

use rusqlite::{Connection, params};

use super::columns::{Stored, run};
use super::time::HOUR_MS;
use super::{Journal, JournalError, Selection};
use crate::precursor::{Case, ControlCounts, ControlHour, Precursors, Sounds};
use crate::{Moment, Uid};

/// One listener's or recording's control minutes in one local hour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Control {
    id: Uid,
    hour: i64,
    /// The time of its only minute, if that is near an episode.
    at_ms: Option<i64>,
    counts: ControlCounts,
}

impl Control {
    /// Counts a minute into the last of `hours`, or into a new one if that is of another hour.
    pub fn count(hours: &mut Vec<Self>, minute: Moment, sounds: Sounds) {
        let hour = minute.local_ms().div_euclid(HOUR_MS);
        if hours.last().is_none_or(|last| last.hour != hour) {
            hours.push(Self { id: Uid::random(), hour, at_ms: None, counts: ControlCounts::default() });
        }
        hours.last_mut().into_iter().for_each(|last| last.counts.add(sounds));
    }

    /// One minute that is near an episode.
    pub fn near_episode(minute: Moment, sounds: Sounds) -> Self {
        let mut counts = ControlCounts::default();
        counts.add(sounds);
        let (hour, at_ms) = (minute.local_ms().div_euclid(HOUR_MS), Some(minute.time.as_millisecond()));
        Self { id: Uid::random(), hour, at_ms, counts }
    }

    pub(crate) fn id(&self) -> Uid {
        self.id
    }

    pub(crate) fn minutes(&self) -> u16 {
        self.counts.minutes
    }

    pub(super) fn put(&self, db: &Connection, listener: Option<Uid>, recording: Option<i64>) -> rusqlite::Result<()> {
        let counts = &self.counts.with_sound;
        let counts = &counts[..counts.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1)];
        let with_sound: Vec<u8> = counts.iter().flat_map(|count| count.to_le_bytes()).collect();
        let sql = "INSERT OR REPLACE INTO control (id, hour, minutes, with_sound, listener, recording, at_ms, run, near_protest)
                   VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, coalesce((SELECT began_ms FROM piped WHERE listener = ?5), 0),
                       ?7 NOT NULL)";
        run(db, sql, params![self.id, self.hour, self.counts.minutes, with_sound, listener, recording, self.at_ms])
    }
}

impl Journal {
    /// The sounds that came before this child's incidents on these days more often than before other minutes. Time in
    /// which the child was away is left out of both.
    pub(crate) fn precursors(&self, days: impl Into<Selection>) -> Result<Precursors, JournalError> {
        Ok(self.precursors_and_doubted(days.into())?.0)
    }

    /// The same, and the sounds that may only come before false alarms.
    pub(crate) fn precursors_and_doubted(&self, days: Selection) -> Result<(Precursors, Sounds), JournalError> {
        self.snapshot(|| {
            let sql = format!(
                "SELECT home, start_ms + offset_s * 1000, sounds_before, verdict NOT NULL FROM incidents
                 WHERE {} AND is_case",
                days.filter()
            );
            let mut cases = self.rows(&sql, days.period.local_ms()?, |row| {
                let (home, hour) = (row.get(0)?, row.get::<_, i64>(1)?.div_euclid(HOUR_MS));
                Ok(Case { home, hour, sounds: Sounds(row.get(2)?), is_confirmed: row.get(3)? })
            })?;
            let (mut control, presence) = (self.control(days)?, self.presences()?);
            let is_at_home = |home, hour: i64| presence.of(home).away_ms(&(hour * HOUR_MS..(hour + 1) * HOUR_MS)) == 0;
            cases.retain(|case| is_at_home(case.home, case.hour));
            control.retain(|hour| is_at_home(hour.home, hour.hour));
            Ok(Precursors::checked(cases, &control))
        })
    }

    pub(crate) fn control(&self, days: Selection) -> Result<Vec<ControlHour>, JournalError> {
        let sql = format!(
            "SELECT home, hour, minutes, with_sound FROM control WHERE {IN_HOURS} AND NOT near_protest AND {}",
            days.home_filter()
        );
        self.rows(&sql, days.period.local_ms()?, |row| {
            let counts = ControlCounts { minutes: row.get(2)?, with_sound: row.get::<_, Stored<_>>(3)?.0 };
            Ok(ControlHour { home: row.get(0)?, hour: row.get(1)?, counts })
        })
    }
}

/// Chooses the control of the local milliseconds `?1..?2`, which are whole days.
pub(super) const IN_HOURS: &str = "hour >= ?1 / 3600000 AND hour < ?2 / 3600000";
