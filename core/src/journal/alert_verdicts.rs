//! How many of this device's alerts were false, and in how much listening. Time when the child was away is left out.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::civil::Date;

use super::time::{WRITTEN_WITHIN_MS, midnight};
use super::{DAY_MS, Home, Journal, JournalError, Period, Selection, Timeline, Verdict, Whereabouts, day_at};

/// Alerts about protest that were raised, by what caregivers said of their episodes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct AlertVerdicts {
    pub all: u32,
    /// Marked as a false alarm or as a television. Another child's crying is no mistake of the detector's.
    pub false_alerts: u32,
    pub unreviewed: u32,
}

impl Journal {
    /// The live listening of each day that had any. An imported recording raises no alerts, so it does not count.
    pub(crate) fn listening_by_day(&self) -> Result<BTreeMap<Date, Duration>, JournalError> {
        let sql = "SELECT start_ms, end_ms, offset_s * 1000 FROM spans
                   WHERE home = ? AND hearing = 'listened' AND recording IS NULL ORDER BY start_ms";
        let (presence, mut listened, mut days) = (self.presence(Home::HERE)?, Timeline::default(), BTreeMap::new());
        for (start, end, shift) in self.rows(sql, [Home::HERE], |row| <(i64, i64, i64)>::try_from(row))? {
            let local = listened.add(start..end) + shift..end + shift;
            for (mut part, _) in presence.parts(&local).filter(|(_, place)| *place != Some(Whereabouts::Away)) {
                while !part.is_empty() {
                    let day = day_at(part.start);
                    let until = part.end.min(midnight(day) + DAY_MS);
                    *days.entry(day).or_default() += Duration::from_millis((until - part.start).cast_unsigned());
                    part.start = until;
                }
            }
        }
        Ok(days)
    }

    pub(crate) fn alert_verdicts(&self, period: Period) -> Result<AlertVerdicts, JournalError> {
        // An episode that went on after it was dismissed has no verdict, but its alerts until then keep the dismissal.
        let sql = format!(
            "SELECT start_ms + offset_s * 1000, (
                 SELECT CASE
                     WHEN dismissed_until_ms + {WRITTEN_WITHIN_MS} >= alerts.start_ms THEN
                         (SELECT value FROM said WHERE episode = episodes.id AND +kind = 'verdict' AND value != 'right')
                     ELSE coalesce(verdict, (SELECT verdict FROM incidents WHERE id = incident AND verdict = 'right'))
                 END FROM episodes WHERE id = alerts.episode)
             FROM alerts WHERE counted_as = 'raised' AND {}",
            Selection { home: Some(Home::HERE), ..period.into() }.filter()
        );
        let alerts = self.rows(&sql, period.local_ms()?, |row| <(i64, Option<Verdict>)>::try_from(row))?;
        let (presence, mut counts) = (self.presence(Home::HERE)?, AlertVerdicts::default());
        for (_, verdict) in alerts.into_iter().filter(|(local_ms, _)| !presence.is_away(*local_ms)) {
            counts.all += 1;
            counts.false_alerts += u32::from(matches!(verdict, Some(Verdict::FalseAlarm | Verdict::Television)));
            counts.unreviewed += u32::from(verdict.is_none());
        }
        Ok(counts)
    }
}
