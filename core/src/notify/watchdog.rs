//! Lets a caregiver notice a listener that has died.
//!
//! On ntfy, a "stopped listening" message waits on the server and is postponed for as long as the listener lives. A
//! webhook can have a heartbeat instead.

use std::time::Duration;

use super::exchange::{Request, RouteKind};
use super::quota::Quota;
use super::route::Route;
use super::{message, ntfy, webhook};
use crate::Uid;
use crate::alerts::{Alert, Settings, Stage};
use crate::clock::Now;
use crate::health::Health;

/// A worker that has shown no life for this long gets no more postponements.
const WORKER_TIMEOUT: Duration = Duration::from_secs(30);
/// ntfy.sh stores messages in batches of 1.5 s, and cannot replace or delete one that it has not stored yet.
const STORED_AFTER: Duration = Duration::from_millis(2500);
/// A network that comes and goes causes at most one extra message in this time.
const BETWEEN_OUTAGES: Duration = Duration::from_secs(300);
const QUOTA_IS_FRESH: Duration = Duration::from_secs(300);
/// The most time that a rationed message leaves for retries.
const TIME_FOR_RETRIES: Duration = Duration::from_secs(300);

/// What caregivers are told about a running listener.
#[derive(Debug, Clone)]
pub(crate) struct Watch {
    delay: Duration,
    stopped: Alert,
    back_in_touch: Alert,
}

impl Watch {
    /// `settings` must be valid.
    pub fn new(settings: &Settings, started: Now) -> Self {
        let time = started.moment().weekday_and_time();
        let message = |stage| Alert::new(settings, stage, started, &[("started", &time)]);
        Self {
            delay: Duration::from_secs_f64(settings.stopped_after_seconds),
            stopped: message(Stage::StoppedListening),
            back_in_touch: message(Stage::BackInTouch),
        }
    }
}

/// What caregivers are told when listening ends.
#[derive(Debug, Clone)]
pub(crate) enum Closing {
    /// A person has stopped it, or a recording is over. Only routes that watch the listener need to know.
    SwitchedOff(Alert),
    /// Anything else. Every route gets this.
    Interrupted(Alert),
    /// They know already, or another run has taken over. The scheduled message is only withdrawn.
    Nothing,
}

/// What one request does.
#[derive(Debug, Clone, Copy)]
pub(super) enum Step {
    ReadQuota,
    Postpone(Scheduled),
    /// Ends the message that has gone off, or may have.
    Retire,
    Close,
}

/// The message that waits on the server, or the last heartbeat.
#[derive(Debug, Clone, Copy)]
pub(super) struct Scheduled {
    sent: Now,
    /// The delay in the settings, and the one that it was given.
    wanted: Duration,
    pub delay: Duration,
    postpone_after: Duration,
    /// The server has said that it has it.
    confirmed: bool,
}

#[derive(Debug, Default)]
enum State {
    #[default]
    Off,
    Watching(Box<Watch>),
    Closing(Closing, Now),
}

#[derive(Debug)]
pub(super) struct Watchdog {
    state: State,
    /// New for each run, or one listener could hide the death of another. New again once its message has gone off,
    /// since Android updates a notification of the same id without sound.
    id: Uid,
    scheduled: Option<Scheduled>,
    /// The message is to be scheduled again before its time.
    renew: bool,
    last_post: Option<Duration>,
    last_outage: Option<Duration>,
    worker: (Duration, Health),
    quota: Option<Quota>,
    quota_read: Option<Now>,
    /// How many routes use this server's allowance, this one included.
    sharing: u32,
}

impl Watchdog {
    pub fn new(sharing: u32) -> Self {
        Self {
            state: State::Off,
            id: Uid::random(),
            scheduled: None,
            renew: false,
            last_post: None,
            last_outage: None,
            worker: Default::default(),
            quota: None,
            quota_read: None,
            sharing,
        }
    }

    /// New words take effect at the next postponement, and so cost no message.
    pub fn watch(&mut self, route: &Route, watch: &Watch) {
        if route.is_watched() {
            self.state = State::Watching(Box::new(watch.clone()));
        }
    }

    pub fn close(&mut self, route: &Route, closing: &Closing, now: Now) {
        let needed = match closing {
            Closing::Interrupted(_) => true,
            Closing::SwitchedOff(_) => !matches!(self.state, State::Off),
            Closing::Nothing => self.scheduled.is_some() && route.kind() == RouteKind::Ntfy,
        };
        self.state = if needed { State::Closing(closing.clone(), now) } else { State::Off };
    }

    pub fn is_off(&self) -> bool {
        matches!(self.state, State::Off)
    }

    /// Whether caregivers would be misled if the closing message were never sent.
    pub fn must_close(&self) -> bool {
        self.owes_interruption() || self.scheduled.is_some_and(|scheduled| scheduled.confirmed)
    }

    pub fn owes_interruption(&self) -> bool {
        matches!(self.state, State::Closing(Closing::Interrupted(_), _))
    }

    pub fn worker_is_alive(&mut self, elapsed: Duration, health: Health) {
        self.worker = (elapsed, health);
    }

    /// A phone that reconnects asks for what was posted after the last message that it has, so the scheduled message
    /// must be the newest.
    pub fn message_was_posted(&mut self, now: Now) {
        self.spend(now);
        self.renew |= self.has_spare_messages(now);
    }

    /// Whether the day's allowance holds more than what is kept for alerts.
    pub fn has_spare_messages(&self, now: Now) -> bool {
        self.quota.is_none_or(|quota| quota.spare(now.time) > 0)
    }

    /// The server may have been restarted, and lost the message.
    pub fn outage_is_over(&mut self, now: Now) {
        if self.has_spare_messages(now) && self.last_outage.is_none_or(|last| now.elapsed >= last + BETWEEN_OUTAGES) {
            (self.renew, self.last_outage) = (true, Some(now.elapsed));
        }
    }

    /// How long it is until the next request, if there is to be one.
    pub fn wait(&self, route: &Route, now: Now) -> Option<Duration> {
        let stored = self.last_post.map_or(Duration::ZERO, |post| (post + STORED_AFTER).saturating_sub(now.elapsed));
        let watch = match &self.state {
            State::Off => return None,
            State::Closing(..) => return Some(stored),
            State::Watching(watch) => watch,
        };
        if now.elapsed.saturating_sub(self.worker.0) > WORKER_TIMEOUT {
            return Some(Duration::from_secs(1));
        }
        let Some(scheduled) = self.scheduled.filter(|scheduled| scheduled.confirmed && !self.renew) else {
            return Some(stored);
        };
        let mut interval = scheduled.postpone_after;
        if watch.delay < scheduled.wanted {
            interval = interval.min(self.plan(route, watch, now).postpone_after);
        }
        Some(interval.saturating_sub(now.since(scheduled.sent)).max(stored))
    }

    /// The request to make, now that [`Self::wait`] is over.
    pub fn request(&mut self, route: &Route, now: Now) -> Option<(Step, Request)> {
        let is_ntfy = route.kind() == RouteKind::Ntfy;
        let gone_off = self.scheduled.filter(|scheduled| is_ntfy && now.since(scheduled.sent) >= scheduled.delay);
        let watch = match &self.state {
            State::Off => return None,
            State::Closing(Closing::Nothing, _) => return Some((Step::Close, ntfy::cancel(route, self.id))),
            State::Closing(Closing::SwitchedOff(alert) | Closing::Interrupted(alert), closed) => {
                let age = now.since(*closed);
                let (message, id) = (message::at_age(alert, age), if gone_off.is_some() { alert.id } else { self.id });
                let request = match route.kind() {
                    RouteKind::Ntfy => ntfy::replace(route, id, &message, None),
                    RouteKind::Webhook => webhook::closing(route, &message, age > message::LATE),
                };
                return Some((Step::Close, request));
            }
            State::Watching(watch) => watch,
        };
        if let Some(scheduled) = gone_off {
            let request = match scheduled.confirmed {
                true => ntfy::replace(route, self.id, &watch.back_in_touch, None),
                false => ntfy::cancel(route, self.id),
            };
            return Some((Step::Retire, request));
        }
        if is_ntfy && self.quota_read.is_none_or(|read| now.since(read) >= QUOTA_IS_FRESH) {
            return Some((Step::ReadQuota, ntfy::account(route)));
        }
        let plan = self.plan(route, watch, now);
        let request = match route.kind() {
            RouteKind::Ntfy => ntfy::replace(route, self.id, &watch.stopped, Some(plan.delay)),
            RouteKind::Webhook => webhook::heartbeat(route, now, self.worker.1, plan.delay),
        };
        // The server may take it though its answer is lost.
        self.scheduled.get_or_insert(plan);
        self.renew = false;
        Some((Step::Postpone(plan), request))
    }

    /// Takes the answer to [`Step::ReadQuota`]. A server that does not tell is no problem.
    pub fn read_quota(&mut self, route: &Route, body: Option<&str>, now: Now) {
        self.quota_read = Some(now);
        self.quota = match body.and_then(ntfy::allowance) {
            Some((limit, remaining)) => Some(Quota::new(limit, remaining, now.time)),
            None => self.quota.or(ntfy::known_limit(route).map(|limit| Quota::assumed(limit, now.time))),
        };
    }

    pub fn finished(&mut self, route: &Route, step: Step, succeeded: bool, now: Now) {
        let is_ntfy = route.kind() == RouteKind::Ntfy;
        if is_ntfy && matches!(step, Step::Postpone(_)) {
            self.last_post = Some(now.elapsed);
        }
        if !succeeded {
            self.renew = true;
            return;
        }
        self.spend(now);
        match step {
            // If the old message has gone off meanwhile, its id is used up, and the next request retires it.
            Step::Postpone(_) if is_ntfy && self.scheduled.is_some_and(|old| now.since(old.sent) >= old.delay) => {}
            Step::Postpone(plan) => self.scheduled = Some(Scheduled { confirmed: true, ..plan }),
            Step::Retire => (self.scheduled, self.id) = (None, Uid::random()),
            Step::Close => (self.scheduled, self.state) = (None, State::Off),
            Step::ReadQuota => {}
        }
    }

    /// A third of the delay is left for retries.
    fn plan(&self, route: &Route, watch: &Watch, now: Now) -> Scheduled {
        let quota = self.quota.filter(|_| route.kind() == RouteKind::Ntfy);
        let affordable = quota.map_or(Duration::ZERO, |quota| quota.shortest_interval(self.sharing, now.time));
        let postpone_after = affordable.max(watch.delay * 2 / 3);
        let delay = watch.delay.max(affordable + (affordable / 2).min(TIME_FOR_RETRIES));
        let delay = Duration::from_secs(delay.as_secs());
        Scheduled { sent: now, wanted: watch.delay, delay, postpone_after, confirmed: false }
    }

    fn spend(&mut self, now: Now) {
        if let Some(quota) = &mut self.quota {
            quota.spend(self.sharing, now.time);
        }
    }
}

impl Scheduled {
    pub fn is_rationed(&self) -> bool {
        self.delay > self.wanted
    }
}
