//! What a caregiver can do to incidents: review, add, merge, split and correct them.

use std::time::Duration;

use jiff::Timestamp;
use rusqlite::params;

use super::group::absorb;
use super::is_the_childs;
use crate::journal::columns::run;
use crate::journal::time::{DAY_MS, check_past, millis};
use crate::journal::{Journal, JournalError, Period, Verdict};
use crate::{Moment, Uid};

impl Journal {
    /// Says what these incidents were, or with `None` takes that back. Each of their detected episodes gets the verdict,
    /// except that confirming an incident leaves alone an episode that was marked as not the child's.
    pub fn review(&mut self, incidents: &[Uid], verdict: Option<Verdict>) -> Result<(), JournalError> {
        let (tx, mut changed) = (self.begin()?, Vec::new());
        for &incident in incidents {
            let mut episodes = self.episodes_of(incident)?;
            let seen = episodes.extract_if(.., |episode| episode.verdict == Some(Verdict::Missed)).count();
            if seen > 0 && (episodes.is_empty() || !is_the_childs(verdict)) && verdict != Some(Verdict::Right) {
                let why = "was added as seen, and takes no other verdict; erase what was added if it is wrong";
                return Err(JournalError::Invalid(format!("incident {incident} {why}")));
            }
            if verdict == Some(Verdict::Right) && episodes.iter().any(|episode| is_the_childs(episode.verdict)) {
                episodes.retain(|episode| is_the_childs(episode.verdict));
            }
            changed.extend(episodes);
        }
        self.put_verdicts(&changed, verdict)?;
        Self::commit(tx)
    }

    /// Gives `verdict` to every incident of `period` that has none, and returns them.
    pub fn review_rest(&mut self, period: Period, verdict: Verdict) -> Result<Vec<Uid>, JournalError> {
        let unreviewed = self.incidents(period)?.into_iter().filter(|incident| incident.verdict.is_none());
        let ids: Vec<Uid> = unreviewed.map(|incident| incident.id).collect();
        self.review(&ids, Some(verdict)).map(|()| ids)
    }

    /// Adds an incident that was only seen, at any time that is past. It joins the episodes that it covers or lies near,
    /// and the id of the whole is returned. A `silent` one, such as a shutdown, holds no protest.
    pub fn add_incident(
        &mut self,
        start: Moment,
        duration: Option<Duration>,
        silent: bool,
    ) -> Result<Uid, JournalError> {
        let episode = self.add_seen(start, duration, silent)?;
        self.incident_of(episode)
    }

    /// Makes one incident of these, and of any that lie between them. It keeps the id of the first.
    pub fn merge_incidents(&mut self, incidents: &[Uid]) -> Result<Uid, JournalError> {
        let tx = self.begin()?;
        let mut starts =
            incidents.iter().map(|&id| Ok(self.incident(id)?.start.time)).collect::<Result<Vec<_>, JournalError>>()?;
        starts.sort();
        let distinct = incidents.iter().any(|&id| id != incidents[0]);
        let (true, Some(first), Some(last)) = (distinct, starts.first(), starts.last()) else {
            return Err(JournalError::Invalid("merging takes at least two different incidents".into()));
        };
        let range = [first, last].map(|time| time.as_millisecond());
        if range[1] - range[0] > DAY_MS {
            return Err(JournalError::Invalid("incidents that are more than a day apart cannot be merged".into()));
        }
        let sql = "SELECT id FROM incidents WHERE start_ms BETWEEN ? AND ? ORDER BY start_ms, id";
        let all: Vec<Uid> = self.rows(sql, range, |row| row.get(0))?;
        all[1..].iter().try_for_each(|&other| absorb(&tx, all[0], other))?;
        Self::commit(tx).map(|()| all[0])
    }

    /// Makes a new incident of the episodes that began at `at` or later, and returns it. Notes and tags stay with their
    /// episodes, so those that were given to the whole go with the later part.
    pub fn split_incident(&mut self, incident: Uid, at: Timestamp) -> Result<Uid, JournalError> {
        let (tx, later, at_ms) = (self.begin()?, Uid::random(), at.as_millisecond());
        let episodes = self.episodes_of(incident)?;
        if !(1..episodes.len())
            .contains(&episodes.partition_point(|episode| episode.start.time.as_millisecond() < at_ms))
        {
            let why = "needs an episode before that time, and one that begins at it or later";
            return Err(JournalError::Invalid(format!("to be split, incident {incident} {why}")));
        }
        let sql = "INSERT INTO incidents (id, first_ms, last_ms, piped_ms, is_split, corrected_end_ms)
                   SELECT ?2, 0, 0, piped_ms, 1, iif(corrected_end_ms > ?3, corrected_end_ms, NULL) FROM incidents WHERE id = ?1";
        run(&tx, sql, params![incident, later, at_ms])?;
        run(&tx, "UPDATE incidents SET is_split = 1, corrected_end_ms = NULL WHERE id = ?", [incident])?;
        run(
            &tx,
            "UPDATE episodes SET incident = ?2 WHERE incident = ?1 AND start_ms >= ?3",
            params![incident, later, at_ms],
        )?;
        Self::commit(tx).map(|()| later)
    }

    /// Sets when an incident really began, how long it really lasted, or both. With neither, it goes by its episodes
    /// again. Without a `duration`, its end stays where it is. Its seconds of protest stay as they were heard.
    pub fn correct_incident(
        &mut self,
        id: Uid,
        start: Option<Timestamp>,
        duration: Option<Duration>,
    ) -> Result<(), JournalError> {
        let (tx, old) = (self.begin()?, self.incident(id)?);
        let (old_start_ms, start_ms) = (old.start.time.as_millisecond(), start.map(|start| start.as_millisecond()));
        let end_ms = duration.map(|duration| start_ms.unwrap_or(old_start_ms) + millis(duration));
        start.into_iter().try_for_each(|time| check_past(Moment { time, ..old.start }))?;
        let old_end_ms = old.duration.map(|duration| old_start_ms + millis(duration));
        if start_ms.zip(end_ms.or(old_end_ms)).is_some_and(|(start, end)| start > end || end - start > DAY_MS) {
            let why = "would end before it begins, or last more than a day; give its length too";
            return Err(JournalError::Invalid(format!("incident {id} {why}")));
        }
        // One of unknown length keeps that.
        let end_ms = end_ms.or(start_ms.filter(|_| old.duration.is_none()));
        let keeps = start.is_some() || duration.is_some();
        run(
            &tx,
            "UPDATE incidents SET corrected_start_ms = coalesce(?2, iif(?4, corrected_start_ms, NULL)),
                 corrected_end_ms = coalesce(?3, iif(?4, corrected_end_ms, NULL)) WHERE id = ?1",
            params![id, start_ms, end_ms, keeps],
        )?;
        run(&tx, "INSERT INTO stale_incidents VALUES (?)", [id])?;
        Self::commit(tx)
    }
}
