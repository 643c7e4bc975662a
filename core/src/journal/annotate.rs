//! What the caregiver adds to episodes: verdicts, missed episodes, notes and tags.

use std::collections::HashSet;
use std::time::Duration;

use rusqlite::params;

use super::columns::run;
use super::incidents::put_tags;
use super::time::{check_past, millis};
use super::{Entry, Journal, JournalError, Moment, Notes, Verdict};
use crate::Uid;
use crate::profile::Source;

impl Journal {
    /// Says what a detected episode was, or with `None` takes that back. Profiles unlearn the verdict that it had.
    pub fn set_verdict(&mut self, id: Uid, verdict: Option<Verdict>) -> Result<(), JournalError> {
        let tx = self.begin()?;
        self.put_verdicts(&[self.episode(id)?], verdict)?;
        Self::commit(tx)
    }

    /// Records that a caregiver has seen the alerts up to `latest`, or with `None` all so far, while nothing listens.
    pub(crate) fn acknowledge(&self, latest: Option<Uid>, time: jiff::Timestamp) -> Result<(), JournalError> {
        let unanswered = self.handover(time)?.unanswered;
        let seen = unanswered.iter().map(|alert| alert.id);
        let whole_series = latest.is_none_or(|latest| unanswered.iter().any(|alert| alert.id == latest));
        let tx = self.begin()?;
        for alert in seen.filter(|_| whole_series).chain(latest) {
            let sql = "UPDATE alerts SET acknowledged_ms = ?2 WHERE id = ?1 AND acknowledged_ms IS NULL";
            run(&tx, sql, params![alert, time.as_millisecond()])?;
        }
        Ok(tx.commit()?)
    }

    /// Adds an episode that the detector did not notice, with its length if that is known.
    pub fn add_missed(&mut self, start: Moment, duration: Option<Duration>) -> Result<Uid, JournalError> {
        self.add_seen(start, duration, false)
    }

    /// Replaces an episode's text and tags.
    ///
    /// A tag's white space is tidied. Empty tags, and repeats that differ only in case, are dropped.
    pub fn set_notes(&mut self, id: Uid, notes: &Notes) -> Result<(), JournalError> {
        self.change_notes(id, |_| notes.clone())
    }

    /// Adds to an episode's notes: the text on a new line, and the tags that it does not have yet.
    pub fn add_notes(&mut self, id: Uid, more: &Notes) -> Result<(), JournalError> {
        self.change_notes(id, |mut notes| {
            if !notes.text.is_empty() && !more.text.is_empty() {
                notes.text.push('\n');
            }
            notes.text.push_str(&more.text);
            notes.before.extend_from_slice(&more.before);
            notes.helped.extend_from_slice(&more.helped);
            notes
        })
    }

    fn change_notes(&self, id: Uid, change: impl FnOnce(Notes) -> Notes) -> Result<(), JournalError> {
        let tx = self.begin()?;
        let notes = change(self.episode(id)?.notes);
        run(&tx, "UPDATE episodes SET note = ? WHERE id = ?", params![notes.text, id])?;
        run(&tx, "DELETE FROM tags WHERE episode = ? AND kind IN ('before', 'helped')", [id])?;
        put_tags(&tx, id, "before", &notes.before)?;
        put_tags(&tx, id, "helped", &notes.helped)?;
        Self::commit(tx)
    }

    pub(super) fn add_seen(
        &self,
        start: Moment,
        duration: Option<Duration>,
        silent: bool,
    ) -> Result<Uid, JournalError> {
        check_past(start)?;
        let (tx, id, start_ms) = (self.begin()?, Uid::random(), start.time.as_millisecond());
        tx.execute(
            "INSERT INTO episodes (id, start_ms, offset_s, end_ms, state, verdict, silent)
             VALUES (?, ?, ?, ?, 'closed', 'missed', ?)",
            params![id, start_ms, start.utc_offset_seconds, start_ms + duration.map_or(0, millis), silent],
        )?;
        Self::commit(tx).map(|()| id)
    }

    /// Call this within a transaction.
    pub(super) fn put_verdicts(&self, episodes: &[Entry], verdict: Option<Verdict>) -> Result<(), JournalError> {
        for Entry { id, verdict: old, .. } in episodes {
            let refuse = |why| Err(JournalError::Invalid(format!("episode {id} {why}")));
            match (*old == Some(Verdict::Missed), verdict == Some(Verdict::Missed)) {
                (false, true) => return refuse("was detected, so it cannot be marked as missed"),
                (true, false) => {
                    return refuse("was added as missed and takes no other verdict; erase it if it is wrong");
                }
                _ => run(&self.db, "UPDATE episodes SET verdict = ? WHERE id = ?", params![verdict, id])?,
            }
        }
        let changed = episodes.iter().filter(|episode| episode.verdict.is_some() && episode.verdict != verdict);
        let changed: HashSet<Uid> = changed.map(|episode| episode.id).collect();
        if changed.is_empty() {
            return Ok(());
        }
        self.drop_examples(|example| matches!(example.source, Source::Episode(id) if changed.contains(&id)))
    }
}
