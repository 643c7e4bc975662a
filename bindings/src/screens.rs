//! What a caregiver's app shows. `heedful::screens` documents each field.

use std::sync::Mutex;
use std::time::SystemTime;

use heedful::Uid;
use heedful::journal::{Moment, Record, TagKind, Verdict};
use heedful::screens::{self, AlertCard, CheckResult, HistoryDay, HomeAction, IncidentCard, IncidentPage};
use heedful::screens::{InsightDay, TagChip, TagGroup, VerdictChoice, WarningCard};

use crate::alerts::NoticeAction;
use crate::effects::NoticeTopic;
use crate::error::{Result, guarded};
use crate::journal::Journal;
use crate::lock;
use crate::notify::Route;
use crate::time::moment;

pub(crate) type HomeState = screens::Home;
type HomeLook = screens::Look;
type AlertAnswer = screens::Answer;
type HistoryState = screens::History;
type InsightsState = screens::Insights;

/// The state, as it can be told from across a room.
#[uniffi::remote(Enum)]
pub enum HomeLook {
    Off,
    Interrupted,
    Starting,
    Listening,
    Heard,
    CannotHear,
    Snoozed,
}

/// What the home screen's main button does.
#[uniffi::remote(Enum)]
pub enum HomeAction {
    Start,
    Snooze,
    EndSnooze,
    RetryMicrophone,
    StopDemo,
}

/// All that a home screen shows. `level` runs from 0 to 1.
#[uniffi::remote(Record)]
pub struct HomeState {
    pub look: HomeLook,
    pub title: String,
    pub detail: String,
    pub level: Option<f32>,
    pub input: Option<String>,
    pub action: HomeAction,
    pub action_label: String,
    pub is_listening: bool,
    pub alerts: Vec<AlertCard>,
    pub warnings: Vec<WarningCard>,
}

/// An alert that waits for an answer. Give a press to the session's `respond`.
#[uniffi::remote(Record)]
pub struct AlertCard {
    pub topic: NoticeTopic,
    pub id: Uid,
    pub episode: Option<Uid>,
    pub time: String,
    pub title: String,
    pub text: String,
    pub answers: Vec<AlertAnswer>,
}

/// A button of an alert.
#[uniffi::remote(Record)]
pub struct AlertAnswer {
    pub action: NoticeAction,
    pub label: String,
}

/// A reason not to rely on the phone.
#[uniffi::remote(Record)]
pub struct WarningCard {
    pub text: String,
    pub needs_system_settings: bool,
}

/// The latest incidents by day, newest first.
#[uniffi::remote(Record)]
pub struct HistoryState {
    pub days: Vec<HistoryDay>,
    pub has_more: bool,
}

/// One day of the history.
#[uniffi::remote(Record)]
pub struct HistoryDay {
    pub title: String,
    pub note: Option<String>,
    pub incidents: Vec<IncidentCard>,
}

/// An incident in the list.
#[uniffi::remote(Record)]
pub struct IncidentCard {
    pub id: Uid,
    pub time: String,
    pub summary: String,
    pub verdict: Option<Verdict>,
    pub can_review: bool,
    pub tags: Vec<String>,
}

/// What a caregiver can say that an incident was.
#[uniffi::remote(Record)]
pub struct VerdictChoice {
    pub verdict: Verdict,
    pub label: String,
}

/// The answers to offer for an incident that `canReview`.
#[uniffi::export]
pub fn verdict_choices() -> Vec<VerdictChoice> {
    VerdictChoice::all()
}

/// The page on which a caregiver writes about an incident.
#[uniffi::remote(Record)]
pub struct IncidentPage {
    pub day: String,
    pub card: IncidentCard,
    pub heard_before: Option<String>,
    pub heard_around: Option<String>,
    pub loudness: Vec<f32>,
    pub loudness_caption: String,
    pub start: Moment,
    pub minutes: Option<u32>,
    pub is_corrected: bool,
    pub groups: Vec<TagGroup>,
    pub intensity: Option<u8>,
    pub note: String,
}

/// A question, and the tags that can answer it.
#[uniffi::remote(Record)]
pub struct TagGroup {
    pub kind: TagKind,
    pub title: String,
    pub chips: Vec<TagChip>,
}

/// A tag to choose.
#[uniffi::remote(Record)]
pub struct TagChip {
    pub text: String,
    pub is_chosen: bool,
}

/// The week, and what the last three months show.
#[uniffi::remote(Record)]
pub struct InsightsState {
    pub headline: String,
    pub detail: String,
    pub days: Vec<InsightDay>,
    pub false_alerts: Option<String>,
    pub changes: Vec<String>,
    pub precursors: Vec<String>,
    pub helped: Vec<String>,
}

/// One bar of the week. A day that was not listened to has no `incidents`.
#[uniffi::remote(Record)]
pub struct InsightDay {
    pub label: String,
    pub incidents: Option<u32>,
    pub share: f32,
    pub description: String,
}

/// How a check of hearing stands.
#[uniffi::remote(Enum)]
pub enum CheckResult {
    Waiting,
    Heard,
    NotHeard,
}

/// One run of the "say something" check. Give it to the session's `checkHearing` a few times a second.
#[derive(Default, uniffi::Object)]
pub struct HearingCheck(Mutex<screens::HearingCheck>);

#[uniffi::export]
impl HearingCheck {
    #[uniffi::constructor]
    pub fn new() -> Self {
        Self::default()
    }
}

impl HearingCheck {
    pub(crate) fn step(&self, state: &heedful::session::State) -> CheckResult {
        lock(&self.0).step(state)
    }
}

/// A route to a second phone, and the rows of the QR code that leads that phone to it. `true` is dark.
#[derive(uniffi::Record)]
pub struct Pairing {
    pub route: Route,
    pub code: Vec<Vec<bool>>,
}

/// The pairing for a `topic` from `randomTopic`. The token may be empty, and is never in the code.
#[uniffi::export]
pub fn pairing(server: String, topic: String, token: String, for_iphone: bool) -> Result<Pairing> {
    let screens::Pairing { route, code } = guarded(|| Ok(screens::Pairing::new(&server, &topic, &token, for_iphone)?))?;
    Ok(Pairing { route: (&route).into(), code })
}

#[uniffi::export]
impl Journal {
    /// Up to `limit` incidents, for a list.
    pub fn history(&self, utc_offset_seconds: i32, limit: u32) -> Result<HistoryState> {
        self.with(|journal| Ok(screens::History::of(journal, today(utc_offset_seconds)?, limit)?))
    }

    /// Up to `limit` sounds that the detector was unsure of. A card's id is an episode's, for `setVerdict`.
    pub fn unsure_history(&self, utc_offset_seconds: i32, limit: u32) -> Result<HistoryState> {
        self.with(|journal| Ok(screens::History::unsure(journal, today(utc_offset_seconds)?, limit)?))
    }

    /// The page of one incident.
    pub fn incident_page(&self, utc_offset_seconds: i32, id: String) -> Result<IncidentPage> {
        self.with(|journal| Ok(IncidentPage::of(journal, today(utc_offset_seconds)?, id.parse()?)?))
    }

    /// The week and the patterns.
    pub fn insights(&self, utc_offset_seconds: i32) -> Result<InsightsState> {
        self.with(|journal| Ok(screens::Insights::of(journal, today(utc_offset_seconds)?)?))
    }

    /// Gives an incident a chip's tag, or takes it away if the chip is chosen.
    pub fn toggle_tag(&self, id: String, kind: TagKind, chip: TagChip) -> Result<()> {
        self.with(|journal| Ok(screens::toggle_tag(journal, id.parse()?, kind, &chip)?))
    }

    /// Replaces an incident's intensity.
    pub fn set_intensity(&self, id: String, intensity: Option<u8>) -> Result<()> {
        self.change_record(&id, |record| Record { intensity, ..record })
    }

    /// Replaces an incident's free text.
    pub fn set_text(&self, id: String, text: String) -> Result<()> {
        self.change_record(&id, |record| Record { text, ..record })
    }

    /// Saves the start and the length that an incident's page shows, where they have been changed.
    pub fn save_time(&self, id: String, start: SystemTime, minutes: Option<u32>) -> Result<()> {
        self.with(|journal| Ok(screens::correct(journal, id.parse()?, start.try_into()?, minutes)?))
    }
}

impl Journal {
    fn change_record(&self, id: &str, change: impl FnOnce(Record) -> Record) -> Result<()> {
        self.with(|journal| Ok(journal.set_record(id.parse()?, &change(journal.incident(id.parse()?)?.record))?))
    }
}

pub(crate) fn today(utc_offset_seconds: i32) -> Result<jiff::civil::Date> {
    Ok(moment(SystemTime::now(), utc_offset_seconds)?.local().date())
}
