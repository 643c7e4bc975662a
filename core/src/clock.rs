//! Clocks and their readings. Only the edge of the pipeline uses them: inside it, time is a count of samples.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use crate::text::format::date;
use crate::text::{clock_time, say};

/// A source of time. Its methods are called from several threads, and must be quick.
pub trait Clock: Send + Sync {
    /// Time since a fixed moment. It never goes back, and may stand still while the device sleeps.
    fn elapsed(&self) -> Duration;
    /// The wall clock, which someone may set.
    fn now(&self) -> Timestamp;
    /// How far local time is ahead of UTC at `time`.
    fn offset(&self, time: Timestamp) -> Offset;
    /// Whether it moves only when told to. A monitor then waits for [`catch_up`](crate::Monitor::catch_up) before it
    /// looks at the audio and the time, so that a simulation does not depend on how the threads are scheduled.
    fn is_manual(&self) -> bool {
        false
    }
}

/// An instant and the local offset at that instant. The journal keeps it to the millisecond.
///
/// It prints as RFC 3339, such as `2026-03-14T09:30:00.250+01:00`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct Moment {
    /// The instant.
    pub time: Timestamp,
    /// How far local time was ahead of UTC.
    pub utc_offset_seconds: i32,
}

impl Moment {
    /// What the clock on the wall showed.
    pub fn local(&self) -> DateTime {
        self.offset().to_datetime(self.time)
    }

    /// As in "Mon 21:04".
    pub(crate) fn weekday_and_time(&self) -> String {
        let weekday = date("date-weekday-short", self.local().date());
        say!("weekday-and-time", weekday = weekday, time = clock_time(self.local().time()))
    }

    /// The local time, in milliseconds since the wall clock showed 1970-01-01 00:00.
    pub(crate) fn local_ms(&self) -> i64 {
        self.time.as_millisecond() + i64::from(self.utc_offset_seconds) * 1000
    }

    pub(crate) fn offset(&self) -> Offset {
        Offset::from_seconds(self.utc_offset_seconds).unwrap_or(Offset::UTC)
    }
}

impl From<&ZonedDateTime> for Moment {
    fn from(time: &ZonedDateTime) -> Self {
        Self { time: time.timestamp(), utc_offset_seconds: time.offset().seconds() }
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.time.display_with_offset(self.offset()))
    }
}

/// A reading of both clocks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Now {
    /// Time since any fixed moment; it never goes back. Timers run on this, so setting a clock moves none.
    pub elapsed: Duration,
    /// The wall clock, which stamps alerts.
    pub time: Timestamp,
    /// With `time`, the local time, which decides quiet hours.
    pub offset: Offset,
}

impl Now {
    pub fn of(clock: &dyn Clock) -> Self {
        let time = clock.now();
        Self { elapsed: clock.elapsed(), time, offset: clock.offset(time) }
    }

    /// The time since `earlier`, by whichever clock says more: one stands still in sleep, and the other can be set back.
    pub fn since(self, earlier: Self) -> Duration {
        let by_wall_clock = Duration::try_from(self.time.duration_since(earlier.time)).unwrap_or_default();
        self.elapsed.saturating_sub(earlier.elapsed).max(by_wall_clock)
    }

    pub fn moment(self) -> Moment {
        Moment { time: self.time, utc_offset_seconds: self.offset.seconds() }
    }
}

/// The system's clocks and time zone.
#[derive(Debug)]
pub struct SystemClock(Instant);

impl Default for SystemClock {
    fn default() -> Self {
        Self(Instant::now())
    }
}

impl Clock for SystemClock {
    fn elapsed(&self) -> Duration {
        self.0.elapsed()
    }

    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    fn offset(&self, time: Timestamp) -> Offset {
        TimeZone::system().to_offset(time)
    }
}

/// A clock that moves only when told to, for tests and simulations.
#[derive(Debug)]
pub struct ManualClock {
    zone: TimeZone,
    times: Mutex<(Duration, Timestamp)>,
}

impl ManualClock {
    /// A clock that shows `start`.
    pub fn new(start: Timestamp, zone: TimeZone) -> Self {
        Self { zone, times: Mutex::new((Duration::ZERO, start)) }
    }

    /// Lets time pass.
    pub fn advance(&self, by: Duration) {
        let mut times = self.times();
        *times = (times.0 + by, times.1.checked_add(by).unwrap_or(Timestamp::MAX));
    }

    /// Sets the wall clock forward or back, without time passing.
    pub fn shift(&self, by: SignedDuration) {
        let mut times = self.times();
        times.1 = times.1.checked_add(by).unwrap_or(times.1);
    }

    fn times(&self) -> MutexGuard<'_, (Duration, Timestamp)> {
        self.times.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Clock for ManualClock {
    fn elapsed(&self) -> Duration {
        self.times().0
    }

    fn now(&self) -> Timestamp {
        self.times().1
    }

    fn offset(&self, time: Timestamp) -> Offset {
        self.zone.to_offset(time)
    }

    fn is_manual(&self) -> bool {
        true
    }
}
