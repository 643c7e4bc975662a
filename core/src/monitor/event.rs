//! What a monitor tells its host.

use std::time::Duration;

use crate::alerts::Alert;
use crate::episode::Episode;
use crate::health::Health;
use crate::notify::Report;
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
pub enum EventKind {
    /// Protest has begun. This is not yet a reason to alert anyone.
    EpisodeStarted(LiveEpisode),
    /// It is over. Every start is followed by one of these.
    EpisodeEnded(LiveEpisode),
    /// An episode that was announced as not saved is now in the journal.
    EpisodeSaved(Uid),
    /// Show this to the caregiver. It is in the journal, unless that is failing or took more than half a second.
    Alert(Alert),
    /// This would have been an alert. It is only recorded.
    AlertHeldBack(Alert),
    /// A caregiver has seen this alert, here or on the other phone. Its notification can go.
    Acknowledged(Uid),
    /// Alerts are snoozed for this long, from here or from another phone. Zero is the end of a snooze.
    Snoozed(Duration),
    /// The device slept, the process was frozen or the clock was set forward, so this much time was not heard.
    Gap(Duration),
    /// A [check of hearing](super::Monitor::check_hearing) is over, and has detected a cry or has not.
    Checked(bool),
    /// The monitor hears better or worse than before.
    Health(Health),
    /// The journal cannot be written, for this reason, or with `None` can be again. Detection and alerts go on, and
    /// the writes wait in memory.
    JournalHealth(Option<String>),
    /// The profile, or part of it, is not applied, for this reason, or with `None` is again. Listening goes on.
    ProfileHealth(Option<String>),
    /// News from the outbox. What comes after the stop is in [`Outbox::backlog`](crate::notify::Outbox::backlog).
    Delivery(Report),
    /// This many earlier events were dropped, unread. The journal and the outbox have missed nothing.
    Missed(u64),
    /// A fault inside Heedful ends the run. A deafness alert and `Stopped` follow.
    Failed(String),
    /// Something other than a person ends the run, for this cause. Every route is told, and `Stopped` follows.
    Interrupted(String),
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
            Self::Delivery(Report::Delivered { route, alert, .. }) => log::info!("{route}: delivered {alert}"),
            Self::Delivery(Report::Abandoned { route, alert, .. }) => log::warn!("{route}: abandoned {alert}"),
            Self::Delivery(Report::Rationed { stopped_after, .. }) => log::warn!("watchdog delay: {stopped_after:?}"),
            // The route has logged the request.
            Self::Delivery(Report::Route { .. }) => {}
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
pub struct LiveEpisode {
    /// Its name in alerts and in the journal.
    pub id: Uid,
    /// When it began, by the wall clock.
    pub started: Moment,
    /// What the detector has made of it so far.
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
pub struct Status {
    /// The monitor has stopped.
    pub stopped: bool,
    /// Stream time.
    pub at: Duration,
    /// How well it hears.
    pub health: Health,
    /// The level of the latest 40 ms; `None` while no audio comes.
    pub level_dbfs: Option<f32>,
    /// The latest [`Score::score`](crate::episode::Score::score); 0 while no audio comes.
    pub score: f32,
    /// The open episode.
    pub episode: Option<Uid>,
    /// What is left of the snooze.
    pub snoozed_for: Duration,
    /// Why the journal cannot be written.
    pub journal_problem: Option<String>,
    /// Why the profile, or part of it, is not applied.
    pub profile_problem: Option<String>,
}
