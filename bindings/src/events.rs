//! What a monitor tells the app.

use std::time::Duration;

use heedful::Uid;
use heedful::health::Health;
use heedful::journal::Moment;
use heedful::monitor::{self, EventKind};
use heedful::notify::{Report, RouteKind};
use heedful::precursor::LevelBefore;

use crate::alerts::CareAlert;
use crate::detector::Episode;
use crate::notify::RequestPurpose;

/// How loud it was before an episode began.
#[uniffi::remote(Record)]
pub struct LevelBefore {
    /// The level of the minute before.
    pub level_dbfs: f32,
    /// How far that lay above the recent usual, once that is known.
    pub rise_db: Option<f32>,
}

/// An episode of a running monitor.
#[derive(Debug, uniffi::Record)]
pub struct LiveEpisode {
    /// Its name in alerts and in the journal.
    pub id: Uid,
    /// When it began, by the wall clock.
    pub started: Moment,
    /// What the detector has made of it so far.
    pub heard: Episode,
    /// How loud the minute before was.
    pub level_before: Option<LevelBefore>,
    /// It is in the journal. If it gets there later, `EpisodeSaved` says so.
    pub saved: bool,
}

impl From<monitor::LiveEpisode> for LiveEpisode {
    fn from(live: monitor::LiveEpisode) -> Self {
        let monitor::LiveEpisode { id, started, episode, level_before, saved, .. } = live;
        Self { id, started, heard: episode.into(), level_before, saved }
    }
}

/// Something that happened while listening.
#[derive(Debug, uniffi::Enum)]
pub enum MonitorEvent {
    /// Protest has begun. This is not yet a reason to alert anyone.
    EpisodeStarted { episode: LiveEpisode },
    /// It is over.
    EpisodeEnded { episode: LiveEpisode },
    /// An episode that was announced as not saved is now in the journal.
    EpisodeSaved { episode_id: Uid },
    /// The caregiver should see this.
    AlertRaised { alert: CareAlert },
    /// This would have been an alert. It is only recorded.
    AlertHeldBack { alert: CareAlert },
    /// A caregiver has seen this alert, here or on the other phone.
    Acknowledged { alert_id: Uid },
    /// The monitor hears better or worse than before.
    HealthChanged { health: Health },
    /// The journal cannot be written or, with no problem, can be again. Alerts go on meanwhile.
    JournalChanged { problem: Option<String> },
    /// The profile, or part of it, is not applied or, with no problem, is again.
    ProfileChanged { problem: Option<String> },
    /// The server has taken an alert. Whether a phone has shown it is not known.
    Delivered { route: RouteKind, alert_id: Uid, route_name: String },
    /// An alert has waited too long, and will not be sent.
    Abandoned { route: RouteKind, alert_id: Uid, route_name: String },
    /// Requests on a route fail or, with no problem, work again.
    RouteChanged { route: RouteKind, purpose: RequestPurpose, problem: Option<String>, route_name: String },
    /// This many events were dropped, unread.
    Missed { count: u64 },
    /// A fault inside Heedful ends the run. A deafness alert and `Stopped` follow.
    Failed { problem: String },
    /// The run is over. In a session, news of its deliveries can follow.
    Stopped,
    /// Something other than a person ends the run. Every route is told, and `Stopped` follows.
    Interrupted { cause: String },
    /// Alerts are snoozed for this long, from here or from another phone. Zero is the end of a snooze.
    Snoozed { length: Duration },
    /// The phone slept or the app was frozen, so this much time was not heard.
    Gap { length: Duration },
    /// To keep the server's daily allowance for alerts, the "stopped listening" message has this delay from now on.
    Rationed { route_name: String, stopped_after: Duration },
}

impl MonitorEvent {
    pub(crate) fn of(event: EventKind) -> Option<Self> {
        Some(match event {
            EventKind::EpisodeStarted(episode) => Self::EpisodeStarted { episode: episode.into() },
            EventKind::EpisodeEnded(episode) => Self::EpisodeEnded { episode: episode.into() },
            EventKind::EpisodeSaved(episode_id) => Self::EpisodeSaved { episode_id },
            EventKind::Alert(alert) => Self::AlertRaised { alert },
            EventKind::AlertHeldBack(alert) => Self::AlertHeldBack { alert },
            EventKind::Acknowledged(alert_id) => Self::Acknowledged { alert_id },
            EventKind::Health(health) => Self::HealthChanged { health },
            EventKind::JournalHealth(problem) => Self::JournalChanged { problem },
            EventKind::Delivery(Report::Delivered { route, name, alert }) => {
                Self::Delivered { route, alert_id: alert, route_name: name }
            }
            EventKind::Delivery(Report::Abandoned { route, name, alert }) => {
                Self::Abandoned { route, alert_id: alert, route_name: name }
            }
            EventKind::Delivery(Report::Route { route, name, purpose, problem }) => {
                Self::RouteChanged { route, purpose, problem, route_name: name }
            }
            EventKind::ProfileHealth(problem) => Self::ProfileChanged { problem },
            EventKind::Missed(count) => Self::Missed { count },
            EventKind::Failed(problem) => Self::Failed { problem },
            EventKind::Stopped => Self::Stopped,
            EventKind::Interrupted(cause) => Self::Interrupted { cause },
            EventKind::Snoozed(length) => Self::Snoozed { length },
            EventKind::Gap(length) => Self::Gap { length },
            EventKind::Delivery(Report::Rationed { name, stopped_after }) => {
                Self::Rationed { route_name: name, stopped_after }
            }
            _ => return None,
        })
    }
}

/// How things stand in a monitor.
#[derive(Debug, uniffi::Record)]
pub struct MonitorStatus {
    /// How well it hears.
    pub health: Health,
    /// The same as a phrase.
    pub health_text: String,
    /// Whether protest could be noticed now.
    pub hears: bool,
    /// The level of the latest 40 ms, while audio comes.
    pub level_dbfs: Option<f32>,
    /// The latest score, from 0 to 1.
    pub score: f32,
    /// The open episode.
    pub episode_id: Option<Uid>,
    /// What is left of the snooze.
    pub snoozed_for: Duration,
    /// Why the journal cannot be written.
    pub journal_problem: Option<String>,
    /// Why the profile, or part of it, is not applied.
    pub profile_problem: Option<String>,
    /// Why the last message to a second phone failed.
    pub route_problem: Option<String>,
}

impl MonitorStatus {
    pub(crate) fn of(status: monitor::Status, route_problem: Option<String>) -> Self {
        let monitor::Status {
            health, level_dbfs, score, episode, snoozed_for, journal_problem, profile_problem, ..
        } = status;
        Self {
            health,
            health_text: health.to_string(),
            hears: health.hears(),
            level_dbfs,
            score,
            episode_id: episode,
            snoozed_for,
            journal_problem,
            profile_problem,
            route_problem,
        }
    }
}
