//! Alerts on their way to other caregivers, through ntfy servers or webhooks.
//!
//! This module decides everything and sends nothing. The host takes each [`Request`] from the [`Outbox`], makes it with
//! its own HTTP client, and reports the [`Outcome`]. Retries, rate limits, lateness, answers, the order of caregivers
//! and the "stopped listening" message all follow from those reports. No error or `Debug` text holds a token or a URL,
//! since an ntfy topic is itself a password.

mod check;
mod exchange;
mod lane;
mod message;
mod ntfy;
mod outbox;
mod quota;
mod report;
mod route;
mod route_queue;
#[cfg(test)]
mod tests;
mod turns;
mod watchdog;
mod webhook;

pub use exchange::{Outcome, Purpose, Request, RouteKind};
#[doc(hidden)]
pub use outbox::Next;
pub use outbox::Outbox;
pub(crate) use outbox::{GRACE, Store};
pub(crate) use report::Answer;
#[doc(hidden)]
pub use report::Backlog;
pub use route::{Route, RouteError, random_topic};
pub(crate) use watchdog::{Closing, Watch};
