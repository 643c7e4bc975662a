//! Makes tiers of rows of intervals. A column says whose they are by its name, or else by what it holds.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::path::Path;

use super::codes::{KEY_CHILD, NOBODY, SPEECH, is_child, is_maturity, is_speaker_label, is_type};
use super::{Annotations, Interval, Kind, Tier};
use crate::audio::is_recording;
use crate::sheet::{TextError, TextFile, decimal, is_among, key, path_text};

/// Each list has the likeliest name first.
const RECORDINGS: &str = "recording recording_filename uid uri file filename file_name path audio wav";
const SPEAKERS: &str = "speaker_type speaker speaker_id speaker_name spkr talker voice_type tier tier_name who role";
const LABELS: &str = "label type vcm_type kind category annotation value text transcription";
/// These may mention people, or differ from row to row, and yet say nothing of who is heard.
const REMARKS: &str = "addressee note notes comment comments transcription raw_filename clock_time provenance";
/// A column with more different values names no speakers.
const MOST_SPEAKERS: usize = 12;
/// What programs write for a recording whose name they do not know.
const UNNAMED_RECORDINGS: &str = "<na> waveform";

/// One row.
pub(super) struct Entry {
    pub seconds: Range<f64>,
    pub line: usize,
    /// Without the times.
    pub cells: Vec<String>,
}

impl Entry {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

/// The rows of a label file, a table or an RTTM file.
pub(super) struct Grid {
    /// Of the entries' cells.
    pub names: Vec<String>,
    pub entries: Vec<Entry>,
}

/// Where the speakers are named.
enum Who {
    InColumn(usize),
    /// Each has a column, as in ELAN's export.
    InHeader,
    /// Only labels may name them.
    Nowhere,
}

fn is_text(cell: &str) -> bool {
    !cell.is_empty() && decimal(cell).is_none() && !is_among("NA True False TRUE FALSE true false", cell)
}

impl Grid {
    /// Whether its rows say which recording they belong to.
    pub fn names_recordings(&self) -> bool {
        self.recording_names().next().is_some()
    }

    /// Each speaker in the file has a tier, also one who is not heard in this recording.
    pub fn annotations(&self, file: &TextFile, kind: Kind, recording: &Path) -> Result<Annotations, TextError> {
        let (own, who) = (self.entries_of(file, recording)?, self.who());
        let is_free = |column: &usize| !matches!(who, Who::InColumn(taken) if taken == *column);
        let has_values = |column: &usize| self.values(*column).any(|cell| cell != NOBODY);
        let unnamed = || self.unknown().find(is_free).filter(|_| self.named(LABELS).next().is_none());
        let label = self.named(LABELS).filter(is_free).find(has_values).or_else(unnamed);
        let label = |entry: &Entry| label.map_or("", |column| entry.cell(column)).to_owned();

        let mut tiers = BTreeMap::<String, Tier>::new();
        let mut add = |name: &str, entry: &Entry, label: String| {
            let tier = tiers.entry(key(name)).or_insert_with(|| Tier { name: name.into(), ..Tier::default() });
            let interval = Interval { seconds: entry.seconds.clone(), label, line: entry.line };
            tier.intervals.extend(own.contains(&entry.line).then_some(interval));
        };
        match who {
            Who::InColumn(column) => {
                // Among other speakers' codes, OTH is one of them.
                let has_maturity = self.values(column).any(|name| is_maturity(name) && name != "OTH");
                for entry in &self.entries {
                    match (entry.cell(column), label(entry)) {
                        (name, _) if has_maturity && is_maturity(name) => add(KEY_CHILD, entry, name.into()),
                        ("", label) => add("unnamed", entry, label),
                        (name, label) => add(name, entry, if label == NOBODY { String::new() } else { label }),
                    }
                }
            }
            Who::InHeader => {
                for column in self.unknown() {
                    let filled = self.entries.iter().filter(|entry| !entry.cell(column).is_empty());
                    filled.for_each(|entry| add(&self.names[column], entry, entry.cell(column).into()));
                }
            }
            Who::Nowhere => self.entries.iter().for_each(|entry| add("labels", entry, label(entry))),
        }
        let mut tiers: Vec<Tier> = tiers.into_values().collect();
        if tiers.is_empty() {
            tiers.push(Tier { name: "labels".into(), ..Tier::default() });
        }
        let kind = if kind == Kind::Labels && !matches!(who, Who::Nowhere) { Kind::Table } else { kind };
        let is_unclear = matches!(&tiers[..], [only] if !is_speaker_label(&only.name));
        let doubtful = self.unknown().find(|column| is_unclear && self.may_name_speakers(*column, &own));
        let doubtful_column = doubtful.map(|column| self.names[column].clone());
        Ok(Annotations { path: file.path.clone(), kind, tiers, doubtful_column })
    }

    fn named<'a>(&'a self, list: &'a str) -> impl Iterator<Item = usize> + 'a {
        list.split(' ').filter_map(|wanted| self.names.iter().position(|name| key(name) == wanted))
    }

    /// The columns of text whose names say nothing.
    fn unknown(&self) -> impl Iterator<Item = usize> {
        let is_known = |name: &str| [RECORDINGS, SPEAKERS, LABELS, REMARKS].iter().any(|list| is_among(list, name));
        (0..self.names.len()).filter(move |at| !is_known(&key(&self.names[*at])) && self.values(*at).any(is_text))
    }

    fn values(&self, column: usize) -> impl Iterator<Item = &str> {
        self.entries.iter().map(move |entry| entry.cell(column)).filter(|cell| !cell.is_empty())
    }

    fn who(&self) -> Who {
        let known = |column: usize| self.values(column).filter(|cell| is_speaker_label(cell)).count();
        let differs = |column: usize| self.values(column).collect::<HashSet<_>>().len() > 1;
        let by_name = || self.named(SPEAKERS).find(|column| known(*column) > 0 || differs(*column));
        let by_cells = || {
            let is_likely = |at: &usize| self.values(*at).any(is_child) || 2 * known(*at) >= self.entries.len();
            self.unknown().filter(is_likely).min_by_key(|column| Reverse(known(*column)))
        };
        // The Voice Type Classifier calls its speakers labels.
        let by_labels = || {
            let is_code = |cell: &str| is_speaker_label(cell) || is_maturity(cell) || cell == SPEECH;
            let all_codes = |at: usize| known(at) > 0 && self.entries.iter().all(|entry| is_code(entry.cell(at)));
            self.named(LABELS).find(|at| all_codes(*at) || self.values(*at).any(|cell| cell == KEY_CHILD))
        };
        let is_others = |at: usize| is_speaker_label(&self.names[at]) && !is_child(&self.names[at]);
        let alone = || self.named(SPEAKERS).find(|column| self.values(*column).next().is_some());
        match by_name() {
            None if self.unknown().any(is_others) => Who::InHeader,
            found => found.or_else(by_cells).or_else(by_labels).or_else(alone).map_or(Who::Nowhere, Who::InColumn),
        }
    }

    /// A few words that take turns, and are no kinds of vocalization.
    fn may_name_speakers(&self, column: usize, own: &HashSet<usize>) -> bool {
        let cells = self.entries.iter().filter(|entry| own.contains(&entry.line)).map(|entry| entry.cell(column));
        let values: HashSet<&str> = cells.filter(|cell| is_text(cell)).collect();
        (2..=MOST_SPEAKERS).contains(&values.len()) && !values.iter().any(|value| is_type(value))
    }

    fn recording_names(&self) -> impl Iterator<Item = &str> {
        let names = self.named(RECORDINGS).take(1).flat_map(|column| self.values(column));
        names.filter(|name| !is_among(UNNAMED_RECORDINGS, &key(name)))
    }

    /// The lines that belong to `recording`.
    fn entries_of(&self, file: &TextFile, recording: &Path) -> Result<HashSet<usize>, TextError> {
        let names: BTreeSet<&str> = self.recording_names().collect();
        let Some(column) = self.named(RECORDINGS).next().filter(|_| !names.is_empty()) else {
            return Ok(self.entries.iter().map(|entry| entry.line).collect());
        };
        if let Some(entry) = self.entries.iter().find(|entry| entry.cell(column).is_empty()) {
            return Err(file.error_at(entry.line, format!("its {} is empty", self.names[column])));
        }
        // The folders count only among namesakes, since files are moved.
        let own = parts(&path_text(std::path::absolute(recording).unwrap_or(recording.into())));
        let likeness = |name: &str| parts(name).iter().zip(&own).take_while(|(a, b)| a == b).count();
        let best = names.iter().map(|name| likeness(name)).max().filter(|best| *best > 0);
        let chosen: Vec<&str> = names.iter().copied().filter(|name| Some(likeness(name)) == best).collect();
        if chosen.is_empty() || chosen.iter().any(|name| parts(name) != parts(chosen[0])) {
            let some = Vec::from_iter(names.into_iter().take(5)).join(", ");
            return Err(file.error(format!("it has no lines for {:?}, but has for {some}", own[0])));
        }
        Ok(self.entries.iter().filter(|entry| chosen.contains(&entry.cell(column))).map(|entry| entry.line).collect())
    }
}

/// A recording's name without its format's ending, and then its folders from the nearest.
fn parts(path: &str) -> Vec<String> {
    let bare = path.rsplit_once('.').filter(|_| is_recording(Path::new(path))).map_or(path, |(bare, _)| bare);
    bare.rsplit(['/', '\\']).map(key).collect()
}
