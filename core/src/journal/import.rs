//! Adds the episodes of a recording, so that adding it again neither doubles it nor loses the caregiver's work.

use std::ops::Range;
use std::time::Duration;

use jiff::ZonedDateTime;
use rusqlite::{Connection, OptionalExtension, params};

use super::columns::run;
use super::said::withdraw;
use super::time::{HOUR_MS, Timeline, check_past, millis};
use super::write::{Source, put_episode, put_span};
use super::{Control, HeardEpisode, Hearing, Home, Journal, JournalError, Moment, Span};
use crate::Episode;
use crate::Uid;
use crate::precursor::{ControlMinute, LevelBefore, Sounds};

const ROUNDING_MS: i64 = 600_000;

/// Chooses what was said of the episodes of the recording `?1`, and of incidents in which nothing else was heard or seen.
pub(super) const SAID_OF_RECORDING: &str = "episode IN (SELECT id FROM episodes WHERE recording = ?1)
    OR episode IS NULL AND incident IN (SELECT incident FROM episodes WHERE recording = ?1)
        AND NOT EXISTS (SELECT 1 FROM episodes WHERE incident = said.incident AND recording IS NOT ?1)
        AND NOT EXISTS (SELECT 1 FROM seen WHERE incident = said.incident)";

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
    /// See [`detector_id`](super::detector_id).
    pub detector: Option<Uid>,
    /// The episodes, timed from the first sample, each with the level and the sounds before it.
    pub episodes: Vec<(Episode, Option<LevelBefore>, Option<Sounds>)>,
    /// The [levels](HeardEpisode::levels) of each of those.
    pub levels: Vec<Vec<i8>>,
    /// The minutes for the control. Of those that no episode is near, only counts by the hour are kept.
    pub control: Vec<ControlMinute>,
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
    /// If the journal has it already, the new start time and episodes replace the old, and all that was said of them moves
    /// with them. What was erased stays erased. An episode that is found again keeps its id. One that has been reviewed,
    /// or whose incident has been written about or edited, stays even if it is not found again, as may happen with another
    /// model or sensitivity, in place of any new one that overlaps it.
    #[doc(hidden)]
    pub fn import(&mut self, recording: &Recording) -> Result<Imported, JournalError> {
        check_past(recording.moment(0)?)?;
        // With more room, since people round the time at which a recording began.
        check_past(recording.moment((millis(recording.length) - ROUNDING_MS).max(0))?)
            .map_err(|_| JournalError::Invalid("begun at that time, the recording would end in the future".into()))?;
        let tx = self.begin()?;
        let start_ms = recording.start.timestamp().as_millisecond();
        let sql = "SELECT id, home FROM recordings WHERE content_hash = ?";
        let known = tx.query_row(sql, [&recording.content_hash], |row| <(i64, Uid)>::try_from(row)).optional()?;
        let key = match known {
            Some((key, Home::HERE)) => set_start(&tx, key, start_ms).map(|()| key)?,
            Some(_) => {
                return Err(JournalError::Invalid("this recording is of another home; add it again there".into()));
            }
            None => {
                let sql = "INSERT INTO recordings (content_hash, start_ms) VALUES (?, ?) RETURNING id";
                tx.query_row(sql, params![recording.content_hash, start_ms], |row| row.get(0))?
            }
        };
        let source = Source { listener: None, recording: Some(key) };
        let mut earlier = self.rows(
            "SELECT id, start_ms - ?2, end_ms - ?2, EXISTS (SELECT 1 FROM said WHERE episode = episodes.id)
                 OR EXISTS (SELECT 1 FROM said WHERE incident = episodes.incident AND episode IS NULL AND kind != 'seen')
             FROM episodes WHERE recording = ?1",
            (key, start_ms),
            |row| Ok(Earlier { id: row.get(0)?, place: row.get(1)?..row.get(2)?, annotated: row.get(3)? }),
        )?;
        let holes = |unheard: bool| {
            let sql = "SELECT start_ms - ?2, end_ms - ?2 FROM holes WHERE recording = ?1 AND unheard = ?3 ORDER BY 1";
            self.rows(sql, (key, start_ms, unheard), |row| Ok(row.get(0)?..row.get(1)?)).map(Timeline::of)
        };
        let (erased, unheard) = (holes(false)?, holes(true)?);

        let mut found = Vec::new();
        for (number, (episode, ..)) in recording.episodes.iter().enumerate() {
            let place = millis(episode.start)..millis(episode.start) + millis(episode.duration());
            let same = earlier.iter().position(|old| mostly_the_same(&old.place, &place));
            found.push((same.map(|index| earlier.swap_remove(index).id), place, number));
        }
        let (kept, dropped): (Vec<_>, Vec<_>) = earlier.into_iter().partition(|old| old.annotated);
        let is_free = |place: &Range<i64>| {
            let was_erased = erased.overlap_ms(place) > 0 || unheard.contains(place.start);
            !was_erased && kept.iter().all(|old| overlap(&old.place, place) <= 0)
        };
        found.retain(|(id, place, _)| id.is_some() || is_free(place));

        dropped.iter().try_for_each(|old| withdraw(&tx, "episodes", "id = ?1", [old.id]))?;
        for old in &kept {
            let offset_s = recording.moment(old.place.start)?.utc_offset_seconds;
            run(&tx, "UPDATE episodes SET offset_s = ?, state = state WHERE id = ?", params![offset_s, old.id])?;
        }
        for (id, place, number) in &found {
            let (episode, level_before, sounds_before) = &recording.episodes[*number];
            let (id, start) = (id.unwrap_or_else(Uid::random), recording.moment(place.start)?);
            let heard = HeardEpisode {
                level_before: *level_before,
                sounds_before: *sounds_before,
                levels: recording.levels.get(*number).cloned().unwrap_or_default(),
                ..HeardEpisode::of(id, start, episode, &recording.model_hash)
            };
            // What was said of it, and of an incident that begins or ends with it, follows its new ends.
            let sql = "UPDATE said SET start_ms = iif(said.start_ms = old.start_ms, ?2, said.start_ms), end_ms = CASE
                           WHEN said.kind = 'split' AND episode = ?1 THEN ?2
                           WHEN said.end_ms = old.end_ms THEN ?3 ELSE said.end_ms END
                       FROM episodes AS old WHERE old.id = ?1 AND (old.start_ms != ?2 OR old.end_ms != ?3) AND said.id IN (
                           SELECT id FROM said WHERE episode = ?1 UNION SELECT id FROM said
                           WHERE incident = old.incident AND episode IS NULL AND kind NOT IN ('seen', 'moved', 'split'))";
            run(&tx, sql, params![id, start_ms + place.start, start_ms + place.end])?;
            put_episode(&tx, &heard, source)?;
        }
        tx.execute("DELETE FROM spans WHERE recording = ?", [key])?;
        for span in recording.spans()? {
            let from = span.start.time.as_millisecond() - start_ms;
            for part in unheard.outside(&(from..from + millis(span.duration))) {
                let duration = Duration::from_millis((part.end - part.start).cast_unsigned());
                put_span(
                    &tx,
                    &Span { id: Uid::random(), start: recording.moment(part.start)?, duration, ..span },
                    source,
                )?;
            }
        }
        withdraw(&tx, "control", "recording = ?1", [key])?;
        let mut control = Vec::new();
        for minute in recording.control.iter().filter(|minute| !unheard.contains(millis(minute.at))) {
            let at = recording.moment(millis(minute.at))?;
            match minute.is_near_episode {
                true => Control::near_episode(at, minute.sounds).put(&tx, None, Some(key))?,
                false => Control::count(&mut control, at, minute.sounds),
            }
        }
        control.iter().try_for_each(|hour| hour.put(&tx, None, Some(key)))?;
        self.commit(tx)?;
        let sql = "SELECT count(DISTINCT incident) FROM episodes WHERE recording = ?";
        let (episodes, incidents) =
            ((found.len() + kept.len()) as u32, self.db.query_row(sql, [key], |row| row.get(0))?);
        Ok(Imported { already_known: known.is_some(), episodes, incidents })
    }
}

/// Moves a recording to another start, with all that was said of its episodes and of the incidents that are its alone.
pub(super) fn set_start(db: &Connection, key: i64, start_ms: i64) -> rusqlite::Result<()> {
    let old_ms: i64 = db.query_row("SELECT start_ms FROM recordings WHERE id = ?", [key], |row| row.get(0))?;
    if old_ms == start_ms {
        return Ok(());
    }
    let (values, later) = ((key, start_ms - old_ms), "start_ms = start_ms + ?2, end_ms = end_ms + ?2");
    run(db, &format!("UPDATE said SET {later}, time_ms = time_ms + ?2 WHERE {SAID_OF_RECORDING}"), values)?;
    for table in ["episodes", "spans", "holes"] {
        run(db, &format!("UPDATE {table} SET {later} WHERE recording = ?1"), values)?;
    }
    let sql =
        format!("UPDATE control SET hour = hour + round(?2 / {HOUR_MS}.0), at_ms = at_ms + ?2 WHERE recording = ?1");
    run(db, &sql, values)?;
    run(db, "UPDATE recordings SET start_ms = start_ms + ?2 WHERE id = ?1", values)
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
                spans.push(Span { id: Uid::random(), start, duration, open: false, hearing, detector: self.detector });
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
