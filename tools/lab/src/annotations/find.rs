//! Finds the annotations that belong to a recording.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::{Kind, table};
use crate::audio::{Found, has_extension, is_table};
use crate::provenance::Provenance;
use crate::sheet::{TextError, TextFile, fold, path_text};

pub(crate) fn is_annotation(path: &Path) -> bool {
    has_extension(path, "textgrid eaf its rttm txt")
}

fn folded(name: Option<&OsStr>) -> String {
    fold(&path_text(name.unwrap_or_default()))
}

/// Whether a table has intervals, and is none of Heedful's own results.
fn holds_intervals(path: &Path) -> bool {
    TextFile::read(path).is_ok_and(|file| table::header(&file).is_some() && Provenance::all_in(&file.text).is_empty())
}

/// ChildProject adds the annotated range to the recording's name, as in `visit_0_3600000.csv`.
fn without_range(stem: &str) -> Option<&str> {
    let [end, start, name] = stem.rsplitn(3, '_').collect::<Vec<_>>()[..] else { return None };
    (start.parse::<u64>().ok()? < end.parse().ok()?).then_some(name)
}

fn is_child_projects(path: &Path) -> bool {
    TextFile::read(path).is_ok_and(|file| table::header(&file).is_some_and(|[start, _]| start == "segment_onset"))
}

/// Whether the rows of a file say which recording they belong to.
fn names_recordings(path: &Path) -> Result<bool, TextError> {
    let file = TextFile::read(path)?;
    match Kind::of(&file.text) {
        kind @ (Kind::Rttm | Kind::Labels) => Ok(kind.grid(&file)?.names_recordings()),
        _ => Ok(false),
    }
}

/// The files that may be annotations, by their names without the extension.
#[derive(Debug, Default)]
pub(crate) struct Index(HashMap<String, Vec<PathBuf>>);

impl Index {
    pub fn of<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let mut index = Self::default();
        for path in files.into_iter().filter(|path| is_annotation(path) || is_table(path)) {
            let stem = folded(path.file_stem());
            let name = without_range(&stem).filter(|_| is_table(path) && is_child_projects(path)).unwrap_or(&stem);
            index.0.entry(name.into()).or_default().push(path.clone());
        }
        index
    }

    /// `visit.eaf` or `visit.wav.eaf` for `visit.wav`: those beside it if there are any, or if `only_beside`.
    pub fn named_like(&self, recording: &Path, only_beside: bool) -> Vec<&PathBuf> {
        let mut names = vec![folded(recording.file_stem()), folded(recording.file_name())];
        names.dedup();
        let mut found: Vec<&PathBuf> = names.iter().filter_map(|name| self.0.get(name)).flatten().collect();
        found.retain(|file| !is_table(file) || holds_intervals(file));
        let is_beside = |file: &&PathBuf| file.parent() == recording.parent();
        if only_beside || found.iter().any(is_beside) {
            found.retain(is_beside);
        }
        // Tables of all sorts are named like recordings, so they come last.
        if found.iter().any(|file| !is_table(file)) {
            found.retain(|file| !is_table(file));
        }
        // Beside another kind, a text file is commonly a transcript.
        if found.iter().any(|file| !has_extension(file, "txt")) {
            found.retain(|file| !has_extension(file, "txt"));
        }
        found
    }
}

/// Where the annotations of some recordings are.
#[derive(Debug)]
pub struct Locator {
    /// Absent if each recording's are beside it.
    place: Option<PathBuf>,
    /// Absent if the place is a file.
    index: Option<Index>,
    /// How many of the recordings have each name.
    namesakes: HashMap<String, usize>,
}

impl Locator {
    /// `place` is the one recording's file, a file that names them all, or a folder with a file named like each.
    pub fn new<'a>(place: &Path, recordings: impl IntoIterator<Item = &'a PathBuf>) -> Result<Self, TextError> {
        let mut namesakes = HashMap::<String, usize>::new();
        recordings.into_iter().for_each(|path| *namesakes.entry(folded(path.file_stem())).or_default() += 1);
        let index = place.is_dir().then(|| Index::of(&Found::of(&[place.into()]).passed_over));
        let count: usize = namesakes.values().sum();
        if index.is_none() && count > 1 && !(namesakes.len() == count && names_recordings(place)?) {
            let cause = format!("there are {count} recordings, so --annotations must be a folder with a file for each");
            return Err(TextError { path: place.into(), line: None, cause });
        }
        Ok(Self { place: Some(place.into()), index, namesakes })
    }

    /// For annotations in each recording's own folder.
    pub fn beside(recordings: &[PathBuf]) -> Self {
        let folders: HashSet<&Path> = recordings.iter().filter_map(|path| path.parent()).collect();
        let files = folders.into_iter().flat_map(|folder| {
            let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
            entries.map(|entry| folder.join(entry.file_name()))
        });
        Self { place: None, index: Some(Index::of(&files.collect::<Vec<_>>())), namesakes: HashMap::new() }
    }

    /// The file that annotates one of the recordings.
    pub fn find(&self, recording: &Path) -> Result<PathBuf, TextError> {
        let place = self.place.clone().unwrap_or_else(|| Path::new(".").join(recording).with_file_name(""));
        let Some(index) = &self.index else { return Ok(place) };
        let mut found = index.named_like(recording, self.place.is_none());
        // Every child may have a `visit1.wav`. Then its annotations lie in a folder named like its own.
        if self.namesakes.get(&folded(recording.file_stem())).is_some_and(|count| *count > 1) {
            let folder = |path: &Path| folded(path.parent().and_then(Path::file_name));
            found.retain(|file| folder(file) == folder(recording));
        }
        let cause = match found[..] {
            [only] => return Ok(only.clone()),
            [] => "it holds no .TextGrid, .eaf, .its, .rttm, .txt or table of intervals for",
            _ => "it holds several annotations named like",
        };
        Err(TextError { path: place, line: None, cause: format!("{cause} {}", recording.display()) })
    }
}
