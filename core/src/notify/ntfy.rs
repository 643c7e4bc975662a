//! ntfy's protocol.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::exchange::{Purpose, Request};
use super::route::{ANSWER_SUFFIX, Route};
use crate::Uid;
use crate::alerts::{Action, Alert, AlertKind, Priority};

/// What each button posts in front of the alert's id. ntfy takes three, and a second phone has no other way to snooze, so
/// it is not offered [`Action::Television`].
const ANSWERS: [(Action, &str); 3] =
    [(Action::Acknowledge, ""), (Action::Snooze, "snooze "), (Action::NotAProtest, "not-a-protest ")];

pub(super) fn alert(route: &Route, alert: &Alert) -> Request {
    let actions = alert.actions();
    // With a sequence id, an alert that is sent twice because a response was lost still shows once.
    let request = publish(route, Purpose::Alert, "", alert).header("X-Sequence-ID", alert.id.to_string());
    // The buttons carry no token: everyone who gets the notification could read it.
    let url = format!("{}{ANSWER_SUFFIX}", route.url());
    let buttons = ANSWERS.iter().filter(|(action, _)| actions.contains(action)).map(|(action, prefix)| {
        let body = format!("{prefix}{}", alert.id);
        // Without `clear`, which would take the notification away and leave the alarm ringing. A swipe stops both.
        json!({ "action": "http", "label": action.label(), "url": url, "body": body })
    });
    if actions.is_empty() { request } else { request.header("X-Actions", ascii_json(&Value::from_iter(buttons))) }
}

/// It does not replace the alert, which would take the notification away and leave the alarm ringing.
pub(super) fn answered(route: &Route, notice: &Alert) -> Request {
    publish(route, Purpose::Alert, "", notice).header("X-Sequence-ID", format!("{}-answered", notice.id))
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

/// Schedules a message on the topic of the answers. No phone shows that topic, so it need not be withdrawn.
pub(super) fn try_scheduling(route: &Route, delay: Duration) -> Request {
    let path = format!("{ANSWER_SUFFIX}/{}", Uid::random());
    route.request(Purpose::Watchdog, "POST", &path, "check".into()).header("X-Delay", format!("{}s", delay.as_secs()))
}

pub(super) fn poll(route: &Route) -> Request {
    route.request(Purpose::Acknowledgements, "GET", &format!("{ANSWER_SUFFIX}/json?poll=1&since=1h"), String::new())
}

/// The buttons that were pressed, from the response to [`poll`].
pub(super) fn answers(body: &str) -> impl Iterator<Item = (Action, Uid)> {
    body.lines().filter_map(|line| {
        let line = serde_json::from_str::<Value>(line).ok()?;
        let text = line["message"].as_str()?;
        ANSWERS.iter().find_map(|(action, prefix)| Some((*action, text.strip_prefix(prefix)?.parse().ok()?)))
    })
}

/// Asks for the daily allowance. That works without an account, and is not counted as a message.
pub(super) fn account(route: &Route) -> Request {
    let url = format!("{}/v1/account", route.server());
    Request { url, ..route.request(Purpose::Watchdog, "GET", "", String::new()) }
}

/// The messages allowed in a day, and those left today, from the response to [`account`].
pub(super) fn allowance(body: &str) -> Option<(u32, u32)> {
    let account: Value = serde_json::from_str(body).ok()?;
    let count = |value: &Value| value.as_u64().map(|count| count.try_into().unwrap_or(u32::MAX));
    let limit = count(&account["limits"]["messages"]).filter(|&limit| limit > 0)?;
    Some((limit, count(&account["stats"]["messages_remaining"])?))
}

/// The allowance to assume if the server does not tell.
pub(super) fn known_limit(route: &Route) -> Option<u32> {
    route.server().eq_ignore_ascii_case("https://ntfy.sh").then_some(250)
}

fn publish(route: &Route, purpose: Purpose, suffix: &str, alert: &Alert) -> Request {
    let priority = match alert.priority {
        Priority::Low => "2",
        Priority::Normal => "3",
        // Only the highest priority sounds on a phone that is set to vibrate.
        Priority::High if route.is_gentle() || alert.kind == AlertKind::BatteryLow => "4",
        Priority::High | Priority::Urgent => "5",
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

/// JSON that a header can hold.
pub(super) fn ascii_json(value: &Value) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ b' '..=b'~') => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    value.to_string().encode_utf16().map(escape).collect()
}
