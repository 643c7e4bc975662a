//! What the outbox tells of its work.

use std::time::Duration;

use super::exchange::{Purpose, RouteKind};
use crate::Uid;
use crate::alerts::Action;

/// News of delivery.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Report {
    /// The server has taken an alert. Whether a phone has shown it is not known.
    Delivered {
        /// The kind of route.
        route: RouteKind,
        /// The route's name.
        name: String,
        /// The alert.
        alert: Uid,
    },
    /// An alert will not be sent: it has waited for a day or behind two hundred newer ones, or the run has ended and
    /// no journal keeps it.
    Abandoned {
        /// The kind of route.
        route: RouteKind,
        /// The route's name.
        name: String,
        /// The alert.
        alert: Uid,
    },
    /// Requests have begun to fail, fail in a new way, or work again.
    Route {
        /// The kind of route.
        route: RouteKind,
        /// The route's name.
        name: String,
        /// Which requests.
        purpose: Purpose,
        /// Why they fail, or `None` when they work again.
        problem: Option<String>,
    },
    /// To leave enough of the server's daily allowance for alerts, the "stopped listening" message has another delay.
    Rationed {
        /// The route's name.
        name: String,
        /// The delay from now on.
        stopped_after: Duration,
    },
}

/// What one route has yet to deliver.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Backlog {
    /// The kind of route.
    pub route: RouteKind,
    /// The route's name.
    pub name: String,
    /// How many alerts wait.
    pub alerts: usize,
    /// It has not been told yet that listening was interrupted.
    pub lacks_interruption: bool,
    /// Why its last message failed, if it did.
    pub problem: Option<String>,
}

/// A button that was pressed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Answer {
    pub action: Action,
    pub alert: Uid,
    pub episode: Option<Uid>,
    /// The name of the route that it came by, unless it was given on this device.
    pub by: Option<String>,
}

/// What the routes have to pass on.
#[derive(Debug, Default)]
pub(super) struct Outputs {
    pub reports: Vec<Report>,
    pub answers: Vec<Answer>,
    /// Alerts that no longer wait, each with its route's key.
    pub dequeued: Vec<(Uid, String)>,
}
