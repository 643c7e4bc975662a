//! The JSON that a webhook gets.

use std::time::Duration;

use serde_json::{Value, json};

use super::exchange::{Purpose, Request};
use super::route::Route;
use crate::Uid;
use crate::alerts::Alert;
use crate::clock::Now;
use crate::health::Health;

pub(super) fn alert(route: &Route, alert: &Alert, late: bool) -> Request {
    post(route, Purpose::Alert, alert.id, &alert_json(alert, late))
}

/// The last message of a run.
pub(super) fn closing(route: &Route, alert: &Alert, late: bool) -> Request {
    let mut body = alert_json(alert, late);
    body["stopped"] = true.into();
    post(route, Purpose::Watchdog, alert.id, &body)
}

/// Says that the listener lives, and will say so again `within` this time.
pub(super) fn heartbeat(route: &Route, now: Now, health: Health, within: Duration) -> Request {
    let id = Uid::random();
    let body = json!({
        "id": id,
        "kind": "heartbeat",
        "time": now.moment().to_string(),
        "health": health,
        "next_within_seconds": within.as_secs(),
    });
    post(route, Purpose::Watchdog, id, &body)
}

fn alert_json(alert: &Alert, late: bool) -> Value {
    json!({
        "id": alert.id,
        "kind": alert.kind,
        "time": format!("{:.3}", alert.time.display_with_offset(alert.offset())),
        "title": alert.title,
        "message": alert.message,
        "priority": alert.priority,
        "episode": alert.episode,
        "late": late,
        "demo": alert.demo,
    })
}

fn post(route: &Route, purpose: Purpose, id: Uid, body: &Value) -> Request {
    route
        .request(purpose, "POST", "", body.to_string())
        .header("Content-Type", "application/json")
        .header("Idempotency-Key", id.to_string())
}
