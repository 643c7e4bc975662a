//! What the caregiver adds to episodes: verdicts, missed episodes, notes and tags.

use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{Connection, params};

use super::columns::run;
use super::incidents::Heard;
use super::said::{Kind, Place, Said, withdraw};
use super::{Ending, Journal, JournalError, Moment, Notes, Record, Verdict};
use crate::Uid;

impl Journal {
    /// Says what a detected episode was, as far as it has been heard, or with `None` takes that back. The listener's
    /// profile learns the verdict, and unlearns the one before.
    pub fn set_verdict(&mut self, id: Uid, verdict: Option<Verdict>) -> Result<(), JournalError> {
        let tx = self.begin()?;
        if self.episode(id)?.verdict == Some(Verdict::Missed) && verdict != Some(Verdict::Missed) {
            let why = "was added as missed and takes no other verdict; erase it if it is wrong";
            return Err(JournalError::Invalid(format!("episode {id} {why}")));
        }
        self.put_verdicts(&Heard::all(&tx, "id = ?", [id])?, verdict)?;
        self.commit(tx)
    }

    /// Records that a caregiver has seen the alerts up to `latest`, or with `None` all so far, while nothing listens.
    pub(crate) fn acknowledge(&self, latest: Option<Uid>, time: Timestamp) -> Result<(), JournalError> {
        let unanswered = self.handover(time)?.unanswered;
        let seen = unanswered.iter().map(|alert| alert.id);
        let whole_series = latest.is_none_or(|latest| unanswered.iter().any(|alert| alert.id == latest));
        let tx = self.begin()?;
        for alert in seen.filter(|_| whole_series).chain(latest) {
            let sql = "UPDATE alerts SET acknowledged_ms = ?2 WHERE id = ?1 AND acknowledged_ms IS NULL";
            run(&tx, sql, params![alert, time.as_millisecond()])?;
        }
        tx.commit()?;
        crate::sync::wake_screens();
        Ok(())
    }

    /// Adds an episode that the detector did not notice, with its length if that is known.
    pub fn add_missed(&mut self, start: Moment, duration: Option<Duration>) -> Result<Uid, JournalError> {
        self.add_seen(start, duration, false)
    }

    /// Replaces an episode's text and tags.
    ///
    /// A tag's white space is tidied. Empty tags, and repeats that differ only in case, are dropped.
    pub fn set_notes(&mut self, id: Uid, notes: &Notes) -> Result<(), JournalError> {
        self.write_about(id, &notes.clone().into(), true)
    }

    /// Adds to an episode's notes: the text on a new line, and the tags that it does not have yet.
    pub fn add_notes(&mut self, id: Uid, more: &Notes) -> Result<(), JournalError> {
        self.add_to_episode(id, &more.clone().into())
    }

    /// The same with tags of any kind. They are part of its incident's record for as long as the episode counts in that.
    pub fn add_to_episode(&mut self, id: Uid, more: &Record) -> Result<(), JournalError> {
        self.write_about(id, more, false)
    }

    fn write_about(&self, id: Uid, record: &Record, replace: bool) -> Result<(), JournalError> {
        let (tx, place) = (self.begin()?, self.place_of(id)?);
        let mut shown = Said::all(&tx, "shown_on = ?", [id])?;
        shown.retain(|it| match replace {
            true => matches!(it.kind, Kind::Note | Kind::Before | Kind::Helped),
            false => it.episode.is_some(),
        });
        self.write_words(&place, Some(id), &shown, record, replace)?;
        self.commit(tx)
    }

    /// Of an episode or a seen incident.
    pub(super) fn place_of(&self, id: Uid) -> Result<Place, JournalError> {
        let sql = "SELECT home, run, start_ms, end_ms, offset_s FROM episodes WHERE id = ?1
                   UNION ALL SELECT home, run, start_ms, end_ms, offset_s FROM said WHERE id = ?1 AND kind = 'seen'";
        self.rows(sql, [id], |row| Place::read(row, 0))?
            .pop()
            .ok_or_else(|| JournalError::NoSuchEpisode(id.to_string()))
    }

    /// Call this within a transaction.
    pub(super) fn put_verdicts(&self, episodes: &[Heard], verdict: Option<Verdict>) -> Result<(), JournalError> {
        if let (Some(Heard { id, .. }), Some(Verdict::Missed)) = (episodes.first(), verdict) {
            return Err(JournalError::Invalid(format!("episode {id} was detected, so it cannot be marked as missed")));
        }
        Ok(episodes.iter().try_for_each(|episode| put_verdict(&self.db, episode, verdict))?)
    }
}

/// Gives the episodes that `filter` chooses a verdict on what had been heard of them at `time`.
pub(super) fn judge_until(
    db: &Connection,
    filter: &str,
    episode: Uid,
    verdict: Verdict,
    time: Timestamp,
) -> rusqlite::Result<()> {
    let time_ms = time.as_millisecond();
    for mut heard in Heard::all(db, filter, [episode])? {
        let span = &mut heard.place.span;
        // The clock may have been set back since the episode that was named.
        if span.start <= time_ms {
            span.end = if heard.state == Ending::Open { time_ms } else { span.end.min(time_ms) };
        } else if heard.id != episode {
            continue;
        }
        put_verdict(db, &heard, Some(verdict))?;
    }
    Ok(())
}

fn put_verdict(db: &Connection, episode: &Heard, verdict: Option<Verdict>) -> rusqlite::Result<()> {
    withdraw(db, "said", "episode = ?1 AND +kind = 'verdict'", [episode.id])?;
    verdict.map_or(Ok(()), |verdict| Said::of_verdict(verdict, episode.place.clone(), Some(episode.id)).add(db))
}
