//! What a monitor tells its host.

use std::time::Duration;

use crate::alerts::Alert;
use crate::episode::Episode;
use crate::health::Health;
use crate::notify::{Purpose, RouteKind};
use crate::precursor::{LevelBefore, Sounds};
use crate::{Moment, Uid};

/// Something that happened, and when it was decided.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// Stream time: from the first sample, gaps included. It never goes back, and stands still while no audio comes.
    pub at: Duration,
    /// The same by the wall clock, which does go on while no audio comes.
    pub time: Moment,
    /// What happened.
    pub kind: EventKind,
}

/// What happened.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[cfg_attr(ffi, derive(uniffi::Enum), uniffi(name = "MonitorEvent"))]
pub enum EventKind {
    /// Protest has begun. This is not yet a reason to alert anyone.
    EpisodeStarted(#[cfg_attr(ffi, uniffi(name = "episode"))] LiveEpisode),
    /// It is over. Every start is followed by one of these.
    EpisodeEnded(#[cfg_attr(ffi, uniffi(name = "episode"))] LiveEpisode),
    /// An episode that was announced as not saved is now in the journal.
    EpisodeSaved(#[cfg_attr(ffi, uniffi(name = "episode_id"))] Uid),
    /// Show this to the caregiver. It is in the journal, unless that is failing or took more than half a second.
    #[cfg_attr(ffi, uniffi(name = "AlertRaised"))]
    Alert(#[cfg_attr(ffi, uniffi(name = "alert"))] Alert),
    /// This would have been an alert. It is only recorded.
    AlertHeldBack(#[cfg_attr(ffi, uniffi(name = "alert"))] Alert),
    /// A caregiver has seen this alert, here or on the other phone. Its notification can go.
    Acknowledged(#[cfg_attr(ffi, uniffi(name = "alert_id"))] Uid),
    /// Alerts are snoozed for this long, from here or from another phone. Zero is the end of a snooze.
    Snoozed(#[cfg_attr(ffi, uniffi(name = "length"))] Duration),
    /// The device slept, the process was frozen or the clock was set forward, so this much time was not heard.
    Gap(#[cfg_attr(ffi, uniffi(name = "length"))] Duration),
    /// A check with the test cry is over, and has detected a cry or has not.
    Checked(#[cfg_attr(ffi, uniffi(name = "heard"))] bool),
    /// The monitor hears better or worse than before.
    #[cfg_attr(ffi, uniffi(name = "HealthChanged"))]
    Health(#[cfg_attr(ffi, uniffi(name = "health"))] Health),
    /// The journal cannot be written, for this reason, or with `None` can be again. Detection and alerts go on, and
    /// the writes wait in memory.
    #[cfg_attr(ffi, uniffi(name = "JournalChanged"))]
    JournalHealth(#[cfg_attr(ffi, uniffi(name = "problem"))] Option<String>),
    /// The profile, or part of it, is not applied, for this reason, or with `None` is again. Listening goes on.
    #[cfg_attr(ffi, uniffi(name = "ProfileChanged"))]
    ProfileHealth(#[cfg_attr(ffi, uniffi(name = "problem"))] Option<String>),
    /// The server has taken an alert. Whether a phone has shown it is not known.
    Delivered {
        /// The kind of route.
        route: RouteKind,
        /// The alert.
        #[cfg_attr(ffi, uniffi(name = "alert_id"))]
        alert: Uid,
        /// The route's name.
        #[cfg_attr(ffi, uniffi(name = "route_name"))]
        name: String,
    },
    /// An alert will not be sent: it has waited for a day or behind two hundred newer ones, or the run has ended and
    /// no journal keeps it.
    Abandoned {
        /// The kind of route.
        route: RouteKind,
        /// The alert.
        #[cfg_attr(ffi, uniffi(name = "alert_id"))]
        alert: Uid,
        /// The route's name.
        #[cfg_attr(ffi, uniffi(name = "route_name"))]
        name: String,
    },
    /// Requests on a route have begun to fail, fail in a new way, or work again.
    RouteChanged {
        /// The kind of route.
        route: RouteKind,
        /// Which requests.
        purpose: Purpose,
        /// Why they fail, unless they work again.
        problem: Option<String>,
        /// The route's name.
        #[cfg_attr(ffi, uniffi(name = "route_name"))]
        name: String,
    },
    /// To leave enough of the server's daily allowance for alerts, the "stopped listening" message has another delay.
    Rationed {
        /// The route's name.
        #[cfg_attr(ffi, uniffi(name = "route_name"))]
        name: String,
        /// The delay from now on.
        stopped_after: Duration,
    },
    /// This many earlier events were dropped, unread. The journal and the outbox have missed nothing.
    Missed(#[cfg_attr(ffi, uniffi(name = "count"))] u64),
    /// A fault inside Heedful ends the run. A deafness alert and `Stopped` follow.
    Failed(#[cfg_attr(ffi, uniffi(name = "problem"))] String),
    /// Something other than a person ends the run, for this cause. Every route is told, and `Stopped` follows.
    Interrupted(#[cfg_attr(ffi, uniffi(name = "cause"))] String),
    /// A monitor's last event. A session goes on to report the run's deliveries.
    Stopped,
}

impl EventKind {
    /// Logs it without any text of a family's or a server's: no title, name, note or URL.
    pub(crate) fn log(&self) {
        match self {
            Self::EpisodeStarted(live) => log::info!("episode {} started; saved: {}", live.id, live.saved),
            Self::EpisodeEnded(live) => log::info!("episode {} ended; saved: {}", live.id, live.saved),
            Self::Alert(alert) | Self::AlertHeldBack(alert) => {
                log::info!("alert {}: {:?}; held back: {:?}", alert.id, alert.kind, alert.held_back);
            }
            Self::Delivered { route, alert, .. } => log::info!("{route}: delivered {alert}"),
            Self::Abandoned { route, alert, .. } => log::warn!("{route}: abandoned {alert}"),
            Self::Rationed { stopped_after, .. } => log::warn!("watchdog delay: {stopped_after:?}"),
            // The route has logged the request.
            Self::RouteChanged { .. } => {}
            Self::JournalHealth(Some(problem)) => log::warn!("the journal is failing: {problem}"),
            Self::ProfileHealth(Some(_)) => log::warn!("the profile cannot be applied"),
            Self::Failed(_) => log::error!("{self:?}"),
            Self::Gap(_) | Self::Missed(_) | Self::Interrupted(_) => log::warn!("{self:?}"),
            _ => log::info!("{self:?}"),
        }
    }
}

/// An episode of this run.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct LiveEpisode {
    /// Its name in alerts and in the journal.
    pub id: Uid,
    /// When it began, by the wall clock.
    pub started: Moment,
    /// What the detector has made of it so far.
    #[cfg_attr(ffi, uniffi(name = "heard"))]
    pub episode: Episode,
    /// How loud the minute before was.
    pub level_before: Option<LevelBefore>,
    /// The sounds of the two minutes before.
    pub sounds_before: Option<Sounds>,
    /// It is on the disk as it stands here. `false` without a journal, or if the write took more than half a second.
    pub saved: bool,
}

/// How things stand.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(ffi, derive(uniffi::Record), uniffi(name = "MonitorStatus"))]
pub struct Status {
    /// The monitor has stopped.
    pub stopped: bool,
    /// Stream time.
    pub at: Duration,
    /// How well it hears.
    pub health: Health,
    /// The same as a phrase.
    pub health_text: String,
    /// Whether protest could be noticed now.
    pub hears: bool,
    /// The level of the latest 40 ms; `None` while no audio comes.
    pub level_dbfs: Option<f32>,
    /// The latest score, from 0 to 1. It is 0 while no audio comes.
    pub score: f32,
    /// The open episode.
    #[cfg_attr(ffi, uniffi(name = "episode_id"))]
    pub episode: Option<Uid>,
    /// What is left of the snooze.
    pub snoozed_for: Duration,
    /// Why the journal cannot be written.
    pub journal_problem: Option<String>,
    /// Why the profile, or part of it, is not applied.
    pub profile_problem: Option<String>,
    /// Why the last message on a route failed.
    pub route_problem: Option<String>,
}
