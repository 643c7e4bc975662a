//! What caregivers write about whole days: notes, and named phases.

use jiff::civil::Date;
use rusqlite::{Connection, params};

use super::columns::{Stored, run};
use super::{Journal, JournalError, Period};

const LONGEST_NAME: usize = 60;

/// What was special about a day, such as a short night, an illness or a new school.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DayNote {
    /// The local day.
    pub day: Date,
    /// Free text, kept exactly.
    pub text: String,
}

/// A named run of days, which the report sets beside the run before it.
#[derive(Debug, Clone, PartialEq, Eq)]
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
        self.rows("SELECT day, note FROM day_notes WHERE day BETWEEN ? AND ? ORDER BY day", days(period), |row| {
            Ok(DayNote { day: row.get::<_, Stored<Date>>(0)?.0, text: row.get(1)? })
        })
    }

    /// Replaces a day's note. An empty text removes it.
    pub fn set_day_note(&mut self, day: Date, text: &str) -> Result<(), JournalError> {
        match text.trim().is_empty() {
            true => run(&self.db, "DELETE FROM day_notes WHERE day = ?", [day.to_string()]),
            false => run(&self.db, "INSERT OR REPLACE INTO day_notes VALUES (?, ?)", params![day.to_string(), text]),
        }?;
        Ok(())
    }

    /// Adds to a day's note, on a new line.
    pub fn add_day_note(&mut self, day: Date, text: &str) -> Result<(), JournalError> {
        if text.trim().is_empty() {
            return Err(JournalError::Invalid("the note is empty".into()));
        }
        let sql = "INSERT INTO day_notes VALUES (?1, ?2) ON CONFLICT DO UPDATE SET note = note || char(10) || ?2";
        Ok(run(&self.db, sql, params![day.to_string(), text])?)
    }

    /// Every phase, oldest first.
    pub fn phases(&self) -> Result<Vec<Phase>, JournalError> {
        let sql = "SELECT day, name FROM phases ORDER BY day";
        let starts =
            self.rows(sql, [], |row| Ok((row.get::<_, Stored<Date>>(0)?.0, row.get::<_, Option<String>>(1)?)))?;
        let ends = starts.iter().skip(1).map(|(next, _)| next.yesterday().ok()).chain([None]);
        let phase = |((first_day, name), last_day): (&(Date, Option<String>), _)| {
            Some(Phase { name: name.clone()?, first_day: *first_day, last_day })
        };
        Ok(starts.iter().zip(ends).filter_map(phase).collect())
    }

    /// Begins a phase, which lasts until the next begins. One that began on the same day is renamed.
    pub fn begin_phase(&mut self, first_day: Date, name: &str) -> Result<(), JournalError> {
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        if !(1..=LONGEST_NAME).contains(&name.chars().count()) {
            return Err(JournalError::Invalid(format!("a phase's name must have 1 to {LONGEST_NAME} characters")));
        }
        Ok(run(&self.db, "INSERT OR REPLACE INTO phases VALUES (?, ?)", params![first_day.to_string(), name])?)
    }

    /// Makes `last_day` the last day of the phase that it lies in.
    pub fn end_phase(&mut self, last_day: Date) -> Result<(), JournalError> {
        let (tx, _) = (self.begin()?, self.phase_on(last_day)?);
        let next = last_day.tomorrow().map_err(|error| JournalError::Invalid(error.to_string()))?;
        run(&tx, "INSERT INTO phases VALUES (?, NULL) ON CONFLICT DO NOTHING", [next.to_string()])?;
        Self::commit(tx)
    }

    /// Removes the phase that `day` lies in. Its days go to the phase before it, if that has not ended.
    pub fn remove_phase(&mut self, day: Date) -> Result<(), JournalError> {
        let (tx, phase) = (self.begin()?, self.phase_on(day)?);
        let next = phase.last_day.and_then(|last| last.tomorrow().ok()).map(|next| next.to_string());
        let sql = "DELETE FROM phases WHERE day = ? OR day = ? AND name IS NULL";
        run(&tx, sql, params![phase.first_day.to_string(), next])?;
        Self::commit(tx)
    }

    fn phase_on(&self, day: Date) -> Result<Phase, JournalError> {
        let holds = |phase: &Phase| phase.first_day <= day && phase.last_day.is_none_or(|last| day <= last);
        self.phases()?.into_iter().find(holds).ok_or_else(|| JournalError::Invalid(format!("{day} is in no phase")))
    }
}

/// Erases the notes on these days, and the phases that begin on them. One that outlasts them begins after them.
pub(super) fn erase(db: &Connection, period: Period) -> rusqlite::Result<()> {
    let [first, last] = days(period);
    if let Some(next) = period.to.and_then(|last| last.tomorrow().ok()) {
        let sql = "INSERT INTO phases SELECT ?3, name FROM phases WHERE day BETWEEN ?1 AND ?2 ORDER BY day DESC LIMIT 1
                   ON CONFLICT DO NOTHING";
        run(db, sql, [&first, &last, &next.to_string()])?;
    }
    run(db, "DELETE FROM phases WHERE day BETWEEN ? AND ?", [&first, &last])?;
    run(db, "DELETE FROM day_notes WHERE day BETWEEN ? AND ?", [&first, &last])
}

/// The ends of `period`, as text that sorts as days do.
fn days(period: Period) -> [String; 2] {
    [period.from.map_or(String::new(), |day| day.to_string()), period.to.map_or("~".into(), |day| day.to_string())]
}
