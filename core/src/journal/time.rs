//! Ranges of local days.

use std::time::Duration;

use jiff::civil::Date;

pub(super) const DAY_MS: i64 = 86_400_000;

/// A range of local days, both ends included. A record belongs to the day that the wall clock showed at its start.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Period {
    /// The first day, or `None` for everything up to `to`.
    pub from: Option<Date>,
    /// The last day, or `None` for everything since `from`.
    pub to: Option<Date>,
}

impl Period {
    /// Every day.
    pub const ALL: Self = Self { from: None, to: None };

    /// The half-open range in the scale of [`Moment::local_ms`](crate::Moment::local_ms), with room to add an offset without overflow.
    pub(super) fn local_ms(&self) -> Result<(i64, i64), super::JournalError> {
        if let (Some(from), Some(to)) = (self.from, self.to)
            && from > to
        {
            return Err(super::JournalError::Invalid(format!("the period starts on {from}, after its end on {to}")));
        }
        let midnight = |day: Date| day.duration_since(Date::constant(1970, 1, 1)).as_secs() * 1000;
        Ok((self.from.map_or(i64::MIN / 2, midnight), self.to.map_or(i64::MAX / 2, |day| midnight(day) + DAY_MS)))
    }
}

/// Whole milliseconds, capped so that adding a time cannot overflow.
pub(super) fn millis(duration: Duration) -> i64 {
    duration.as_millis().min(1 << 48) as i64
}
