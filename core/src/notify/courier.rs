//! Decides what one route is sent next. It is told the time, and has no thread.

use std::collections::VecDeque;
use std::time::Duration;

use jiff::Timestamp;

use super::watchdog::{Move, Watch, Watchdog};
use super::{Backlog, Outcome, Purpose, Report, Request, Route, RouteKind, ntfy};
use crate::Uid;
use crate::alerts::Alert;
use crate::clock::Now;

const SECOND: Duration = Duration::from_secs(1);
/// An alert sent later than this says so.
const LATE: Duration = Duration::from_secs(30);
/// An alert this old helps nobody, and neither does a longer queue.
const STALE: Duration = Duration::from_secs(24 * 3600);
const LONGEST_QUEUE: usize = 200;
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(3600);
/// A request that the host has not reported after this long has failed.
const UNREPORTED: Duration = Duration::from_secs(60);
/// How long after an alert its acknowledgement is looked for: often at first, then at a pace that ntfy allows for ever.
const ACKNOWLEDGEMENT_WINDOW: Duration = Duration::from_secs(1800);
const EAGER_WINDOW: Duration = Duration::from_secs(60);
const EAGER_POLL: Duration = Duration::from_secs(3);
const STEADY_POLL: Duration = Duration::from_secs(15);

/// The time since a moment, by whichever clock says more: one stands still in sleep, and the other can be set back.
pub(super) fn age(now: Now, elapsed: Duration, time: Timestamp) -> Duration {
    let by_wall_clock = Duration::try_from(now.time.duration_since(time)).unwrap_or_default();
    now.elapsed.saturating_sub(elapsed).max(by_wall_clock)
}

#[derive(Debug)]
struct Waiting {
    alert: Alert,
    queued: Duration,
    refusals: u32,
}

#[derive(Debug, Clone, Copy)]
enum Errand {
    Alert(Uid),
    Watchdog(Move),
    Poll,
}

/// Requests for one purpose go one at a time. Those for different purposes do not wait for each other.
#[derive(Debug, Default)]
struct Lane {
    due: Duration,
    failures: u32,
    problem: Option<String>,
    in_flight: Option<(u64, Errand)>,
}

const PURPOSES: [Purpose; 3] = [Purpose::Alert, Purpose::Watchdog, Purpose::Acknowledgements];

#[derive(Debug)]
pub(super) struct Courier {
    route: Route,
    queue: VecDeque<Waiting>,
    lanes: [Lane; 3],
    /// The server has asked for no request of any kind before this.
    embargo: Duration,
    watchdog: Watchdog,
    /// Delivered alerts that nobody has acknowledged, and when each went.
    unacknowledged: Vec<(Uid, Duration)>,
    closing: bool,
    gave_up: bool,
}

impl Courier {
    pub fn new(route: Route) -> Self {
        Self {
            route,
            queue: VecDeque::new(),
            lanes: Default::default(),
            embargo: Duration::ZERO,
            watchdog: Watchdog::new(),
            unacknowledged: Vec::new(),
            closing: false,
            gave_up: false,
        }
    }

    pub fn kind(&self) -> RouteKind {
        self.route.kind()
    }

    pub fn push(&mut self, alert: Alert, now: Now, reports: &mut Vec<Report>) {
        if self.queue.iter().all(|waiting| waiting.alert.id != alert.id) {
            self.queue.push_back(Waiting { alert, queued: now.elapsed, refusals: 0 });
        }
        self.drop_stale(now, reports);
        // News is worth a try at once, however long the last failure said to wait.
        self.hurry(Purpose::Alert);
    }

    pub fn set_watch(&mut self, watch: Option<Watch>) {
        self.watchdog.watch = watch.filter(|_| self.kind() == RouteKind::Ntfy);
        self.hurry(Purpose::Watchdog);
    }

    pub fn worker_is_alive(&mut self, elapsed: Duration) {
        self.watchdog.worker_seen = elapsed;
    }

    pub fn acknowledged(&mut self, alerts: &[Uid]) {
        self.unacknowledged.retain(|(alert, _)| !alerts.contains(alert));
    }

    pub fn close(&mut self) {
        self.closing = true;
        self.unacknowledged.clear();
        PURPOSES.into_iter().for_each(|purpose| self.hurry(purpose));
    }

    pub fn is_finished(&self) -> bool {
        self.closing && (self.gave_up || (self.queue.is_empty() && self.watchdog.watch.is_none()))
    }

    pub fn backlog(&self) -> Backlog {
        let problem = self.lanes[..2].iter().find_map(|lane| lane.problem.clone());
        Backlog { route: self.kind(), alerts: self.queue.len(), problem }
    }

    /// The request to make now, or else when there may be one.
    pub fn next(&mut self, ticket: u64, now: Now, reports: &mut Vec<Report>) -> Result<Request, Duration> {
        self.drop_stale(now, reports);
        self.unacknowledged.retain(|&(_, sent)| now.elapsed < sent + ACKNOWLEDGEMENT_WINDOW);
        let mut wake = Duration::MAX;
        for purpose in PURPOSES {
            let lane = &self.lanes[purpose as usize];
            if let Some((ticket, _)) = lane.in_flight.filter(|_| now.elapsed >= lane.due) {
                self.report(ticket, &Outcome::NoResponse { cause: "no outcome was reported".into() }, now, reports);
            }
            if !self.has_work(purpose) {
                continue;
            }
            let due = self.lanes[purpose as usize].due.max(self.embargo);
            let Some((errand, request)) = (now.elapsed >= due).then(|| self.errand(purpose, now)).flatten() else {
                wake = wake.min(if due > now.elapsed { due } else { now.elapsed + SECOND });
                continue;
            };
            let lane = &mut self.lanes[purpose as usize];
            (lane.in_flight, lane.due) = (Some((ticket, errand)), now.elapsed + UNREPORTED);
            return Ok(Request { ticket, ..request });
        }
        Err(wake)
    }

    /// Takes the outcome of `ticket`, if that is one of this route's.
    pub fn report(&mut self, ticket: u64, outcome: &Outcome, now: Now, reports: &mut Vec<Report>) {
        let Some((purpose, (_, errand))) = PURPOSES
            .into_iter()
            .zip(&mut self.lanes)
            .find_map(|(purpose, lane)| Some((purpose, lane.in_flight.take_if(|(sent, _)| *sent == ticket)?)))
        else {
            return;
        };
        let problem = self.route.problem(purpose, outcome);
        let (route, lane) = (self.kind(), &mut self.lanes[purpose as usize]);
        lane.failures = if problem.is_some() { lane.failures.saturating_add(1) } else { 0 };
        if lane.problem != problem {
            lane.problem.clone_from(&problem);
            reports.push(Report::Route { route, purpose, problem: problem.clone() });
        }
        let wait = match outcome {
            Outcome::Response { body, .. } if problem.is_none() => self.succeeded(errand, body, now, reports),
            _ => self.failed(purpose, errand, outcome, now),
        };
        self.lanes[purpose as usize].due = now.elapsed + wait;
    }

    fn has_work(&self, purpose: Purpose) -> bool {
        !self.gave_up
            && match purpose {
                Purpose::Alert => !self.queue.is_empty(),
                // "Switched off" is the last word, so it waits for the alerts.
                Purpose::Watchdog => self.watchdog.watch.is_some() && (!self.closing || self.queue.is_empty()),
                Purpose::Acknowledgements => !self.unacknowledged.is_empty(),
            }
    }

    fn errand(&self, purpose: Purpose, now: Now) -> Option<(Errand, Request)> {
        match purpose {
            Purpose::Alert => {
                // The oldest, unless the server has refused it: one bad alert must not block the rest.
                let Waiting { alert, queued, .. } = self.queue.iter().min_by_key(|waiting| waiting.refusals)?;
                let late = Some(age(now, *queued, alert.time)).filter(|&age| age > LATE);
                Some((Errand::Alert(alert.id), self.route.deliver(alert, late)))
            }
            Purpose::Watchdog => {
                let (step, request) = self.watchdog.request(&self.route, now, self.closing)?;
                Some((Errand::Watchdog(step), request))
            }
            Purpose::Acknowledgements => Some((Errand::Poll, ntfy::poll(&self.route))),
        }
    }

    /// Returns how long the lane rests.
    fn succeeded(&mut self, errand: Errand, body: &str, now: Now, reports: &mut Vec<Report>) -> Duration {
        match errand {
            Errand::Alert(alert) => {
                let place = self.queue.iter().position(|waiting| waiting.alert.id == alert);
                let sent = place.and_then(|place| self.queue.remove(place));
                let has_button = sent.is_some_and(|sent| sent.alert.kind.wants_acknowledgement());
                if has_button && self.kind() == RouteKind::Ntfy && !self.closing {
                    self.unacknowledged.push((alert, now.elapsed));
                }
                reports.push(Report::Delivered { route: self.kind(), alert });
                Duration::ZERO
            }
            Errand::Watchdog(step) => {
                let rest = self.watchdog.succeeded(step);
                if self.closing { Duration::ZERO } else { rest }
            }
            Errand::Poll => {
                let seen: Vec<Uid> = ntfy::acknowledged(body).collect();
                let settled = self.unacknowledged.extract_if(.., |(alert, _)| seen.contains(alert));
                reports.extend(settled.map(|(alert, _)| Report::Acknowledged { alert }));
                let eager = self.unacknowledged.last().is_none_or(|&(_, sent)| now.elapsed < sent + EAGER_WINDOW);
                if eager { EAGER_POLL } else { STEADY_POLL }
            }
        }
    }

    /// Returns how long the lane rests.
    fn failed(&mut self, purpose: Purpose, errand: Errand, outcome: &Outcome, now: Now) -> Duration {
        if let Errand::Alert(alert) = errand
            && let Some(waiting) = self.queue.iter_mut().find(|waiting| waiting.alert.id == alert)
        {
            waiting.refusals += u32::from(outcome.is_refusal());
        }
        if self.closing {
            let all_refused = outcome.is_refusal() && self.queue.iter().all(|waiting| waiting.refusals > 0);
            let nothing_to_replace = self.queue.is_empty() && !self.watchdog.is_armed();
            self.gave_up |= purpose != Purpose::Acknowledgements && (all_refused || nothing_to_replace);
        }
        if let Some(wait) = outcome.retry_after(now.time) {
            self.embargo = now.elapsed + wait.clamp(SECOND, LONGEST_RETRY_AFTER);
            return Duration::ZERO;
        }
        // ntfy.sh bans clients that keep being refused, so only alerts are retried eagerly after an answer.
        let answered = outcome.is_refusal() || outcome.is_rate_limit();
        let (first, longest) = match purpose {
            _ if self.closing && !answered => (1, 2),
            Purpose::Alert if answered => (5, 60),
            Purpose::Alert | Purpose::Watchdog if !answered => (1, 30),
            _ => (15, 120),
        };
        let doublings = (self.lanes[purpose as usize].failures - 1).min(8);
        let wait = Duration::from_secs((first << doublings).min(longest));
        if outcome.is_rate_limit() {
            // Without a stated time, the whole route rests briefly, and this lane for longer.
            self.embargo = now.elapsed + 5 * SECOND;
        }
        wait
    }

    fn hurry(&mut self, purpose: Purpose) {
        let lane = &mut self.lanes[purpose as usize];
        if lane.in_flight.is_none() {
            lane.due = Duration::ZERO;
        }
    }

    fn drop_stale(&mut self, now: Now, reports: &mut Vec<Report>) {
        let (route, mut excess) = (self.kind(), self.queue.len().saturating_sub(LONGEST_QUEUE));
        self.queue.retain(|Waiting { alert, queued, .. }| {
            let keep = excess == 0 && age(now, *queued, alert.time) < STALE;
            if !keep {
                excess = excess.saturating_sub(1);
                reports.push(Report::Abandoned { route, alert: alert.id });
            }
            keep
        });
    }
}
