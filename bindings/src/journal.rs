//! The journal: its episodes, incidents, days and exports.

use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use heedful::journal::{self, AlertEntry, DayNote, Entry, Incident, Phase, Record, Table, Verdict, Whereabouts};
use heedful::report::{PageOptions, Summary};
use heedful::screens::{self, DayPage, PresencePage, ScheduleDay};
use heedful::{Uid, session};

use crate::error::{Result, guarded};
use crate::lock;
use crate::time::{DayRange, moment, today};

/// The private record. It never holds audio. Every call blocks on the disk, so make none on the main thread.
#[derive(uniffi::Object)]
pub struct Journal(Mutex<journal::Journal>);

#[uniffi::export]
impl Journal {
    /// Opens the journal at `path`, or creates it. A monitor may be writing to the same file.
    #[uniffi::constructor]
    pub fn new(path: String) -> Result<Self> {
        guarded(|| Ok(Self(Mutex::new(journal::Journal::open(path)?))))
    }

    /// The last `limit` episodes of these days, newest first.
    pub fn episodes(&self, days: DayRange, limit: u32) -> Result<Vec<Entry>> {
        self.with(|journal| Ok(journal.latest_episodes(days.period()?, limit)?.into_iter().rev().collect()))
    }

    /// One episode.
    pub fn episode(&self, id: String) -> Result<Entry> {
        self.with(|journal| Ok(journal.episode(id.parse()?)?))
    }

    /// The alerts of these days, held back or not, oldest first.
    pub fn alerts(&self, days: DayRange) -> Result<Vec<AlertEntry>> {
        self.with(|journal| Ok(journal.alerts(days.period()?)?))
    }

    /// Says what a detected episode was or, with no verdict, takes that back.
    pub fn set_verdict(&self, id: String, verdict: Option<Verdict>) -> Result<()> {
        self.with(|journal| Ok(journal.set_verdict(id.parse()?, verdict)?))
    }

    /// Erases all that happened on these days, for real.
    pub fn erase(&self, days: DayRange) -> Result<()> {
        self.with(|journal| Ok(journal.erase(days.period()?).map(drop)?))
    }

    /// The report: one printable page that needs no script and no network.
    pub fn report_html(&self, days: DayRange, title: Option<String>) -> Result<String> {
        let options = PageOptions { title, ..PageOptions::default() };
        self.with(|journal| Ok(Summary::of(journal, days.period()?)?.to_html(&options)))
    }

    /// One table as CSV. A spreadsheet needs a byte order mark in front to read it as UTF-8, so it comes as bytes.
    pub fn export_csv(&self, table: Table, days: DayRange) -> Result<Vec<u8>> {
        self.with(|journal| Ok(journal.export_csv(table, days.period()?)?.into_bytes()))
    }

    /// Every table as one JSON object.
    pub fn export_json(&self, days: DayRange) -> Result<String> {
        self.with(|journal| Ok(journal.export_json(days.period()?)?))
    }

    /// The last `limit` incidents of these days, newest first.
    pub fn incidents(&self, days: DayRange, limit: u32) -> Result<Vec<Incident>> {
        self.with(|journal| Ok(journal.latest_incidents(days.period()?, limit)?.into_iter().rev().collect()))
    }

    /// One incident.
    pub fn incident(&self, id: String) -> Result<Incident> {
        self.with(|journal| Ok(journal.incident(id.parse()?)?))
    }

    /// Says what these incidents were or, with no verdict, takes that back.
    pub fn review(&self, incidents: Vec<String>, verdict: Option<Verdict>) -> Result<()> {
        let ids = incidents.iter().map(|id| id.parse()).collect::<Result<Vec<Uid>, _>>()?;
        self.with(|journal| Ok(journal.review(&ids, verdict)?))
    }

    /// Adds an incident that was only seen. It joins the episodes that it covers, and the id of the whole is returned.
    pub fn add_incident(
        &self,
        start: SystemTime,
        utc_offset_seconds: i32,
        duration: Option<Duration>,
        silent: bool,
    ) -> Result<Uid> {
        self.with(|journal| Ok(journal.add_incident(moment(start, utc_offset_seconds)?, duration, silent)?))
    }

    /// Sets when an incident really began, how long it lasted, or both. With neither, it goes by its episodes again.
    pub fn correct_incident(&self, id: String, start: Option<SystemTime>, duration: Option<Duration>) -> Result<()> {
        self.with(|journal| {
            Ok(journal.correct_incident(id.parse()?, start.map(TryInto::try_into).transpose()?, duration)?)
        })
    }

    /// Replaces all that is written about an incident.
    pub fn set_record(&self, id: String, record: Record) -> Result<()> {
        self.with(|journal| Ok(journal.set_record(id.parse()?, &record)?))
    }

    /// Erases an incident for real, with its episodes, record and alerts.
    pub fn erase_incident(&self, id: String) -> Result<()> {
        self.with(|journal| Ok(journal.erase_incident(id.parse()?).map(drop)?))
    }

    /// The notes on these days, oldest first.
    pub fn day_notes(&self, days: DayRange) -> Result<Vec<DayNote>> {
        self.with(|journal| Ok(journal.day_notes(days.period()?)?))
    }

    /// Replaces the note on a day such as `2026-03-14`. An empty text removes it.
    pub fn set_day_note(&self, day: String, text: String) -> Result<()> {
        self.with(|journal| Ok(journal.set_day_note(day.parse()?, &text)?))
    }

    /// Every phase, oldest first.
    pub fn phases(&self) -> Result<Vec<Phase>> {
        self.with(|journal| Ok(journal.phases()?))
    }

    /// Begins a phase, which lasts until the next begins.
    pub fn begin_phase(&self, first_day: String, name: String) -> Result<()> {
        self.with(|journal| Ok(journal.begin_phase(first_day.parse()?, &name)?))
    }

    /// Makes this the last day of the phase that it lies in.
    pub fn end_phase(&self, last_day: String) -> Result<()> {
        self.with(|journal| Ok(journal.end_phase(last_day.parse()?)?))
    }

    /// Removes the phase that this day lies in.
    pub fn remove_phase(&self, day: String) -> Result<()> {
        self.with(|journal| Ok(journal.remove_phase(day.parse()?)?))
    }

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
        self.with(|journal| {
            Ok(session::merge_file(journal, path.as_ref()).map(drop).map_err(session::SessionError::from)?)
        })
    }
}

impl Journal {
    pub(crate) fn with<T>(&self, call: impl FnOnce(&mut journal::Journal) -> Result<T>) -> Result<T> {
        guarded(|| call(&mut lock(&self.0)))
    }
}
