//! Tries a route before anyone relies on it.

use std::time::Duration;

use jiff::ZonedDateTime;

use super::exchange::{Request, RouteKind};
use super::route::Route;
use super::{ntfy, webhook};
use crate::alerts::{Alert, Settings, Stage};
use crate::clock::Now;
use crate::text::say;

impl Route {
    /// What a caregiver should set in the ntfy app, and what the iPhone app cannot do.
    pub fn ntfy_advice() -> String {
        [say!("ntfy-advice-android"), say!("ntfy-advice-iphone")].join("\n\n")
    }

    /// Requests that try all that a monitor will ask of the route, beginning with a test alert.
    ///
    /// Make them in order, and give each outcome to [`Self::problem`].
    pub fn check(&self, settings: &Settings, now: &ZonedDateTime) -> Vec<Request> {
        let now = Now { elapsed: Duration::ZERO, time: now.timestamp(), offset: now.offset() };
        let alert = Alert::new(settings, Stage::Test, now, &[]);
        let delay = Duration::from_secs(settings.stopped_after_seconds.clamp(10.0, 86_400.0) as u64);
        match self.kind() {
            RouteKind::Webhook => vec![webhook::alert(self, &alert, false)],
            RouteKind::Ntfy => {
                vec![ntfy::alert(self, &alert, alert.actions()), ntfy::try_scheduling(self, delay), ntfy::poll(self)]
            }
        }
    }
}
