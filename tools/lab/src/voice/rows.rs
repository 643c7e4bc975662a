//! Measures as a table: a row for each vocalization, or for each frame.

use std::io::{self, Write};
use std::path::Path;

use heedful::journal::inert;
use heedful::voice::{FRAME_SECONDS, Frame, Measure, Statistic, Vocalization};
use serde::{Serialize, Serializer};

use super::Typed;
use crate::provenance::Stamp;
use crate::sheet::path_text;

/// A number to six significant digits, without an exponent; empty if it is missing.
pub fn significant(value: Option<f64>) -> String {
    // Three decimals could be read as thousands.
    let decimals = |value: f64| match (5.0 - value.abs().log10().floor()).clamp(0.0, 9.0) as usize {
        _ if value == 0.0 => 0,
        3 => 4,
        decimals => decimals,
    };
    value.map(|value| format!("{value:.*}", decimals(value))).unwrap_or_default()
}

/// One value of a row.
#[derive(Debug, Clone, PartialEq)]
#[allow(missing_docs)]
pub enum Cell {
    Text(String),
    Count(Option<usize>),
    /// With so many decimals.
    Seconds(f64, usize),
    Measured(Option<f64>),
    Empty,
}

/// What a column holds, by Arrow's names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum CellType {
    String,
    Int64,
    Double,
}

impl Serialize for Cell {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => text.serialize(serializer),
            Self::Count(count) => count.serialize(serializer),
            Self::Seconds(seconds, _) => ((seconds * 1e4).round() / 1e4).serialize(serializer),
            Self::Measured(value) => value.serialize(serializer),
            Self::Empty => serializer.serialize_none(),
        }
    }
}

/// Where rows go, the header first.
pub trait Sink {
    /// Takes the columns.
    fn header(&mut self, columns: Vec<(String, CellType)>) -> io::Result<()> {
        self.row(columns.into_iter().map(|(name, _)| Cell::Text(name)))
    }
    /// Takes one row.
    fn row(&mut self, cells: impl Iterator<Item = Cell>) -> io::Result<()>;
    /// A recording is at its end.
    fn end(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A table in memory.
#[derive(Debug, Default, Serialize)]
#[allow(missing_docs)]
pub struct Collected {
    pub columns: Vec<(String, CellType)>,
    pub rows: Vec<Vec<Cell>>,
}

impl Sink for Collected {
    fn header(&mut self, columns: Vec<(String, CellType)>) -> io::Result<()> {
        self.columns = columns;
        Ok(())
    }

    fn row(&mut self, cells: impl Iterator<Item = Cell>) -> io::Result<()> {
        self.rows.push(cells.collect());
        Ok(())
    }
}

impl<W: Write> Sink for csv::Writer<W> {
    fn row(&mut self, cells: impl Iterator<Item = Cell>) -> io::Result<()> {
        let text = |cell| match cell {
            Cell::Text(text) => inert(text),
            Cell::Count(count) => count.map(|count| count.to_string()).unwrap_or_default(),
            Cell::Seconds(seconds, decimals) => format!("{seconds:.decimals$}"),
            Cell::Measured(value) => significant(value),
            Cell::Empty => String::new(),
        };
        self.write_record(cells.map(text)).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })
    }

    fn end(&mut self) -> io::Result<()> {
        self.flush()
    }
}

/// Makes one table for any number of recordings.
pub struct Rows<S> {
    sink: S,
    by_frame: bool,
    stamp: Stamp,
    /// The present recording's frames and vocalizations so far.
    frames: usize,
    vocalizations: usize,
}

impl<S: Sink> Rows<S> {
    /// Gives the header.
    pub fn new(mut sink: S, by_frame: bool, stamp: Stamp) -> io::Result<Self> {
        let (first, suffixes): (&[&str], &[&str]) = match by_frame {
            true => (&["file", "time", "vocalization", "type"], &[""]),
            false => (
                &["file", "vocalization", "start", "end", "duration", "type", "voiced_ratio"],
                &Statistic::ALL.map(Statistic::suffix),
            ),
        };
        let measures = Measure::ALL.iter().flat_map(|measure| suffixes.iter().map(|suffix| measure.name() + suffix));
        let typed = |name: String| match name.as_str() {
            "file" | "type" | "voice_type" => (name, CellType::String),
            "vocalization" => (name, CellType::Int64),
            _ => (name, CellType::Double),
        };
        let last = Stamp::COLUMNS.map(|name| (name.into(), CellType::String));
        let voice = ["voice_type", "voice_probability"].into_iter().filter(|_| !by_frame).map(String::from);
        sink.header(
            first.iter().map(ToString::to_string).chain(measures).chain(voice).map(typed).chain(last).collect(),
        )?;
        Ok(Self { sink, by_frame, stamp, frames: 0, vocalizations: 0 })
    }

    /// The next vocalization of the recording at `path`.
    pub fn add(&mut self, path: &Path, kind: &str, typed: Typed, vocalization: &Vocalization) -> io::Result<()> {
        self.vocalizations += 1;
        let number = Some(self.vocalizations);
        if self.by_frame {
            self.pause_until(path, vocalization.first_frame)?;
            return vocalization.frames.iter().try_for_each(|frame| self.frame(path, number, kind, frame));
        }
        let seconds = vocalization.seconds();
        let [start, end, duration] =
            [seconds.start, seconds.end, seconds.end - seconds.start].map(|s| Cell::Seconds(s, 2));
        let voiced = Cell::Measured(Some(vocalization.voiced_ratio()));
        let first = [name(path), Cell::Count(number), start, end, duration, Cell::Text(kind.into()), voiced];
        let statistics = Measure::ALL.map(|measure| vocalization.statistics(measure));
        let values = statistics
            .iter()
            .flat_map(|of| Statistic::ALL.map(|statistic| Cell::Measured(of.and_then(|of| of.get(statistic)))));
        let last = self.last_cells(path, seconds.start, true);
        let voice = [Cell::Text(typed.voice.name().into()), Cell::Measured(Some(typed.probability.into()))];
        self.sink.row(first.into_iter().chain(values).chain(voice).chain(last))
    }

    /// Ends a recording of so many frames.
    pub fn end(&mut self, path: &Path, frames: usize) -> io::Result<()> {
        if self.by_frame {
            self.pause_until(path, frames)?;
        }
        (self.frames, self.vocalizations) = (0, 0);
        self.sink.end()
    }

    /// What has taken the rows.
    pub fn into_sink(self) -> S {
        self.sink
    }

    fn pause_until(&mut self, path: &Path, frame: usize) -> io::Result<()> {
        (self.frames..frame).try_for_each(|_| self.frame(path, None, "", &Frame::default()))
    }

    fn frame(&mut self, path: &Path, number: Option<usize>, kind: &str, frame: &Frame) -> io::Result<()> {
        let seconds = (self.frames as f64 + 0.5) * FRAME_SECONDS;
        // A day has millions of frames, so only the first has the provenance.
        let last = self.last_cells(path, seconds, self.frames == 0);
        self.frames += 1;
        let first = [name(path), Cell::Seconds(seconds, 4), Cell::Count(number), Cell::Text(kind.into())];
        let values = Measure::ALL.map(|measure| Cell::Measured(frame.get(measure).map(f64::from)));
        self.sink.row(first.into_iter().chain(values).chain(last))
    }

    fn last_cells(&self, path: &Path, seconds: f64, with_provenance: bool) -> [Cell; 2] {
        let provenance = with_provenance.then(|| self.stamp.provenance().into());
        [self.stamp.clock_time(&path_text(path), seconds), provenance].map(|text| text.map_or(Cell::Empty, Cell::Text))
    }
}

fn name(path: &Path) -> Cell {
    Cell::Text(path_text(path))
}
