//! The journal.

use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use heedful::Uid;
use heedful::journal::{self, AlertEntry, Ending, Entry, Moment, Notes, Table, Verdict};
use heedful::precursor::LevelBefore;
use heedful::report::{PageOptions, Summary};

use crate::alerts::CareAlert;
use crate::error::{Result, guarded};
use crate::lock;
use crate::report::ReportSummary;
use crate::time::{DayRange, PointInTime, moment};

type ExportTable = Table;

/// What the caregiver says an episode was.
#[uniffi::remote(Enum)]
pub enum Verdict {
    /// It was this child's protest.
    Right,
    /// It was no protest.
    FalseAlarm,
    /// It was another person.
    SomeoneElse,
    /// The detector did not notice it. Only `addMissed` gives this verdict.
    Missed,
    /// It came from a television, or was music.
    Television,
}

/// Whether the end of an episode was heard.
#[uniffi::remote(Enum)]
pub enum Ending {
    /// It is still going on.
    Open,
    /// It ended, or listening was stopped.
    Closed,
    /// The listener died meanwhile, so it may have lasted longer.
    Interrupted,
}

/// What the caregiver wrote about an episode.
#[uniffi::remote(Record)]
pub struct Notes {
    /// Free text.
    pub text: String,
    /// Tags for what came before.
    pub before: Vec<String>,
    /// Tags for what helped.
    pub helped: Vec<String>,
}

/// An alert as the journal holds it.
#[uniffi::remote(Record)]
pub struct AlertEntry {
    /// The alert, shown or held back.
    pub alert: CareAlert,
    /// When a caregiver first acknowledged it.
    pub acknowledged: Option<PointInTime>,
}

/// The tables that can be exported as CSV.
#[uniffi::remote(Enum)]
#[non_exhaustive]
pub enum ExportTable {
    Episodes,
    Alerts,
    /// Time listened, and gaps.
    Spans,
    Incidents,
    DayNotes,
    Phases,
    /// A trial's decision points, as R's MRTAnalysis reads them.
    Decisions,
    /// Each thing that a caregiver said.
    Entries,
}

/// An episode as the journal holds it. One that the detector missed has no confidence and no levels.
#[derive(Debug, uniffi::Record)]
pub struct JournalEntry {
    /// Names the episode in every call.
    pub id: Uid,
    /// When the protest began.
    pub start: Moment,
    /// How long it lasted, if that is known.
    pub duration: Option<Duration>,
    /// Whether its end was heard.
    pub ending: Ending,
    /// The highest score, from 0 to 1.
    pub confidence: Option<f32>,
    /// The level of its loudest moment.
    pub peak_level_dbfs: Option<f32>,
    /// How loud the minute before was.
    pub level_before: Option<LevelBefore>,
    /// What the caregiver says it was.
    pub verdict: Option<Verdict>,
    /// What the caregiver wrote about it.
    pub notes: Notes,
    /// What most of it sounded like, if its model names kinds of protest.
    #[uniffi(default = None)]
    pub kind: Option<heedful::ProtestKind>,
    /// The incident that it belongs to. It is empty for an unsure episode that nobody has confirmed.
    #[uniffi(default = "")]
    pub incident: String,
}

impl From<Entry> for JournalEntry {
    fn from(entry: Entry) -> Self {
        let (duration, incident) = (entry.known_duration(), entry.incident.map(String::from).unwrap_or_default());
        let Entry { id, start, state, confidence, peak_level_dbfs, level_before, verdict, notes, kind, .. } = entry;
        Self {
            id,
            start,
            duration,
            ending: state,
            confidence,
            peak_level_dbfs,
            level_before,
            verdict,
            notes,
            kind,
            incident,
        }
    }
}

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
    pub fn episodes(&self, days: DayRange, limit: u32) -> Result<Vec<JournalEntry>> {
        self.with(|journal| {
            Ok(journal.latest_episodes(days.period()?, limit)?.into_iter().rev().map(Into::into).collect())
        })
    }

    /// One episode.
    pub fn episode(&self, id: String) -> Result<JournalEntry> {
        self.with(|journal| Ok(journal.episode(id.parse()?)?.into()))
    }

    /// The alerts of these days, held back or not, oldest first.
    pub fn alerts(&self, days: DayRange) -> Result<Vec<AlertEntry>> {
        self.with(|journal| Ok(journal.alerts(days.period()?)?))
    }

    /// Says what a detected episode was or, with no verdict, takes that back.
    pub fn set_verdict(&self, id: String, verdict: Option<Verdict>) -> Result<()> {
        self.with(|journal| Ok(journal.set_verdict(id.parse()?, verdict)?))
    }

    /// Replaces an episode's text and tags.
    pub fn set_notes(&self, id: String, notes: Notes) -> Result<()> {
        self.with(|journal| Ok(journal.set_notes(id.parse()?, &notes)?))
    }

    /// Adds an episode that the detector did not notice, and returns its id.
    pub fn add_missed(&self, start: SystemTime, utc_offset_seconds: i32, duration: Option<Duration>) -> Result<Uid> {
        self.with(|journal| Ok(journal.add_missed(moment(start, utc_offset_seconds)?, duration)?))
    }

    /// Erases one episode for real, with its alerts and what was said of it alone.
    pub fn erase_episode(&self, id: String) -> Result<()> {
        self.with(|journal| Ok(journal.erase_episode(id.parse()?).map(drop)?))
    }

    /// Erases all that happened on these days, for real.
    pub fn erase(&self, days: DayRange) -> Result<()> {
        self.with(|journal| Ok(journal.erase(days.period()?).map(drop)?))
    }

    /// The figures of the report.
    pub fn summary(&self, days: DayRange) -> Result<ReportSummary> {
        self.with(|journal| Ok(Summary::of(journal, days.period()?)?.into()))
    }

    /// The report: one printable page that needs no script and no network.
    pub fn report_html(&self, days: DayRange, title: Option<String>) -> Result<String> {
        let options = PageOptions { title, ..PageOptions::default() };
        self.with(|journal| Ok(Summary::of(journal, days.period()?)?.to_html(&options)))
    }

    /// One table as CSV. A spreadsheet needs a byte order mark in front to read it as UTF-8, so it comes as bytes.
    pub fn export_csv(&self, table: ExportTable, days: DayRange) -> Result<Vec<u8>> {
        self.with(|journal| Ok(journal.export_csv(table, days.period()?)?.into_bytes()))
    }

    /// Every table as one JSON object.
    pub fn export_json(&self, days: DayRange) -> Result<String> {
        self.with(|journal| Ok(journal.export_json(days.period()?)?))
    }
}

impl Journal {
    pub(crate) fn with<T>(&self, call: impl FnOnce(&mut journal::Journal) -> Result<T>) -> Result<T> {
        guarded(|| call(&mut lock(&self.0)))
    }
}
