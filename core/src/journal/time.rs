//! Ranges of local days, and of time.

use std::ops::Range;
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;

use super::error::JournalError;
use super::read::{IN_PERIOD, NEAR_PERIOD};
use crate::{Moment, Uid};

pub(crate) const HOUR_MS: i64 = 3_600_000;
pub(crate) const DAY_MS: i64 = 24 * HOUR_MS;
/// A listener writes an open episode at least this often, so a caregiver may have heard this much more than the journal has.
pub(super) const WRITTEN_WITHIN_MS: i64 = 5_000;
/// A time this far ahead is still taken for the present, since clocks differ and people round.
const CLOCKS_DIFFER_MS: i64 = 60_000;

/// A range of local days, both ends included. A record belongs to the day that the wall clock showed at its start.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Period {
    /// The first day, or `None` for everything up to `to`.
    pub from: Option<Date>,
    /// The last day, or `None` for everything since `from`.
    pub to: Option<Date>,
}

/// Which records to read. A [`Period`] alone is every home, without the unsure episodes that nobody has confirmed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Selection {
    /// Their days.
    pub period: Period,
    /// Whether those episodes are wanted too.
    pub unsure: bool,
    /// The one [home](super::Home) whose records are wanted.
    pub home: Option<Uid>,
}

impl From<Period> for Selection {
    fn from(period: Period) -> Self {
        Self { period, ..Self::default() }
    }
}

impl Selection {
    /// As SQL, for the local milliseconds `?1..?2`.
    pub(super) fn filter(self) -> String {
        format!("{IN_PERIOD} AND {}", self.home_filter())
    }

    pub(super) fn home_filter(self) -> String {
        self.home.map_or("true".into(), |home| format!("+home = {}", home.0.cast_signed()))
    }

    pub(super) fn episode_filter(self) -> String {
        format!("{NEAR_PERIOD} AND {} AND (NOT unsure OR verdict IS 'right' OR {})", self.filter(), self.unsure)
    }
}

impl Period {
    /// Every day.
    pub const ALL: Self = Self { from: None, to: None };

    /// These days, with their unsure episodes.
    pub fn with_unsure(self) -> Selection {
        Selection { unsure: true, ..self.into() }
    }

    /// The half-open range in the scale of [`Moment::local_ms`], with room to add an offset without overflow.
    pub(super) fn local_ms(&self) -> Result<(i64, i64), JournalError> {
        if let (Some(from), Some(to)) = (self.from, self.to)
            && from > to
        {
            return Err(JournalError::Invalid(format!("the period starts on {from}, after its end on {to}")));
        }
        Ok((self.from.map_or(i64::MIN / 2, midnight), self.to.map_or(i64::MAX / 2, |day| midnight(day) + DAY_MS)))
    }
}

/// The start of a day, in the scale of [`Moment::local_ms`].
pub(crate) fn midnight(day: Date) -> i64 {
    day.duration_since(Date::constant(1970, 1, 1)).as_secs() * 1000
}

/// The day of such a time.
pub(crate) fn day_at(local_ms: i64) -> Date {
    Date::constant(1970, 1, 1).saturating_add(jiff::SignedDuration::from_millis(local_ms - local_ms.rem_euclid(DAY_MS)))
}

/// Whether they overlap or meet. Either may be a mere instant.
pub(super) fn touches(a: &Range<i64>, b: &Range<i64>) -> bool {
    a.start <= b.end && b.start <= a.end
}

/// Whole milliseconds, capped so that adding a time cannot overflow.
pub(super) fn millis(duration: Duration) -> i64 {
    duration.as_millis().min(1 << 48) as i64
}

/// The last millisecond that is not in the future.
pub(super) fn latest_present_ms() -> i64 {
    Timestamp::now().as_millisecond() + CLOCKS_DIFFER_MS
}

pub(super) fn check_past(moment: Moment) -> Result<(), JournalError> {
    match moment.time.as_millisecond() > latest_present_ms() {
        true => Err(JournalError::Invalid(format!("{} is in the future", moment.local().strftime("%F %T")))),
        false => Ok(()),
    }
}

/// Ordered ranges of UTC milliseconds that do not overlap.
#[derive(Debug, Default)]
pub(crate) struct Timeline(Vec<Range<i64>>);

impl Timeline {
    /// The union of `ranges`, which come in the order of their starts.
    pub fn of(ranges: impl IntoIterator<Item = Range<i64>>) -> Self {
        let mut timeline = Self::default();
        ranges.into_iter().for_each(|range| _ = timeline.add(range));
        timeline
    }

    /// Adds a range that starts no earlier than the others, and returns where its new part begins.
    pub fn add(&mut self, range: Range<i64>) -> i64 {
        let new_from =
            self.0.last().map_or(range.start, |last| last.end.clamp(range.start, range.end.max(range.start)));
        self.0.extend((new_from < range.end).then_some(new_from..range.end));
        new_from
    }

    pub fn overlap_ms(&self, other: &Range<i64>) -> i64 {
        self.within(other).map(|part| part.end - part.start).sum()
    }

    pub fn contains(&self, time: i64) -> bool {
        self.within(&(time..time + 1)).next().is_some()
    }

    /// The parts of `other` that it covers.
    pub fn within(&self, other: &Range<i64>) -> impl Iterator<Item = Range<i64>> {
        let (from, Range { start, end }) = (self.0.partition_point(|range| range.end <= other.start), other.clone());
        let touched = self.0[from..].iter().take_while(move |range| range.start < end);
        touched.map(move |range| range.start.max(start)..range.end.min(end))
    }

    /// The parts of `other` that it does not cover.
    pub fn outside(&self, other: &Range<i64>) -> impl Iterator<Item = Range<i64>> {
        let parts = self.within(other).chain(std::iter::once(other.end..other.end));
        let gaps = parts.scan(other.start, |from, part| Some(std::mem::replace(from, part.end)..part.start));
        gaps.filter(|gap| !gap.is_empty())
    }
}
