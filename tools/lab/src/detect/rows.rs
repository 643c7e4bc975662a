//! What a search finds, as the rows that the command, the archives and Python give.

use std::path::Path;
use std::time::Duration;

use heedful::episode::INCIDENT_GAP;
use heedful::journal::inert;
use heedful::{Episode, Model, ProtestKind};
use serde::{Deserialize, Serialize};

use super::{DetectError, Summary};
use crate::provenance::Stamp;
use crate::sheet::path_text;

/// A row of a CSV table.
pub trait Row: Serialize + Sized {
    /// The names of its own columns.
    const HEADER: &str;

    /// With its text made safe for a spreadsheet.
    fn inert(self) -> Self;

    /// Its recording, and the seconds into it at which it starts.
    fn place(&self) -> (&str, f64);

    /// The table's first line, which a table without rows needs too.
    fn header() -> String {
        format!("{},{}", Self::HEADER, Stamp::COLUMNS.join(","))
    }

    /// With the columns that end every table.
    fn stamped(self, stamp: &Stamp) -> Stamped<'_, Self> {
        let (file, seconds) = self.place();
        Stamped { clock_time: stamp.clock_time(file, seconds), provenance: stamp.provenance(), row: self }
    }

    /// As one line.
    fn to_csv(self, stamp: &Stamp) -> Vec<u8> {
        let Stamped { row, clock_time, provenance } = self.stamped(stamp);
        let mut line = csv::WriterBuilder::new().has_headers(false).buffer_capacity(256).from_writer(Vec::new());
        line.serialize((row.inert(), clock_time, provenance)).expect("a row is flat, and memory takes any write");
        line.into_inner().expect("memory takes any write")
    }
}

/// A row with its [`Stamp`], for JSON.
#[derive(Serialize)]
pub struct Stamped<'a, R> {
    #[serde(flatten)]
    row: R,
    clock_time: Option<String>,
    provenance: &'a str,
}

fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1000.0
}

/// One episode. Times are seconds from the start of the recording; see [`Episode`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct EpisodeRow {
    pub file: String,
    pub start: f64,
    pub end: f64,
    pub announced: f64,
    pub confidence: f32,
    pub peak_level_dbfs: f32,
    pub kind: Option<ProtestKind>,
    pub probability: f32,
    pub believed: bool,
}

impl EpisodeRow {
    /// For an episode of the recording at `path`.
    pub fn new(path: &Path, episode: &Episode) -> Self {
        Self {
            file: path_text(path),
            start: seconds(episode.start),
            end: seconds(episode.end),
            announced: seconds(episode.announced),
            confidence: (episode.confidence * 1000.0).round() / 1000.0,
            peak_level_dbfs: (episode.peak_level_dbfs * 10.0).round() / 10.0,
            kind: episode.kind,
            probability: (episode.probability * 1000.0).round() / 1000.0,
            believed: episode.believed,
        }
    }
}

impl Row for EpisodeRow {
    const HEADER: &str = "file,start,end,announced,confidence,peak_level_dbfs,kind,probability,believed";

    fn inert(self) -> Self {
        Self { file: inert(self.file), ..self }
    }

    fn place(&self) -> (&str, f64) {
        (&self.file, self.start)
    }
}

/// Believed episodes that are less than two minutes apart.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct IncidentRow {
    pub start: f64,
    pub end: f64,
    pub episodes: usize,
    /// The sum of its episodes' lengths.
    pub protest_s: f64,
    pub peak_level_dbfs: f32,
}

impl IncidentRow {
    /// Those that a recording's episodes make.
    pub fn all(episodes: &[EpisodeRow]) -> Vec<Self> {
        let of = |run: &[EpisodeRow]| Self {
            start: run[0].start,
            end: run[run.len() - 1].end,
            episodes: run.len(),
            protest_s: protest_seconds(run),
            peak_level_dbfs: run.iter().map(|episode| episode.peak_level_dbfs).fold(f32::MIN, f32::max),
        };
        let believed: Vec<_> = episodes.iter().filter(|episode| episode.believed).cloned().collect();
        believed.chunk_by(|a, b| b.start - a.end < INCIDENT_GAP.as_secs_f64()).map(of).collect()
    }
}

fn protest_seconds(episodes: &[EpisodeRow]) -> f64 {
    let believed = episodes.iter().filter(|episode| episode.believed);
    believed.fold(0.0, |sum, episode| sum + ((episode.end - episode.start) * 1000.0).round()) / 1000.0
}

/// One recording. Its figures are absent if it could not be searched.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct FileRow {
    pub file: String,
    pub duration_s: Option<f64>,
    /// Without digital silence, as from a muted microphone or a gap.
    pub heard_s: Option<f64>,
    pub episodes: Option<usize>,
    pub incidents: Option<usize>,
    pub protest_s: Option<f64>,
    pub model_hash: String,
    /// What was damaged, or why it could not be searched.
    pub problem: Option<String>,
}

impl FileRow {
    /// For a recording that was searched.
    pub fn new(summary: &Summary, model: &Model) -> Self {
        let silent: Duration = summary.silences.iter().map(|span| span.end.saturating_sub(span.start)).sum();
        let episodes = summary.rows();
        Self {
            file: path_text(&summary.path),
            duration_s: Some(seconds(summary.length)),
            heard_s: Some(seconds(summary.length.saturating_sub(silent))),
            episodes: Some(episodes.len()),
            incidents: Some(IncidentRow::all(&episodes).len()),
            protest_s: Some(protest_seconds(&episodes)),
            model_hash: model.hash().into(),
            problem: summary.damage.clone(),
        }
    }

    /// For one that could not be.
    pub fn failed(path: &Path, error: &DetectError, model: &Model) -> Self {
        let problem = if let DetectError::Audio(error) = error { error.cause.to_string() } else { error.to_string() };
        let (file, model_hash) = (path_text(path), model.hash().into());
        Self { file, model_hash, problem: Some(problem), ..Self::default() }
    }

    /// Whether it could not be searched.
    pub fn has_failed(&self) -> bool {
        self.duration_s.is_none()
    }
}

impl Row for FileRow {
    const HEADER: &str = "file,duration_s,heard_s,episodes,incidents,protest_s,model_hash,problem";

    fn inert(self) -> Self {
        Self { file: inert(self.file), problem: self.problem.map(inert), ..self }
    }

    fn place(&self) -> (&str, f64) {
        (&self.file, 0.0)
    }
}
