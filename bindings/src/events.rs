//! What a monitor tells the app.

use std::time::Duration;

use heedful::Uid;
use heedful::alerts::{Alert, AlertKind, HeldBack, Priority};
use heedful::health::Health;
use heedful::journal::Moment;
use heedful::monitor::{self, EventKind};
use heedful::notify::{Report, RouteKind};
use heedful::precursor::LevelBefore;

use crate::detector::Episode;
use crate::notify::RequestPurpose;
use crate::time::PointInTime;

uniffi::custom_type!(Uid, String, {
    remote,
    lower: |id| id.to_string(),
    try_lift: |text| Ok(text.parse()?),
});

// SwiftUI has an `Alert` of its own.
pub(crate) type CareAlert = Alert;
type AlertPriority = Priority;

/// One message for a caregiver.
#[uniffi::remote(Record)]
pub struct CareAlert {
    /// The same in events, in the journal and on the second phone.
    pub id: Uid,
    /// What happened.
    pub kind: AlertKind,
    /// When the alert was decided.
    pub time: PointInTime,
    /// How far local time was ahead of UTC then.
    pub utc_offset_seconds: i32,
    /// The notification's title.
    pub title: String,
    /// The notification's text.
    pub message: String,
    /// How insistently to show it.
    pub priority: AlertPriority,
    /// The episode that it is about, if any.
    pub episode: Option<Uid>,
    /// Why it was only recorded.
    pub held_back: Option<HeldBack>,
    /// It comes from a demonstration, not from a child.
    pub demo: bool,
}

/// What an alert tells.
#[uniffi::remote(Enum)]
pub enum AlertKind {
    /// One episode has lasted long enough.
    Sustained,
    /// Several short episodes came close together.
    Repeated,
    /// One loud and confident scream.
    Scream,
    /// The protest goes on, or nobody has acknowledged it.
    Escalation,
    /// No protest has been heard for a while.
    Calm,
    /// The monitor cannot hear.
    Deaf,
    /// The monitor hears again.
    HearingAgain,
    /// Someone asked for a test.
    Test,
}

/// How insistently to show an alert.
#[uniffi::remote(Enum)]
pub enum AlertPriority {
    Low,
    Normal,
    High,
    Urgent,
}

/// Why an alert was recorded but not shown.
#[uniffi::remote(Enum)]
pub enum HeldBack {
    Cooldown,
    Snoozed,
    QuietHours,
}

/// How well the monitor hears.
#[uniffi::remote(Enum)]
pub enum Health {
    /// No sound has arrived yet.
    Starting,
    /// All is well.
    Listening,
    /// The sound is so loud that it is distorted.
    Clipping,
    /// Some audio has just been lost.
    Overrun,
    /// No audio arrives.
    Stalled,
    /// Audio arrives, but holds no sound at all.
    DigitalSilence,
    /// The system has silenced the microphone.
    MicrophoneSilenced,
    /// The microphone is gone.
    MicrophoneLost,
}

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
    Delivered { route: RouteKind, alert_id: Uid },
    /// An alert has waited too long, and will not be sent.
    Abandoned { route: RouteKind, alert_id: Uid },
    /// Requests on a route fail or, with no problem, work again.
    RouteChanged { route: RouteKind, purpose: RequestPurpose, problem: Option<String> },
    /// This many events were dropped, unread.
    Missed { count: u64 },
    /// A fault inside Heedful ends the run. A deafness alert and `Stopped` follow.
    Failed { problem: String },
    /// The last event of a run.
    Stopped,
}

impl From<EventKind> for MonitorEvent {
    fn from(event: EventKind) -> Self {
        match event {
            EventKind::EpisodeStarted(episode) => Self::EpisodeStarted { episode: episode.into() },
            EventKind::EpisodeEnded(episode) => Self::EpisodeEnded { episode: episode.into() },
            EventKind::EpisodeSaved(episode_id) => Self::EpisodeSaved { episode_id },
            EventKind::Alert(alert) => Self::AlertRaised { alert },
            EventKind::AlertHeldBack(alert) => Self::AlertHeldBack { alert },
            EventKind::Acknowledged(alert_id) | EventKind::Delivery(Report::Acknowledged { alert: alert_id }) => {
                Self::Acknowledged { alert_id }
            }
            EventKind::Health(health) => Self::HealthChanged { health },
            EventKind::JournalHealth(problem) => Self::JournalChanged { problem },
            EventKind::Delivery(Report::Delivered { route, alert }) => Self::Delivered { route, alert_id: alert },
            EventKind::Delivery(Report::Abandoned { route, alert }) => Self::Abandoned { route, alert_id: alert },
            EventKind::Delivery(Report::Route { route, purpose, problem }) => {
                Self::RouteChanged { route, purpose, problem }
            }
            EventKind::ProfileHealth(problem) => Self::ProfileChanged { problem },
            EventKind::Missed(count) => Self::Missed { count },
            EventKind::Failed(problem) => Self::Failed { problem },
            EventKind::Stopped => Self::Stopped,
        }
    }
}

/// How things stand in a monitor.
#[derive(Debug, uniffi::Record)]
pub struct MonitorStatus {
    /// How well it hears.
    pub health: Health,
    /// The same as an English phrase.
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
    pub(crate) fn of(monitor: &heedful::Monitor) -> Self {
        let monitor::Status {
            health, level_dbfs, score, episode, snoozed_for, journal_problem, profile_problem, ..
        } = monitor.status();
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
            route_problem: monitor.outbox().backlog().into_iter().find_map(|route| route.problem),
        }
    }
}
