//! The journal as CSV for a spreadsheet, or as JSON for a program. Embeddings are never exported.

mod rows;

use serde::Serialize;

use self::rows::{AlertRow, DayNoteRow, DecisionRow, EpisodeRow, IncidentRow, PhaseRow, Row, SpanRow};
use super::{Journal, JournalError, Period, Phase};

/// Rises when a field of the JSON export changes its meaning or goes away.
const JSON_VERSION: u32 = 1;

/// Which records a CSV file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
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
}

impl Table {
    /// All of them.
    pub const ALL: [Self; 7] =
        [Self::Episodes, Self::Alerts, Self::Spans, Self::Incidents, Self::DayNotes, Self::Phases, Self::Decisions];

    /// Its key in the JSON export.
    pub fn name(self) -> &'static str {
        ["episodes", "alerts", "spans", "incidents", "day_notes", "phases", "decisions"][self as usize]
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
        ];
        headers[self as usize].split(',')
    }
}

impl Journal {
    /// One table as CSV, with a byte order mark, without which spreadsheets misread all but ASCII.
    ///
    /// Text that a spreadsheet would run as a formula gets an apostrophe in front. Tags are joined by `"; "`.
    pub fn export_csv(&self, table: Table, period: Period) -> Result<String, JournalError> {
        let tags = |tags: Vec<String>| inert(tags.join("; "));
        match table {
            Table::Episodes => {
                to_csv(self.episodes(period)?.into_iter().map(|entry| EpisodeRow::new(entry, inert, tags)))
            }
            Table::Alerts => to_csv(self.alerts(period)?.into_iter().map(|entry| AlertRow::new(entry, inert))),
            Table::Spans => to_csv(self.spans(period)?.into_iter().map(SpanRow::new)),
            Table::Incidents => to_csv(self.incidents(period)?.into_iter().map(|i| IncidentRow::new(i, inert, tags))),
            Table::DayNotes => to_csv(self.day_notes(period)?.into_iter().map(|note| DayNoteRow::new(note, inert))),
            Table::Phases => to_csv(self.phases_of(period)?.map(|phase| PhaseRow::new(phase, inert))),
            Table::Decisions => {
                let csv =
                    to_csv(self.decisions(period)?.into_iter().map(|decision| DecisionRow::new(decision, inert)))?;
                // It is for R, which would take the mark for part of the first column's name.
                Ok(csv.trim_start_matches('\u{feff}').to_owned())
            }
        }
    }

    /// Every table as one JSON object, with all text exactly as it was written.
    pub fn export_json(&self, period: Period) -> Result<String, JournalError> {
        #[derive(Serialize)]
        struct Export {
            version: u32,
            incidents: Vec<IncidentRow<Vec<String>>>,
            episodes: Vec<EpisodeRow<Vec<String>>>,
            alerts: Vec<AlertRow>,
            spans: Vec<SpanRow>,
            day_notes: Vec<DayNoteRow>,
            phases: Vec<PhaseRow>,
            decisions: Vec<DecisionRow>,
        }
        use std::convert::identity as exact;
        let export = self.snapshot(|| {
            Ok(Export {
                version: JSON_VERSION,
                incidents: self.incidents(period)?.into_iter().map(|i| IncidentRow::new(i, exact, exact)).collect(),
                episodes: self.episodes(period)?.into_iter().map(|e| EpisodeRow::new(e, exact, exact)).collect(),
                alerts: self.alerts(period)?.into_iter().map(|entry| AlertRow::new(entry, exact)).collect(),
                spans: self.spans(period)?.into_iter().map(SpanRow::new).collect(),
                day_notes: self.day_notes(period)?.into_iter().map(|note| DayNoteRow::new(note, exact)).collect(),
                phases: self.phases_of(period)?.map(|phase| PhaseRow::new(phase, exact)).collect(),
                decisions: self.decisions(period)?.into_iter().map(|d| DecisionRow::new(d, exact)).collect(),
            })
        })?;
        Ok(serde_json::to_string_pretty(&export).map_err(unwritable)? + "\n")
    }

    fn phases_of(&self, period: Period) -> Result<impl Iterator<Item = Phase>, JournalError> {
        let begins_in_time = move |phase: &Phase| period.to.is_none_or(|to| phase.first_day <= to);
        let lasts_long_enough =
            move |phase: &Phase| period.from.zip(phase.last_day).is_none_or(|(from, last)| from <= last);
        Ok(self.phases()?.into_iter().filter(begins_in_time).filter(lasts_long_enough))
    }
}

/// Text for a CSV cell, with an apostrophe in front if a spreadsheet would otherwise run it as a formula.
pub fn inert(text: String) -> String {
    let risky = text.starts_with(['\t', '\r', '\n']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if risky { format!("'{text}") } else { text }
}

fn to_csv<R: Row>(rows: impl Iterator<Item = R>) -> Result<String, JournalError> {
    let mut writer = csv::WriterBuilder::new()
        .has_headers(false)
        .terminator(csv::Terminator::CRLF)
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(format!("\u{feff}{}\r\n", R::HEADER).into_bytes());
    for row in rows {
        writer.serialize(row).map_err(unwritable)?;
    }
    String::from_utf8(writer.into_inner().map_err(unwritable)?).map_err(unwritable)
}

fn unwritable(error: impl std::fmt::Display) -> JournalError {
    JournalError::Storage(error.to_string())
}
