//! Tallies by the hour of the family's clocks.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use jiff::SignedDuration;
use jiff::civil::Date;

use crate::journal::{DAY_MS, HOUR_MS, day_at};

/// One local day, hour by hour.
pub(super) struct CalendarDay<T> {
    pub date: Date,
    pub hours: [T; 24],
}

/// The hours of each local day since 1970. It is sparse, so that one record from an unset clock costs nothing.
#[derive(Default)]
pub(super) struct Calendar<T>(BTreeMap<i64, [T; 24]>);

impl<T: Default> Calendar<T> {
    pub fn at(&mut self, local_ms: i64) -> &mut T {
        let hour = local_ms.div_euclid(HOUR_MS);
        &mut self.0.entry(hour.div_euclid(24)).or_default()[hour.rem_euclid(24) as usize]
    }

    /// Hands each hour the part of `local_ms` that lies in it.
    pub fn spread(&mut self, mut local_ms: Range<i64>, add: impl Fn(&mut T, Duration)) {
        while !local_ms.is_empty() {
            let part = (HOUR_MS - local_ms.start.rem_euclid(HOUR_MS)).min(local_ms.end - local_ms.start);
            add(self.at(local_ms.start), Duration::from_millis(part.cast_unsigned()));
            local_ms.start += part;
        }
    }

    /// The days that hold anything, in order.
    pub fn into_days(self) -> impl Iterator<Item = CalendarDay<T>> {
        self.0.into_iter().map(|(number, hours)| CalendarDay { date: day_at(number * DAY_MS), hours })
    }
}

pub(super) fn days_between(first: Date, day: Date) -> i64 {
    day.duration_since(first).as_hours() / 24
}

pub(super) fn days_after(first: Date, days: i64) -> Date {
    first.saturating_add(SignedDuration::from_hours(days * 24))
}
