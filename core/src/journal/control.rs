//! The counts that incidents' surroundings are compared with. They are kept by the hour, and erased with their days.

use rusqlite::{Connection, params};

use super::columns::{Stored, run};
use super::incidents::IS_THE_CHILDS;
use super::read::IN_PERIOD;
use super::time::HOUR_MS;
use super::{Journal, JournalError, Period};
use crate::precursor::{Case, ControlCounts, ControlHour, Precursors, Sounds};
use crate::{Moment, Uid};

/// One listener's or recording's control minutes in one local hour.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Control {
    id: Uid,
    hour: i64,
    counts: ControlCounts,
}

impl Control {
    /// Counts a minute into the last of `hours`, or into a new one if that is of another hour.
    pub fn count(hours: &mut Vec<Self>, minute: Moment, sounds: Sounds) {
        let hour = minute.local_ms().div_euclid(HOUR_MS);
        if hours.last().is_none_or(|last| last.hour != hour) {
            hours.push(Self { id: Uid::random(), hour, counts: ControlCounts::default() });
        }
        hours.last_mut().into_iter().for_each(|last| last.counts.add(sounds));
    }

    pub(crate) fn id(&self) -> Uid {
        self.id
    }

    pub(crate) fn minutes(&self) -> u16 {
        self.counts.minutes
    }

    pub(super) fn put(&self, db: &Connection, listener: Option<Uid>, recording: Option<i64>) -> rusqlite::Result<()> {
        let with_sound: Vec<u8> = self.counts.with_sound.iter().flat_map(|count| count.to_le_bytes()).collect();
        let sql = "INSERT OR REPLACE INTO control VALUES (?, ?, ?, ?, ?, ?)";
        run(db, sql, params![self.id, self.hour, self.counts.minutes, with_sound, listener, recording])
    }
}

impl Journal {
    /// The sounds that came before this child's incidents in `period` more often than before other minutes.
    pub fn precursors(&self, period: Period) -> Result<Precursors, JournalError> {
        let range = period.local_ms()?;
        self.snapshot(|| {
            let sql = format!(
                "SELECT start_ms + offset_s * 1000, sounds_before FROM incidents
                 WHERE {IN_PERIOD} AND sounds_before NOT NULL AND {IS_THE_CHILDS}"
            );
            let cases = self.rows(&sql, range, |row| {
                Ok(Case { hour: row.get::<_, i64>(0)?.div_euclid(HOUR_MS), sounds: Sounds(row.get(1)?) })
            })?;
            let sql = format!("SELECT hour, minutes, with_sound FROM control WHERE {IN_HOURS}");
            let control = self.rows(&sql, range, |row| {
                let counts = ControlCounts { minutes: row.get(1)?, with_sound: row.get::<_, Stored<_>>(2)?.0 };
                Ok(ControlHour { hour: row.get(0)?, counts })
            })?;
            Ok(Precursors::of(&cases, &control))
        })
    }
}

/// Chooses the control of the local milliseconds `?1..?2`, which are whole days.
pub(super) const IN_HOURS: &str = "hour >= ?1 / 3600000 AND hour < ?2 / 3600000";
