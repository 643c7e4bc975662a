//! Tries a route before anyone relies on it.

use std::time::Duration;

use jiff::ZonedDateTime;

use super::exchange::{Request, RouteKind};
use super::route::Route;
use super::{ntfy, webhook};
use crate::alerts::{Alert, Priority, Settings, Stage};
use crate::clock::Now;
use crate::text::say;

impl Route {
    /// What a caregiver should set in the ntfy app, and what the iPhone app cannot do.
    pub fn ntfy_advice() -> String {
        [say!("ntfy-advice-android"), say!("ntfy-advice-iphone")].join("\n\n")
    }

    /// Requests that try all that a monitor will ask of the route, beginning with a test that arrives as a first alert
    /// does.
    ///
    /// Make them in order, and give each outcome to [`Self::problem`].
    pub fn check(&self, settings: &Settings, now: &ZonedDateTime) -> Vec<Request> {
        let mut requests = vec![self.test(settings, now, Priority::High)];
        if self.kind() == RouteKind::Ntfy {
            let delay = Duration::from_secs(settings.stopped_after_seconds.clamp(10.0, 86_400.0) as u64);
            requests.extend([ntfy::try_scheduling(self, delay), ntfy::poll(self)]);
        }
        requests
    }

    /// The same for a test that arrives as an urgent alert does.
    pub fn check_urgent(&self, settings: &Settings, now: &ZonedDateTime) -> Vec<Request> {
        vec![self.test(settings, now, Priority::Urgent)]
    }

    fn test(&self, settings: &Settings, now: &ZonedDateTime, priority: Priority) -> Request {
        let now = Now { elapsed: Duration::ZERO, time: now.timestamp(), offset: now.offset() };
        let mut alert = Alert { priority, ..Alert::new(settings, Stage::Test, now, &[]) };
        if priority == Priority::Urgent {
            alert.title = say!("title-urgent", title = &*alert.title);
        }
        match self.kind() {
            RouteKind::Webhook => webhook::alert(self, &alert, false),
            RouteKind::Ntfy => ntfy::alert(self, &alert),
        }
    }
}
