//! What a caregiver's app shows.

use std::time::{Duration, SystemTime};

use heedful::journal::{Record, TagKind};
use heedful::profile::Sound;
use heedful::screens::{self, CopyState, History, IncidentPage, Insights, TagChip, VerdictChoice};

use crate::error::{HeedfulError, Result, guarded};
use crate::journal::Journal;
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

/// How often to ask `copyState` whether a copy is due.
#[uniffi::export]
pub fn copy_check_interval() -> Duration {
    CopyState::CHECK_EVERY
}

/// The stretch that a session learns this sound from, unless it is given another.
#[uniffi::export]
pub fn lesson_length(sound: Sound) -> Duration {
    heedful::Session::lesson_length(sound)
}

/// A second phone on its way to being paired. The session's `testPairing` and `answerPairing` move it on.
#[derive(uniffi::Record)]
pub struct Pairing {
    pub route: Route,
    /// The rows of the QR code that leads that phone to the route. `true` is dark.
    pub code: Vec<Vec<bool>>,
    /// What to do before the next test, or the question whether it rang.
    pub prompt: String,
    /// That the last test did not ring, as a sentence.
    pub problem: Option<String>,
    /// A test has been sent, so the screen offers yes and no.
    pub is_asking: bool,
    /// It is at the second test, which arrives as an urgent alert does.
    pub is_urgent: bool,
}

impl From<screens::Pairing> for Pairing {
    fn from(screens::Pairing { route, code, prompt, problem, is_asking, is_urgent }: screens::Pairing) -> Self {
        Self { route: (&route).into(), code, prompt, problem, is_asking, is_urgent }
    }
}

impl TryFrom<Pairing> for screens::Pairing {
    type Error = HeedfulError;

    fn try_from(Pairing { route, code, prompt, problem, is_asking, is_urgent }: Pairing) -> Result<Self> {
        Ok(Self { route: route.checked()?, code, prompt, problem, is_asking, is_urgent })
    }
}

/// The pairing for a `topic` from `randomTopic`. With no server it is ntfy.sh. The token may be empty, and is never in
/// the code.
#[uniffi::export]
pub fn pairing(server: Option<String>, topic: String, token: String, for_iphone: bool) -> Result<Pairing> {
    let server = server.as_deref().unwrap_or(screens::Pairing::PUBLIC_SERVER);
    guarded(|| Ok(screens::Pairing::new(server, &topic, &token, for_iphone)?.into()))
}

/// The same once its test has been sent. The session's `testPairing` calls this.
#[uniffi::export]
pub fn pairing_sent(pairing: Pairing) -> Result<Pairing> {
    guarded(|| Ok(screens::Pairing::try_from(pairing)?.sent().into()))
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
