//! A server that answers a monitor's requests with anything. Nothing is sent.

use std::sync::Arc;
use std::time::Duration;

use heedful::monitor::{EventKind, Options};
use heedful::notify::{Next, Outcome, Route, RouteKind};
use heedful::ring::Format;
use heedful::{ManualClock, Model, Monitor};
use jiff::Timestamp;
use jiff::tz::TimeZone;

/// Each line is a response: its status, `Retry-After` and body, between tabs. `ALERT` stands for an alert's id.
pub fn respond(bytes: &[u8]) {
    let clock = Arc::new(ManualClock::new(Timestamp::UNIX_EPOCH, TimeZone::UTC));
    let routes = vec![Route::new(RouteKind::Ntfy, "https://server.example/topic", None).unwrap()];
    let options = Options { routes, clock: clock.clone(), ..Options::default() };
    let (monitor, _writer) = Monitor::start(&Model::embedded(), Format::mono(16_000), options).unwrap();
    monitor.test_alert().unwrap();
    let id = |kind| if let EventKind::Alert(alert) = kind { Some(alert.id.to_string()) } else { None };
    let id = monitor.events().iter().find_map(|event| id(event.kind)).unwrap();

    let text = String::from_utf8_lossy(bytes).replace("ALERT", &id);
    let mut lines = text.lines().peekable();
    for _ in 0..100 {
        monitor.catch_up().unwrap();
        match monitor.outbox().poll() {
            _ if lines.peek().is_none() => break,
            Next::Send(request) => {
                let mut parts = lines.next().unwrap().splitn(3, '\t').map(str::to_owned);
                let status = parts.next().and_then(|status| status.parse().ok()).unwrap_or(200);
                let (retry_after, body) = (parts.next(), parts.next().unwrap_or_default());
                monitor.outbox().report(request.ticket, &Outcome::Response { status, retry_after, body });
            }
            Next::Wait(length) => clock.advance(length.min(Duration::from_secs(600))),
            Next::Done => panic!("the monitor has ended"),
        }
    }
    monitor.stop();
    assert!(monitor.events().iter().all(|event| !matches!(event.kind, EventKind::Failed(_))));
}
