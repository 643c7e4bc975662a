//! Events as lines of text or JSON, and the live meter.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail};
use heedful::Session;
use heedful::alerts::{Alert, HeldBack};
use heedful::health::Health;
use heedful::monitor::{Event, EventKind, LiveEpisode, Status};
use serde_json::{Value, json};

use super::output::{METER, STDERR, STDOUT};
use crate::detect::output::kind_suffix;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// Lines for a person
    Text,
    /// One JSON object a line
    Jsonl,
}

/// Prints events, and remembers what the end of the run must mention.
pub struct Printer {
    format: Format,
    /// Lines dropped since the last that was printed.
    dropped: u64,
    /// Kept back until the run's last deliveries have been printed.
    stopped: Option<Event>,
    journal_problem: Option<String>,
    fault: Option<String>,
}

impl Printer {
    /// On a terminal, it also keeps the meter moving.
    pub fn new(format: Format, session: &Arc<Session>) -> Self {
        if !METER.is_hidden() {
            session.set_metering(true);
            let session = Arc::downgrade(session);
            thread::spawn(move || {
                while let Some(status) = session.upgrade().and_then(|session| session.state().status) {
                    METER.set_message(meter_line(&status));
                    thread::sleep(Duration::from_millis(100));
                }
                METER.finish_and_clear();
            });
        }
        Self { format, dropped: 0, stopped: None, journal_problem: None, fault: None }
    }

    pub fn print(&mut self, event: Event, session: &Session) {
        match &event.kind {
            EventKind::JournalHealth(problem) => self.journal_problem.clone_from(problem),
            EventKind::Failed(fault) => self.fault = Some(fault.clone()),
            EventKind::Stopped => {
                if session.backlog().iter().any(|backlog| backlog.alerts > 0) {
                    STDERR.print("Sending the alerts that wait, for up to 20 s. Ctrl-C twice quits at once.".into());
                }
                return self.stopped = Some(event);
            }
            _ => {}
        }
        if self.dropped > 0 && self.line(&event, &EventKind::Missed(self.dropped)) {
            self.dropped = 0;
        }
        self.dropped += u64::from(!self.line(&event, &event.kind));
    }

    /// Says what could not be saved or sent, and returns whether every alert is delivered or kept, and every route
    /// knows of an interruption.
    pub fn finish(self, session: &Session) -> Result<bool> {
        self.stopped.iter().for_each(|event| _ = self.line(event, &event.kind));
        METER.finish_and_clear();
        if let Some(problem) = &self.journal_problem {
            STDERR.print(format!("heedful: the end of this run is not in the journal: {problem}"));
        }
        let (kept, backlogs) =
            (session.storage().journal().is_some() && self.journal_problem.is_none(), session.backlog());
        for backlog in &backlogs {
            let fate = if kept { "they wait in the journal for the next run" } else { "they are lost" };
            let (what, problem) = match (backlog.alerts, backlog.problem.as_deref()) {
                (0, None) if !backlog.lacks_interruption => continue,
                (0, problem) => ("it was not told that listening has ended".into(), problem.unwrap_or("time ran out")),
                (count, problem) => {
                    (format!("{count} alert(s) not delivered, and {fate}"), problem.unwrap_or("time ran out"))
                }
            };
            STDERR.print(format!("heedful: {}: {what}: {problem}", backlog.name));
        }
        match self.fault {
            Some(fault) => bail!("listening ended on an internal fault: {fault}"),
            None => Ok(backlogs.iter().all(|backlog| !backlog.lacks_interruption && (kept || backlog.alerts == 0))),
        }
    }

    /// Prints `kind` at the time of `event`. Returns `false` if the line was dropped.
    fn line(&self, event: &Event, kind: &EventKind) -> bool {
        let line = match self.format {
            Format::Text => text(kind).map(|text| format!("{}  {text}", event.time.local().strftime("%H:%M:%S"))),
            Format::Jsonl => jsonl(event, kind),
        };
        line.is_none_or(|line| STDOUT.print(line))
    }
}

fn meter_line(status: &Status) -> String {
    const WIDTH: usize = 16;
    let bar = |share: f32| format!("{:·<WIDTH$}", "█".repeat((share.clamp(0.0, 1.0) * WIDTH as f32).round() as usize));
    let Some(level) = status.level_dbfs else { return status.health.to_string() };
    let state = match (status.episode, status.health, status.snoozed_for.as_secs().div_ceil(60)) {
        (Some(_), ..) => "protest".into(),
        (None, Health::Listening, minutes @ 1..) => format!("snoozed for {minutes} min"),
        (None, health, _) => health.to_string(),
    };
    format!(
        "level {} {level:4.0} dB  score {} {:.2}  {state}",
        bar(1.0 + level / 80.0),
        bar(status.score),
        status.score
    )
}

/// What happened, in words. Some events are not worth a line.
pub fn text(kind: &EventKind) -> Option<String> {
    Some(match kind {
        EventKind::EpisodeStarted(live) => format!("Protest began (episode {})", live.id),
        EventKind::EpisodeEnded(LiveEpisode { episode, .. }) => format!(
            "Protest ended after {:.1} s (probability {:.2}, peak {:.0} dBFS{})",
            episode.duration().as_secs_f64(),
            episode.probability,
            episode.peak_level_dbfs,
            kind_suffix(episode)
        ),
        EventKind::Alert(alert) => format!("ALERT  {}: {}", alert.title, alert.message),
        EventKind::AlertHeldBack(alert) => {
            let reason = match alert.held_back? {
                HeldBack::Cooldown => "the cooldown",
                HeldBack::Snoozed => "the snooze",
                HeldBack::QuietHours => "quiet hours",
                _ => "a setting",
            };
            format!("Held back by {reason}: {}", alert.title)
        }
        EventKind::Acknowledged(_) => "Alert acknowledged".into(),
        EventKind::Health(Health::Listening) => "Listening".into(),
        EventKind::Health(health) if health.hears() => format!("Hearing poorly: {health}"),
        EventKind::Health(health) => format!("Not hearing: {health}"),
        EventKind::JournalHealth(Some(problem)) => format!("Not saving, but still listening: {problem}"),
        EventKind::JournalHealth(None) => "Saving to the journal again".into(),
        EventKind::ProfileHealth(Some(problem)) => format!("Still listening, but {problem}"),
        EventKind::ProfileHealth(None) => "The whole profile applies again".into(),
        EventKind::Delivered { name, .. } => format!("{name}: alert delivered"),
        EventKind::Abandoned { name, .. } => format!("{name}: gave up on an alert"),
        EventKind::RouteChanged { name, purpose, problem, .. } => match problem {
            Some(problem) => format!("{name}: {purpose} failed, and will be tried again: {problem}"),
            None => format!("{name}: {purpose} works again"),
        },
        EventKind::Rationed { name, stopped_after } => format!(
            "{name}: to keep the server's daily allowance for alerts, a dead listener is now reported within {} min",
            stopped_after.as_secs().div_ceil(60)
        ),
        EventKind::Snoozed(length) if length.is_zero() => "The snooze is over".into(),
        EventKind::Snoozed(length) => format!("Snoozed for {} min", length.as_secs().div_ceil(60)),
        EventKind::Gap(length) => format!("Nothing was heard for {:.1} s: asleep or paused", length.as_secs_f64()),
        EventKind::Missed(count) => format!("{count} lines were dropped because the output was blocked"),
        EventKind::Interrupted(cause) => format!("Listening ends, because {cause}"),
        EventKind::Stopped => "Stopped".into(),
        _ => return None,
    })
}

fn jsonl(event: &Event, kind: &EventKind) -> Option<String> {
    #[derive(serde::Serialize)]
    struct Line {
        event: &'static str,
        at: f64,
        time: String,
        #[serde(flatten)]
        details: Value,
    }
    let (name, details) = match kind {
        EventKind::EpisodeStarted(live) => ("episode_started", episode_json(live)),
        EventKind::EpisodeEnded(live) => ("episode_ended", episode_json(live)),
        EventKind::EpisodeSaved(id) => ("episode_saved", json!({ "id": id })),
        EventKind::Alert(alert) => ("alert", alert_json(alert)),
        EventKind::AlertHeldBack(alert) => ("alert_held_back", alert_json(alert)),
        EventKind::Acknowledged(alert) => ("acknowledged", json!({ "id": alert })),
        EventKind::Health(health) => ("health", json!({ "state": health })),
        EventKind::JournalHealth(Some(problem)) => {
            ("health", json!({ "state": "journal_failing", "problem": problem }))
        }
        EventKind::JournalHealth(None) => ("health", json!({ "state": "journal_working" })),
        EventKind::ProfileHealth(problem) => ("profile", json!({ "problem": problem })),
        EventKind::Delivered { route, name, alert } => {
            ("delivered", json!({ "id": alert, "route": route, "name": name }))
        }
        EventKind::Abandoned { route, name, alert } => {
            ("abandoned", json!({ "id": alert, "route": route, "name": name }))
        }
        EventKind::RouteChanged { route, name, purpose, problem } => {
            ("route", json!({ "route": route, "name": name, "purpose": purpose, "problem": problem }))
        }
        EventKind::Missed(count) => ("missed", json!({ "count": count })),
        EventKind::Failed(problem) => ("failed", json!({ "problem": problem })),
        EventKind::Rationed { name, stopped_after } => {
            ("rationed", json!({ "name": name, "stopped_after_seconds": stopped_after.as_secs() }))
        }
        EventKind::Snoozed(length) => ("snoozed", json!({ "seconds": seconds(*length) })),
        EventKind::Gap(length) => ("gap", json!({ "seconds": seconds(*length) })),
        EventKind::Interrupted(cause) => ("interrupted", json!({ "cause": cause })),
        EventKind::Stopped => ("stopped", json!({})),
        _ => return None,
    };
    serde_json::to_string(&Line { event: name, at: seconds(event.at), time: event.time.to_string(), details }).ok()
}

fn episode_json(LiveEpisode { id, episode, level_before, saved, .. }: &LiveEpisode) -> Value {
    json!({
        "id": id,
        "start": seconds(episode.start),
        "end": seconds(episode.end),
        "announced": seconds(episode.announced),
        "confidence": rounded(episode.confidence),
        "probability": rounded(episode.probability),
        "believed": episode.believed,
        "peak_level_dbfs": rounded(episode.peak_level_dbfs),
        "kind": episode.kind,
        "level_before_dbfs": level_before.map(|before| rounded(before.level_dbfs)),
        "rise_db": level_before.and_then(|before| before.rise_db).map(rounded),
        "saved": saved,
    })
}

fn alert_json(Alert { id, kind, title, message, priority, episode, held_back, .. }: &Alert) -> Value {
    json!({
        "id": id,
        "kind": kind,
        "title": title,
        "message": message,
        "priority": priority,
        "episode": episode,
        "held_back": held_back,
    })
}

fn seconds(time: Duration) -> f64 {
    rounded(time.as_secs_f64())
}

fn rounded(value: impl Into<f64>) -> f64 {
    (value.into() * 1000.0).round() / 1000.0
}
