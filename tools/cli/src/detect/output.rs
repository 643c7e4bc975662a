//! The formats in which `heedful detect` prints episodes.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use heedful::journal::inert;
use heedful::{Episode, ProtestKind};
use heedful_lab::clock::clock;
use heedful_lab::detect::Summary;
use serde::Serialize;

use crate::journal::plural;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// A JSON object for each episode
    Jsonl,
    /// A row for each episode
    Csv,
    /// A label track, for File > Import > Labels
    Audacity,
}

const COLUMNS: [&str; 7] = ["file", "start", "end", "announced", "confidence", "peak_level_dbfs", "kind"];

#[derive(Serialize)]
struct Row {
    file: String,
    start: f64,
    end: f64,
    announced: f64,
    confidence: f32,
    peak_level_dbfs: f32,
    kind: Option<ProtestKind>,
}

impl Row {
    fn new(path: &Path, episode: &Episode) -> Self {
        let seconds = |time: Duration| time.as_millis() as f64 / 1000.0;
        Self {
            file: path.to_string_lossy().into_owned(),
            start: seconds(episode.start),
            end: seconds(episode.end),
            announced: seconds(episode.announced),
            confidence: (episode.confidence * 1000.0).round() / 1000.0,
            peak_level_dbfs: (episode.peak_level_dbfs * 10.0).round() / 10.0,
            kind: episode.kind,
        }
    }
}

pub struct Output(Format);

impl Output {
    pub fn begin(format: Format) -> io::Result<Self> {
        if format == Format::Csv {
            writeln!(io::stdout(), "{}", COLUMNS.join(","))?;
        }
        Ok(Self(format))
    }

    pub fn episode(&mut self, path: &Path, episode: &Episode) -> anyhow::Result<()> {
        let (mut out, row) = (io::stdout().lock(), Row::new(path, episode));
        match self.0 {
            Format::Text => writeln!(out, "{}: {}", row.file, describe(episode))?,
            Format::Jsonl => writeln!(out, "{}", serde_json::to_string(&row)?)?,
            Format::Audacity => writeln!(out, "{:.3}\t{:.3}\tprotest {:.2}", row.start, row.end, row.confidence)?,
            Format::Csv => {
                let mut line = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
                line.serialize(Row { file: inert(row.file), ..row })?;
                out.write_all(&line.into_inner()?)?;
            }
        }
        Ok(())
    }

    pub fn done(&mut self, summary: &Summary) -> anyhow::Result<()> {
        if self.0 == Format::Text {
            let episodes = plural(summary.episodes.len(), "episode");
            writeln!(
                io::stdout(),
                "{}: {episodes} in {}",
                summary.path.display(),
                clock(summary.length.as_secs_f64())
            )?;
        }
        Ok(())
    }
}

fn describe(episode: &Episode) -> String {
    format!(
        "{} to {}, confidence {:.2}, peak {:.0} dBFS{}",
        clock(episode.start.as_secs_f64()),
        clock(episode.end.as_secs_f64()),
        episode.confidence,
        episode.peak_level_dbfs,
        kind_suffix(episode)
    )
}

/// The end of a line about an episode, such as ", sob".
pub fn kind_suffix(episode: &Episode) -> String {
    episode.kind.map(|kind| format!(", {kind}")).unwrap_or_default()
}
