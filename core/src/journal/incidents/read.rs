//! Reads incidents. Every list is in order of time, oldest first.

use std::collections::HashMap;
use std::time::Duration;

use rusqlite::Params;

use super::Incident;
use super::record::Record;
use crate::Uid;
use crate::journal::columns::start_and_duration;
use crate::journal::read::{EPISODES, NEAR_PERIOD};
use crate::journal::{Entry, Journal, JournalError, Selection};
use crate::precursor::{LevelBefore, Sounds};
use crate::sound::ProtestKind;

/// What an id names.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Found {
    /// An incident.
    Incident(Uid),
    /// An episode.
    Episode(Uid),
}

impl Journal {
    /// The incidents that started on these days, whatever their verdict.
    pub fn incidents(&self, days: impl Into<Selection>) -> Result<Vec<Incident>, JournalError> {
        let days = days.into();
        self.incidents_where(&days.filter(), days.period.local_ms()?)
    }

    /// The last `count` of them. It reads no others.
    pub fn latest_incidents(&self, days: impl Into<Selection>, count: u32) -> Result<Vec<Incident>, JournalError> {
        let days = days.into();
        let ((from, to), filter) = (days.period.local_ms()?, days.filter());
        let latest = format!(
            "id IN (SELECT id FROM incidents INDEXED BY incidents_by_time WHERE {NEAR_PERIOD} AND {filter}
                    ORDER BY start_ms DESC LIMIT ?3)"
        );
        self.incidents_where(&latest, (from, to, count))
    }

    /// The incident that was heard or seen last. A recording that was piped to a listener counts as heard when that
    /// began, and a date in the future, from a clock that was wrong, is passed over.
    pub fn last_incident(&self) -> Result<Option<Incident>, JournalError> {
        let last = "id = (SELECT id FROM incidents WHERE iif(run > 0, run, start_ms) <= ?1
                          ORDER BY iif(run > 0, run, start_ms) DESC, start_ms DESC LIMIT 1)";
        Ok(self.incidents_where(last, [crate::journal::time::latest_present_ms()])?.pop())
    }

    /// One incident.
    pub fn incident(&self, id: Uid) -> Result<Incident, JournalError> {
        self.incidents_where("id = ?1", [id])?.pop().ok_or_else(|| JournalError::NoSuchIncident(id.to_string()))
    }

    /// The incident that an episode belongs to.
    pub fn incident_of(&self, episode: Uid) -> Result<Uid, JournalError> {
        let why = "is unsure, and so in no incident; mark it as right to make it one";
        self.episode(episode)?.incident.ok_or_else(|| JournalError::Invalid(format!("episode {episode} {why}")))
    }

    /// An incident's episodes, whatever their verdict.
    pub fn episodes_of(&self, incident: Uid) -> Result<Vec<Entry>, JournalError> {
        self.snapshot(|| self.incident(incident).and_then(|_| self.entries("incident = ?1", [incident])))
    }

    /// The one incident or episode whose id begins with `prefix`, which has at least four digits.
    #[doc(hidden)]
    pub fn find_any(&self, prefix: &str) -> Result<Found, JournalError> {
        let incidents = self.ids_beginning(&["incidents"], prefix)?.into_iter().map(Found::Incident);
        match incidents
            .chain(self.ids_beginning(&EPISODES, prefix)?.into_iter().map(Found::Episode))
            .collect::<Vec<_>>()[..]
        {
            [] => Err(JournalError::NoSuchIncident(prefix.into())),
            [found] => Ok(found),
            _ => Err(JournalError::AmbiguousId(prefix.into())),
        }
    }

    fn incidents_where(&self, filter: &str, values: impl Params + Copy) -> Result<Vec<Incident>, JournalError> {
        self.snapshot(|| {
            let mut records = self.records(filter, values)?;
            let sql = format!(
                "SELECT id, start_ms, offset_s, end_ms - start_ms, corrected,
                     state, verdict, silent, episodes, protest_ms, kinds, peak_dbfs, before_dbfs, rise_db, sounds_before,
                     home, detections
                 FROM incidents WHERE {filter}"
            );
            let mut incidents = self.rows(&sql, values, |row| {
                let (id, (start, duration), episodes) = (row.get(0)?, start_and_duration(row, 1)?, row.get(8)?);
                let (kinds, rise_db) = (row.get::<_, u8>(10)?, row.get(13)?);
                Ok(Incident {
                    id,
                    home: row.get(15)?,
                    detections: row.get(16)?,
                    start,
                    duration: (episodes > 0 || !duration.is_zero()).then_some(duration),
                    corrected: row.get(4)?,
                    state: row.get(5)?,
                    verdict: row.get(6)?,
                    silent: row.get(7)?,
                    episodes,
                    protest: Duration::from_millis(row.get::<_, i64>(9)?.max(0).cast_unsigned()),
                    kinds: ProtestKind::ALL.into_iter().filter(|&kind| kinds & 1 << kind as u8 != 0).collect(),
                    peak_level_dbfs: row.get(11)?,
                    level_before: row.get::<_, Option<f32>>(12)?.map(|level_dbfs| LevelBefore { level_dbfs, rise_db }),
                    sounds_before: row.get::<_, Option<u16>>(14)?.map(Sounds),
                    record: records.remove(&id).unwrap_or_default(),
                })
            })?;
            incidents.sort_by_key(|incident| (incident.start.time, incident.id));
            Ok(incidents)
        })
    }

    fn records(&self, filter: &str, values: impl Params + Copy) -> Result<HashMap<Uid, Record>, JournalError> {
        let mut records = HashMap::<Uid, Record>::new();
        let sql = format!(
            "SELECT incident, kind, value FROM said
             WHERE incident IN (SELECT id FROM incidents WHERE has_record AND {filter}) AND NOT aside
             ORDER BY end_ms, written_ms"
        );
        self.rows(&sql, values, |row| {
            let (kind, value): (_, String) = (row.get(1)?, row.get(2)?);
            row.get(0).map(|id| records.entry(id).or_default().add(kind, &value))
        })?;
        Ok(records)
    }
}
