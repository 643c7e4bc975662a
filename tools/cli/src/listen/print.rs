//! Events as lines of text or JSON, and the live meter.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Result, bail};
use crossbeam_channel::RecvTimeoutError;
use heedful::alerts::{Alert, HeldBack};
use heedful::health::Health;
use heedful::monitor::{Event, EventKind, LiveEpisode, Monitor, Status};
use heedful::notify::Report;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use crate::detect::output::kind_suffix;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// Lines for a person
    Text,
    /// One JSON object a line
    Jsonl,
}

/// Prints each event at once, until the monitor stops. The meter shows only on a terminal.
pub fn events(monitor: &Monitor, format: Format) -> Result<()> {
    let meter = ProgressBar::no_length().with_style(ProgressStyle::with_template("{wide_msg}")?);
    let refresh = if meter.is_hidden() { Duration::from_secs(3600) } else { Duration::from_millis(100) };
    let mut fault = None;
    loop {
        match monitor.events().recv_timeout(refresh) {
            Ok(event) => {
                let line = match format {
                    Format::Text => {
                        text(&event.kind).map(|text| format!("{}  {text}", event.time.local().strftime("%H:%M:%S")))
                    }
                    Format::Jsonl => Some(jsonl(&event)?),
                };
                line.map_or(Ok(()), |line| meter.suspend(|| writeln!(io::stdout(), "{line}")))?;
                if let EventKind::Failed(reason) = event.kind {
                    fault = Some(reason);
                }
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        meter.set_message(meter_line(&monitor.status()));
    }
    meter.finish_and_clear();
    match fault {
        Some(reason) => bail!("listening ended on an internal fault: {reason}"),
        None => Ok(()),
    }
}

/// Says what could not be saved or sent, and returns whether every alert is delivered or kept.
pub fn leftovers(monitor: &Monitor, has_journal: bool) -> io::Result<bool> {
    let journal_problem = monitor.status().journal_problem;
    if let Some(problem) = &journal_problem {
        writeln!(io::stderr(), "heedful: the end of this run is not in the journal: {problem}")?;
    }
    let (kept, mut nothing_lost) = (has_journal && journal_problem.is_none(), true);
    for backlog in monitor.outbox().backlog() {
        let (route, problem) = (backlog.route, backlog.problem.as_deref());
        if backlog.alerts > 0 {
            let fate = if kept { "they wait in the journal for the next run" } else { "they are lost" };
            let problem = problem.unwrap_or("time ran out");
            writeln!(
                io::stderr(),
                "heedful: {route}: {} alert(s) not delivered, and {fate}: {problem}",
                backlog.alerts
            )?;
            nothing_lost &= kept;
        } else if let Some(problem) = problem {
            writeln!(
                io::stderr(),
                "heedful: {route}: the other phone was not told that listening has ended: {problem}"
            )?;
        }
    }
    Ok(nothing_lost)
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
            "Protest ended after {:.1} s (confidence {:.2}, peak {:.0} dBFS{})",
            episode.duration().as_secs_f64(),
            episode.confidence,
            episode.peak_level_dbfs,
            kind_suffix(episode)
        ),
        EventKind::Alert(alert) => format!("ALERT  {}: {}", alert.title, alert.message),
        EventKind::AlertHeldBack(alert) => {
            let reason = match alert.held_back? {
                HeldBack::Cooldown => "the cooldown",
                HeldBack::Snoozed => "the snooze",
                HeldBack::QuietHours => "quiet hours",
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
        EventKind::Delivery(Report::Delivered { route, .. }) => format!("{route}: alert delivered"),
        EventKind::Delivery(Report::Abandoned { route, .. }) => format!("{route}: gave up on an old alert"),
        EventKind::Delivery(Report::Route { route, purpose, problem }) => match problem {
            Some(problem) => format!("{route}: {purpose} failed, and will be tried again: {problem}"),
            None => format!("{route}: {purpose} works again"),
        },
        EventKind::Missed(count) => format!("{count} lines were dropped because the output was blocked"),
        EventKind::Stopped => "Stopped".into(),
        EventKind::EpisodeSaved(_) | EventKind::Failed(_) | EventKind::Delivery(Report::Acknowledged { .. }) => {
            return None;
        }
    })
}

fn jsonl(event: &Event) -> serde_json::Result<String> {
    #[derive(serde::Serialize)]
    struct Line {
        event: &'static str,
        at: f64,
        time: String,
        #[serde(flatten)]
        details: Value,
    }
    let (name, details) = match &event.kind {
        EventKind::EpisodeStarted(live) => ("episode_started", episode_json(live)),
        EventKind::EpisodeEnded(live) => ("episode_ended", episode_json(live)),
        EventKind::EpisodeSaved(id) => ("episode_saved", json!({ "id": id })),
        EventKind::Alert(alert) => ("alert", alert_json(alert)),
        EventKind::AlertHeldBack(alert) => ("alert_held_back", alert_json(alert)),
        EventKind::Acknowledged(alert) | EventKind::Delivery(Report::Acknowledged { alert }) => {
            ("acknowledged", json!({ "id": alert }))
        }
        EventKind::Health(health) => ("health", json!({ "state": health })),
        EventKind::JournalHealth(Some(problem)) => {
            ("health", json!({ "state": "journal_failing", "problem": problem }))
        }
        EventKind::JournalHealth(None) => ("health", json!({ "state": "journal_working" })),
        EventKind::ProfileHealth(problem) => ("profile", json!({ "problem": problem })),
        EventKind::Delivery(Report::Delivered { route, alert }) => {
            ("delivered", json!({ "id": alert, "route": route }))
        }
        EventKind::Delivery(Report::Abandoned { route, alert }) => {
            ("abandoned", json!({ "id": alert, "route": route }))
        }
        EventKind::Delivery(Report::Route { route, purpose, problem }) => {
            ("route", json!({ "route": route, "purpose": purpose, "problem": problem }))
        }
        EventKind::Missed(count) => ("missed", json!({ "count": count })),
        EventKind::Failed(problem) => ("failed", json!({ "problem": problem })),
        EventKind::Stopped => ("stopped", json!({})),
    };
    serde_json::to_string(&Line { event: name, at: seconds(event.at), time: event.time.to_string(), details })
}

fn episode_json(LiveEpisode { id, episode, level_before, saved, .. }: &LiveEpisode) -> Value {
    json!({
        "id": id,
        "start": seconds(episode.start),
        "end": seconds(episode.end),
        "announced": seconds(episode.announced),
        "confidence": rounded(episode.confidence),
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
