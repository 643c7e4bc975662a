//! Adds the episodes of a recording, so that adding it again neither doubles it nor loses the caregiver's work.

use std::ops::Range;
use std::time::Duration;

use jiff::ZonedDateTime;
use rusqlite::{OptionalExtension, params};

use super::time::{check_past, millis};
use super::write::{Source, put_episode, put_span};
use super::{Control, HeardEpisode, Hearing, Journal, JournalError, Moment, Span};
use crate::Episode;
use crate::Uid;
use crate::precursor::{LevelBefore, Sounds};

const ROUNDING_MS: i64 = 600_000;

/// What the detector found in one recording.
#[derive(Debug, Clone, PartialEq)]
pub struct Recording {
    /// Names the recording by its content, so that a renamed copy is known as the same.
    pub content_hash: String,
    /// When its first sample was recorded. The time zone places any change of the clocks within it.
    pub start: ZonedDateTime,
    /// How long it is.
    pub length: Duration,
    /// The stretches of digital silence, in order. All the rest counts as listened to.
    pub silences: Vec<Range<Duration>>,
    /// Names the model that found the episodes.
    pub model_hash: String,
    /// The episodes, timed from the first sample, each with the level and the sounds before it.
    pub episodes: Vec<(Episode, Option<LevelBefore>, Option<Sounds>)>,
    /// The control minutes: the time of each, and the sounds before it. Only their counts by the hour are kept.
    pub control: Vec<(Duration, Sounds)>,
}

/// What [`Journal::import`] did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Imported {
    /// The journal already had this recording.
    pub already_known: bool,
    /// How many episodes of the recording the journal holds now.
    pub episodes: u32,
    /// How many incidents they belong to.
    pub incidents: u32,
}

/// An episode from an earlier import, in milliseconds from the recording's first sample.
struct Earlier {
    id: Uid,
    place: Range<i64>,
    annotated: bool,
}

impl Journal {
    /// Adds a recording, wholly or not at all.
    ///
    /// If the journal has it already, the new start time and episodes replace the old. An episode that is found again
    /// keeps its id, verdict and notes. One with a verdict or notes that is not found again, as may happen with another
    /// model or sensitivity, stays as the caregiver judged it, in place of any new one that overlaps it.
    pub fn import(&mut self, recording: &Recording) -> Result<Imported, JournalError> {
        check_past(recording.moment(0)?)?;
        // With more room, since people round the time at which a recording began.
        check_past(recording.moment((millis(recording.length) - ROUNDING_MS).max(0))?)
            .map_err(|_| JournalError::Invalid("begun at that time, the recording would end in the future".into()))?;
        let tx = self.begin()?;
        let known = tx
            .query_row("SELECT start_ms FROM recordings WHERE content_hash = ?", [&recording.content_hash], |row| {
                row.get::<_, i64>(0)
            })
            .optional()?;
        let key: i64 = tx.query_row(
            "INSERT INTO recordings (content_hash, start_ms) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET start_ms = ?2
             RETURNING id",
            params![recording.content_hash, recording.start.timestamp().as_millisecond()],
            |row| row.get(0),
        )?;
        if known.is_some_and(|start_ms| start_ms != recording.start.timestamp().as_millisecond()) {
            tx.execute("UPDATE episodes SET incident = NULL WHERE recording = ?", [key])?;
        }
        let source = Source { listener: None, recording: Some(key) };
        let mut earlier = self.rows(
            "SELECT id, start_ms - ?2, end_ms - ?2,
                 verdict IS NOT NULL OR note != '' OR EXISTS (SELECT 1 FROM tags WHERE episode = episodes.id)
             FROM episodes WHERE recording = ?1",
            (key, known),
            |row| Ok(Earlier { id: row.get(0)?, place: row.get(1)?..row.get(2)?, annotated: row.get(3)? }),
        )?;

        let mut found = Vec::new();
        for (episode, level_before, sounds_before) in &recording.episodes {
            let place = millis(episode.start)..millis(episode.start) + millis(episode.duration());
            let same = earlier.iter().position(|old| mostly_the_same(&old.place, &place));
            found.push((
                same.map(|index| earlier.swap_remove(index).id),
                place,
                episode,
                *level_before,
                *sounds_before,
            ));
        }
        let (kept, dropped): (Vec<_>, Vec<_>) = earlier.into_iter().partition(|old| old.annotated);
        found.retain(|(id, place, ..)| id.is_some() || kept.iter().all(|old| overlap(&old.place, place) <= 0));

        for old in dropped {
            tx.execute("DELETE FROM episodes WHERE id = ?", [old.id])?;
        }
        for old in &kept {
            let start = recording.moment(old.place.start)?;
            tx.execute(
                "UPDATE episodes SET start_ms = ?2, offset_s = ?3, end_ms = ?2 + end_ms - start_ms WHERE id = ?1",
                params![old.id, start.time.as_millisecond(), start.utc_offset_seconds],
            )?;
        }
        for (id, place, episode, level_before, sounds_before) in &found {
            let (id, start) = (id.unwrap_or_else(Uid::random), recording.moment(place.start)?);
            let heard = HeardEpisode {
                level_before: *level_before,
                sounds_before: *sounds_before,
                ..HeardEpisode::of(id, start, episode, &recording.model_hash)
            };
            put_episode(&tx, &heard, source)?;
        }
        tx.execute("DELETE FROM spans WHERE recording = ?", [key])?;
        for span in recording.spans()? {
            put_span(&tx, &span, source)?;
        }
        tx.execute("DELETE FROM control WHERE recording = ?", [key])?;
        let mut control = Vec::new();
        for &(at, sounds) in &recording.control {
            Control::count(&mut control, recording.moment(millis(at))?, sounds);
        }
        control.iter().try_for_each(|hour| hour.put(&tx, None, Some(key)))?;
        Self::commit(tx)?;
        let sql = "SELECT count(DISTINCT incident) FROM episodes WHERE recording = ?";
        let (episodes, incidents) =
            ((found.len() + kept.len()) as u32, self.db.query_row(sql, [key], |row| row.get(0))?);
        Ok(Imported { already_known: known.is_some(), episodes, incidents })
    }
}

impl Recording {
    fn moment(&self, position_ms: i64) -> Result<Moment, JournalError> {
        let time = jiff::Timestamp::from_millisecond(self.start.timestamp().as_millisecond() + position_ms)
            .map_err(|error| JournalError::Invalid(format!("the recording's time is out of range: {error}")))?;
        Ok(Moment { time, utc_offset_seconds: self.start.time_zone().to_offset(time).seconds() })
    }

    /// The whole length, divided where silence begins or ends and where the clocks change.
    fn spans(&self) -> Result<Vec<Span>, JournalError> {
        let (mut start, zone, mut spans) = (self.moment(0)?, self.start.time_zone(), Vec::new());
        let silences = self.silences.iter();
        let parts = silences.flat_map(|range| [(range.start, Hearing::Listened), (range.end, Hearing::DigitalSilence)]);
        for (until, hearing) in parts.chain([(self.length, Hearing::Listened)]) {
            let end = self.moment(millis(until))?.time;
            let changes = zone.following(start.time).map(|change| change.timestamp()).take_while(|&time| time < end);
            for time in changes.chain((end > start.time).then_some(end)) {
                let duration = time.duration_since(start.time).unsigned_abs();
                spans.push(Span { id: Uid::random(), start, duration, open: false, hearing });
                start = Moment { time, utc_offset_seconds: zone.to_offset(time).seconds() };
            }
        }
        Ok(spans)
    }
}

fn overlap(a: &Range<i64>, b: &Range<i64>) -> i64 {
    a.end.min(b.end) - a.start.max(b.start)
}

/// Sharing more than half of their joint length, which an episode can do with one other at most.
fn mostly_the_same(a: &Range<i64>, b: &Range<i64>) -> bool {
    a == b || 2 * overlap(a, b) > a.end.max(b.end) - a.start.min(b.start)
}
