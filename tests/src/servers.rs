//! Servers and caregivers' phones in simulated time. They behave as ntfy and its Android app do, quirks included.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use heedful::notify::{Outcome, Request};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

/// ntfy.sh cannot replace or delete a message for this long after taking it.
const WRITE_BATCH: SignedDuration = SignedDuration::from_millis(1500);
const DAY_SECONDS: i64 = 86_400;

/// A message on a topic, or a call to a webhook.
#[derive(Debug, Clone)]
pub struct Message {
    /// Its place in the order of insertion.
    number: usize,
    posted: Timestamp,
    /// When it is or was delivered.
    pub due: Timestamp,
    /// ntfy's sequence id, or the id in a webhook's JSON.
    pub id: String,
    /// Its title, or "heartbeat".
    pub title: String,
    /// ntfy's priority, from 1 to 5.
    pub priority: u8,
    /// What each of its buttons posts.
    pub buttons: Vec<String>,
    /// The words on them.
    pub labels: Vec<String>,
    /// Its body.
    pub body: String,
}

/// A server that is both an ntfy server and, under `/hook`, a webhook.
#[derive(Debug, Default)]
pub struct Server {
    /// It cannot be reached.
    pub down: bool,
    /// It answers everything with this status, and this `Retry-After`.
    pub refusal: Option<(u16, Option<u32>)>,
    /// The messages that it takes in a day.
    pub daily_limit: Option<u32>,
    /// How many it has refused for that.
    pub refused: u32,
    /// Messages taken on each day.
    pub used: BTreeMap<i64, u32>,
    topics: BTreeMap<String, Vec<Message>>,
    inserted: usize,
}

impl Server {
    /// Answers a request whose URL goes on with `path`.
    pub fn handle(&mut self, path: &str, request: &Request, now: Timestamp) -> Outcome {
        let answer = |status, body: String| Outcome::Response { status, retry_after: None, body };
        let used = self.used.entry(now.as_second() / DAY_SECONDS).or_default();
        let (topic, rest) = path.split_once('/').unwrap_or((path, ""));
        if self.down {
            return Outcome::NoResponse { cause: "connection refused".into() };
        } else if let Some((status, seconds)) = self.refusal {
            return Outcome::Response { status, retry_after: seconds.map(|it| it.to_string()), body: String::new() };
        } else if path == "v1/account" {
            let limit = self.daily_limit.unwrap_or(17_280);
            let account = json!({ "limits": { "messages": limit }, "stats": { "messages_remaining": limit - *used } });
            return answer(200, account.to_string());
        } else if request.method == "GET" {
            let recent = self.delivered(topic, now).into_iter().filter(|m| now.duration_since(m.due).as_secs() < 3600);
            return answer(200, recent.map(|message| format!("{}\n", json!({ "message": message.body }))).collect());
        } else if self.daily_limit.is_some_and(|limit| *used >= limit) {
            self.refused += 1;
            return answer(429, json!({ "error": "limit reached: daily message quota reached" }).to_string());
        }
        *used += 1;
        let header = |name| request.headers.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value);
        let message = if topic == "hook" {
            let body: Value = serde_json::from_str(&request.body).expect("a webhook gets JSON");
            let text = |key| body[key].as_str().unwrap_or("heartbeat").to_owned();
            let priority = ["low", "normal", "high", "urgent"].iter().position(|name| body["priority"] == *name);
            Message {
                priority: priority.map_or(0, |place| place as u8 + 2),
                ..self.message(text("id"), text("title"), now)
            }
        } else {
            let id = if rest.is_empty() { header("X-Sequence-ID") } else { rest };
            let stored_and_waiting = |old: &Message| old.due > now && now.duration_since(old.posted) >= WRITE_BATCH;
            self.topics.entry(topic.into()).or_default().retain(|old| old.id != id || !stored_and_waiting(old));
            let buttons: Vec<Value> = serde_json::from_str(&decoded(header("X-Actions"))).unwrap_or_default();
            let delay = SignedDuration::from_secs(header("X-Delay").trim_end_matches('s').parse().unwrap_or(0));
            Message {
                due: now.checked_add(delay).expect("the delay is in range"),
                priority: header("X-Priority").parse().unwrap_or(3),
                buttons: buttons.iter().filter_map(|button| button["body"].as_str().map(Into::into)).collect(),
                labels: buttons.iter().filter_map(|button| button["label"].as_str().map(Into::into)).collect(),
                body: request.body.clone(),
                ..self.message(id.into(), decoded(header("X-Title")), now)
            }
        };
        if request.method == "POST" {
            self.topics.entry(topic.into()).or_default().push(Message { body: request.body.clone(), ..message });
        }
        answer(200, "{}".into())
    }

    /// Does what the app does when a button of a message on `topic` is pressed.
    pub fn press(&mut self, topic: &str, button: &str, now: Timestamp) {
        let message = Message { body: button.into(), ..self.message(String::new(), String::new(), now) };
        self.topics.entry(format!("{topic}-ack")).or_default().push(message);
    }

    /// With the default cache in memory, a restart loses the scheduled messages.
    pub fn restart(&mut self, now: Timestamp) {
        self.topics.values_mut().for_each(|messages| messages.retain(|message| message.due <= now));
    }

    /// Forgets messages that are two days old.
    pub fn prune(&mut self, now: Timestamp) {
        let is_recent = |message: &Message| now.duration_since(message.due).as_secs() < 2 * DAY_SECONDS;
        self.topics.values_mut().for_each(|messages| messages.retain(is_recent));
    }

    /// What has been delivered on `topic`, in order.
    pub fn delivered(&self, topic: &str, now: Timestamp) -> Vec<&Message> {
        let mut messages: Vec<&Message> = self.messages(topic).filter(|message| message.due <= now).collect();
        messages.sort_by_key(|message| message.due);
        messages
    }

    /// What waits on `topic`.
    pub fn scheduled(&self, topic: &str, now: Timestamp) -> Vec<&Message> {
        self.messages(topic).filter(|message| message.due > now).collect()
    }

    /// Every message on `topic`, in the order of insertion.
    pub fn messages(&self, topic: &str) -> impl Iterator<Item = &Message> {
        self.topics.get(topic).into_iter().flatten()
    }

    fn message(&mut self, id: String, title: String, now: Timestamp) -> Message {
        self.inserted += 1;
        let (buttons, labels, body) = Default::default();
        Message { number: self.inserted, posted: now, due: now, id, title, priority: 3, buttons, labels, body }
    }
}

/// The ntfy app on a caregiver's phone.
#[derive(Debug, Default)]
pub struct Subscriber {
    /// When it last looked, if it has been connected ever since.
    connected_at: Option<Timestamp>,
    /// The last message that it got, from which it catches up by order of insertion.
    last_number: usize,
    seen: BTreeSet<usize>,
    ids: BTreeSet<String>,
}

impl Subscriber {
    /// Drops its connection.
    pub fn disconnect(&mut self) {
        self.connected_at = None;
    }

    /// The messages that have reached it since it last looked, each with whether it made a sound.
    pub fn look(&mut self, server: &Server, topic: &str, now: Timestamp) -> Vec<(Message, bool)> {
        let connected_at = self.connected_at.replace(now);
        let reaches = |message: &&Message| {
            let wanted = connected_at.map_or(message.number > self.last_number, |since| message.due >= since);
            message.due <= now && wanted && !self.seen.contains(&message.number)
        };
        let mut fresh: Vec<Message> = server.messages(topic).filter(reaches).cloned().collect();
        fresh.sort_by_key(|message| message.due);
        let receive = |message: Message| {
            self.last_number = message.number;
            self.seen.insert(message.number);
            // A notification with a known sequence id is updated without sound.
            let rang = self.ids.insert(message.id.clone()) && message.priority >= 4;
            (message, rang)
        };
        fresh.into_iter().map(receive).collect()
    }
}

/// A header's text, which is in the form of RFC 2047 unless it is plain ASCII.
fn decoded(header: &str) -> String {
    let Some(code) = header.strip_prefix("=?UTF-8?B?").and_then(|rest| rest.strip_suffix("?=")) else {
        return header.into();
    };
    String::from_utf8(base64::prelude::BASE64_STANDARD.decode(code).expect("it is Base64")).expect("it is UTF-8")
}
