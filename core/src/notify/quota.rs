//! An ntfy server's daily allowance of messages, of which the watchdog must leave enough for alerts.

use std::time::Duration;

use jiff::Timestamp;

const DAY_SECONDS: i64 = 86_400;
/// The share of the allowance that is kept for alerts alone: this much to the end, and this much more for a whole day.
const RESERVE: f64 = 0.2;
const RESERVE_FOR_A_DAY: f64 = 0.2;
/// The second share is freed as the day goes by, so even with nothing to spare the watchdog can afford this interval.
const LONGEST_INTERVAL: Duration = Duration::from_secs(3600);

/// The allowance on one day. ntfy renews it at midnight UTC.
#[derive(Debug, Clone, Copy)]
pub(super) struct Quota {
    limit: u32,
    remaining: u32,
    day: i64,
}

impl Quota {
    pub fn new(limit: u32, remaining: u32, now: Timestamp) -> Self {
        Self { limit, remaining, day: now.as_second().div_euclid(DAY_SECONDS) }
    }

    /// An allowance of `limit` that is taken to have been used evenly so far.
    pub fn assumed(limit: u32, now: Timestamp) -> Self {
        Self::new(limit, (f64::from(limit) * (RESERVE + (1.0 - RESERVE) * share_of_day_left(now))).ceil() as u32, now)
    }

    pub fn spend(&mut self, messages: u32, now: Timestamp) {
        *self = Self::new(self.limit, self.remaining_at(now).saturating_sub(messages), now);
    }

    /// How many messages the watchdog may still use today.
    pub fn spare(&self, now: Timestamp) -> u32 {
        let reserve = f64::from(self.limit) * (RESERVE + RESERVE_FOR_A_DAY * share_of_day_left(now));
        self.remaining_at(now).saturating_sub(reserve.ceil() as u32)
    }

    /// The time between postponements at which the spare messages last the day, if this many `routes` share them.
    pub fn shortest_interval(&self, routes: u32, now: Timestamp) -> Duration {
        let even = until_renewal(now) / (self.spare(now) / routes).max(1);
        let is_above_reserve = f64::from(self.remaining_at(now)) > f64::from(self.limit) * RESERVE;
        if is_above_reserve { even.min(LONGEST_INTERVAL * routes) } else { even }
    }

    fn remaining_at(&self, now: Timestamp) -> u32 {
        if now.as_second().div_euclid(DAY_SECONDS) == self.day { self.remaining } else { self.limit }
    }
}

fn until_renewal(now: Timestamp) -> Duration {
    Duration::from_secs((DAY_SECONDS - now.as_second().rem_euclid(DAY_SECONDS)).unsigned_abs())
}

fn share_of_day_left(now: Timestamp) -> f64 {
    until_renewal(now).as_secs_f64() / DAY_SECONDS as f64
}
