//! ntfy's protocol.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::{Purpose, Request, Route};
use crate::Uid;
use crate::alerts::{Alert, Priority};

/// Acknowledgements go to a topic of their own, so that they do not ring on every phone.
const ACKNOWLEDGEMENTS: &str = "-ack";
const LONGEST_TOPIC: usize = 64;

pub(super) fn is_topic(name: &str) -> bool {
    (1..=LONGEST_TOPIC - ACKNOWLEDGEMENTS.len()).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

pub(super) fn alert(route: &Route, alert: &Alert) -> Request {
    // With a sequence id, an alert that is sent twice because a response was lost still shows once.
    let request = publish(route, Purpose::Alert, "", alert).header("X-Sequence-ID", alert.id.to_string());
    if !alert.kind.wants_acknowledgement() {
        return request;
    }
    // The button carries no token: everyone who gets the notification could read it.
    let url = format!("{}{ACKNOWLEDGEMENTS}", route.url);
    let button = json!([{ "action": "http", "label": "Acknowledge", "url": url, "body": alert.id, "clear": true }]);
    request.header("X-Actions", button.to_string())
}

/// Puts `message` in place of the last one with this id, whether that was shown or still waits.
pub(super) fn replace(route: &Route, id: Uid, message: &Alert, delay: Option<Duration>) -> Request {
    // The id goes in the path because a server too old to replace messages refuses that, and would ignore a header.
    let request = publish(route, Purpose::Watchdog, &format!("/{id}"), message);
    match delay {
        Some(delay) => request.header("X-Delay", format!("{}s", delay.as_secs())),
        None => request,
    }
}

pub(super) fn cancel(route: &Route, id: Uid) -> Request {
    route.request(Purpose::Watchdog, "DELETE", &format!("/{id}"), String::new())
}

pub(super) fn poll(route: &Route) -> Request {
    route.request(Purpose::Acknowledgements, "GET", &format!("{ACKNOWLEDGEMENTS}/json?poll=1&since=1h"), String::new())
}

/// The alerts named in the answer to [`poll`].
pub(super) fn acknowledged(body: &str) -> impl Iterator<Item = Uid> {
    body.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()?["message"].as_str()?.parse().ok())
}

pub(super) fn error_text(body: &str) -> Option<String> {
    serde_json::from_str::<Value>(body).ok()?["error"].as_str().map(str::to_owned)
}

fn publish(route: &Route, purpose: Purpose, suffix: &str, alert: &Alert) -> Request {
    let priority = match alert.priority {
        Priority::Low => "2",
        Priority::Normal => "3",
        Priority::High => "4",
        Priority::Urgent => "5",
    };
    route
        .request(purpose, "POST", suffix, alert.message.clone())
        .header("Content-Type", "text/plain; charset=utf-8")
        .header("X-Title", header_text(&alert.title))
        .header("X-Priority", priority)
}

/// `text` as it is if a header can hold it, and otherwise as an encoded word (RFC 2047), which ntfy decodes.
fn header_text(text: &str) -> String {
    let plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && !text.contains("=?");
    if plain { text.trim().to_owned() } else { format!("=?UTF-8?B?{}?=", STANDARD.encode(text)) }
}
