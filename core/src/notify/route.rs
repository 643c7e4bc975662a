//! Where alerts go.

use std::fmt;
use std::time::Duration;

use jiff::ZonedDateTime;
use serde::Serialize;

use super::{Outcome, Purpose, Request, ntfy, webhook};
use crate::alerts::{Alert, Settings, Stage};
use crate::clock::Now;

/// The kinds of [`Route`]. A monitor has at most one of each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RouteKind {
    /// A topic on an ntfy server.
    Ntfy,
    /// Any URL that takes JSON.
    Webhook,
}

impl fmt::Display for RouteKind {
    /// The name under which the journal keeps the route's waiting alerts.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A route that cannot be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum RouteError {
    /// It is no web address.
    #[error("the URL must begin with https:// or http:// and name a server, without spaces")]
    NotHttp,
    /// It holds a user name or a password.
    #[error("the URL must not hold a user name or password; give an access token instead")]
    Credentials,
    /// It names no usable ntfy topic.
    #[error("the URL must end in a topic of 1 to 60 letters, digits, - and _, as in https://ntfy.sh/TOPIC")]
    Topic,
    /// The token cannot stand in a header.
    #[error("the token may hold only printable ASCII characters, without spaces")]
    Token,
    /// Two routes are of one kind.
    #[error("there is more than one {0} route; a monitor takes one of each kind")]
    Duplicate(RouteKind),
}

/// A place that takes alerts, and the token that it wants, if any.
#[derive(Clone, PartialEq, Eq)]
pub struct Route {
    kind: RouteKind,
    pub(super) url: String,
    token: Option<String>,
}

/// An ntfy topic that nobody can guess.
pub fn random_topic() -> Result<String, std::io::Error> {
    let mut bits = [0; 16];
    getrandom::fill(&mut bits).map_err(|error| std::io::Error::other(error.to_string()))?;
    Ok(format!("heedful-{:032x}", u128::from_le_bytes(bits)))
}

impl Route {
    /// A route to `url`, which for ntfy ends in the topic. `token` is sent as a bearer token.
    pub fn new(kind: RouteKind, url: &str, token: Option<&str>) -> Result<Self, RouteError> {
        let uri: http::Uri = url.trim().parse().map_err(|_| RouteError::NotHttp)?;
        if !matches!(uri.scheme_str(), Some("http" | "https")) || uri.host().is_none_or(str::is_empty) {
            return Err(RouteError::NotHttp);
        }
        if uri.authority().is_some_and(|authority| authority.as_str().contains('@')) {
            return Err(RouteError::Credentials);
        }
        let token = token.map(str::trim).filter(|token| !token.is_empty());
        if token.is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            return Err(RouteError::Token);
        }
        let mut url = uri.to_string();
        if kind == RouteKind::Ntfy {
            url.truncate(url.trim_end_matches('/').len());
            let topic = uri.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            if uri.query().is_some() || !url.is_ascii() || !ntfy::is_topic(topic) {
                return Err(RouteError::Topic);
            }
        }
        Ok(Self { kind, url, token: token.map(str::to_owned) })
    }

    /// Its kind.
    pub fn kind(&self) -> RouteKind {
        self.kind
    }

    /// Requests that try all that a monitor will ask of the route, beginning with a test alert.
    ///
    /// Make them in order, and give each outcome to [`Self::problem`].
    pub fn check(&self, settings: &Settings, now: &ZonedDateTime) -> Vec<Request> {
        let now = Now { elapsed: Duration::ZERO, time: now.timestamp(), offset: now.offset() };
        let (alert, scheduled) =
            (Alert::new(settings, Stage::Test, now, &[]), Alert::new(settings, Stage::Test, now, &[]));
        let mut requests = vec![self.deliver(&alert, None)];
        if self.kind == RouteKind::Ntfy {
            requests.extend([
                ntfy::replace(
                    self,
                    scheduled.id,
                    &scheduled,
                    Some(Duration::from_secs_f64(settings.stopped_after_seconds.clamp(10.0, 86_400.0))),
                ),
                ntfy::cancel(self, scheduled.id),
                ntfy::poll(self),
            ]);
        }
        requests
    }

    /// Why a request for `purpose` failed, fit to show; `None` if it succeeded.
    pub fn problem(&self, purpose: Purpose, outcome: &Outcome) -> Option<String> {
        let is_ntfy = self.kind == RouteKind::Ntfy;
        let (status, body) = match outcome {
            Outcome::NoResponse { cause } => {
                return Some(format!("the server cannot be reached ({})", self.redact(cause)));
            }
            Outcome::Response { status, body, .. } => (status, body),
        };
        let hint = match status {
            200..300 if is_ntfy && body.trim_start().starts_with('<') => {
                "a web page, so it is not ntfy, or the network wants a login"
            }
            200..300 => return None,
            300..=399 => "a redirect; give the address that it leads to",
            401 | 403 => "no access; check the token and what it may do",
            404 if purpose == Purpose::Watchdog => "not found; this needs ntfy 2.16 or later",
            404 => "not found; check the URL",
            429 => "too many requests",
            500.. => "a fault of its own",
            _ => "a refusal",
        };
        let detail = ntfy::error_text(body).filter(|_| is_ntfy).map(|text| format!(" ({})", self.redact(&text)));
        Some(format!("the server answered {status}: {hint}{}", detail.unwrap_or_default()))
    }

    /// The request that carries `alert`, which is `late` by this much.
    pub(super) fn deliver(&self, alert: &Alert, late: Option<Duration>) -> Request {
        let mut alert = alert.clone();
        if let Some(late) = late {
            let ago = match late.as_secs() {
                seconds @ ..120 => format!("{seconds} s"),
                seconds @ ..7200 => format!("{} min", seconds / 60),
                seconds => format!("{} h", seconds / 3600),
            };
            alert.title = format!("Late: {}", alert.title);
            alert.message = format!("From {}, {ago} ago. {}", alert.local_time().strftime("%H:%M"), alert.message);
        }
        match self.kind {
            RouteKind::Ntfy => ntfy::alert(self, &alert),
            RouteKind::Webhook => webhook::alert(self, &alert, late.is_some()),
        }
    }

    /// A request to the route's URL followed by `suffix`.
    pub(super) fn request(&self, purpose: Purpose, method: &'static str, suffix: &str, body: String) -> Request {
        let headers = self.token.iter().map(|token| ("Authorization".to_owned(), format!("Bearer {token}"))).collect();
        Request { ticket: 0, route: self.kind, purpose, method, url: format!("{}{suffix}", self.url), headers, body }
    }

    /// Someone else's text, shortened, on one line, and without this route's secrets.
    fn redact(&self, text: &str) -> String {
        let path = self.url.splitn(4, '/').nth(3).filter(|path| !path.is_empty()).map(|path| format!("/{path}"));
        let hidden =
            [&path, &self.token].into_iter().flatten().fold(text.to_owned(), |text, secret| text.replace(secret, "…"));
        hidden.chars().filter(|character| !character.is_control()).take(200).collect()
    }
}

impl fmt::Debug for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Route").field("kind", &self.kind).finish_non_exhaustive()
    }
}
