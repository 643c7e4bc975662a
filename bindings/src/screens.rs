//! What a caregiver's app shows.

use std::sync::Mutex;
use std::time::SystemTime;

use heedful::journal::{Record, TagKind};
use heedful::screens::{self, CheckResult, CopyState, History, IncidentPage, Insights, TagChip, VerdictChoice};

use crate::error::{Result, guarded};
use crate::journal::Journal;
use crate::lock;
use crate::notify::Route;
use crate::time::{moment, today};

/// The answers to offer for an incident that `canReview`.
#[uniffi::export]
pub fn verdict_choices() -> Vec<VerdictChoice> {
    VerdictChoice::all()
}

/// For a daily copy that was last `saved` then, if ever.
#[uniffi::export]
pub fn copy_state(saved: Option<SystemTime>, utc_offset_seconds: i32) -> Result<CopyState> {
    let at = |time| moment(time, utc_offset_seconds);
    guarded(|| Ok(CopyState::of(saved.map(at).transpose()?, at(SystemTime::now())?)))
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
    pub fn history(&self, utc_offset_seconds: i32, limit: u32) -> Result<History> {
        self.with(|journal| Ok(History::of(journal, today(utc_offset_seconds)?, limit)?))
    }

    /// Up to `limit` sounds that the detector was unsure of. A card's id is an episode's, for `setVerdict`.
    pub fn unsure_history(&self, utc_offset_seconds: i32, limit: u32) -> Result<History> {
        self.with(|journal| Ok(History::unsure(journal, today(utc_offset_seconds)?, limit)?))
    }

    /// The page of one incident.
    pub fn incident_page(&self, utc_offset_seconds: i32, id: String) -> Result<IncidentPage> {
        self.with(|journal| Ok(IncidentPage::of(journal, today(utc_offset_seconds)?, id.parse()?)?))
    }

    /// The week and the patterns.
    pub fn insights(&self, utc_offset_seconds: i32) -> Result<Insights> {
        self.with(|journal| Ok(Insights::of(journal, today(utc_offset_seconds)?)?))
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
