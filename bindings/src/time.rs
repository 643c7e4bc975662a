//! Times and days in the forms that both languages have, and the clock that follows the phone's time zone.

use std::sync::atomic::{AtomicI32, Ordering};
use std::time::{Duration, SystemTime};

use heedful::journal;
use heedful::{Clock, Moment, SystemClock};
use jiff::Timestamp;
use jiff::tz::Offset;

use crate::error::Result;

pub(crate) fn moment(time: SystemTime, utc_offset_seconds: i32) -> Result<Moment> {
    Ok(Moment { time: time.try_into()?, utc_offset_seconds: Offset::from_seconds(utc_offset_seconds)?.seconds() })
}

pub(crate) fn today(utc_offset_seconds: i32) -> Result<jiff::civil::Date> {
    Ok(moment(SystemTime::now(), utc_offset_seconds)?.local().date())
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
