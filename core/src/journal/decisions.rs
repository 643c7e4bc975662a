//! A trial's decision points, each with the protest that followed it.

use std::collections::HashSet;
use std::ops::Range;
use std::time::Duration;

use rusqlite::{Connection, params};

use super::columns::{run, start_and_duration};
use super::incidents::IS_THE_CHILDS;
use super::time::{DAY_MS, Timeline};
use super::{Hearing, Journal, JournalError, Selection};
use crate::alerts::Draw;
use crate::{Moment, Uid};

/// The outcome is known if at least this share of its minutes was listened to.
const LEAST_LISTENED: f64 = 0.9;

/// An incident's first alert during a trial.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub(crate) struct Decision {
    /// Counts the participant's decision points from 1, over the whole journal.
    pub point: u32,
    /// When the alert was decided.
    pub time: Moment,
    /// The alert.
    pub alert: Uid,
    /// The [home](super::Home) whose device raised it.
    pub home: Uid,
    /// Its incident.
    pub incident: Option<Uid>,
    /// What was drawn.
    pub draw: Draw,
    /// The child's detected protest in the minutes that followed. `None` if they were not listened to, or are not over.
    pub protest: Option<Duration>,
}

impl Journal {
    /// The decision points of these days, by participant and then by time.
    ///
    /// An incident whose alerts were all held back is one decision point, at which the caregiver was not available.
    pub(crate) fn decisions(&self, days: impl Into<Selection>) -> Result<Vec<Decision>, JournalError> {
        let days = days.into();
        let (from, to) = days.period.local_ms()?;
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
            decisions.retain(|decision| days.home.is_none_or(|home| home == decision.home));
            for home in HashSet::<Uid>::from_iter(decisions.iter().map(|decision| decision.home)) {
                self.find_outcomes(home, &mut decisions)?;
            }
            Ok(decisions)
        })
    }

    fn find_outcomes(&self, home: Uid, decisions: &mut [Decision]) -> Result<(), JournalError> {
        let starts = || decisions.iter().map(|decision| decision.time.time.as_millisecond());
        let Some((first, last)) = starts().min().zip(starts().max()) else { return Ok(()) };
        let sql = "SELECT start_ms, end_ms FROM spans WHERE hearing = ? AND home = ? ORDER BY start_ms";
        let listened = Timeline::of(self.rows(sql, (Hearing::Listened, home), |row| Ok(row.get(0)?..row.get(1)?))?);
        // Neither an episode nor an outcome lasts a day.
        let protest = self.protest_starting_in(home, first - DAY_MS..last + DAY_MS)?;
        for decision in decisions.iter_mut().filter(|decision| decision.home == home) {
            let start = decision.time.time.as_millisecond();
            let window = start..start + i64::from(decision.draw.outcome_minutes) * 60_000;
            if listened.overlap_ms(&window) as f64 >= LEAST_LISTENED * (window.end - window.start) as f64 {
                decision.protest = Some(Duration::from_millis(protest.overlap_ms(&window).cast_unsigned()));
            }
        }
        Ok(())
    }

    /// The number of each participant's last draw.
    pub(super) fn last_draws(&self) -> Result<Vec<(String, u32)>, JournalError> {
        let sql = "SELECT participant, max(number) FROM decisions WHERE number NOT NULL GROUP BY participant";
        self.rows(sql, [], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    fn all_decisions(&self) -> Result<Vec<Decision>, JournalError> {
        let sql = "SELECT alerts.start_ms, alerts.offset_s, 0, alert, incident, participant, number, message,
                       message_probability, treated, decisions.probability, outcome_minutes, alerts.home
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
            Ok(Decision { point: 0, time, alert, home: row.get(12)?, incident, draw, protest: None })
        })
    }

    fn protest_starting_in(&self, home: Uid, range: Range<i64>) -> Result<Timeline, JournalError> {
        let sql = format!(
            "SELECT coalesce(dismissed_until_ms, start_ms), end_ms FROM episodes
             WHERE start_ms BETWEEN ? AND ? AND home = ? AND iif(verdict IS NULL, NOT unsure, {IS_THE_CHILDS})"
        );
        let mut protest: Vec<Range<i64>> =
            self.rows(&sql, (range.start, range.end, home), |row| Ok(row.get(0)?..row.get(1)?))?;
        protest.sort_by_key(|span| span.start);
        Ok(Timeline::of(protest))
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
