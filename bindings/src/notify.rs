//! Routes to a second phone, and the HTTP requests that the app makes for them.

use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

use heedful::alerts::Settings;
use heedful::notify::{self, Outcome, Purpose, Request, RouteKind};
use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};

use crate::error::{HeedfulError, Result, guarded};

/// A place that takes alerts. Its URL and token are secrets: do not log them.
#[derive(Clone, PartialEq, uniffi::Record)]
#[uniffi::export(Debug)]
pub struct Route {
    /// Its kind.
    pub kind: RouteKind,
    /// For ntfy, it ends in the topic.
    pub url: String,
    /// Sent as a bearer token.
    #[uniffi(default = None)]
    pub token: Option<String>,
    /// What events and other caregivers know it by.
    #[uniffi(default = None)]
    pub name: Option<String>,
    /// Routes of the lowest order are told of protest at once, and each later order if nobody has answered.
    #[uniffi(default = 1)]
    pub order: u32,
    /// A webhook is told regularly that the listener lives.
    #[uniffi(default = false)]
    pub heartbeat: bool,
    /// ntfy shows a first alert as any other notification, which a phone that is set to vibrate keeps silent.
    #[uniffi(default = false)]
    pub gentle: bool,
}

impl Route {
    pub(crate) fn checked(&self) -> Result<notify::Route> {
        let route = notify::Route::new(self.kind, &self.url, self.token.as_deref())?;
        let route = route.with_order(self.order).with_heartbeat(self.heartbeat).with_gentle(self.gentle);
        Ok(self.name.iter().try_fold(route, |route, name| route.named(name))?)
    }
}

impl From<&notify::Route> for Route {
    fn from(core: &notify::Route) -> Self {
        let (url, token, name) = (core.url().into(), core.token().map(Into::into), core.name().map(Into::into));
        let (heartbeat, gentle) = (core.has_heartbeat(), core.is_gentle());
        Self { kind: core.kind(), url, token, name, order: core.order(), heartbeat, gentle }
    }
}

// Exported, so that printing a route or a setup in an app shows no secret either.
impl fmt::Debug for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Route({})", self.kind)
    }
}

/// A request for the app to make, following no redirect. Its URL and headers are secrets.
#[derive(uniffi::Record)]
pub struct HttpRequest {
    /// Names this attempt when its outcome is reported.
    pub ticket: u64,
    /// What it is for.
    pub purpose: Purpose,
    /// `GET`, `POST` or `DELETE`.
    pub method: String,
    /// Where it goes.
    pub url: String,
    /// All are printable ASCII.
    pub headers: HashMap<String, String>,
    /// Only a `POST` has one. Send it as UTF-8.
    pub body: Option<String>,
    /// When to give up.
    pub timeout: Duration,
    /// How much of the response's body to read.
    pub response_limit_bytes: u32,
}

impl From<Request> for HttpRequest {
    fn from(request: Request) -> Self {
        Self {
            ticket: request.ticket,
            purpose: request.purpose,
            method: request.method.to_owned(),
            url: request.url,
            headers: request.headers.into_iter().collect(),
            body: (request.method == "POST").then_some(request.body),
            timeout: Request::TIMEOUT,
            response_limit_bytes: Request::BODY_LIMIT_BYTES as u32,
        }
    }
}

/// An ntfy topic that nobody can guess.
#[uniffi::export]
pub fn random_topic() -> Result<String> {
    notify::random_topic().map_err(|error| HeedfulError::Fault(error.to_string()))
}

/// What a caregiver should set in the ntfy app, and what the iPhone app cannot do.
#[uniffi::export]
pub fn ntfy_advice() -> String {
    notify::Route::ntfy_advice()
}

/// Requests that try all that a monitor will ask of a route, beginning with a test alert; or only an `urgent` test.
#[uniffi::export(default(urgent = false))]
pub fn route_check_requests(
    route: Route,
    settings: Settings,
    utc_offset_seconds: i32,
    urgent: bool,
) -> Result<Vec<HttpRequest>> {
    guarded(|| {
        settings.validate()?;
        let now = Timestamp::now().to_zoned_datetime(TimeZone::fixed(Offset::from_seconds(utc_offset_seconds)?));
        let check = if urgent { notify::Route::check_urgent } else { notify::Route::check };
        Ok(check(&route.checked()?, &settings, &now).into_iter().map(Into::into).collect())
    })
}

/// Fails, with the reason in words that hold no secret, unless this outcome of a request is a success.
#[uniffi::export]
pub fn route_check_outcome(route: Route, purpose: Purpose, outcome: Outcome) -> Result<()> {
    guarded(|| match route.checked()?.failure(purpose, &outcome) {
        Some(failure) => Err(HeedfulError::BadRoute(failure)),
        None => Ok(()),
    })
}
