//! The journal as CSV for a spreadsheet, or as JSON for a program. Embeddings are never exported.

use serde::Serialize;

use super::{AlertEntry, Ending, Entry, Hearing, Journal, JournalError, Moment, Period, Span, Verdict};
use crate::Uid;
use crate::alerts::{AlertKind, HeldBack};
use crate::sound::ProtestKind;

/// Rises when a field of the JSON export changes its meaning or goes away.
const JSON_VERSION: u32 = 1;

/// Which records a CSV file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Table {
    /// Episodes, with verdicts, notes and tags.
    Episodes,
    /// Alerts, held back or not.
    Alerts,
    /// Time listened, and gaps.
    Spans,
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
        }
    }

    /// Episodes, alerts and spans as one JSON object, with all text exactly as it was written.
    pub fn export_json(&self, period: Period) -> Result<String, JournalError> {
        #[derive(Serialize)]
        struct Export {
            version: u32,
            episodes: Vec<EpisodeRow<Vec<String>>>,
            alerts: Vec<AlertRow>,
            spans: Vec<SpanRow>,
        }
        use std::convert::identity as exact;
        let export = self.snapshot(|| {
            Ok(Export {
                version: JSON_VERSION,
                episodes: self.episodes(period)?.into_iter().map(|e| EpisodeRow::new(e, exact, exact)).collect(),
                alerts: self.alerts(period)?.into_iter().map(|entry| AlertRow::new(entry, exact)).collect(),
                spans: self.spans(period)?.into_iter().map(SpanRow::new).collect(),
            })
        })?;
        Ok(serde_json::to_string_pretty(&export).map_err(unwritable)? + "\n")
    }
}

/// A record of the export.
trait Row: Serialize {
    /// The fields' names, which a table without rows needs too.
    const HEADER: &str;
}

#[derive(Serialize)]
struct EpisodeRow<Tags> {
    id: Uid,
    start: String,
    local_time: String,
    duration_s: Option<f64>,
    state: Ending,
    verdict: Option<Verdict>,
    confidence: Option<f64>,
    peak_level_dbfs: Option<f64>,
    level_before_dbfs: Option<f64>,
    rise_db: Option<f64>,
    before: Tags,
    helped: Tags,
    note: String,
    kind: Option<ProtestKind>,
}

impl Row for EpisodeRow<String> {
    const HEADER: &str = "id,start,local_time,duration_s,state,verdict,confidence,peak_level_dbfs,level_before_dbfs,\
                          rise_db,before,helped,note,kind";
}

impl<Tags> EpisodeRow<Tags> {
    fn new(entry: Entry, text: fn(String) -> String, tags: fn(Vec<String>) -> Tags) -> Self {
        let rounded = |value: Option<f32>, scale: f64| {
            value.filter(|value| value.is_finite()).map(|value| (f64::from(value) * scale).round() / scale)
        };
        Self {
            id: entry.id,
            start: entry.start.to_string(),
            local_time: local_time(entry.start),
            duration_s: entry.known_duration().map(seconds),
            state: entry.state,
            verdict: entry.verdict,
            confidence: rounded(entry.confidence, 1000.0),
            peak_level_dbfs: rounded(entry.peak_level_dbfs, 10.0),
            level_before_dbfs: rounded(entry.level_before.map(|before| before.level_dbfs), 10.0),
            rise_db: rounded(entry.level_before.and_then(|before| before.rise_db), 10.0),
            before: tags(entry.notes.before),
            helped: tags(entry.notes.helped),
            note: text(entry.notes.text),
            kind: entry.kind,
        }
    }
}

#[derive(Serialize)]
struct AlertRow {
    id: Uid,
    time: String,
    local_time: String,
    kind: AlertKind,
    episode: Option<Uid>,
    held_back: Option<HeldBack>,
    acknowledged: Option<String>,
    title: String,
    message: String,
}

impl Row for AlertRow {
    const HEADER: &str = "id,time,local_time,kind,episode,held_back,acknowledged,title,message";
}

impl AlertRow {
    fn new(AlertEntry { alert, acknowledged }: AlertEntry, text: fn(String) -> String) -> Self {
        let at = |time| Moment { time, utc_offset_seconds: alert.utc_offset_seconds };
        Self {
            id: alert.id,
            time: at(alert.time).to_string(),
            local_time: local_time(at(alert.time)),
            kind: alert.kind,
            episode: alert.episode,
            held_back: alert.held_back,
            acknowledged: acknowledged.map(|time| at(time).to_string()),
            title: text(alert.title),
            message: text(alert.message),
        }
    }
}

#[derive(Serialize)]
struct SpanRow {
    start: String,
    local_time: String,
    duration_s: f64,
    hearing: Hearing,
}

impl Row for SpanRow {
    const HEADER: &str = "start,local_time,duration_s,hearing";
}

impl SpanRow {
    fn new(Span { start, duration, hearing, .. }: Span) -> Self {
        Self { start: start.to_string(), local_time: local_time(start), duration_s: seconds(duration), hearing }
    }
}

/// One division, because `as_secs_f64` adds two parts and so prints 1.118 as 1.1179999999999999.
fn seconds(duration: std::time::Duration) -> f64 {
    duration.as_millis() as f64 / 1000.0
}

/// The form that spreadsheets read as a date, which they do not do with an offset.
fn local_time(moment: Moment) -> String {
    moment.local().strftime("%F %T").to_string()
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
