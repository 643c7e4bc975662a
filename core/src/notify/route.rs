//! Where alerts go.

use std::fmt;

use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::exchange::{Outcome, Purpose, Request, RouteKind};
use crate::text::say;

/// Answers go to an ntfy topic of their own, so that they do not ring on every phone.
pub(super) const ANSWER_SUFFIX: &str = "-ack";
const LONGEST_TOPIC: usize = 64 - ANSWER_SUFFIX.len();
const LONGEST_NAME: usize = 40;

/// A route that cannot be used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RouteError {
    /// It is no web address.
    #[error("{}", say!("route-bad-url"))]
    NotHttp,
    /// It holds a user name or a password.
    #[error("{}", say!("route-has-password"))]
    Credentials,
    /// It names no usable ntfy topic.
    #[error("the URL must end in a topic of 1 to 60 letters, digits, - and _, as in https://ntfy.sh/TOPIC")]
    Topic,
    /// The token cannot stand in a header.
    #[error("{}", say!("route-bad-token"))]
    Token,
    /// Two routes have one address.
    #[error("two {0} routes have the same URL")]
    Duplicate(RouteKind),
    /// A file gives both kinds of address, or neither.
    #[error("a route needs either `ntfy` or `webhook`, with its URL")]
    Kind,
    /// The name is empty, too long, or that of another route.
    #[error("a route's name must be 1 to {LONGEST_NAME} characters on one line, and differ from the others")]
    Name,
}

/// The way to one caregiver, or to a program: a place that takes alerts, and the token that it wants, if any.
#[derive(Clone, PartialEq, Eq)]
pub struct Route {
    kind: RouteKind,
    url: String,
    token: Option<String>,
    name: Option<String>,
    order: u32,
    heartbeat: bool,
    gentle: bool,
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
            if uri.query().is_some() || !url.is_ascii() || !is_topic(topic) {
                return Err(RouteError::Topic);
            }
        }
        Ok(Self { kind, url, token: token.map(str::to_owned), name: None, order: 1, heartbeat: false, gentle: false })
    }

    /// Gives it the name that events and other caregivers know it by.
    pub fn named(self, name: &str) -> Result<Self, RouteError> {
        let name = name.trim();
        if !(1..=LONGEST_NAME).contains(&name.chars().count()) || name.contains(char::is_control) {
            return Err(RouteError::Name);
        }
        Ok(Self { name: Some(name.to_owned()), ..self })
    }

    /// Sets its place among the caregivers; the default is 1. The routes of the lowest order are told of protest at
    /// once, and those of each later order if nobody has answered or can be reached. No phone waits for a webhook,
    /// which cannot answer. All other alerts go to every route at once.
    pub fn with_order(self, order: u32) -> Self {
        Self { order, ..self }
    }

    /// Has a webhook told regularly that the listener lives. An ntfy route needs no heartbeat, and ignores this.
    pub fn with_heartbeat(self, heartbeat: bool) -> Self {
        Self { heartbeat, ..self }
    }

    /// Has ntfy show a first alert as any other notification, which a phone that is set to vibrate keeps silent. By
    /// default it rings as an urgent one does.
    pub fn with_gentle(self, gentle: bool) -> Self {
        Self { gentle, ..self }
    }

    pub(crate) fn set_token(&mut self, token: &str) -> Result<(), RouteError> {
        self.token = Self::new(self.kind, &self.url, Some(token))?.token;
        Ok(())
    }

    /// Its kind.
    pub fn kind(&self) -> RouteKind {
        self.kind
    }

    /// Its URL, which is a secret.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Its token, which is a secret.
    pub fn token(&self) -> Option<&str> {
        self.token.as_deref()
    }

    /// The name that it was given.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// See [`Self::with_order`].
    pub fn order(&self) -> u32 {
        self.order
    }

    /// See [`Self::with_heartbeat`].
    pub fn has_heartbeat(&self) -> bool {
        self.heartbeat
    }

    /// See [`Self::with_gentle`].
    pub fn is_gentle(&self) -> bool {
        self.gentle
    }

    /// The names of `routes`, if they can be used together. Those without one are "ntfy", "ntfy 2" and so on.
    pub fn names(routes: &[Self]) -> Result<Vec<String>, RouteError> {
        let mut names: Vec<String> = Vec::new();
        for (index, route) in routes.iter().enumerate() {
            let earlier = routes[..index].iter().filter(|other| other.kind == route.kind);
            if earlier.clone().any(|other| other.url == route.url) {
                return Err(RouteError::Duplicate(route.kind));
            }
            let name = route.name.clone().unwrap_or_else(|| match earlier.count() {
                0 => route.kind.to_string(),
                before => format!("{} {}", route.kind, before + 1),
            });
            if names.contains(&name) {
                return Err(RouteError::Name);
            }
            names.push(name);
        }
        Ok(names)
    }

    /// Whether both are of one kind, and lead to one server.
    pub(crate) fn shares_server_with(&self, other: &Self) -> bool {
        let origin = |route: &Self| route.url.splitn(4, '/').take(3).collect::<String>().to_lowercase();
        self.kind == other.kind && origin(self) == origin(other)
    }

    /// Why a request for `purpose` failed, fit to show; `None` if it succeeded.
    pub fn problem(&self, purpose: Purpose, outcome: &Outcome) -> Option<String> {
        let is_ntfy = self.kind == RouteKind::Ntfy;
        let (status, body) = match outcome {
            Outcome::NoResponse { cause } => {
                return Some(say!("route-unreachable", cause = self.redact(cause)));
            }
            Outcome::Response { status, body, .. } => (status, body),
        };
        let hint = match status {
            200..300 if is_ntfy && body.trim_start().starts_with('<') => "route-hint-web-page",
            200..300 => return None,
            300..=399 => "route-hint-redirect",
            401 | 403 => "route-hint-no-access",
            404 if purpose == Purpose::Watchdog => "route-hint-old-server",
            404 => "route-hint-not-found",
            429 => "route-hint-too-many",
            500.. => "route-hint-fault",
            _ => "route-hint-other",
        };
        let detail = error_text(body).filter(|_| is_ntfy).map(|text| format!(" ({})", self.redact(&text)));
        Some(say!("route-refused", status = *status, hint = say!(hint)) + &detail.unwrap_or_default())
    }

    /// The same as a phrase that also says what the request was for.
    pub fn failure(&self, purpose: Purpose, outcome: &Outcome) -> Option<String> {
        self.problem(purpose, outcome)
            .map(|problem| say!("route-step-failed", step = purpose.to_string(), problem = problem))
    }

    /// Names the address in the journal, which must not hold the secret itself.
    pub(super) fn key(&self) -> String {
        let hash = Sha256::digest(&self.url);
        hash[..8].iter().fold(format!("{}:", self.kind), |key, byte| format!("{key}{byte:02x}"))
    }

    pub(super) fn kind_of_key(key: &str) -> RouteKind {
        if key.starts_with("ntfy") { RouteKind::Ntfy } else { RouteKind::Webhook }
    }

    /// Whether its caregiver learns of a listener that has died.
    pub(super) fn is_watched(&self) -> bool {
        self.kind == RouteKind::Ntfy || self.heartbeat
    }

    /// An ntfy route's URL without the topic.
    pub(super) fn server(&self) -> &str {
        self.url.rsplit_once('/').map_or(&self.url, |(server, _)| server)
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

fn is_topic(name: &str) -> bool {
    (1..=LONGEST_TOPIC).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

/// The explanation in ntfy's response to a request that failed.
fn error_text(body: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Failure {
        error: String,
    }
    serde_json::from_str::<Failure>(body).ok().map(|failure| failure.error)
}

impl fmt::Debug for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Route").field("kind", &self.kind).field("order", &self.order).finish_non_exhaustive()
    }
}
