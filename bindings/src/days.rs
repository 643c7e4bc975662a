//! The pages of days and of presence, other homes, and the daily copy. `heedful::screens` documents each field.

use std::time::SystemTime;

use heedful::journal::Whereabouts;
use heedful::screens::{self, CopyState, DayPage, PhaseLine, PresencePage, ScheduleDay};
use heedful::session::{self, SessionError};

use crate::error::{Result, guarded};
use crate::journal::Journal;
use crate::screens::today;
use crate::time::{IsoDate, moment};

/// Where the child is, for this home.
#[uniffi::remote(Enum)]
pub enum Whereabouts {
    Home,
    Away,
}

/// A day's note, and every phase.
#[uniffi::remote(Record)]
pub struct DayPage {
    pub note: String,
    pub phases: Vec<PhaseLine>,
}

/// A phase in a list. `canEnd` is whether `endPhase` with the page's day would shorten it.
#[uniffi::remote(Record)]
pub struct PhaseLine {
    pub name: String,
    pub days: String,
    pub first_day: IsoDate,
    pub can_end: bool,
}

/// The switch, the weekly schedule from Monday on, and the latest marks.
#[uniffi::remote(Record)]
pub struct PresencePage {
    pub is_away: bool,
    pub week: Vec<ScheduleDay>,
    pub marks: Vec<String>,
}

/// One weekday of the schedule, in minutes after midnight.
#[uniffi::remote(Record)]
pub struct ScheduleDay {
    pub label: String,
    pub is_away: bool,
    pub from_minute: i32,
    pub until_minute: i32,
}

/// Whether it is time to save another copy of the record, and a line about the last.
#[uniffi::remote(Record)]
pub struct CopyState {
    pub is_due: bool,
    pub text: String,
}

/// For a daily copy that was last `saved` then, if ever.
#[uniffi::export]
pub fn copy_state(saved: Option<SystemTime>, utc_offset_seconds: i32) -> Result<CopyState> {
    let at = |time| moment(time, utc_offset_seconds);
    guarded(|| Ok(CopyState::of(saved.map(at).transpose()?, at(SystemTime::now())?)))
}

#[uniffi::export]
impl Journal {
    /// The page of a day such as `2026-03-14`.
    pub fn day_page(&self, day: String) -> Result<DayPage> {
        self.with(|journal| Ok(DayPage::of(journal, day.parse()?)?))
    }

    /// When the child is away. That time is in no rate, and silences no alert.
    pub fn presence_page(&self) -> Result<PresencePage> {
        self.with(|journal| Ok(PresencePage::of(journal)?))
    }

    /// The switch: the child is away from now on, or is back.
    pub fn set_away(&self, utc_offset_seconds: i32, is_away: bool) -> Result<()> {
        self.with(|journal| Ok(journal.set_away(moment(SystemTime::now(), utc_offset_seconds)?.local(), is_away)?))
    }

    /// Saves the page's week, from today on or for past days too.
    pub fn save_week(&self, utc_offset_seconds: i32, week: Vec<ScheduleDay>, always: bool) -> Result<()> {
        self.with(|journal| {
            Ok(screens::save_week(journal, Some(today(utc_offset_seconds)?).filter(|_| !always), &week)?)
        })
    }

    /// Says where the child was on whole days. With no whereabouts, the schedule holds for them again.
    pub fn mark_days(&self, first: String, last: String, whereabouts: Option<Whereabouts>) -> Result<()> {
        self.with(|journal| Ok(screens::mark_days(journal, [first.parse()?, last.parse()?], whereabouts)?))
    }

    /// Merges in another device's journal or transfer file. Doing so again adds only what is new.
    pub fn merge_file(&self, path: String) -> Result<()> {
        self.with(|journal| Ok(session::merge_file(journal, path.as_ref()).map(drop).map_err(SessionError::from)?))
    }
}
