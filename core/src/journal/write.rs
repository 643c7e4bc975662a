//! What a listener writes. Every change may be written again, so a failed batch can simply be retried.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Result, params};

use super::alive::Alive;
use super::annotate::judge_until;
use super::columns::{Stored, run};
use super::time::{WRITTEN_WITHIN_MS, millis};
use super::{Control, Ending, HeardEpisode, Journal, JournalError, Span, Verdict, decisions, file, incidents, piped};
use crate::alerts::{Alert, AlertKind, Draw};
use crate::{Moment, Uid};

/// One thing that a listener has learned. A change to something erased or unknown does nothing, but what an erased
/// episode goes on to hold is kept as a new one.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Change {
    /// An episode has started, gone on or ended. Its verdict and notes stay.
    Episode(HeardEpisode),
    /// A span has started, gone on or ended. Its start never moves, and once closed it stays as it is.
    Span(Span),
    /// An alert was raised or held back.
    Alert(Alert),
    /// A caregiver has seen an alert. The first time is kept.
    Acknowledged {
        /// The alert.
        alert: Uid,
        /// When.
        time: Timestamp,
    },
    /// This listener takes over an alert of an earlier one, and so learns if the alert or its episode is erased.
    Adopt {
        /// The alert.
        alert: Uid,
        /// Its episode.
        episode: Option<Uid>,
    },
    /// An alert, already written, waits in the outbox.
    Enqueue {
        /// The alert.
        alert: Uid,
        /// Names the address that it is for, without giving it away.
        route: String,
    },
    /// An alert no longer waits in the outbox.
    Dequeue {
        /// The alert.
        alert: Uid,
        /// As it was queued.
        route: String,
    },
    /// [`Journal::set_verdict`], in order with the write that saves the episode.
    Verdict {
        /// The episode.
        episode: Uid,
        /// What the caregiver says it was.
        verdict: Verdict,
        /// When. It covers what had been heard by then.
        time: Timestamp,
    },
    /// The alert about an episode was not about this child's protest. The verdict also covers the unreviewed episodes
    /// of its incident, as far as the next that raised an alert.
    NotAProtest {
        /// The episode.
        episode: Uid,
        /// What it was instead, such as [`Verdict::FalseAlarm`] or [`Verdict::Television`]. A verdict that it was the
        /// child's changes nothing.
        verdict: Verdict,
        /// When. It covers what had been heard by then.
        time: Timestamp,
    },
    /// An alert, already written, was a decision point of a trial.
    Decision {
        /// The alert.
        alert: Uid,
        /// What was drawn.
        draw: Draw,
    },
    /// This listener applies the profile at this path, so verdicts teach that one from now on.
    Profile(PathBuf),
    /// An hour's control has grown.
    Control(Control),
    /// This listener's stream is ahead of the clock, as a piped recording is.
    PipeAhead {
        /// When the run began.
        began: Timestamp,
        /// How far.
        lead: Duration,
    },
    /// That run is over, so its records are moved back by the lead.
    PipeEnded,
    /// This listener has turned out to be playing a recording that does not belong here, so all that it wrote goes.
    Discard {
        /// When the run began.
        began: Timestamp,
    },
}

/// Chooses the episode `?1`, and the unreviewed ones of its incident as far as the next that raised an alert.
const OF_THE_SAME_ALERT: &str =
    "id IN (SELECT ?1 UNION SELECT near.id FROM episodes AS own JOIN episodes AS near USING (incident)
    WHERE own.id = ?1 AND near.verdict IS NULL AND NOT EXISTS (
        SELECT 1 FROM episodes AS other JOIN alerts ON episode = other.id
        WHERE other.incident = own.incident AND other.id != ?1 AND counted_as = 'raised'
            AND other.start_ms BETWEEN min(own.start_ms, near.start_ms) AND max(own.start_ms, near.start_ms)))";

/// Who wrote a row.
#[derive(Clone, Copy, Default)]
pub(super) struct Source {
    pub listener: Option<Uid>,
    pub recording: Option<i64>,
}

impl Journal {
    /// Writes all of `changes`, in order, or none.
    ///
    /// What is written as open stays open while this value lives. If it is dropped, or its process dies, the next
    /// opening closes those episodes and spans where they were last written, so write them again every few seconds.
    #[doc(hidden)]
    pub fn write(&mut self, changes: &[Change]) -> Result<(), JournalError> {
        if file::identity(&self.path) != self.identity {
            return Err(JournalError::Removed);
        }
        let tx = rusqlite::Transaction::new_unchecked(&self.db, rusqlite::TransactionBehavior::Immediate)?;
        let listener = match &self.alive {
            Some(alive) => alive.id,
            None => self.alive.insert(Alive::claim(&self.path)?).id,
        };
        for change in changes {
            match change {
                Change::NotAProtest { .. } => incidents::update(&tx)?,
                // No episode is lost over a path that cannot be stored.
                Change::Profile(path) => self.note_profile(path).unwrap_or_else(|error| log::warn!("{error}")),
                _ => {}
            }
            apply(&tx, change, listener)?;
        }
        self.commit(tx)?;
        if file::identity(&self.path) == self.identity { Ok(()) } else { Err(JournalError::Removed) }
    }

    /// Whether writes wait for the disk, as they do at first. Those that do not can be lost with the power, until the
    /// next that does; the file stays sound.
    pub(crate) fn set_durable(&mut self, durable: bool) -> Result<(), JournalError> {
        if self.durable != durable {
            self.db.pragma_update(None, "synchronous", if durable { "FULL" } else { "NORMAL" })?;
            self.durable = durable;
        }
        Ok(())
    }
}

fn apply(db: &Connection, change: &Change, listener: Uid) -> Result<()> {
    let source = Source { listener: Some(listener), recording: None };
    let is_erased = |id: Uid| db.prepare_cached("SELECT 1 FROM erased WHERE id = ?")?.exists([id]);
    if let Change::Episode(HeardEpisode { id, .. }) | Change::Span(Span { id, .. }) | Change::Alert(Alert { id, .. }) =
        change
        && is_erased(*id)?
    {
        return if let Change::Episode(episode) = change { put_rest(db, episode, source) } else { Ok(()) };
    }
    match change {
        Change::Episode(episode) => incidents::grow(db, episode.id, || put_episode(db, episode, source)),
        Change::Span(span) => put_span(db, span, source),
        Change::Control(control) if is_erased(control.id())? => Ok(()),
        Change::Control(control) => control.put(db, source.listener, None),
        Change::Decision { alert, draw } => decisions::put(db, *alert, draw),
        Change::PipeAhead { began, lead } => piped::note_lead(db, listener, *began, *lead),
        Change::Profile(_) => Ok(()),
        Change::PipeEnded => piped::move_back(db, listener),
        Change::NotAProtest { verdict, .. } if verdict.is_the_childs() => Ok(()),
        Change::NotAProtest { episode, verdict, time } => judge_until(db, OF_THE_SAME_ALERT, *episode, *verdict, *time),
        Change::Discard { began } => piped::discard(db, listener, began.as_millisecond()),
        Change::Alert(alert) if alert.episode.map_or(Ok(false), is_erased)? => {
            put_alert(db, &Alert { episode: None, ..alert.clone() }, listener)
        }
        Change::Alert(alert) => put_alert(db, alert, listener),
        Change::Adopt { alert, episode } => {
            for (table, id) in [("alerts", *alert)].into_iter().chain(episode.map(|episode| ("episodes", episode))) {
                if db.execute(&format!("UPDATE {table} SET listener = ? WHERE id = ?"), [listener, id])? == 0 {
                    run(db, "INSERT OR REPLACE INTO erased (id, listener) VALUES (?, ?)", [id, listener])?;
                }
            }
            run(db, "UPDATE outbox SET listener = ? WHERE alert = ?", [listener, *alert])
        }
        Change::Acknowledged { alert, time } => run(
            db,
            "UPDATE alerts SET acknowledged_ms = ?2 WHERE id = ?1 AND acknowledged_ms IS NULL",
            params![alert, time.as_millisecond()],
        ),
        Change::Enqueue { alert, route } => {
            run(db, "INSERT OR IGNORE INTO addressees SELECT id, ?2 FROM alerts WHERE id = ?1", params![alert, route])?;
            run(
                db,
                "INSERT INTO outbox (alert, route, listener) SELECT id, ?2, ?3 FROM alerts WHERE id = ?1
                 ON CONFLICT DO UPDATE SET listener = ?3",
                params![alert, route, listener],
            )
        }
        Change::Dequeue { alert, route } => {
            run(db, "DELETE FROM outbox WHERE alert = ? AND route = ?", params![alert, route])
        }
        Change::Verdict { verdict: Verdict::Missed, .. } => Ok(()),
        Change::Verdict { episode, verdict, time } => judge_until(db, "id = ?1", *episode, *verdict, *time),
    }
}

fn put_alert(db: &Connection, alert: &Alert, listener: Uid) -> Result<()> {
    let counted_as = match alert.kind {
        kind if kind.is_about_protest() => Some(if alert.held_back.is_some() { "held_back" } else { "raised" }),
        AlertKind::Deaf => Some("deaf"),
        _ => None,
    };
    run(
        db,
        "INSERT INTO alerts (id, start_ms, offset_s, episode, body, listener, counted_as) VALUES (?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT DO NOTHING",
        params![
            alert.id,
            alert.time.as_millisecond(),
            alert.utc_offset_seconds,
            alert.episode,
            Stored(alert),
            listener,
            counted_as
        ],
    )
}

pub(super) fn put_episode(db: &Connection, episode: &HeardEpisode, source: Source) -> Result<()> {
    let start_ms = episode.start.time.as_millisecond();
    run(
        db,
        "INSERT INTO episodes
             (id, start_ms, offset_s, end_ms, state, confidence, peak_dbfs, before_dbfs, rise_db, listener, recording,
              kind, sounds_before, probability, unsure, levels, run)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16,
             coalesce((SELECT began_ms FROM piped WHERE listener = ?10), 0))
         ON CONFLICT DO UPDATE SET start_ms = ?2, offset_s = ?3, end_ms = ?4, state = ?5, confidence = ?6,
             peak_dbfs = ?7, before_dbfs = ?8, rise_db = ?9, listener = ?10, kind = ?12, sounds_before = ?13,
             probability = ?14, unsure = ?15 AND (unsure OR recording NOT NULL), levels = ?16",
        params![
            episode.id,
            start_ms,
            episode.start.utc_offset_seconds,
            start_ms + millis(episode.duration),
            state(episode.open),
            episode.confidence,
            episode.peak_level_dbfs,
            episode.level_before.map(|before| before.level_dbfs),
            episode.level_before.and_then(|before| before.rise_db),
            source.listener,
            source.recording,
            episode.kind.map(Stored),
            episode.sounds_before.map(|sounds| sounds.0),
            episode.probability,
            !episode.believed,
            episode.levels.iter().map(|level| level.cast_unsigned()).collect::<Vec<u8>>(),
        ],
    )?;
    if episode.embedding.is_empty() {
        return Ok(());
    }
    run(
        db,
        "INSERT OR REPLACE INTO embeddings (episode, model_hash, vector, inputs) VALUES (?, ?, ?, ?)",
        params![episode.id, episode.model_hash, Stored(&episode.embedding[..]), Stored(&episode.inputs[..])],
    )
}

/// Keeps what an episode went on to hold after it was erased, or that time would pass for calm. It has nothing that was
/// measured on the erased part, but its kind and its highest values.
fn put_rest(db: &Connection, episode: &HeardEpisode, source: Source) -> Result<()> {
    let (mut id, mut erased) = (episode.id, Duration::ZERO);
    let mut lookup = db.prepare_cached("SELECT until_ms FROM erased WHERE id = ?")?;
    while let Some(until_ms) = lookup.query_row([id], |row| row.get::<_, Option<i64>>(0)).optional()? {
        let Some(until_ms) = until_ms else { return Ok(()) };
        erased = Duration::from_millis((until_ms - episode.start.time.as_millisecond()).max(0).cast_unsigned());
        id = Uid::of(&format!("the rest of {id}"));
    }
    let duration = episode.duration.saturating_sub(erased);
    if millis(duration) <= WRITTEN_WITHIN_MS {
        return Ok(());
    }
    let rest = HeardEpisode {
        id,
        start: Moment { time: episode.start.time.checked_add(erased).unwrap_or(episode.start.time), ..episode.start },
        duration,
        level_before: None,
        sounds_before: None,
        levels: episode.levels.iter().copied().skip(erased.as_secs() as usize).collect(),
        embedding: Vec::new(),
        ..episode.clone()
    };
    put_episode(db, &rest, source)
}

pub(super) fn put_span(db: &Connection, span: &Span, source: Source) -> Result<()> {
    let start_ms = span.start.time.as_millisecond();
    // An erasure may have moved the start or cut the end. Undoing that would show erased hours as calm ones.
    run(
        db,
        "INSERT INTO spans (id, start_ms, offset_s, end_ms, state, hearing, listener, recording, detector)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
         ON CONFLICT DO UPDATE SET end_ms = max(start_ms, ?4), state = ?5, hearing = ?6, listener = ?7
         WHERE state != 'closed'",
        params![
            span.id,
            start_ms,
            span.start.utc_offset_seconds,
            start_ms + millis(span.duration),
            state(span.open),
            span.hearing,
            source.listener,
            source.recording,
            span.detector,
        ],
    )
}

fn state(open: bool) -> Ending {
    if open { Ending::Open } else { Ending::Closed }
}
