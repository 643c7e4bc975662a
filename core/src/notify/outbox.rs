//! The outbox that a host drains.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use jiff::Timestamp;

use super::exchange::{Outcome, Request, RouteKind};
use super::report::{Answer, Backlog, Outputs};
use super::route::{Route, RouteError};
use super::route_queue::{RouteQueue, STALE, Work};
use super::turns;
use super::watchdog::{Closing, Watch};
use crate::alerts::Alert;
use crate::clock::Now;
use crate::health::Health;
use crate::monitor::EventKind;
use crate::sync::{Signal, lock};
use crate::{Clock, Uid};

/// How long after the monitor stops the outbox goes on trying, unless its process is to live on anyway.
pub(crate) const GRACE: Duration = Duration::from_secs(20);
/// The longest that a host is told to wait.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// Shared by all outboxes, since a session may have several at once.
static TICKETS: AtomicU64 = AtomicU64::new(1);

/// What a host should do now.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Next {
    /// Make this request, report its outcome, and meanwhile ask again.
    Send(Request),
    /// Ask again after this long, or after the next report or alert.
    Wait(Duration),
    /// The monitor has stopped, and all is sent or has had its chance.
    Done,
}

/// Where waiting alerts are kept between runs.
pub(crate) trait Store: Send + Sync {
    /// The alert no longer waits for the route with this key.
    fn dequeue(&self, alert: Uid, key: String);
    /// Whether the alert has been erased. This may wait a moment for the disk.
    fn is_erased(&self, alert: Uid) -> bool;
    /// Whether a later run will find what is not delivered now.
    fn keeps_alerts(&self) -> bool;
}

enum Phase {
    Open,
    Closing { deadline: Duration },
    Done,
}

struct State {
    phase: Phase,
    routes: Vec<RouteQueue>,
    /// Alerts that an earlier run queued for an address that this one lacks, each after that address's key.
    for_other_routes: Vec<(String, Alert)>,
    /// The episodes of an earlier run that may still escalate, and the keys of the routes that their alerts were for.
    inherited: (Vec<Uid>, Vec<String>),
    /// How long each caregiver has to answer before the next is told.
    turn: Duration,
    out: Outputs,
    interrupted: bool,
    /// Counts changes, so that none is missed between asking and waiting.
    version: u64,
}

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    clock: Arc<dyn Clock>,
    store: Box<dyn Store>,
    on_news: Signal,
    on_change: Signal,
}

/// Alerts that wait for delivery. Clones share one outbox, and any thread may use them.
///
/// ```no_run
/// # use heedful::notify::{Outbox, Outcome, Request};
/// # fn http(_: &Request) -> Outcome { unreachable!() }
/// # fn drain(outbox: Outbox) {
/// while let Some(request) = outbox.next_request() {
///     outbox.report(request.ticket, &http(&request));
/// }
/// # }
/// ```
///
/// That loop is correct. Making each request on a thread of its own is better, as then a server that hangs delays no other.
#[derive(Clone)]
pub struct Outbox(Arc<Shared>);

impl Outbox {
    /// `on_news` is raised when there are reports or answers to take, and `on_change` when there may be a request.
    pub(crate) fn new(
        routes: &[Route],
        clock: Arc<dyn Clock>,
        store: impl Store + 'static,
        (on_news, on_change): (Signal, Signal),
    ) -> Result<Self, RouteError> {
        let queue = |(route, name): (&Route, String)| {
            let sharing = routes.iter().filter(|other| other.shares_server_with(route)).count();
            RouteQueue::new(route.clone(), name, turns::before(route, routes).len() as u32, sharing as u32)
        };
        let state = Mutex::new(State {
            phase: Phase::Open,
            routes: routes.iter().zip(Route::names(routes)?).map(queue).collect(),
            for_other_routes: Vec::new(),
            inherited: Default::default(),
            turn: Duration::ZERO,
            out: Outputs::default(),
            interrupted: false,
            version: 0,
        });
        Ok(Self(Arc::new(Shared { state, changed: Condvar::new(), clock, store: Box::new(store), on_news, on_change })))
    }

    /// What to do now. Before it hands out an alert that has waited, it looks for up to half a second whether that has
    /// been erased from the journal. It waits for nothing else.
    #[doc(hidden)]
    pub fn poll(&self) -> Next {
        loop {
            match self.poll_unchecked() {
                (Next::Send(request), Some(alert)) if self.take_back_if_erased(request.ticket, alert) => {}
                (next, _) => return next,
            }
        }
    }

    /// The same without that look, and with the alert that needs it.
    pub(crate) fn poll_unchecked(&self) -> (Next, Option<Uid>) {
        self.with_state(|state, now| state.next(now, &*self.0.store))
    }

    /// The look. If it returns `true`, the request must not be made.
    pub(crate) fn take_back_if_erased(&self, ticket: u64, alert: Uid) -> bool {
        let is_erased = self.0.store.is_erased(alert);
        if is_erased {
            self.forget(|other| other.id == alert);
            self.change(|route, _, _| route.unsend(ticket));
        }
        is_erased
    }

    /// Blocks until there is a request to make. It is `None` once the monitor has stopped, and all is sent or has had its
    /// chance.
    pub fn next_request(&self) -> Option<Request> {
        loop {
            let seen = lock(&self.0.state).version;
            match self.poll() {
                Next::Send(request) => return Some(request),
                Next::Done => return None,
                Next::Wait(wait) => {
                    let waited = self.0.changed.wait_timeout_while(lock(&self.0.state), wait, |s| s.version == seen);
                    drop(waited.unwrap_or_else(PoisonError::into_inner));
                }
            }
        }
    }

    /// Says what came of a request.
    pub fn report(&self, ticket: u64, outcome: &Outcome) {
        self.change(|route, now, out| route.report(ticket, outcome, now, out));
    }

    /// What each route has yet to deliver.
    #[doc(hidden)]
    pub fn backlog(&self) -> Vec<Backlog> {
        lock(&self.0.state).routes.iter().map(RouteQueue::backlog).collect()
    }

    /// The keys of the routes that `alert` is for.
    pub(crate) fn keys_for(&self, alert: &Alert) -> Vec<String> {
        let state = lock(&self.0.state);
        let (episodes, addressees) = &state.inherited;
        let is_inherited = alert.episode.is_some_and(|episode| episodes.contains(&episode));
        let keys = state.routes.iter().filter(|route| route.wants(alert)).map(|route| route.key.clone());
        keys.filter(|key| !is_inherited || addressees.contains(key)).collect()
    }

    /// Queues `alert` for the address with this key, and for no other.
    pub(crate) fn push(&self, key: &str, alert: &Alert) {
        self.with_state(|state, now| match state.routes.iter_mut().find(|route| route.key == key) {
            Some(route) => route.push(alert, state.turn, now, &mut state.out),
            None if state.for_other_routes.iter().any(|other| (&*other.0, other.1.id) == (key, alert.id)) => {}
            None => state.for_other_routes.push((key.to_owned(), alert.clone())),
        });
        self.announce_change();
    }

    /// Looks for answers to the `alerts` of an earlier run. What follows from them is only for their `addressees`.
    pub(crate) fn inherit(&self, alerts: &[Alert], addressees: &[String]) {
        lock(&self.0.state).inherited =
            (alerts.iter().filter_map(|alert| alert.episode).collect(), addressees.to_vec());
        self.change(|route, now, _| {
            if addressees.contains(&route.key) {
                alerts.iter().for_each(|alert| route.await_answer(alert, now));
            }
        });
    }

    /// Someone has answered `alerts`, on the route called `by` or on this device. No further caregiver is told of them.
    pub(crate) fn settle(&self, alerts: &[Uid], by: Option<&str>) {
        let phones = lock(&self.0.state).routes.iter().filter(|route| route.route().kind() == RouteKind::Ntfy).count();
        self.change(|route, now, out| route.settle(alerts, by, phones > 1, now, out));
    }

    pub(crate) fn pass_on_nothing_of(&self, episode: Uid) {
        self.change(|route, _, out| route.pass_on_nothing_of(episode, out));
    }

    pub(crate) fn forget(&self, erased: impl Fn(&Alert) -> bool) {
        lock(&self.0.state).for_other_routes.retain(|(_, alert)| !erased(alert));
        self.change(|route, _, out| route.forget(&erased, out));
    }

    /// `turn` is how long each caregiver has to answer before the next is told.
    pub(crate) fn configure(&self, turn: Duration, watch: Option<&Watch>) {
        lock(&self.0.state).turn = turn;
        self.change(|queue, _, _| {
            let route = queue.route().clone();
            watch.into_iter().for_each(|watch| queue.watchdog.watch(&route, watch));
        });
    }

    /// Called at every tick of the worker, with the wall-clock time that the `stream` has reached.
    pub(crate) fn worker_is_alive(&self, now: Now, stream: Timestamp, health: Health) {
        let mut state = lock(&self.0.state);
        state.routes.iter_mut().for_each(|route| route.watchdog.worker_is_alive(now.elapsed, health));
        let released = turns::release(&mut state.routes, Now { time: stream.max(now.time), ..now });
        drop(state);
        if released {
            self.announce_change();
        }
    }

    /// Sends what waits and then the closing message, for at most `grace`.
    pub(crate) fn close(&self, closing: &Closing, grace: Duration) {
        self.with_state(|state, now| {
            state.routes.iter_mut().for_each(|route| route.close(closing, now, grace, &mut state.out));
            state.phase = Phase::Closing { deadline: now.elapsed + grace };
            state.interrupted = matches!(closing, Closing::Interrupted(_));
        });
        self.announce_change();
    }

    /// Gives up the alerts that wait, each after its route's key.
    pub(crate) fn take_alerts(&self) -> Vec<(String, Alert)> {
        let mut state = lock(&self.0.state);
        let mut alerts = std::mem::take(&mut state.for_other_routes);
        for route in &mut state.routes {
            alerts.extend(route.take_alerts().map(|alert| (route.key.clone(), alert)));
        }
        alerts
    }

    /// Brings the end of its tries forward to `grace` from now.
    pub(crate) fn limit_grace(&self, grace: Duration) {
        self.with_state(|state, now| {
            if let Phase::Closing { deadline } = &mut state.phase {
                *deadline = (*deadline).min(now.elapsed + grace);
            }
        });
    }

    /// Whether it closed on an interruption, and every route has taken the news.
    pub(crate) fn has_told_of_interruption(&self) -> bool {
        let state = lock(&self.0.state);
        state.interrupted && state.routes.iter().all(|route| route.watchdog.is_off())
    }

    pub(crate) fn take_news(&self) -> (Vec<EventKind>, Vec<Answer>) {
        let out = &mut lock(&self.0.state).out;
        (std::mem::take(&mut out.reports), std::mem::take(&mut out.answers))
    }

    fn change(&self, mut change: impl FnMut(&mut RouteQueue, Now, &mut Outputs)) {
        self.with_state(|state, now| state.routes.iter_mut().for_each(|route| change(route, now, &mut state.out)));
        self.announce_change();
    }

    fn announce_change(&self) {
        lock(&self.0.state).version += 1;
        self.0.changed.notify_all();
        self.0.on_change.raise();
    }

    fn with_state<T>(&self, work: impl FnOnce(&mut State, Now) -> T) -> T {
        let (now, mut state) = (Now::of(&*self.0.clock), lock(&self.0.state));
        let result = work(&mut state, now);
        state.out.dequeued.drain(..).for_each(|(alert, key)| self.0.store.dequeue(alert, key));
        if !state.out.reports.is_empty() || !state.out.answers.is_empty() {
            self.0.on_news.raise();
        }
        result
    }
}

impl State {
    /// What to do, and the alert that a request carries if that has waited.
    fn next(&mut self, now: Now, store: &dyn Store) -> (Next, Option<Uid>) {
        let deadline = match self.phase {
            Phase::Open => Duration::MAX,
            Phase::Closing { deadline } => deadline,
            Phase::Done => return (Next::Done, None),
        };
        self.abandon_stale_for_other_routes(now);
        turns::release(&mut self.routes, now);
        let ticket = TICKETS.fetch_add(1, Ordering::Relaxed);
        let mut wake = deadline.min(now.elapsed + LONGEST_WAIT);
        for route in self.routes.iter_mut().filter(|_| now.elapsed < deadline) {
            match route.next(ticket, now, &mut self.out) {
                Work::Send(request, waited) => return (Next::Send(request), waited),
                Work::Until(due) => wake = wake.min(due),
            }
        }
        let finished = matches!(self.phase, Phase::Closing { .. }) && self.routes.iter().all(RouteQueue::is_finished);
        if now.elapsed < deadline && !finished {
            return (Next::Wait(wake.saturating_sub(now.elapsed)), None);
        }
        self.phase = Phase::Done;
        if !store.keeps_alerts() {
            self.routes.iter().for_each(|route| route.abandon(&mut self.out));
        }
        (Next::Done, None)
    }

    fn abandon_stale_for_other_routes(&mut self, now: Now) {
        let is_stale = |(_, alert): &mut (String, Alert)| now.since(Now { time: alert.time, ..now }) >= STALE;
        for (key, alert) in self.for_other_routes.extract_if(.., is_stale) {
            let route = Route::kind_of_key(&key);
            self.out.reports.push(EventKind::Abandoned { route, name: route.to_string(), alert: alert.id });
            self.out.dequeued.push((alert.id, key));
        }
    }
}
