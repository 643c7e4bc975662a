//! Decides what one route is sent next. It is told the time, and has no thread.

use std::collections::VecDeque;
use std::time::Duration;

use super::exchange::{Outcome, Purpose, Request, RouteKind};
use super::lane::Lane;
use super::outbox::GRACE;
use super::report::{Answer, Backlog, Outputs};
use super::route::Route;
use super::watchdog::{Closing, Step, Watchdog};
use super::{message, ntfy, webhook};
use crate::Uid;
use crate::alerts::{Alert, AlertKind};
use crate::clock::Now;
use crate::monitor::EventKind;

/// An alert this old helps nobody, and neither does a longer queue.
pub(super) const STALE: Duration = Duration::from_secs(24 * 3600);
const LONGEST_QUEUE: usize = 200;
/// How long after an alert its answer is looked for: often at first, then at a pace that ntfy allows for ever.
const ANSWER_WINDOW: Duration = Duration::from_secs(3600);
const EAGER_WINDOW: Duration = Duration::from_secs(60);
const EAGER_POLL: Duration = Duration::from_secs(3);
const STEADY_POLL: Duration = Duration::from_secs(15);
/// Each route that shares a server's allowance of requests needs this much time between polls.
const POLL_SHARE: Duration = Duration::from_secs(7);
/// A caregiver whose server has not taken an alert after this long has lost their turn. That is five tries.
const UNREACHABLE_AFTER: Duration = Duration::from_secs(20);
const TURN_CHECK: Duration = Duration::from_secs(1);
/// After the listener has stopped, a server is tried eagerly for this long.
const CLOSING_RUSH: Duration = Duration::from_secs(20);

/// Why a message is in the queue.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Role {
    Alert,
    /// An alert for a later caregiver, who gets it once each earlier one has had this long to answer.
    Held(Duration),
    /// That time has come.
    PassedOn,
    /// No earlier caregiver can be reached, so this one is the first.
    StandIn,
    /// It says that someone else has answered an alert.
    Answered,
}

#[derive(Debug)]
struct Waiting {
    alert: Alert,
    /// When it was queued by the monotonic clock, and raised by the wall clock.
    since: Now,
    /// When it could first be sent, by the monotonic clock.
    due_since: Duration,
    role: Role,
    refusals: u32,
}

impl Waiting {
    fn is_due(&self) -> bool {
        !matches!(self.role, Role::Held(_))
    }

    /// Nobody comes to harm without it.
    fn is_optional(&self) -> bool {
        self.role == Role::Answered || matches!(self.alert.kind, AlertKind::Calm | AlertKind::HeadsUp)
    }
}

/// What a route has for the host.
pub(super) enum Work {
    /// A request, and the alert that it carries if that has waited, and so may have been erased.
    Send(Request, Option<Uid>),
    /// Nothing before this time.
    Until(Duration),
}

#[derive(Debug)]
pub(super) struct RouteQueue {
    route: Route,
    pub name: String,
    pub key: String,
    /// How many caregivers' turns come before this route's.
    rank: u32,
    /// How many routes use this server, this one included.
    sharing: u32,
    queue: VecDeque<Waiting>,
    /// Delivered alerts that nobody has answered, and when each went.
    unanswered: Vec<(Alert, Duration)>,
    /// It has been told of protest since the last notice of calm.
    knows_of_protest: bool,
    pub watchdog: Watchdog,
    alerts: Lane<(Uid, Role)>,
    watching: Lane<Step>,
    polls: Lane<()>,
    in_outage: bool,
    /// The rationed delay that was last reported.
    rationed: Option<Duration>,
    closed: Option<Duration>,
    /// The process waits to exit, so a server that refuses is not tried again.
    is_exiting: bool,
    gave_up: bool,
}

impl RouteQueue {
    pub fn new(route: Route, name: String, rank: u32, sharing: u32) -> Self {
        Self {
            key: route.key(),
            route,
            name,
            rank,
            sharing,
            queue: VecDeque::new(),
            unanswered: Vec::new(),
            knows_of_protest: false,
            watchdog: Watchdog::new(sharing),
            alerts: Lane::default(),
            watching: Lane::default(),
            polls: Lane::default(),
            in_outage: false,
            rationed: None,
            closed: None,
            is_exiting: false,
            gave_up: false,
        }
    }

    pub fn route(&self) -> &Route {
        &self.route
    }

    /// A later caregiver who was not told of the protest is not told of the calm either, and gets no heads-up.
    pub fn wants(&self, alert: &Alert) -> bool {
        match alert.kind {
            AlertKind::Calm => self.rank == 0 || self.knows_of_protest,
            AlertKind::HeadsUp => self.rank == 0,
            _ => true,
        }
    }

    /// Each caregiver has `turn` to answer an alert about protest before the next is told.
    pub fn push(&mut self, alert: &Alert, turn: Duration, now: Now, out: &mut Outputs) {
        if self.queue.iter().any(|waiting| waiting.alert.id == alert.id) {
            return;
        }
        let role = match (alert.kind.is_about_protest() && !(turn * self.rank).is_zero(), self.closed) {
            (false, _) => Role::Alert,
            (true, None) => Role::Held(turn),
            (true, Some(_)) => Role::PassedOn,
        };
        self.knows_of_protest &= alert.kind != AlertKind::Calm;
        self.queue.push_back(Waiting {
            alert: alert.clone(),
            since: Now { time: alert.time, ..now },
            due_since: now.elapsed,
            role,
            refusals: 0,
        });
        self.drop_stale(now, out);
        // News is worth a try at once, however long the last failure said to wait.
        self.alerts.hurry();
    }

    /// Looks for answers to an alert that an earlier run sent.
    pub fn await_answer(&mut self, alert: &Alert, now: Now) {
        if self.route.kind() == RouteKind::Ntfy && self.closed.is_none() && !alert.actions().is_empty() {
            self.unanswered.retain(|(known, _)| known.id != alert.id);
            self.unanswered.push((alert.clone(), now.elapsed));
            self.polls.hurry();
        }
    }

    /// The alerts that wait for their turn.
    pub fn held(&self) -> Vec<Uid> {
        self.queue.iter().filter(|waiting| !waiting.is_due()).map(|waiting| waiting.alert.id).collect()
    }

    /// Whether the server has refused `alert`, or has not taken it in good time.
    pub fn cannot_deliver(&self, alert: Uid, now: Now) -> bool {
        let is_stuck = |waiting: &Waiting| waiting.refusals > 0 || now.elapsed >= waiting.due_since + UNREACHABLE_AFTER;
        self.queue.iter().any(|waiting| waiting.alert.id == alert && waiting.is_due() && is_stuck(waiting))
    }

    /// Passes `alert` on if it has waited for so many `turns`, and returns whether it has.
    pub fn release(&mut self, alert: Uid, turns: u32, now: Now) -> bool {
        let is_over = |waiting: &&mut Waiting| {
            waiting.alert.id == alert
                && matches!(waiting.role, Role::Held(turn) if now.since(waiting.since) >= turn * turns)
        };
        let Some(waiting) = self.queue.iter_mut().find(is_over) else { return false };
        (waiting.role, waiting.due_since) = (if turns == 0 { Role::StandIn } else { Role::PassedOn }, now.elapsed);
        self.alerts.hurry();
        true
    }

    /// Someone has answered `alerts`. With `replace`, this route's caregiver is told so, and by whom.
    pub fn settle(&mut self, alerts: &[Uid], by: Option<&str>, replace: bool, now: Now, out: &mut Outputs) {
        let needless = |waiting: &Waiting| {
            matches!(waiting.role, Role::Held(_) | Role::PassedOn | Role::StandIn) && alerts.contains(&waiting.alert.id)
        };
        self.remove(needless, out);
        let shown = self.unanswered.extract_if(.., |(alert, _)| alerts.contains(&alert.id)).last();
        if let Some((alert, _)) = shown.filter(|_| replace && by != Some(&self.name)) {
            self.queue.push_back(Waiting {
                alert: message::answered(&alert, by),
                since: now,
                due_since: now.elapsed,
                role: Role::Answered,
                refusals: 0,
            });
        }
    }

    pub fn pass_on_nothing_of(&mut self, episode: Uid, out: &mut Outputs) {
        self.remove(|waiting| !waiting.is_due() && waiting.alert.episode == Some(episode), out);
    }

    /// Drops the alerts that have been erased.
    pub fn forget(&mut self, erased: impl Fn(&Alert) -> bool, out: &mut Outputs) {
        self.remove(|waiting| erased(&waiting.alert), out);
        self.unanswered.retain(|(alert, _)| !erased(alert));
    }

    /// Takes back a request that the host was not given.
    pub fn unsend(&mut self, ticket: u64) {
        self.alerts.take(ticket);
    }

    /// Gives up the alerts that wait, for a later run to send.
    pub fn take_alerts(&mut self) -> impl Iterator<Item = Alert> + use<> {
        let waiting = std::mem::take(&mut self.queue).into_iter();
        waiting.filter(|waiting| waiting.role != Role::Answered).map(|waiting| waiting.alert)
    }

    /// From here on nobody can answer. So later caregivers are told at once, unless a person is at the device.
    pub fn close(&mut self, closing: &Closing, now: Now, grace: Duration, out: &mut Outputs) {
        (self.closed, self.is_exiting) = (Some(now.elapsed), grace <= GRACE);
        self.unanswered.clear();
        if matches!(closing, Closing::SwitchedOff(_)) {
            self.remove(|waiting| !waiting.is_due(), out);
        }
        self.queue.iter_mut().filter(|waiting| !waiting.is_due()).for_each(|waiting| waiting.role = Role::PassedOn);
        self.watchdog.close(&self.route, closing, now);
        // The closing message is an alert, which no postponement's refusal holds back. And a wait that would outlast
        // the process is cut short for one last try.
        self.watching.retry_after = Duration::ZERO;
        if self.alerts.retry_after >= now.elapsed + grace {
            self.alerts.retry_after = Duration::ZERO;
        }
        self.alerts.hurry();
        self.watching.hurry();
    }

    pub fn is_finished(&self) -> bool {
        self.closed.is_some() && (self.gave_up || (self.queue.is_empty() && self.watchdog.is_off()))
    }

    pub fn backlog(&self) -> Backlog {
        let problem = self.alerts.problem.clone().or(self.watching.problem.clone());
        let (alerts, lacks_interruption) = (self.due_alerts().count(), self.watchdog.owes_interruption());
        Backlog { route: self.route.kind(), name: self.name.clone(), alerts, lacks_interruption, problem }
    }

    /// Reports every alert that waits as abandoned.
    pub fn abandon(&self, out: &mut Outputs) {
        out.reports.extend(self.due_alerts().map(|alert| self.abandoned(alert)));
    }

    pub fn next(&mut self, ticket: u64, now: Now, out: &mut Outputs) -> Work {
        let overdue = [self.alerts.overdue(now), self.watching.overdue(now), self.polls.overdue(now)];
        for ticket in overdue.into_iter().flatten() {
            self.report(ticket, &Outcome::NoResponse { cause: "no outcome was reported".into() }, now, out);
        }
        self.drop_stale(now, out);
        self.unanswered.retain(|&(_, sent)| now.elapsed < sent + ANSWER_WINDOW);
        if self.gave_up {
            return Work::Until(Duration::MAX);
        }
        // The oldest, unless the server has refused it: one bad alert must not block the rest.
        let first = self.queue.iter().filter(|waiting| waiting.is_due()).min_by_key(|waiting| waiting.refusals);
        let alert_at = first.map(|_| self.alerts.ready_at());
        if let Some(waiting) = first.filter(|_| self.alerts.ready_at() <= now.elapsed) {
            let waited = waiting.role != Role::Alert
                || now.elapsed >= waiting.due_since + Duration::from_secs(1)
                || now.since(waiting.since) > message::LATE;
            let request = Request { ticket, ..self.deliver(waiting, now) };
            self.alerts.send(ticket, (waiting.alert.id, waiting.role), now);
            return Work::Send(request, waited.then_some(waiting.alert.id));
        }
        // A server that has asked alerts to wait gets nothing else meanwhile. The converse never holds.
        let allowed = |at: Duration| at.max(self.alerts.retry_after);
        // The closing message is the last word, so it waits for the alerts.
        let alerts_first = self.closed.is_some() && first.is_some_and(|waiting| waiting.refusals == 0);
        let watch_wait = self.watchdog.wait(&self.route, now).filter(|_| !alerts_first);
        let watch_at = watch_wait.map(|wait| allowed(self.watching.ready_at().max(now.elapsed + wait)));
        let poll_at = self.unanswered.first().map(|_| allowed(self.polls.ready_at()));
        if watch_at.is_some_and(|at| at <= now.elapsed)
            && let Some((step, request)) = self.watchdog.request(&self.route, now)
        {
            self.watching.send(ticket, step, now);
            return Work::Send(Request { ticket, ..request }, None);
        }
        if poll_at.is_some_and(|at| at <= now.elapsed) {
            self.polls.send(ticket, (), now);
            return Work::Send(Request { ticket, ..ntfy::poll(&self.route) }, None);
        }
        // Whose turn it is depends on the other routes too.
        let release_at = self.queue.iter().any(|waiting| !waiting.is_due()).then(|| now.elapsed + TURN_CHECK);
        Work::Until([alert_at, watch_at, poll_at, release_at].into_iter().flatten().min().unwrap_or(Duration::MAX))
    }

    /// Takes the outcome of `ticket`, if that is one of this route's.
    pub fn report(&mut self, ticket: u64, outcome: &Outcome, now: Now, out: &mut Outputs) {
        let rush = self.closed.is_some_and(|closed| now.elapsed < closed + CLOSING_RUSH);
        if let Some((alert, role)) = self.alerts.take(ticket) {
            if self.judge(Purpose::Alert, outcome, now, out).is_some() {
                self.alerts.succeeded(now, Duration::ZERO);
                return self.delivered(alert, role, now, out);
            }
            self.alerts.failed(Purpose::Alert, outcome, now, rush);
            let refused = self.queue.iter_mut().filter(|waiting| waiting.alert.id == alert && outcome.is_refusal());
            refused.for_each(|waiting| waiting.refusals += 1);
            let all_refused = outcome.is_refusal() && self.queue.iter().all(|waiting| waiting.refusals > 0);
            self.gave_up |= self.is_exiting && all_refused && self.watchdog.is_off();
        } else if let Some(step) = self.watching.take(ticket) {
            if matches!(step, Step::ReadQuota) {
                return self.watchdog.read_quota(&self.route, outcome.body(), now);
            }
            let succeeded = self.judge(Purpose::Watchdog, outcome, now, out).is_some();
            self.watchdog.finished(&self.route, step, succeeded, now);
            if succeeded {
                self.watching.succeeded(now, Duration::ZERO);
                self.note_rationing(step, out);
            } else {
                let purpose = if self.watchdog.owes_interruption() { Purpose::Alert } else { Purpose::Watchdog };
                self.watching.failed(purpose, outcome, now, rush);
            }
            let only_refused = self.queue.iter().all(|waiting| waiting.refusals > 0);
            let hopeless = succeeded || outcome.is_refusal() || !self.watchdog.must_close();
            let owes_alerts = !self.queue.is_empty() || self.watchdog.owes_interruption();
            self.gave_up |=
                matches!(step, Step::Close) && only_refused && hopeless && (self.is_exiting || !owes_alerts);
        } else if self.polls.take(ticket).is_some() {
            match self.judge(Purpose::Acknowledgements, outcome, now, out) {
                Some(body) => self.read_answers(body, now, out),
                None => self.polls.failed(Purpose::Acknowledgements, outcome, now, rush),
            }
        }
    }

    /// Notes how a request went, and returns the response's body if it succeeded.
    fn judge<'a>(&mut self, purpose: Purpose, outcome: &'a Outcome, now: Now, out: &mut Outputs) -> Option<&'a str> {
        let (route, problem) = (self.route.kind(), self.route.problem(purpose, outcome));
        // Not the problem's text, which can name the server.
        let level = if problem.is_some() { log::Level::Warn } else { log::Level::Debug };
        match outcome {
            Outcome::Response { status, .. } => log::log!(level, "{route}: {purpose}: status {status}"),
            Outcome::NoResponse { .. } => log::log!(level, "{route}: {purpose}: no response"),
        }
        let known = match purpose {
            Purpose::Alert => &mut self.alerts.problem,
            Purpose::Watchdog => &mut self.watching.problem,
            Purpose::Acknowledgements => &mut self.polls.problem,
        };
        if *known != problem {
            known.clone_from(&problem);
            out.reports.push(EventKind::RouteChanged {
                route,
                name: self.name.clone(),
                purpose,
                problem: problem.clone(),
            });
        }
        if problem.is_none() && std::mem::take(&mut self.in_outage) {
            if purpose != Purpose::Watchdog {
                self.watchdog.outage_is_over(now);
            }
            self.alerts.hurry();
            self.watching.hurry();
            // With nothing left to send, no alert will show that the way is open again.
            if self.due_alerts().next().is_none() && self.alerts.problem.take().is_some() {
                out.reports.push(EventKind::RouteChanged {
                    route,
                    name: self.name.clone(),
                    purpose: Purpose::Alert,
                    problem: None,
                });
            }
        }
        self.in_outage |= outcome.is_outage();
        outcome.body().filter(|_| problem.is_none())
    }

    fn deliver(&self, waiting: &Waiting, now: Now) -> Request {
        let age = now.since(waiting.since);
        let alert = match waiting.role {
            Role::Answered => return ntfy::answered(&self.route, &waiting.alert),
            Role::Alert | Role::StandIn => message::at_age(&waiting.alert, age),
            Role::Held(_) | Role::PassedOn => message::passed_on(&waiting.alert, age),
        };
        match self.route.kind() {
            RouteKind::Ntfy => ntfy::alert(&self.route, &alert),
            RouteKind::Webhook => webhook::alert(&self.route, &alert, age > message::LATE),
        }
    }

    fn delivered(&mut self, alert: Uid, role: Role, now: Now, out: &mut Outputs) {
        if self.route.kind() == RouteKind::Ntfy {
            self.watchdog.message_was_posted(now);
        }
        let place = self.queue.iter().position(|waiting| (waiting.alert.id, waiting.role) == (alert, role));
        let sent = place.and_then(|place| self.queue.remove(place));
        if role == Role::Answered {
            return;
        }
        if let Some(sent) = sent {
            self.knows_of_protest |= sent.alert.kind.is_about_protest();
            self.await_answer(&sent.alert, now);
        }
        out.dequeued.push((alert, self.key.clone()));
        out.reports.push(EventKind::Delivered { route: self.route.kind(), name: self.name.clone(), alert });
    }

    fn read_answers(&mut self, body: &str, now: Now, out: &mut Outputs) {
        for (action, id) in ntfy::answers(body) {
            let answered =
                self.unanswered.iter().find(|(alert, _)| alert.id == id && alert.actions().contains(&action));
            let by = || Some(self.name.clone());
            out.answers.extend(answered.map(|(alert, _)| Answer {
                action,
                alert: id,
                episode: alert.episode,
                by: by(),
            }));
        }
        self.unanswered.retain(|(alert, _)| out.answers.iter().all(|answer| answer.alert != alert.id));
        let eager = self.unanswered.last().is_none_or(|&(_, sent)| now.elapsed < sent + EAGER_WINDOW);
        self.polls
            .succeeded(now, if eager { EAGER_POLL * self.sharing } else { STEADY_POLL.max(POLL_SHARE * self.sharing) });
    }

    /// Reports the delay when rationing begins or ends, and when it has changed by half.
    fn note_rationing(&mut self, step: Step, out: &mut Outputs) {
        let Step::Postpone(plan) = step else { return };
        let rationed = plan.is_rationed().then_some(plan.delay);
        let changed = match (self.rationed, rationed) {
            (Some(old), Some(new)) => old.max(new) > old.min(new) * 3 / 2,
            (old, new) => old != new,
        };
        if changed {
            self.rationed = rationed;
            out.reports.push(EventKind::Rationed { name: self.name.clone(), stopped_after: plan.delay });
        }
    }

    fn due_alerts(&self) -> impl Iterator<Item = Uid> {
        let due = self.queue.iter().filter(|waiting| waiting.is_due() && waiting.role != Role::Answered);
        due.map(|waiting| waiting.alert.id)
    }

    fn abandoned(&self, alert: Uid) -> EventKind {
        EventKind::Abandoned { route: self.route.kind(), name: self.name.clone(), alert }
    }

    /// Returns the alerts that it removed.
    fn remove(&mut self, mut unwanted: impl FnMut(&Waiting) -> bool, out: &mut Outputs) -> Vec<Uid> {
        let mut removed = Vec::new();
        self.queue.retain(|waiting| {
            let keep = !unwanted(waiting);
            removed.extend((!keep && waiting.role != Role::Answered).then_some(waiting.alert.id));
            keep
        });
        out.dequeued.extend(removed.iter().map(|&alert| (alert, self.key.clone())));
        removed
    }

    /// Abandons what is too old or too much, and the notices that would use up the messages kept for alerts.
    fn drop_stale(&mut self, now: Now, out: &mut Outputs) {
        let mut excess = self.queue.len().saturating_sub(LONGEST_QUEUE);
        let only_alerts = self.route.kind() == RouteKind::Ntfy && !self.watchdog.has_spare_messages(now);
        let is_stale = |waiting: &Waiting| {
            let stale = excess > 0 || now.since(waiting.since) >= STALE || only_alerts && waiting.is_optional();
            excess = excess.saturating_sub(1);
            stale
        };
        for alert in self.remove(is_stale, out) {
            out.reports.push(self.abandoned(alert));
        }
    }
}
