//! A trial's decision points, each with the protest that followed it.

use std::collections::HashSet;
use std::ops::Range;
use std::time::Duration;

use rusqlite::{Connection, params};

use super::columns::{run, start_and_duration};
use super::incidents::IS_THE_CHILDS;
use super::time::{DAY_MS, Timeline};
use super::{Hearing, Journal, JournalError, Period};
use crate::alerts::Draw;
use crate::{Moment, Uid};

/// The outcome is known if at least this share of its minutes was listened to.
const LEAST_LISTENED: f64 = 0.9;

/// An incident's first alert during a trial.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Decision {
    /// Counts the participant's decision points from 1, over the whole journal.
    pub point: u32,
    /// When the alert was decided.
    pub time: Moment,
    /// The alert.
    pub alert: Uid,
    /// Its incident.
    pub incident: Option<Uid>,
    /// What was drawn.
    pub draw: Draw,
    /// The child's detected protest in the minutes that followed. `None` if they were not listened to, or are not over.
    pub protest: Option<Duration>,
}

impl Journal {
    /// The decision points of `period`, by participant and then by time.
    ///
    /// An incident whose alerts were all held back is one decision point, at which the caregiver was not available.
    pub fn decisions(&self, period: Period) -> Result<Vec<Decision>, JournalError> {
        let (from, to) = period.local_ms()?;
        self.snapshot(|| {
            let mut decisions = self.all_decisions()?;
            let shown = decisions.iter().filter(|decision| decision.draw.number.is_some());
            let mut has_a_point: HashSet<Uid> = shown.filter_map(|decision| decision.incident).collect();
            decisions
                .retain(|d| d.draw.number.is_some() || d.incident.is_none_or(|incident| has_a_point.insert(incident)));
            for own in decisions.chunk_by_mut(|a, b| a.draw.participant == b.draw.participant) {
                (1..).zip(own).for_each(|(point, decision)| decision.point = point);
            }
            decisions.retain(|decision| (from..to).contains(&decision.time.local_ms()));
            let starts = || decisions.iter().map(|decision| decision.time.time.as_millisecond());
            let Some((first, last)) = starts().min().zip(starts().max()) else { return Ok(decisions) };
            let sql = "SELECT start_ms, end_ms FROM spans WHERE hearing = ? ORDER BY start_ms";
            let listened = Timeline::of(self.rows(sql, [Hearing::Listened], |row| Ok(row.get(0)?..row.get(1)?))?);
            // Neither an episode nor an outcome lasts a day.
            let protest = self.protest_starting_in(first - DAY_MS..last + DAY_MS)?;
            for decision in &mut decisions {
                let start = decision.time.time.as_millisecond();
                let window = start..start + i64::from(decision.draw.outcome_minutes) * 60_000;
                if listened.overlap_ms(&window) as f64 >= LEAST_LISTENED * (window.end - window.start) as f64 {
                    decision.protest = Some(Duration::from_millis(protest.overlap_ms(&window).cast_unsigned()));
                }
            }
            Ok(decisions)
        })
    }

    /// The number of each participant's last draw.
    pub(super) fn last_draws(&self) -> Result<Vec<(String, u32)>, JournalError> {
        let sql = "SELECT participant, max(number) FROM decisions WHERE number NOT NULL GROUP BY participant";
        self.rows(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    fn all_decisions(&self) -> Result<Vec<Decision>, JournalError> {
        let sql = "SELECT alerts.start_ms, alerts.offset_s, 0, alert, incident, participant, number, message,
                       message_probability, treated, decisions.probability, outcome_minutes
                   FROM decisions CROSS JOIN alerts ON alerts.id = alert LEFT JOIN episodes ON episodes.id = episode
                   ORDER BY participant, alerts.start_ms";
        self.rows(sql, [], |row| {
            let draw = Draw {
                participant: row.get(5)?,
                number: row.get(6)?,
                message: row.get(7)?,
                message_probability: row.get(8)?,
                treated: row.get(9)?,
                probability: row.get(10)?,
                outcome_minutes: row.get(11)?,
            };
            let (time, alert, incident) = (start_and_duration(row, 0)?.0, row.get(3)?, row.get(4)?);
            Ok(Decision { point: 0, time, alert, incident, draw, protest: None })
        })
    }

    fn protest_starting_in(&self, range: Range<i64>) -> Result<Timeline, JournalError> {
        let sql = format!(
            "SELECT start_ms, end_ms FROM episodes
             WHERE start_ms BETWEEN ? AND ? AND verdict IS NOT 'missed' AND incident NOT NULL AND {IS_THE_CHILDS}
             ORDER BY start_ms"
        );
        Ok(Timeline::of(self.rows(&sql, [range.start, range.end], |row| Ok(row.get(0)?..row.get(1)?))?))
    }
}

pub(super) fn put(db: &Connection, alert: Uid, draw: &Draw) -> rusqlite::Result<()> {
    let Draw { participant, number, message, message_probability, treated, probability, outcome_minutes } = draw;
    run(
        db,
        "INSERT OR REPLACE INTO decisions SELECT id, ?2, ?3, ?4, ?5, ?6, ?7, ?8 FROM alerts WHERE id = ?1",
        params![alert, participant, number, message, message_probability, treated, probability, outcome_minutes],
    )
}
