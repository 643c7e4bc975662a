//! What caregivers write about whole days: notes, and named phases.

use jiff::civil::Date;
use rusqlite::Connection;

use super::incidents::tidy;
use super::said::{Kind, Place, Said, Track, withdraw};
use super::time::{DAY_MS, day_at, midnight};
use super::{Home, Journal, JournalError, Period};

const LONGEST_NAME: usize = 60;

/// What was special about a day, such as a short night, an illness or a new school.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct DayNote {
    /// The local day.
    pub day: Date,
    /// Free text, kept exactly.
    pub text: String,
}

/// A named run of days, which the report sets beside the run before it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(ffi, derive(uniffi::Record), uniffi(name = "JournalPhase"))]
pub struct Phase {
    /// Its name.
    pub name: String,
    /// Its first day.
    pub first_day: Date,
    /// Its last day, unless it goes on.
    pub last_day: Option<Date>,
}

impl Journal {
    /// The notes on the days of `period`, oldest first.
    pub fn day_notes(&self, period: Period) -> Result<Vec<DayNote>, JournalError> {
        let day = |notes: &[Said]| DayNote {
            day: day_at(notes[0].place.span.start),
            text: notes.iter().map(|note| &*note.value).collect::<Vec<_>>().join("\n"),
        };
        Ok(of_days(&self.db, Kind::DayNote, period.local_ms()?)?.chunk_by(is_same_day).map(day).collect())
    }

    /// Replaces a day's note. An empty text removes it.
    pub fn set_day_note(&mut self, day: Date, text: &str) -> Result<(), JournalError> {
        let tx = self.begin()?;
        replace(&tx, Kind::DayNote, day, Some(text).filter(|text| !text.trim().is_empty()))?;
        self.commit(tx)
    }

    /// Adds to a day's note, on a new line.
    pub fn add_day_note(&mut self, day: Date, text: &str) -> Result<(), JournalError> {
        if text.trim().is_empty() {
            return Err(JournalError::Invalid("the note is empty".into()));
        }
        let tx = self.begin()?;
        Said::new(Kind::DayNote, text, place_of_day(day), None).add(&tx)?;
        self.commit(tx)
    }

    /// Every phase, oldest first. Of two that begin on one day, as after a merge, the one named last counts.
    pub fn phases(&self) -> Result<Vec<Phase>, JournalError> {
        let said = of_days(&self.db, Kind::Phase, Period::ALL.local_ms()?)?;
        let starts =
            said.chunk_by(is_same_day).map(|day| day.iter().rfind(|it| !it.value.is_empty()).unwrap_or(&day[0]));
        let starts: Vec<(Date, &String)> = starts.map(|it| (day_at(it.place.span.start), &it.value)).collect();
        let ends = starts.iter().skip(1).map(|(next, _)| next.yesterday().ok()).chain([None]);
        let phases = starts.iter().zip(ends).filter(|((_, name), _)| !name.is_empty());
        Ok(phases.map(|(&(first_day, name), last_day)| Phase { name: name.clone(), first_day, last_day }).collect())
    }

    /// Begins a phase, which lasts until the next begins. One that began on the same day is renamed.
    pub fn begin_phase(&mut self, first_day: Date, name: &str) -> Result<(), JournalError> {
        let name = tidy(name);
        if !(1..=LONGEST_NAME).contains(&name.chars().count()) {
            return Err(JournalError::Invalid(format!("a phase's name must have 1 to {LONGEST_NAME} characters")));
        }
        let tx = self.begin()?;
        replace(&tx, Kind::Phase, first_day, Some(&name))?;
        self.commit(tx)
    }

    /// Makes `last_day` the last day of the phase that it lies in.
    pub fn end_phase(&mut self, last_day: Date) -> Result<(), JournalError> {
        let (tx, _) = (self.begin()?, self.phase_on(last_day)?);
        let next = last_day.tomorrow().map_err(|error| JournalError::Invalid(error.to_string()))?;
        begin_unless_begun(&tx, next, "")?;
        self.commit(tx)
    }

    /// Removes the phase that `day` lies in. Its days go to the phase before it, if that has not ended.
    pub fn remove_phase(&mut self, day: Date) -> Result<(), JournalError> {
        let (tx, phase) = (self.begin()?, self.phase_on(day)?);
        replace(&tx, Kind::Phase, phase.first_day, None)?;
        let next = phase.last_day.map(|last| midnight(last) + DAY_MS);
        withdraw(&tx, "said", "kind = 'phase' AND start_ms = ?1 AND value = ''", [next])?;
        self.commit(tx)
    }

    fn phase_on(&self, day: Date) -> Result<Phase, JournalError> {
        let holds = |phase: &Phase| phase.first_day <= day && phase.last_day.is_none_or(|last| day <= last);
        self.phases()?.into_iter().find(holds).ok_or_else(|| JournalError::Invalid(format!("{day} is in no phase")))
    }
}

/// Before `period` is erased: a phase that begins in it and outlasts it begins after it.
pub(super) fn keep_outlasting_phase(db: &Connection, period: Period) -> Result<(), JournalError> {
    let next = period.to.and_then(|last| last.tomorrow().ok());
    let last = of_days(db, Kind::Phase, period.local_ms()?)?.pop();
    Ok(next.zip(last).map_or(Ok(()), |(next, phase)| begin_unless_begun(db, next, &phase.value))?)
}

pub(super) fn place_of_day(day: Date) -> Place {
    Place { track: Track::days(Home::HERE), span: midnight(day)..midnight(day) + DAY_MS, offset_s: 0 }
}

/// By day, and then in the order of their writing.
fn of_days(db: &Connection, kind: Kind, (from, to): (i64, i64)) -> rusqlite::Result<Vec<Said>> {
    let mut said = Said::all(db, "kind = ? AND start_ms >= ? AND start_ms < ?", (kind, from, to))?;
    said.sort_by_key(|it| it.place.span.start);
    Ok(said)
}

fn is_same_day(a: &Said, b: &Said) -> bool {
    a.place.span == b.place.span
}

fn replace(db: &Connection, kind: Kind, day: Date, text: Option<&str>) -> rusqlite::Result<()> {
    withdraw(db, "said", "kind = ?1 AND start_ms = ?2", (kind, midnight(day)))?;
    text.map_or(Ok(()), |text| Said::new(kind, text, place_of_day(day), None).add(db))
}

fn begin_unless_begun(db: &Connection, day: Date, name: &str) -> rusqlite::Result<()> {
    let is_free = of_days(db, Kind::Phase, (midnight(day), midnight(day) + 1))?.is_empty();
    if is_free { replace(db, Kind::Phase, day, Some(name)) } else { Ok(()) }
}
