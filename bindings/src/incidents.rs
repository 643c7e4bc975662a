//! The journal's incidents, day notes and phases.

use std::time::{Duration, SystemTime};

use heedful::journal::{self, DayNote, Ending, Moment, Phase, Record, TagKind, Verdict};
use heedful::precursor::{Ambient, LevelBefore};
use heedful::{ProtestKind, Uid};

use crate::error::Result;
use crate::journal::{Journal, JournalEntry};
use crate::time::{DayRange, IsoDate, moment};

type IncidentRecord = Record;
type JournalPhase = Phase;

/// Something that the surroundings can hold for a while.
#[uniffi::remote(Enum)]
#[non_exhaustive]
pub enum Ambient {
    /// A steady noise well above the room's quiet, as from a motor or running water.
    Appliance,
    Speech,
    Children,
    Laughter,
    Music,
    Dog,
    Cat,
    Alarm,
    Clatter,
    Traffic,
    /// Any sound that is much louder than the last half hour.
    Louder,
}

/// What caregivers have written about an incident.
#[uniffi::remote(Record)]
pub struct IncidentRecord {
    /// Free text.
    #[uniffi(default = "")]
    pub text: String,
    /// What came before.
    #[uniffi(default = [])]
    pub before: Vec<String>,
    /// What the child did.
    #[uniffi(default = [])]
    pub behaviour: Vec<String>,
    /// What happened next.
    #[uniffi(default = [])]
    pub followed: Vec<String>,
    /// What helped.
    #[uniffi(default = [])]
    pub helped: Vec<String>,
    /// Where it was, or during what.
    #[uniffi(default = [])]
    pub setting: Vec<String>,
    /// Who saw it.
    #[uniffi(default = [])]
    pub seen_by: Vec<String>,
    /// From 1 (mild) to 5 (the most).
    #[uniffi(default = None)]
    pub intensity: Option<u8>,
}

/// One of a record's lists of tags.
#[uniffi::remote(Enum)]
pub enum TagKind {
    Before,
    Behaviour,
    Followed,
    Helped,
    Setting,
    SeenBy,
}

/// What was special about a day.
#[uniffi::remote(Record)]
pub struct DayNote {
    pub day: IsoDate,
    pub text: String,
}

/// A named run of days. One that goes on has no last day.
#[uniffi::remote(Record)]
pub struct JournalPhase {
    pub name: String,
    pub first_day: IsoDate,
    pub last_day: Option<IsoDate>,
}

/// Episodes less than two minutes apart, or what a caregiver saw.
#[derive(Debug, uniffi::Record)]
pub struct Incident {
    /// Names the incident in every call.
    pub id: Uid,
    /// When it began.
    pub start: Moment,
    /// From then to its last protest, if that is known.
    pub duration: Option<Duration>,
    /// A caregiver has corrected its start or its length.
    pub corrected: bool,
    /// Whether the end of its last episode was heard.
    pub ending: Ending,
    /// `Missed` if it was only seen.
    pub verdict: Option<Verdict>,
    /// It was only seen, and the child made no sound.
    pub silent: bool,
    /// How many episodes the detector found.
    pub episodes: u32,
    /// The time that they held protest.
    pub protest: Duration,
    /// The kinds of protest that they had.
    pub kinds: Vec<ProtestKind>,
    /// The level of its loudest moment.
    pub peak_level_dbfs: Option<f32>,
    /// How loud the minute before was.
    pub level_before: Option<LevelBefore>,
    /// The sounds of the two minutes before, if enough of them was heard.
    pub sounds_before: Option<Vec<Ambient>>,
    /// What caregivers have written.
    pub record: IncidentRecord,
}

impl From<journal::Incident> for Incident {
    fn from(core: journal::Incident) -> Self {
        Self {
            id: core.id,
            start: core.start,
            duration: core.duration,
            corrected: core.corrected,
            ending: core.state,
            verdict: core.verdict,
            silent: core.silent,
            episodes: core.episodes,
            protest: core.protest,
            kinds: core.kinds,
            peak_level_dbfs: core.peak_level_dbfs,
            level_before: core.level_before,
            sounds_before: core.sounds_before.map(|sounds| sounds.iter().collect()),
            record: core.record,
        }
    }
}

fn parse_ids(ids: &[String]) -> Result<Vec<Uid>> {
    ids.iter().map(|id| Ok(id.parse()?)).collect()
}

#[uniffi::export]
impl Journal {
    /// The last `limit` incidents of these days, newest first.
    pub fn incidents(&self, days: DayRange, limit: u32) -> Result<Vec<Incident>> {
        self.with(|journal| {
            Ok(journal.latest_incidents(days.period()?, limit)?.into_iter().rev().map(Into::into).collect())
        })
    }

    /// One incident.
    pub fn incident(&self, id: String) -> Result<Incident> {
        self.with(|journal| Ok(journal.incident(id.parse()?)?.into()))
    }

    /// An incident's episodes, oldest first.
    pub fn episodes_of(&self, incident: String) -> Result<Vec<JournalEntry>> {
        self.with(|journal| Ok(journal.episodes_of(incident.parse()?)?.into_iter().map(Into::into).collect()))
    }

    /// Says what these incidents were or, with no verdict, takes that back.
    pub fn review(&self, incidents: Vec<String>, verdict: Option<Verdict>) -> Result<()> {
        self.with(|journal| Ok(journal.review(&parse_ids(&incidents)?, verdict)?))
    }

    /// Gives a verdict to every incident of these days that has none, and returns their ids.
    pub fn review_rest(&self, days: DayRange, verdict: Verdict) -> Result<Vec<Uid>> {
        self.with(|journal| Ok(journal.review_rest(days.period()?, verdict)?))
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

    /// Makes one incident of these and of any between them, and returns its id.
    pub fn merge_incidents(&self, incidents: Vec<String>) -> Result<Uid> {
        self.with(|journal| Ok(journal.merge_incidents(&parse_ids(&incidents)?)?))
    }

    /// Makes a new incident of the episodes that began at `at` or later, and returns its id.
    pub fn split_incident(&self, id: String, at: SystemTime) -> Result<Uid> {
        self.with(|journal| Ok(journal.split_incident(id.parse()?, at.try_into()?)?))
    }

    /// Sets when an incident really began, how long it lasted, or both. With neither, it goes by its episodes again.
    pub fn correct_incident(&self, id: String, start: Option<SystemTime>, duration: Option<Duration>) -> Result<()> {
        self.with(|journal| {
            Ok(journal.correct_incident(id.parse()?, start.map(TryInto::try_into).transpose()?, duration)?)
        })
    }

    /// Replaces all that is written about an incident.
    pub fn set_record(&self, id: String, record: IncidentRecord) -> Result<()> {
        self.with(|journal| Ok(journal.set_record(id.parse()?, &record)?))
    }

    /// Tags to offer again, beginning with the one used last.
    pub fn recent_tags(&self, kind: TagKind, limit: u32) -> Result<Vec<String>> {
        self.with(|journal| Ok(journal.recent_tags(kind, limit)?))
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
    pub fn phases(&self) -> Result<Vec<JournalPhase>> {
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
}
