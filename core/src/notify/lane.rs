//! When a route may make its next request for one purpose.

use std::time::Duration;

use super::exchange::{Outcome, Purpose};
use crate::clock::Now;

const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(3600);
/// A request that the host has not reported after this long has failed.
const UNREPORTED: Duration = Duration::from_secs(60);

/// Requests for one purpose go one at a time. Those for different purposes do not wait for each other.
#[derive(Debug)]
pub(super) struct Lane<T> {
    /// Our own choice of when to try next, which news can bring forward.
    due: Duration,
    /// The server has asked for no request before this.
    pub retry_after: Duration,
    failures: u32,
    pub problem: Option<String>,
    /// The ticket of the request that is being made, and what it does.
    in_flight: Option<(u64, T)>,
}

impl<T> Default for Lane<T> {
    fn default() -> Self {
        Self { due: Duration::ZERO, retry_after: Duration::ZERO, failures: 0, problem: None, in_flight: None }
    }
}

impl<T> Lane<T> {
    pub fn ready_at(&self) -> Duration {
        self.due.max(self.retry_after)
    }

    pub fn send(&mut self, ticket: u64, task: T, now: Now) {
        (self.in_flight, self.due) = (Some((ticket, task)), now.elapsed + UNREPORTED);
    }

    /// The ticket of a request whose outcome is overdue.
    pub fn overdue(&self, now: Now) -> Option<u64> {
        self.in_flight.as_ref().filter(|_| now.elapsed >= self.due).map(|(ticket, _)| *ticket)
    }

    /// Ends the request with this ticket, if it is this lane's.
    pub fn take(&mut self, ticket: u64) -> Option<T> {
        let (_, task) = self.in_flight.take_if(|(sent, _)| *sent == ticket)?;
        self.due = Duration::ZERO;
        Some(task)
    }

    pub fn hurry(&mut self) {
        if self.in_flight.is_none() {
            self.due = Duration::ZERO;
        }
    }

    pub fn succeeded(&mut self, now: Now, rest: Duration) {
        (self.failures, self.due) = (0, now.elapsed + rest);
    }

    /// Backs off. With `little_time_left`, an unreachable server is tried every second or two.
    pub fn failed(&mut self, purpose: Purpose, outcome: &Outcome, now: Now, little_time_left: bool) {
        self.failures = self.failures.saturating_add(1);
        if let Some(wait) = outcome.retry_after(now.time) {
            self.retry_after = now.elapsed + wait.clamp(Duration::from_secs(1), LONGEST_RETRY_AFTER);
            return;
        }
        // ntfy.sh bans clients that keep being refused, so only alerts are retried eagerly after an answer.
        let (first, longest) = match (purpose, outcome.is_outage()) {
            (_, true) if little_time_left => (1, 2),
            (Purpose::Alert | Purpose::Watchdog, true) => (1, 30),
            (Purpose::Alert, false) => (5, 60),
            _ => (15, 120),
        };
        self.due = now.elapsed + Duration::from_secs((first << (self.failures - 1).min(8)).min(longest));
    }
}
