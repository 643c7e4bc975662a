//! The outbox that a host drains.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jiff::tz::Offset;

use super::courier::Courier;
use super::{Outcome, Purpose, Request, Route, RouteError, RouteKind, Watch};
use crate::alerts::Alert;
use crate::clock::Now;
use crate::{Clock, Uid};

/// How long after the monitor stops the outbox goes on trying.
const GRACE: Duration = Duration::from_secs(20);
/// The longest that a host is told to wait.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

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

/// News of delivery.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Report {
    /// The server has taken an alert. Whether a phone has shown it is not known.
    Delivered {
        /// By which route.
        route: RouteKind,
        /// The alert.
        alert: Uid,
    },
    /// An alert has waited for a day, or behind two hundred newer ones, and will not be sent.
    Abandoned {
        /// By which route.
        route: RouteKind,
        /// The alert.
        alert: Uid,
    },
    /// Requests have begun to fail, fail in a new way, or work again.
    Route {
        /// On which route.
        route: RouteKind,
        /// Which requests.
        purpose: Purpose,
        /// Why they fail, or `None` when they work again.
        problem: Option<String>,
    },
    /// Someone has pressed Acknowledge on the other phone.
    Acknowledged {
        /// The alert.
        alert: Uid,
    },
}

/// What one route has yet to deliver.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Backlog {
    /// The route.
    pub route: RouteKind,
    /// How many alerts wait.
    pub alerts: usize,
    /// Why its last message failed, if it did.
    pub problem: Option<String>,
}

struct State {
    couriers: Vec<Courier>,
    tickets: u64,
    deadline: Option<Duration>,
    /// Counts changes, so that none is missed between asking and waiting.
    version: u64,
}

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    clock: Arc<dyn Clock>,
    observer: Box<dyn Fn(Report) + Send + Sync>,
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
    pub(crate) fn new(
        routes: Vec<Route>,
        clock: Arc<dyn Clock>,
        observer: impl Fn(Report) + Send + Sync + 'static,
    ) -> Result<Self, RouteError> {
        let mut couriers: Vec<Courier> = Vec::new();
        for route in routes {
            if couriers.iter().any(|courier| courier.kind() == route.kind()) {
                return Err(RouteError::Duplicate(route.kind()));
            }
            couriers.push(Courier::new(route));
        }
        let state = Mutex::new(State { couriers, tickets: 0, deadline: None, version: 0 });
        Ok(Self(Arc::new(Shared { state, changed: Condvar::new(), clock, observer: Box::new(observer) })))
    }

    /// What to do now. It does not wait.
    pub fn poll(&self) -> Next {
        let (now, mut reports) = (self.now(), Vec::new());
        let next = self.lock().next(now, &mut reports);
        reports.into_iter().for_each(&self.0.observer);
        next
    }

    /// Blocks until there is a request to make. `None` is [`Next::Done`].
    pub fn next_request(&self) -> Option<Request> {
        loop {
            let seen = self.lock().version;
            match self.poll() {
                Next::Send(request) => return Some(request),
                Next::Done => return None,
                Next::Wait(wait) => {
                    drop(self.0.changed.wait_timeout_while(self.lock(), wait, |state| state.version == seen))
                }
            }
        }
    }

    /// Says what came of a request. Once the monitor has stopped, this writes to the journal on the calling thread.
    pub fn report(&self, ticket: u64, outcome: &Outcome) {
        self.change(|courier, now, reports| courier.report(ticket, outcome, now, reports));
    }

    /// What each route has yet to deliver.
    pub fn backlog(&self) -> Vec<Backlog> {
        self.lock().couriers.iter().map(Courier::backlog).collect()
    }

    pub(crate) fn push(&self, route: RouteKind, alert: &Alert) {
        self.change(|courier, now, reports| {
            if courier.kind() == route {
                courier.push(alert.clone(), now, reports);
            }
        });
    }

    pub(crate) fn set_watch(&self, watch: Option<Watch>) {
        self.change(|courier, now, _| {
            courier.worker_is_alive(now.elapsed);
            courier.set_watch(watch.clone());
        });
    }

    /// It wakes nobody, being called at every turn of the worker.
    pub(crate) fn worker_is_alive(&self, elapsed: Duration) {
        self.lock().couriers.iter_mut().for_each(|courier| courier.worker_is_alive(elapsed));
    }

    pub(crate) fn acknowledged(&self, alerts: &[Uid]) {
        self.change(|courier, _, _| courier.acknowledged(alerts));
    }

    pub(crate) fn close(&self) {
        let deadline = self.0.clock.elapsed() + GRACE;
        self.lock().deadline.get_or_insert(deadline);
        self.change(|courier, _, _| courier.close());
    }

    fn change(&self, mut change: impl FnMut(&mut Courier, Now, &mut Vec<Report>)) {
        let (now, mut reports) = (self.now(), Vec::new());
        let mut state = self.lock();
        state.couriers.iter_mut().for_each(|courier| change(courier, now, &mut reports));
        state.version += 1;
        drop(state);
        reports.into_iter().for_each(&self.0.observer);
        self.0.changed.notify_all();
    }

    fn now(&self) -> Now {
        Now { elapsed: self.0.clock.elapsed(), time: self.0.clock.now(), offset: Offset::UTC }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn next(&mut self, now: Now, reports: &mut Vec<Report>) -> Next {
        if self.deadline.is_some_and(|deadline| now.elapsed >= deadline) {
            return Next::Done;
        }
        self.tickets += 1;
        let mut wake = self.deadline.unwrap_or(now.elapsed + LONGEST_WAIT);
        for courier in &mut self.couriers {
            match courier.next(self.tickets, now, reports) {
                Ok(request) => return Next::Send(request),
                Err(due) => wake = wake.min(due),
            }
        }
        let done = self.deadline.is_some() && self.couriers.iter().all(Courier::is_finished);
        if done { Next::Done } else { Next::Wait(wake.saturating_sub(now.elapsed)) }
    }
}
