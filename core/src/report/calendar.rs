//! Tallies by the hour of the family's clocks.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use jiff::SignedDuration;
use jiff::civil::Date;

use super::Tally;
use crate::journal::HOUR_MS;

/// One local day, hour by hour.
pub(super) struct CalendarDay {
    pub date: Date,
    pub hours: [Tally; 24],
}

impl CalendarDay {
    pub fn total(&self) -> Tally {
        self.hours.iter().copied().sum()
    }
}

/// The hours of each local day since 1970. It is sparse, so that one record from an unset clock costs nothing.
#[derive(Default)]
pub(super) struct Calendar(BTreeMap<i64, [Tally; 24]>);

impl Calendar {
    pub fn at(&mut self, local_ms: i64) -> &mut Tally {
        let hour = local_ms.div_euclid(HOUR_MS);
        &mut self.0.entry(hour.div_euclid(24)).or_default()[hour.rem_euclid(24) as usize]
    }

    /// Adds to each hour the part of `local_ms` that lies in it.
    pub fn spread(&mut self, mut local_ms: Range<i64>, field: fn(&mut Tally) -> &mut Duration) {
        while !local_ms.is_empty() {
            let part = (HOUR_MS - local_ms.start.rem_euclid(HOUR_MS)).min(local_ms.end - local_ms.start);
            *field(self.at(local_ms.start)) += Duration::from_millis(part.cast_unsigned());
            local_ms.start += part;
        }
    }

    /// The days that hold anything, in order.
    pub fn into_days(self) -> Vec<CalendarDay> {
        let day = |(number, hours)| CalendarDay { date: days_after(Date::constant(1970, 1, 1), number), hours };
        self.0.into_iter().map(day).collect()
    }
}

pub(super) fn days_between(first: Date, day: Date) -> i64 {
    day.duration_since(first).as_hours() / 24
}

pub(super) fn days_after(first: Date, days: i64) -> Date {
    first.saturating_add(SignedDuration::from_hours(days * 24))
}
