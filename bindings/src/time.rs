//! Times and days in the forms that both languages have, and the clock that follows the phone's time zone.

use std::sync::atomic::{AtomicI32, Ordering};
use std::time::{Duration, SystemTime};

use heedful::journal::{self, Moment};
use heedful::{Clock, SystemClock};
use jiff::Timestamp;
use jiff::tz::Offset;

use crate::error::Result;

/// An instant.
pub(crate) type PointInTime = Timestamp;
uniffi::custom_type!(PointInTime, SystemTime, {
    remote,
    // Every system that Heedful runs on holds all of jiff's range.
    lower: |time| time.try_into().unwrap_or(SystemTime::UNIX_EPOCH),
    try_lift: |time| Ok(time.try_into()?),
});

/// A local day, written as `2026-03-14`.
pub(crate) type IsoDate = jiff::civil::Date;
uniffi::custom_type!(IsoDate, String, {
    remote,
    lower: |date| date.to_string(),
    try_lift: |text| Ok(text.parse()?),
});

/// An instant, and the offset that the family's clocks had then.
#[uniffi::remote(Record)]
pub struct Moment {
    /// The instant.
    pub time: PointInTime,
    /// How far local time was ahead of UTC.
    pub utc_offset_seconds: i32,
}

pub(crate) fn time_of_day(minute: i32) -> jiff::civil::Time {
    jiff::civil::Time::MIN.wrapping_add(jiff::SignedDuration::from_mins(minute.into()))
}

pub(crate) fn moment(time: SystemTime, utc_offset_seconds: i32) -> Result<Moment> {
    Ok(Moment { time: time.try_into()?, utc_offset_seconds: Offset::from_seconds(utc_offset_seconds)?.seconds() })
}

/// A range of local days, both ends included. With neither end it is every day.
#[derive(Debug, Clone, Default, uniffi::Record)]
pub struct DayRange {
    /// The first day, as in `2026-03-14`.
    #[uniffi(default = None)]
    pub first: Option<String>,
    /// The last day.
    #[uniffi(default = None)]
    pub last: Option<String>,
}

impl DayRange {
    pub(crate) fn period(self) -> Result<journal::Period> {
        let day = |text: Option<String>| text.map(|text| text.parse()).transpose();
        Ok(journal::Period { from: day(self.first)?, to: day(self.last)? })
    }
}

/// The system's clocks, with the offset that the app gives: a sandbox may hide the time zone files from native code.
#[derive(Debug, Default)]
pub(crate) struct HostClock {
    system: SystemClock,
    offset_seconds: AtomicI32,
}

impl HostClock {
    pub fn set_offset(&self, seconds: i32) -> Result<()> {
        self.offset_seconds.store(Offset::from_seconds(seconds)?.seconds(), Ordering::Relaxed);
        Ok(())
    }
}

impl Clock for HostClock {
    fn elapsed(&self) -> Duration {
        self.system.elapsed()
    }

    fn now(&self) -> Timestamp {
        self.system.now()
    }

    fn offset(&self, _: Timestamp) -> Offset {
        Offset::from_seconds(self.offset_seconds.load(Ordering::Relaxed)).unwrap_or(Offset::UTC)
    }
}
