//! Annotations of a recording: tiers of labelled intervals, from Praat, ELAN, Audacity, LENA, RTTM and tables.

mod audacity;
pub(crate) mod codes;
mod elan;
mod find;
mod grid;
mod lena;
mod rttm;
mod table;
#[cfg(test)]
pub(crate) mod tests;
mod textgrid;
mod xml;

use std::ops::Range;
use std::path::{Path, PathBuf};

pub use self::elan::to_elan;
pub use self::find::Locator;
pub(crate) use self::find::{Index, is_annotation};
use self::grid::Grid;
pub use self::rttm::to_rttm;
pub use self::textgrid::to_textgrid;
use crate::sheet::{TextError, TextFile, key, refuse_wide_lines};

/// A labelled stretch of a recording, or a labelled point.
#[derive(Debug, Clone, PartialEq)]
pub struct Interval {
    /// Its start and end: finite, and in order. They are equal for a point.
    pub seconds: Range<f64>,
    /// Its label, without the spaces around it. A TextGrid's is never empty.
    pub label: String,
    /// Where it stands in the file, from 1.
    pub line: usize,
}

/// The intervals of one speaker or one kind, in the order of their starts. They may overlap.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tier {
    /// Its name. Audacity's labels are one tier, `labels`. LENA, RTTM and tables have one for each speaker.
    pub name: String,
    /// The tier that it describes further, in an ELAN file.
    pub parent: Option<String>,
    /// Its intervals, without those that a TextGrid leaves blank.
    pub intervals: Vec<Interval>,
    /// The line of an annotation that has no times. Such a tier can be passed over, but not used.
    pub unaligned: Option<usize>,
}

impl Tier {
    /// Whether it marks any stretch of sound.
    pub fn marks_sound(&self) -> bool {
        self.unaligned.is_some() || self.intervals.iter().any(|interval| !interval.seconds.is_empty())
    }

    /// A tier for each speaker, in the order of their names.
    fn by_name(intervals: impl IntoIterator<Item = (String, Interval)>) -> Vec<Self> {
        let mut tiers = std::collections::BTreeMap::<String, Vec<Interval>>::new();
        intervals.into_iter().for_each(|(name, interval)| tiers.entry(name).or_default().push(interval));
        tiers.into_iter().map(|(name, intervals)| Self { name, intervals, ..Self::default() }).collect()
    }
}

/// The program or convention that a file comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Praat,
    Elan,
    /// Audacity's labels, or a table that names no speakers.
    Labels,
    Lena,
    Rttm,
    /// A table that names speakers.
    Table,
}

impl Kind {
    fn of(text: &str) -> Self {
        let text = text.trim_start();
        let first = text.lines().next().unwrap_or_default();
        if first.contains("ooTextFile") || first.starts_with("ooBinaryFile") || first.starts_with("\"Praat chrono") {
            Self::Praat
        } else if text.starts_with('<') {
            if text.contains("<ITS") { Self::Lena } else { Self::Elan }
        } else if rttm::is_rttm(text) {
            Self::Rttm
        } else {
            Self::Labels
        }
    }

    /// The rows of a file that is made of them.
    fn grid(self, file: &TextFile) -> Result<Grid, TextError> {
        refuse_wide_lines(file)?;
        match self {
            Self::Rttm => rttm::parse(file),
            _ => table::header(file).map_or_else(|| audacity::parse(file), |times| table::parse(file, &times)),
        }
    }
}

/// For a file that is not UTF-8 text.
fn advice(text: &str) -> &str {
    match Kind::of(text) {
        Kind::Praat => {
            "in Praat, set Text writing settings to UTF-8, open the TextGrid, and choose Save > Save as text file"
        }
        Kind::Elan => "open it in ELAN, and save it again",
        Kind::Lena => "export the .its file from LENA again",
        Kind::Labels if text.starts_with("SQLite") => "in Audacity, choose File > Export Other > Export Labels",
        _ => "save it as UTF-8 in a text editor, or export the labels from Audacity again",
    }
}

/// One annotation file.
#[derive(Debug, Clone, PartialEq)]
pub struct Annotations {
    /// The file.
    pub path: PathBuf,
    /// Where it comes from.
    pub kind: Kind,
    /// Its tiers, in its order.
    pub tiers: Vec<Tier>,
    /// A column that is not understood, and may say who speaks.
    pub doubtful_column: Option<String>,
}

impl Annotations {
    /// Reads a file by what it holds, whatever its name says. It may speak of several recordings, so
    /// the times are those in `recording`.
    pub fn read(path: &Path, recording: &Path) -> Result<Self, TextError> {
        Self::parse(path, &TextFile::bytes(path)?, recording)
    }

    /// As [`Annotations::read`], for the contents of the file at `path`.
    pub fn parse(path: &Path, bytes: &[u8], recording: &Path) -> Result<Self, TextError> {
        let file = &TextFile::decode_or_advise(path, bytes, advice)?;
        let kind = Kind::of(&file.text);
        let of = |tiers| Self { path: file.path.clone(), kind, tiers, doubtful_column: None };
        let mut annotations = match kind {
            Kind::Praat => of(textgrid::parse(file)?),
            Kind::Elan => of(elan::parse(file, recording)?),
            Kind::Lena => of(lena::parse(file)?),
            Kind::Rttm | Kind::Labels | Kind::Table => kind.grid(file)?.annotations(file, kind, recording)?,
        };
        for tier in &mut annotations.tiers {
            if let Some(Interval { seconds, line, .. }) =
                tier.intervals.iter().find(|i| i.seconds.end < i.seconds.start || !i.seconds.end.is_finite())
            {
                let cause = format!("the interval ends at {} s, before it starts at {} s", seconds.end, seconds.start);
                return Err(file.error_at(*line, cause));
            }
            tier.intervals.sort_by(|a, b| a.seconds.start.total_cmp(&b.seconds.start));
        }
        Ok(annotations)
    }

    /// The tier of this name, in any letter case. The error lists the tiers.
    pub fn tier(&self, name: &str) -> Result<&Tier, TextError> {
        let mut found = self.tiers.iter().filter(|tier| key(&tier.name) == key(name));
        match (found.next(), found.next()) {
            (Some(tier), None) => Ok(tier),
            (None, _) => Err(self.error_with_tiers(&format!("no tier is named {name:?}"))),
            _ => Err(self.error_with_tiers(&format!("two tiers are named {name:?}"))),
        }
    }

    /// The intervals of one of its tiers, if all have times.
    pub fn intervals<'a>(&self, tier: &'a Tier) -> Result<&'a [Interval], TextError> {
        let Some(line) = tier.unaligned else { return Ok(&tier.intervals) };
        let cause = format!("an annotation of {:?} has no time; in ELAN, align it or delete it", tier.name);
        Err(TextError { path: self.path.clone(), line: Some(line), cause })
    }

    /// The intervals of the named tiers by their starts, as labels of sound: a blank one takes its tier's name. Without
    /// names they are those of the one tier that has any, or of every speaker in a file of turns.
    pub fn labels(&self, names: &[String]) -> Result<Vec<Interval>, TextError> {
        let mut tiers = names.iter().map(|name| self.tier(name)).collect::<Result<Vec<_>, _>>()?;
        if names.is_empty() {
            tiers.extend(self.tiers.iter().filter(|tier| tier.marks_sound()));
            if tiers.is_empty() {
                tiers.extend(&self.tiers);
            } else if tiers.len() > 1 && matches!(self.kind, Kind::Praat | Kind::Elan) {
                return Err(self.error_with_tiers("several tiers have labels, so choose with --tier"));
            }
        }
        let mut labels = Vec::new();
        for tier in tiers {
            let blank = if self.kind == Kind::Labels { "unnamed" } else { &tier.name };
            let named = |i: &Interval| Interval {
                label: if i.label.is_empty() { blank } else { &i.label }.into(),
                ..i.clone()
            };
            labels.extend(self.intervals(tier)?.iter().map(named));
        }
        labels.sort_by(|a, b| a.seconds.start.total_cmp(&b.seconds.start));
        Ok(labels)
    }

    /// An error that gives `cause`, and then lists the tiers.
    pub fn error_with_tiers(&self, cause: &str) -> TextError {
        let names: Vec<String> = self.tiers.iter().map(|tier| format!("{:?}", tier.name)).collect();
        TextError { path: self.path.clone(), line: None, cause: format!("{cause}; its tiers are {}", names.join(", ")) }
    }
}

/// Refuses intervals that reach over a second beyond the end of `recording`, since they belong to another one.
pub(crate) fn check_length(
    annotations: &Path,
    intervals: &[Interval],
    recording: &Path,
    seconds: f64,
) -> Result<(), TextError> {
    let Some(last) = intervals.iter().find(|interval| interval.seconds.end > seconds + 1.0) else { return Ok(()) };
    let cause = format!("it marks {:.1} s, but {} lasts {seconds:.1} s", last.seconds.end, recording.display());
    Err(TextError { path: annotations.into(), line: Some(last.line), cause })
}

/// What is left of `span` outside all `holes`, which must be in the order of their starts.
pub fn outside(span: Range<f64>, holes: &[Range<f64>]) -> Vec<Range<f64>> {
    let (mut left, mut start) = (Vec::new(), span.start);
    for hole in holes.iter().take_while(|hole| hole.start < span.end).filter(|hole| !hole.is_empty()) {
        left.push(start..hole.start);
        start = start.max(hole.end);
    }
    left.push(start..span.end);
    left.retain(|part| !part.is_empty());
    left
}

/// Stretches of time, which may overlap, for finding those that another one touches.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cover(Vec<Range<f64>>);

impl FromIterator<Range<f64>> for Cover {
    fn from_iter<I: IntoIterator<Item = Range<f64>>>(spans: I) -> Self {
        let mut spans: Vec<Range<f64>> = spans.into_iter().filter(|span| !span.is_empty()).collect();
        spans.sort_by(|a, b| a.start.total_cmp(&b.start));
        spans.dedup_by(|later, earlier| {
            (later.start <= earlier.end).then(|| earlier.end = earlier.end.max(later.end)).is_some()
        });
        Self(spans)
    }
}

impl Cover {
    /// Its stretches in order, with those that overlap or meet joined.
    pub fn spans(&self) -> &[Range<f64>] {
        &self.0
    }

    /// The longest part of `span` that it covers.
    pub fn overlap_seconds(&self, span: &Range<f64>) -> f64 {
        let later = self.0[self.0.partition_point(|own| own.end <= span.start)..].iter();
        let touching = later.take_while(|own| own.start < span.end);
        touching.map(|own| own.end.min(span.end) - own.start.max(span.start)).fold(0.0, f64::max)
    }
}
