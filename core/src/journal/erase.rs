//! Erases records so that their bytes are in none of the journal's files.
//!
//! Deleting rows is not enough: old copies lie in the write-ahead log and in the slack of pages. So the file is then
//! rebuilt and the log emptied. That it must be is noted with the deletion, so a crash in between only postpones it.
//! Profiles go first: if one cannot be changed, nothing is erased, and the erasure can be asked for again.

use rusqlite::{Connection, Params};

use super::control::IN_HOURS;
use super::read::IN_PERIOD;
use super::{Entry, Journal, JournalError, Period, days};
use crate::Uid;

/// What an erasure removed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Erased {
    /// The episodes.
    pub episodes: Vec<Uid>,
    /// The number of alerts.
    pub alerts: u32,
}

impl Journal {
    /// Erases one episode with its embedding, notes, tags and alerts, and what profiles learned from it. Its time still
    /// counts as listened to.
    pub fn erase_episode(&mut self, id: Uid) -> Result<Erased, JournalError> {
        self.erase_with(|db| self.erase_entries(db, &[self.episode(id)?]))
    }

    /// The same for an incident, with all its episodes.
    pub fn erase_incident(&mut self, id: Uid) -> Result<Erased, JournalError> {
        self.erase_with(|db| self.erase_entries(db, &self.episodes_of(id)?))
    }

    /// Erases all that happened in `period`, with its notes, phases and control, and the time listened, so that those
    /// days do not look calm.
    ///
    /// [`Period::ALL`] erases everything. A running listener goes on recording from here.
    pub fn erase(&mut self, period: Period) -> Result<Erased, JournalError> {
        let range = period.local_ms()?;
        self.erase_with(|db| {
            // An incident that runs past midnight goes whole, since its record may be on any of its episodes.
            let chosen = format!(
                "episodes.id IN (SELECT id FROM episodes WHERE {IN_PERIOD}
                     UNION SELECT id FROM episodes WHERE incident IN (SELECT id FROM incidents WHERE {IN_PERIOD}))"
            );
            self.unteach(&self.entries(&chosen, range)?, Some(range))?;
            let of_period = format!("({IN_PERIOD}) OR episode IN (SELECT id FROM episodes WHERE {chosen})");
            let alerts = self.delete("alerts", &of_period, range)?.len() as u32;
            let episodes = self.delete("episodes", &chosen, range)?;
            self.delete("control", IN_HOURS, range)?;
            days::erase(db, period)?;

            // What lies before the period becomes a span of its own. The row keeps what lies after, so that a listener
            // that is still extending it goes on from there.
            let touched = "start_ms + offset_s * 1000 < ?2 AND end_ms + offset_s * 1000 > ?1";
            db.execute(
                &format!(
                    "INSERT INTO spans (id, start_ms, offset_s, end_ms, state, hearing, recording)
                     SELECT random(), start_ms, offset_s, ?1 - offset_s * 1000, 'closed', hearing, recording
                     FROM spans WHERE {touched} AND start_ms + offset_s * 1000 < ?1"
                ),
                range,
            )?;
            db.execute(
                &format!("UPDATE spans SET start_ms = min(end_ms, ?2 - offset_s * 1000) WHERE {touched}"),
                range,
            )?;
            self.delete("spans", "start_ms = end_ms AND state != 'open'", [])?;
            forget_unused_recordings(db)?;
            Ok(Erased { episodes, alerts })
        })
    }

    fn erase_entries(&self, db: &Connection, entries: &[Entry]) -> Result<Erased, JournalError> {
        self.unteach(entries, None)?;
        let mut erased = Erased { episodes: Vec::new(), alerts: 0 };
        for entry in entries {
            erased.episodes.extend(self.delete("episodes", "id = ?1", [entry.id])?);
            erased.alerts += self.delete("alerts", "episode = ?1", [entry.id])?.len() as u32;
        }
        forget_unused_recordings(db)?;
        Ok(erased)
    }

    fn erase_with(
        &self,
        delete: impl FnOnce(&Connection) -> Result<Erased, JournalError>,
    ) -> Result<Erased, JournalError> {
        self.recover()?;
        let tx = self.begin()?;
        let erased = delete(&tx)?;
        tx.execute("INSERT INTO unwiped VALUES (random())", [])?;
        Self::commit(tx)?;
        self.finish_erasing()?;
        Ok(erased)
    }

    /// Deletes rows, keeping the bare ids of those that a living listener wrote and so might write again.
    fn delete(&self, table: &str, filter: &str, values: impl Params) -> Result<Vec<Uid>, JournalError> {
        let mut alive = self.listeners()?;
        alive.retain(|&listener| self.is_alive(listener));
        let deleted =
            self.rows(&format!("DELETE FROM {table} WHERE {filter} RETURNING id, listener"), values, |row| {
                Ok((row.get::<_, Uid>(0)?, row.get::<_, Option<Uid>>(1)?))
            })?;
        for row in deleted.iter().filter(|(_, listener)| listener.is_some_and(|listener| alive.contains(&listener))) {
            self.db.execute("INSERT OR REPLACE INTO erased (id, listener) VALUES (?, ?)", *row)?;
        }
        Ok(deleted.into_iter().map(|(id, _)| id).collect())
    }

    /// Wipes the files, if an erasure is waiting for that.
    pub(super) fn finish_erasing(&self) -> Result<(), JournalError> {
        let waiting = self.rows("SELECT id FROM unwiped", [], |row| row.get::<_, i64>(0))?;
        if waiting.is_empty() {
            return Ok(());
        }
        let wipe = || {
            self.db.execute_batch("VACUUM")?;
            let blocked = self.db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
            if blocked {
                return Err(JournalError::Locked);
            }
            for id in waiting {
                self.db.execute("DELETE FROM unwiped WHERE id = ?", [id])?;
            }
            Ok(())
        };
        wipe().map_err(|cause| JournalError::EraseUnfinished(Box::new(cause)))
    }
}

fn forget_unused_recordings(db: &Connection) -> rusqlite::Result<()> {
    db.execute_batch(
        "DELETE FROM recordings WHERE NOT EXISTS (SELECT 1 FROM spans WHERE recording = recordings.id)
             AND NOT EXISTS (SELECT 1 FROM episodes WHERE recording = recordings.id)",
    )
}
