//! Erases records so that their bytes are in none of the journal's files.
//!
//! Deleting rows is not enough: old copies lie in the write-ahead log and in the slack of pages. So the file is then
//! rebuilt and the log emptied. That it must be is noted with the deletion, so a crash in between only postpones it.
//! Profiles go first: if one cannot be changed, nothing is erased, and the erasure can be asked for again.

use std::collections::BTreeSet;
use std::ops::Range;

use jiff::Timestamp;
use rusqlite::{Params, params};

use super::columns::run;
use super::control::IN_HOURS;
use super::read::{IN_PERIOD, NEAR_PERIOD};
use super::said::{Place, Said, Track};
use super::time::touches;
use super::{Entry, Journal, JournalError, Period, days, incidents};
use crate::Uid;
use crate::precursor::{NEAR_AFTER_MS, NEAR_BEFORE_MS};

/// What an erasure removed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Erased {
    /// The episodes.
    pub episodes: Vec<Uid>,
    /// The number of alerts.
    pub alerts: u32,
}

impl Journal {
    /// Erases one episode with its embedding, its alerts, what was said of it alone, and what profiles learned from it.
    /// What was written about its whole incident stays. Its time still counts as listened to.
    pub fn erase_episode(&mut self, id: Uid) -> Result<Erased, JournalError> {
        self.erase_with(|eraser| {
            let entry = self.episode(id)?;
            if let Some(incident) = entry.incident {
                let (members, verdict) = (self.members(incident)?, self.incident(incident)?.verdict);
                let is_of_another = |it: &Said| {
                    members.heard.iter().any(|other| other.id != id && touches(&other.place.span, &it.place.span))
                };
                for aside in members.said.iter().filter(|it| it.belonging.aside && it.belonging.shown_on == Some(id)) {
                    (!is_of_another(aside)).then(|| eraser.delete("said", "id = ?1", [aside.id])).transpose()?;
                }
                // If only words remain, they must not pass for words about the child.
                if let Some(verdict) =
                    verdict.filter(|_| members.heard.len() == 1 && !incidents::is_the_childs(verdict))
                {
                    Said::of_verdict(verdict, members.place, None).add(&self.db)?;
                }
            }
            eraser.erase_entries(&[entry], None)
        })
    }

    /// Erases an incident with all its episodes, the unsure ones between them, and all that was said of it.
    pub fn erase_incident(&mut self, id: Uid) -> Result<Erased, JournalError> {
        self.erase_with(|eraser| {
            let (Place { track, span, .. }, mut entries) = (self.members(id)?.place, self.episodes_of(id)?);
            let unsure = "id IN (SELECT id FROM episodes WHERE home = ?1 AND run = ?2 AND start_ms BETWEEN ?3 AND ?4
                              AND +incident IS NULL AND NOT EXISTS (SELECT 1 FROM said WHERE episode = episodes.id))";
            entries.extend(self.entries(unsure, (track.home, track.run, span.start, span.end))?);
            eraser.delete("said", "incident = ?1 AND kind != 'seen'", [id])?;
            eraser.erase_entries(&entries, None)
        })
    }

    /// Erases all that happened in `period`, with its notes, phases and control, and the time listened, so that those
    /// days do not look calm. An incident that began in it goes whole. One that began before it keeps what was written.
    ///
    /// [`Period::ALL`] erases everything. A running listener goes on recording from here.
    pub fn erase(&mut self, period: Period) -> Result<Erased, JournalError> {
        let range = period.local_ms()?;
        self.erase_with(|eraser| {
            let begun = format!("incident IN (SELECT id FROM incidents WHERE {IN_PERIOD})");
            let mut entries = self.entries(&format!("{NEAR_PERIOD} AND {IN_PERIOD}"), range)?;
            let elsewhere = self.entries(&format!("{begun} AND NOT ({IN_PERIOD})"), range)?;
            // The time in which these were heard is not of those days, but must not look calm either.
            let sql = format!(
                "SELECT home, min(start_ms), max(end_ms) FROM episodes WHERE {begun} GROUP BY incident
                 HAVING min(start_ms + offset_s * 1000) < ?1 OR max(end_ms + offset_s * 1000) > ?2"
            );
            for (home, start, end) in self.rows(&sql, range, |row| <(Uid, i64, i64)>::try_from(row))? {
                eraser.cut_spans(Some(home), |_| start..end)?;
            }
            eraser.cut_spans(None, |offset_ms| range.0 - offset_ms..range.1 - offset_ms)?;
            entries.extend(elsewhere);

            days::keep_outlasting_phase(&self.db, period)?;
            let of_days = format!("run = {} AND start_ms >= ?1 AND end_ms <= ?2", Track::days(Uid(0)).run);
            eraser.delete("said", &format!("{of_days} OR {begun} AND kind != 'seen'"), range)?;
            let mut erased = eraser.erase_entries(&entries, Some(range))?;
            erased.alerts += eraser.delete("alerts", IN_PERIOD, range)?.len() as u32;
            eraser.delete("control", IN_HOURS, range)?;
            if period == Period::ALL {
                self.db.execute_batch(
                    "DELETE FROM said; DELETE FROM gone; DELETE FROM holes; DELETE FROM homes WHERE home != 0;
                     UPDATE homes SET name = NULL",
                )?;
            }
            Ok(erased)
        })
    }

    fn erase_with(
        &self,
        delete: impl FnOnce(Eraser<'_>) -> Result<Erased, JournalError>,
    ) -> Result<Erased, JournalError> {
        self.recover()?;
        let tx = self.begin()?;
        let mut may_write_again = self.listeners()?;
        may_write_again.retain(|&listener| self.is_alive(listener));
        let erased = delete(Eraser { journal: self, may_write_again })?;
        tx.execute("INSERT INTO unwiped VALUES (random())", [])?;
        self.commit(tx)?;
        self.finish_erasing()?;
        Ok(erased)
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

/// Deletes rows within an erasure's transaction.
struct Eraser<'a> {
    journal: &'a Journal,
    /// The listeners that are alive.
    may_write_again: BTreeSet<Uid>,
}

impl Eraser<'_> {
    fn erase_entries(&self, entries: &[Entry], local_ms: Option<(i64, i64)>) -> Result<Erased, JournalError> {
        self.journal.unteach(entries, local_ms)?;
        let (db, mut erased) = (&self.journal.db, Erased { episodes: Vec::new(), alerts: 0 });
        for &Entry { id, .. } in entries {
            let sql = "INSERT INTO holes SELECT home, recording, start_ms, end_ms, 0 FROM episodes
                       WHERE id = ?1 AND recording NOT NULL AND NOT EXISTS (
                           SELECT 1 FROM holes WHERE unheard AND holes.recording = episodes.recording
                               AND episodes.start_ms >= holes.start_ms AND episodes.start_ms < holes.end_ms)";
            run(db, sql, [id])?;
            run(db, "UPDATE said SET episode = NULL WHERE episode = ? AND +kind = 'split'", [id])?;
            self.delete("said", "id = ?1 OR episode = ?1", [id])?;
            self.delete("episodes", "id = ?1", [id])?;
            erased.episodes.push(id);
            erased.alerts += self.delete("alerts", "episode = ?1", [id])?.len() as u32;
        }
        incidents::update(db)?;
        let of_nothing = format!("incident IS NULL AND episode IS NULL AND run != {}", Track::days(Uid(0)).run);
        self.delete("said", &of_nothing, [])?;
        // The minutes around an erased episode stay in the control, but lose the times that would give it away.
        for entry in entries {
            let (start, length) = (entry.start.time.as_millisecond(), super::time::millis(entry.duration));
            let sql = "UPDATE control SET at_ms = NULL WHERE at_ms BETWEEN ? AND ? AND NOT near_protest";
            run(db, sql, [start - NEAR_BEFORE_MS, start + length + NEAR_AFTER_MS])?;
        }
        db.execute_batch(
            "DELETE FROM recordings WHERE NOT EXISTS (SELECT 1 FROM spans WHERE recording = recordings.id)
                 AND NOT EXISTS (SELECT 1 FROM episodes WHERE recording = recordings.id);
             DELETE FROM holes WHERE recording IS NULL AND NOT unheard",
        )?;
        Ok(erased)
    }

    /// Cuts out of the spans of one home, or of all, the time that `cut` gives for a span's offset.
    fn cut_spans(&self, home: Option<Uid>, cut: impl Fn(i64) -> Range<i64>) -> Result<(), JournalError> {
        let sql = "SELECT id, start_ms, end_ms, offset_s * 1000 FROM spans WHERE coalesce(home = ?, true)";
        for (id, start, end, offset_ms) in
            self.journal.rows(sql, [home], |row| <(Uid, i64, i64, i64)>::try_from(row))?
        {
            let cut = cut(offset_ms);
            if start >= cut.end || end <= cut.start {
                continue;
            }
            let until = cut.end.min(end.max(Timestamp::now().as_millisecond()));
            let sql = "INSERT INTO holes SELECT home, recording, ?2, ?3, 1 FROM spans WHERE id = ?1";
            run(&self.journal.db, sql, params![id, cut.start, until])?;
            // What lies before the cut becomes a span of its own. The row keeps what lies after, so that a listener that
            // is still extending it goes on from there.
            let sql = "INSERT INTO spans (id, start_ms, offset_s, end_ms, state, hearing, recording, home, detector)
                       SELECT random(), start_ms, offset_s, ?2, 'closed', hearing, recording, home, detector
                       FROM spans WHERE id = ?1 AND start_ms < ?2";
            run(&self.journal.db, sql, params![id, cut.start])?;
            run(&self.journal.db, "UPDATE spans SET start_ms = min(end_ms, ?2) WHERE id = ?1", params![id, cut.end])?;
        }
        self.delete("spans", "start_ms = end_ms AND state != 'open'", []).map(drop)
    }

    /// Deletes rows, and keeps their bare ids, since a living listener or another journal might bring them again.
    fn delete(&self, table: &str, filter: &str, values: impl Params) -> Result<Vec<Uid>, JournalError> {
        let listener = if table == "said" { "NULL" } else { "listener" };
        let until = if table == "episodes" { "iif(state = 'open', end_ms, NULL)" } else { "NULL" };
        let sql = format!("DELETE FROM {table} WHERE {filter} RETURNING id, {listener}, {until}");
        let deleted = self.journal.rows(&sql, values, |row| <(Uid, Option<Uid>, Option<i64>)>::try_from(row))?;
        for &(id, listener, until_ms) in &deleted {
            run(&self.journal.db, "INSERT INTO gone VALUES (?, 0) ON CONFLICT DO NOTHING", [id])?;
            if listener.is_some_and(|listener| self.may_write_again.contains(&listener)) {
                run(
                    &self.journal.db,
                    "INSERT OR REPLACE INTO erased VALUES (?, ?, ?)",
                    params![id, listener, until_ms],
                )?;
            }
        }
        Ok(deleted.into_iter().map(|(id, ..)| id).collect())
    }
}
