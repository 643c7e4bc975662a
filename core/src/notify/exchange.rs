//! One HTTP request and what came of it, as plain data.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// The kinds of route.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(ffi, derive(uniffi::Enum))]
pub enum RouteKind {
    /// A topic on an ntfy server.
    Ntfy,
    /// Any URL that takes JSON.
    Webhook,
}

impl fmt::Display for RouteKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a request is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[cfg_attr(ffi, derive(uniffi::Enum), uniffi(name = "RequestPurpose"))]
pub enum Purpose {
    /// It carries an alert.
    Alert,
    /// It schedules, postpones or replaces the "stopped listening" message, or is a heartbeat.
    Watchdog,
    /// It asks whether anyone has pressed a button.
    Acknowledgements,
}

impl fmt::Display for Purpose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::text::say!(match self {
            Self::Alert => "route-step-alert",
            Self::Watchdog => "route-step-watchdog",
            Self::Acknowledgements => "route-step-answers",
        }))
    }
}

/// An HTTP request for the host to make. Follow no redirect, and give up after [`Request::TIMEOUT`].
#[derive(Clone, PartialEq, Eq)]
pub struct Request {
    /// Names this attempt in [`Outbox::report`](super::Outbox::report).
    pub ticket: u64,
    /// Where it goes.
    pub route: RouteKind,
    /// What it is for.
    pub purpose: Purpose,
    /// `GET`, `POST` or `DELETE`.
    pub method: &'static str,
    /// A secret: do not log it.
    pub url: String,
    /// Names and values, all printable ASCII. They may hold the token.
    pub headers: Vec<(String, String)>,
    /// To be sent as UTF-8. Only a `POST` has one.
    pub body: String,
}

impl Request {
    /// How long a host should let one request take.
    pub const TIMEOUT: Duration = Duration::from_secs(10);
    /// How much of a response's body a host need read.
    pub const BODY_LIMIT_BYTES: u64 = 256 * 1024;

    pub(super) fn header(mut self, name: &str, value: impl Into<String>) -> Self {
        self.headers.push((name.to_owned(), value.into()));
        self
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request").field("route", &self.route).field("purpose", &self.purpose).finish_non_exhaustive()
    }
}

/// What came of a request.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Enum), uniffi(name = "HttpOutcome"))]
pub enum Outcome {
    /// The server answered, with whatever status.
    Response {
        /// The HTTP status.
        status: u16,
        /// The `Retry-After` header.
        retry_after: Option<String>,
        /// The body, or its beginning.
        body: String,
    },
    /// It did not.
    NoResponse {
        /// What the HTTP client said.
        cause: String,
    },
}

impl Outcome {
    pub(super) fn body(&self) -> Option<&str> {
        if let Self::Response { body, .. } = self { Some(body) } else { None }
    }

    /// The network or the server is down.
    pub(super) fn is_outage(&self) -> bool {
        matches!(self, Self::NoResponse { .. } | Self::Response { status: 408 | 500.., .. })
    }

    /// The server understood and said no, so asking again soon will not help.
    pub(super) fn is_refusal(&self) -> bool {
        matches!(self, Self::Response { status: status @ 300..500, .. } if ![408, 429].contains(status))
    }

    /// How long the server asked to be left alone, in seconds or by a date.
    pub(super) fn retry_after(&self, now: Timestamp) -> Option<Duration> {
        let Self::Response { status: 429 | 503, retry_after: Some(text), .. } = self else { return None };
        text.trim().parse().map(Duration::from_secs).ok().or_else(|| {
            let date = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text.trim()).ok()?;
            date.duration_since(now).try_into().ok()
        })
    }
}
