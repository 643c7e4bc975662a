//! The journal as CSV for a spreadsheet, or as JSON for a program. Embeddings are never exported.

mod formats;
mod rows;

use std::collections::HashMap;
use std::io::{self, Write};

pub use self::formats::inert;
use self::formats::{Csv, Format, Json};
use self::rows::{AlertRow, DayNoteRow, DecisionRow, EntryRow, EpisodeRow, IncidentRow, PhaseRow, Row, SpanRow};
use super::said::Said;
use super::{Journal, JournalError, Period, Phase, Selection};
use crate::Uid;

/// Rises when a field of the JSON export changes its meaning or goes away.
const JSON_VERSION: u32 = 1;

/// Which records a CSV file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(ffi, derive(uniffi::Enum), uniffi(name = "ExportTable"))]
pub enum Table {
    /// Episodes, with verdicts, notes and tags.
    Episodes,
    /// Alerts, held back or not.
    Alerts,
    /// Time listened, and gaps.
    Spans,
    /// Incidents, with their records.
    Incidents,
    /// Notes on whole days.
    DayNotes,
    /// Named phases.
    Phases,
    /// A trial's decision points, in the long form that R's MRTAnalysis reads.
    Decisions,
    /// Each thing that a caregiver said, with its span of time.
    Entries,
}

impl Table {
    /// All of them.
    pub const ALL: [Self; 8] = [
        Self::Episodes,
        Self::Alerts,
        Self::Spans,
        Self::Incidents,
        Self::DayNotes,
        Self::Phases,
        Self::Decisions,
        Self::Entries,
    ];

    /// Its key in the JSON export.
    pub fn name(self) -> &'static str {
        ["episodes", "alerts", "spans", "incidents", "day_notes", "phases", "decisions", "entries"][self as usize]
    }

    /// The names of its columns.
    pub fn columns(self) -> impl Iterator<Item = &'static str> {
        let headers = [
            EpisodeRow::HEADER,
            AlertRow::HEADER,
            SpanRow::HEADER,
            IncidentRow::HEADER,
            DayNoteRow::HEADER,
            PhaseRow::HEADER,
            DecisionRow::HEADER,
            EntryRow::HEADER,
        ];
        headers[self as usize].split(',')
    }
}

impl Journal {
    /// One table as CSV, with a byte order mark, without which spreadsheets misread all but ASCII.
    ///
    /// Text that a spreadsheet would run as a formula gets an apostrophe in front. Tags are joined by `"; "`.
    pub fn export_csv(&self, table: Table, days: impl Into<Selection>) -> Result<String, JournalError> {
        as_text(|out| self.write_csv(table, days, out))
    }

    /// Every table as one JSON object, with all text exactly as it was written.
    pub fn export_json(&self, days: impl Into<Selection>) -> Result<String, JournalError> {
        as_text(|out| self.write_json(days, out))
    }

    /// As [`Journal::export_csv`], row by row. An error of the journal's is the source of the one that is returned.
    pub fn write_csv(&self, table: Table, days: impl Into<Selection>, out: &mut dyn Write) -> io::Result<()> {
        let days = days.into();
        days.period.local_ms().map_err(io::Error::other)?;
        // Decisions are for R, which would take the mark for part of the first column's name.
        let mark = if table == Table::Decisions { "" } else { "\u{feff}" };
        write!(out, "{mark}{}\r\n", table.columns().collect::<Vec<_>>().join(","))?;
        self.write_rows(table, days, Csv::new(out))
    }

    /// As [`Journal::export_json`], row by row. An error of the journal's is the source of the one that is returned.
    pub fn write_json(&self, days: impl Into<Selection>, out: &mut dyn Write) -> io::Result<()> {
        let days = days.into();
        days.period.local_ms().map_err(io::Error::other)?;
        let mut write = || {
            write!(out, "{{\n  \"version\": {JSON_VERSION}")?;
            for table in Table::ALL {
                write!(out, ",\n  \"{}\": [", table.name())?;
                self.write_rows(table, days, Json::new(out))?;
                write!(out, "\n  ]")?;
            }
            writeln!(out, "\n}}")
        };
        self.snapshot(|| Ok(write())).map_err(io::Error::other)?
    }

    /// Episodes and alerts are many, and are never all in memory.
    fn write_rows<F: Format>(&self, table: Table, days: Selection, mut format: F) -> io::Result<()> {
        let (text, tags, period) = (F::text, F::tags, days.period);
        let names = self.homes().map_err(io::Error::other)?.into_iter().map(|home| (home.id, home.label()));
        let names: HashMap<Uid, String> = names.collect();
        let home = |id: Uid| text(names.get(&id).cloned().unwrap_or_default());
        let read = match table {
            Table::Episodes => {
                self.for_each_episode(days, |entry| format.row(EpisodeRow::new(home(entry.home), entry, text, tags)))
            }
            Table::Alerts => self.for_each_alert(days, |alert| format.row(AlertRow::new(alert, text))),
            Table::Spans => each(self.spans_by_home(days), |(id, span)| format.row(SpanRow::new(home(id), span))),
            Table::Incidents => {
                each(self.incidents(days), |one| format.row(IncidentRow::new(home(one.home), one, text, tags)))
            }
            Table::DayNotes => each(self.day_notes(period), |note| format.row(DayNoteRow::new(note, text))),
            Table::Phases => each(self.phases_of(period), |phase| format.row(PhaseRow::new(phase, text))),
            Table::Decisions => each(self.decisions(days), |decision| format.row(DecisionRow::new(decision, text))),
            Table::Entries => {
                each(self.said(days), |said| format.row(EntryRow::new(home(said.place.track.home), said, text)))
            }
        };
        read.map_err(io::Error::other).and_then(|()| format.finish())
    }

    /// All whose span reaches into these days.
    fn said(&self, days: Selection) -> Result<Vec<Said>, JournalError> {
        let filter = "start_ms + offset_s * 1000 < ?2 AND max(end_ms - 1, start_ms) + offset_s * 1000 >= ?1";
        let mut said = Said::all(&self.db, &format!("{filter} AND {}", days.home_filter()), days.period.local_ms()?)?;
        said.sort_by_key(|it| it.place.span.start);
        Ok(said)
    }

    fn phases_of(&self, period: Period) -> Result<impl Iterator<Item = Phase>, JournalError> {
        let begins_in_time = move |phase: &Phase| period.to.is_none_or(|to| phase.first_day <= to);
        let lasts_long_enough =
            move |phase: &Phase| period.from.zip(phase.last_day).is_none_or(|(from, last)| from <= last);
        Ok(self.phases()?.into_iter().filter(begins_in_time).filter(lasts_long_enough))
    }
}

fn each<T>(rows: Result<impl IntoIterator<Item = T>, JournalError>, take: impl FnMut(T)) -> Result<(), JournalError> {
    rows.map(|rows| rows.into_iter().for_each(take))
}

fn as_text(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<String, JournalError> {
    let mut bytes = Vec::new();
    let text = write(&mut bytes).and_then(|()| String::from_utf8(bytes).map_err(io::Error::other));
    text.map_err(|error| error.downcast().unwrap_or_else(|error| JournalError::Storage(error.to_string())))
}
