//! What the outbox tells of its work.

use super::exchange::RouteKind;
use crate::Uid;
use crate::alerts::Action;
use crate::monitor::EventKind;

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
    pub reports: Vec<EventKind>,
    pub answers: Vec<Answer>,
    /// Alerts that no longer wait, each with its route's key.
    pub dequeued: Vec<(Uid, String)>,
}
