//! The formats in which `heedful detect` prints episodes.

use std::io::{self, Write};
use std::path::Path;

use heedful::{Episode, Model};
use heedful_lab::clock::clock;
use heedful_lab::detect::{EpisodeRow, FileRow, Labels, Row, Summary};
use heedful_lab::provenance::Stamp;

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
    /// A row for each recording, also if it has no episodes or cannot be read
    Summary,
    /// A label track, for File > Import > Labels
    Audacity,
    /// For Praat
    Textgrid,
    /// An .eaf file
    #[value(alias = "eaf")]
    Elan,
    /// A line for each episode, as diarizers write them
    Rttm,
}

impl Format {
    pub fn labels(self) -> Option<Labels> {
        match self {
            Self::Text | Self::Jsonl | Self::Csv | Self::Summary => None,
            Self::Audacity => Some(Labels::Audacity),
            Self::Textgrid => Some(Labels::TextGrid),
            Self::Elan => Some(Labels::Elan),
            Self::Rttm => Some(Labels::Rttm),
        }
    }

    /// Whether one file of it can speak of several recordings.
    pub fn holds_several(self) -> bool {
        self.labels().is_none_or(|labels| labels == Labels::Rttm)
    }
}

pub struct Output(Format, Stamp);

impl Output {
    pub fn begin(format: Format, stamp: Stamp) -> io::Result<Self> {
        match format {
            Format::Csv => writeln!(io::stdout(), "{}", EpisodeRow::header())?,
            Format::Summary => writeln!(io::stdout(), "{}", FileRow::header())?,
            _ => {}
        }
        Ok(Self(format, stamp))
    }

    pub fn episode(&self, path: &Path, episode: &Episode) -> anyhow::Result<()> {
        let (mut out, row) = (io::stdout().lock(), EpisodeRow::new(path, episode));
        match self.0 {
            Format::Text => writeln!(out, "{}: {}", row.file, describe(episode))?,
            Format::Jsonl => writeln!(out, "{}", serde_json::to_string(&row.stamped(&self.1))?)?,
            Format::Csv => out.write_all(&row.to_csv(&self.1))?,
            _ => {}
        }
        Ok(())
    }

    pub fn done(&self, summary: &Summary, model: &Model) -> io::Result<()> {
        let (mut out, seconds) = (io::stdout().lock(), summary.length.as_secs_f64());
        match (self.0, self.0.labels()) {
            (Format::Text, _) => {
                let episodes = plural(summary.episodes.len(), "episode");
                writeln!(out, "{}: {episodes} in {}", summary.path.display(), clock(seconds))
            }
            (Format::Summary, _) => out.write_all(&FileRow::new(summary, model).to_csv(&self.1)),
            (_, Some(labels)) => write!(out, "{}", labels.of(&summary.path, seconds, &summary.rows())),
            _ => Ok(()),
        }
    }

    pub fn failed(&self, row: FileRow) -> io::Result<()> {
        if self.0 == Format::Summary { io::stdout().write_all(&row.to_csv(&self.1)) } else { Ok(()) }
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
