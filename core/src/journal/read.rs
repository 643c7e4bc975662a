//! Reads a journal. Every list is in order of time, oldest first.

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{Params, Row};

use super::columns::{Stored, rows, start_and_duration};
use super::{AlertEntry, Ending, Entry, Hearing, Journal, JournalError, Record, Selection, Span};
use crate::Uid;
use crate::alerts::Alert;
use crate::precursor::LevelBefore;

/// A century. Only damage makes a span longer, and a report would go through every hour of it.
const LONGEST_LISTENING: Duration = Duration::from_hours(36_525 * 24);

/// Chooses the episodes or alerts whose local start lies in `?1..?2`.
pub(super) const IN_PERIOD: &str = "start_ms + offset_s * 1000 >= ?1 AND start_ms + offset_s * 1000 < ?2";
/// True time is within a day of local time, so this lets a query walk the index of true time.
pub(super) const NEAR_PERIOD: &str = "start_ms BETWEEN ?1 - 86400000 AND ?2 + 86400000";
/// Seen incidents are listed among the episodes.
pub(super) const EPISODES: [&str; 2] = ["episodes", "seen"];

impl Journal {
    /// The episodes that started on these days, whatever their verdict.
    pub fn episodes(&self, days: impl Into<Selection>) -> Result<Vec<Entry>, JournalError> {
        let days = days.into();
        self.entries(&days.episode_filter(), days.period.local_ms()?)
    }

    pub(super) fn for_each_episode(&self, days: Selection, mut take: impl FnMut(Entry)) -> Result<(), JournalError> {
        self.for_each_entry(&days.episode_filter(), days.period.local_ms()?, &mut take)
    }

    /// The last `count` of them.
    pub fn latest_episodes(&self, days: impl Into<Selection>, count: u32) -> Result<Vec<Entry>, JournalError> {
        let days = days.into();
        let (from, to) = days.period.local_ms()?;
        let both = union(|table| format!("SELECT id, start_ms FROM {table} WHERE {}", days.episode_filter()));
        self.entries(&format!("id IN (SELECT id FROM ({both} ORDER BY start_ms DESC LIMIT ?3))"), (from, to, count))
    }

    /// The last `count` unsure episodes, confirmed or not.
    pub fn latest_unsure(&self, count: u32) -> Result<Vec<Entry>, JournalError> {
        self.entries("id IN (SELECT id FROM episodes WHERE unsure ORDER BY start_ms DESC LIMIT ?1)", [count])
    }

    /// One episode.
    pub fn episode(&self, id: Uid) -> Result<Entry, JournalError> {
        self.entries("id = ?1", [id])?.pop().ok_or_else(|| JournalError::NoSuchEpisode(id.to_string()))
    }

    /// The id of the one episode whose id begins with `prefix`, which has at least four digits.
    pub fn find(&self, prefix: &str) -> Result<Uid, JournalError> {
        match self.ids_beginning(&EPISODES, prefix)?[..] {
            [] => Err(JournalError::NoSuchEpisode(prefix.into())),
            [id] => Ok(id),
            _ => Err(JournalError::AmbiguousId(prefix.into())),
        }
    }

    /// The time listened and the gaps, cut to these days.
    #[doc(hidden)]
    pub fn spans(&self, days: impl Into<Selection>) -> Result<Vec<Span>, JournalError> {
        Ok(self.spans_by_home(days.into())?.into_iter().map(|(_, span)| span).collect())
    }

    pub(crate) fn spans_by_home(&self, days: Selection) -> Result<Vec<(Uid, Span)>, JournalError> {
        self.rows(
            &format!(
                "SELECT id, first_ms, offset_s, last_ms - first_ms, state, hearing, detector, home FROM (
                 SELECT *, max(start_ms, ?1 - offset_s * 1000) AS first_ms, min(end_ms, ?2 - offset_s * 1000) AS last_ms
                 FROM spans WHERE {}
             ) WHERE last_ms > first_ms ORDER BY first_ms, id",
                days.home_filter()
            ),
            days.period.local_ms()?,
            |row| {
                let (start, duration) = start_and_duration(row, 1)?;
                let (open, hearing) = (row.get::<_, Ending>(4)? == Ending::Open, row.get(5)?);
                if hearing == Hearing::Listened && duration > LONGEST_LISTENING {
                    return Err(rusqlite::Error::IntegralValueOutOfRange(3, row.get(3)?));
                }
                Ok((row.get(7)?, Span { id: row.get(0)?, start, duration, open, hearing, detector: row.get(6)? }))
            },
        )
    }

    /// The alerts of these days, held back or not.
    pub fn alerts(&self, days: impl Into<Selection>) -> Result<Vec<AlertEntry>, JournalError> {
        let mut alerts = Vec::new();
        self.for_each_alert(days.into(), |alert| alerts.push(alert)).map(|()| alerts)
    }

    pub(super) fn for_each_alert(&self, days: Selection, mut take: impl FnMut(AlertEntry)) -> Result<(), JournalError> {
        let sql = format!("SELECT body, acknowledged_ms FROM alerts WHERE {} ORDER BY start_ms, id", days.filter());
        self.rows(&sql, days.period.local_ms()?, |row| {
            let acknowledged = row.get::<_, Option<Stored<Timestamp>>>(1)?.map(|time| time.0);
            take(AlertEntry { alert: row.get::<_, Stored<Alert>>(0)?.0, acknowledged });
            Ok(())
        })
        .map(drop)
    }

    /// How many of those are about protest and were raised, were also acknowledged, or were held back; and are of deafness.
    pub(crate) fn count_alerts(&self, days: Selection) -> Result<[u32; 4], JournalError> {
        let sql = format!(
            "SELECT total(counted_as = 'raised'), total(counted_as = 'raised' AND acknowledged_ms NOT NULL),
                 total(counted_as = 'held_back'), total(counted_as = 'deaf')
             FROM alerts WHERE {}",
            days.filter()
        );
        let counts = self.rows(&sql, days.period.local_ms()?, |row| <(f64, f64, f64, f64)>::try_from(row))?;
        Ok(<[f64; 4]>::from(counts[0]).map(|count| count as u32))
    }

    /// Up to two ids of each table that begin with `prefix`.
    pub(super) fn ids_beginning(&self, tables: &[&str], prefix: &str) -> Result<Vec<Uid>, JournalError> {
        let bounds = (format!("{prefix:0<16}").parse::<Uid>(), format!("{prefix:f<16}").parse::<Uid>());
        let ((Ok(lowest), Ok(highest)), 4..) = (bounds, prefix.len()) else {
            return Err(JournalError::Invalid(format!("{prefix:?} is not an id: expected 4 to 16 hexadecimal digits")));
        };
        let of = |table| {
            let sql = format!("SELECT id FROM {table} WHERE id BETWEEN ? AND ? LIMIT 2");
            self.rows(&sql, [lowest, highest], |row| row.get::<_, Uid>(0))
        };
        Ok(tables.iter().map(of).collect::<Result<Vec<_>, _>>()?.concat())
    }

    pub(super) fn entries(&self, filter: &str, values: impl Params + Copy) -> Result<Vec<Entry>, JournalError> {
        let mut entries = Vec::new();
        self.for_each_entry(filter, values, &mut |entry| entries.push(entry)).map(|()| entries)
    }

    fn for_each_entry(
        &self,
        filter: &str,
        values: impl Params + Copy,
        take: &mut dyn FnMut(Entry),
    ) -> Result<(), JournalError> {
        self.snapshot(|| {
            let mut records = HashMap::<Uid, Record>::new();
            let sql = union(|table| {
                format!(
                    "SELECT shown_on, kind, value, end_ms, written_ms FROM said
                     JOIN (SELECT id AS chosen FROM {table} WHERE {filter}) ON shown_on = chosen"
                )
            });
            self.rows(&format!("{sql} ORDER BY end_ms, written_ms"), values, |row| {
                let (kind, value): (_, String) = (row.get(1)?, row.get(2)?);
                row.get(0).map(|id| records.entry(id).or_default().add(kind, &value))
            })?;
            let sql = union(|table| {
                format!(
                    "SELECT id, start_ms, offset_s, end_ms - start_ms, state, confidence, peak_dbfs, before_dbfs, rise_db,
                         verdict, home, kind, incident, probability, unsure
                     FROM {table} WHERE {filter}"
                )
            }) + " ORDER BY start_ms, id";
            self.rows(&sql, values, |row| {
                let (id, (start, duration), rise_db) = (row.get(0)?, start_and_duration(row, 1)?, row.get(8)?);
                take(Entry {
                    id,
                    start,
                    duration,
                    state: row.get(4)?,
                    confidence: row.get(5)?,
                    probability: row.get(13)?,
                    unsure: row.get(14)?,
                    peak_level_dbfs: row.get(6)?,
                    kind: row.get::<_, Option<Stored<_>>>(11)?.map(|kind| kind.0),
                    level_before: row.get::<_, Option<f32>>(7)?.map(|level_dbfs| LevelBefore { level_dbfs, rise_db }),
                    verdict: row.get(9)?,
                    incident: row.get(12)?,
                    home: row.get(10)?,
notes: records.remove(&id).unwrap_or_default().into(),
                });
                Ok(())
            })
            .map(drop)
        })
    }

    pub(super) fn rows<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, JournalError> {
        Ok(rows(&self.db, sql, values, read)?)
    }
}

/// One query over the detected episodes and the seen.
fn union(select: impl Fn(&str) -> String) -> String {
    EPISODES.map(select).join(" UNION ALL ")
}
