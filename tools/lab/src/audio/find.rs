//! Finds the recordings that a list of files, folders and manifests stands for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{AudioError, Cause};
use crate::clock::StartTime;
use crate::sheet::{Sheet, TextError, key, path_text};

const EXTENSIONS: &str = "3g2 3ga 3gp 3gpp aac ac3 aif aifc aiff amr ape asf au avi awb bwf caf dss dts dv eac3 ec3 f4v flac \
                          flv gsm m2t m2ts m4a m4b m4v mka mkv mod mov mp2 mp3 mp4 mpeg mpg mpga mts mxf oga ogg ogv opus \
                          qta ra rf64 rm snd sph spx tod ts vob w64 wav wave weba webm wma wmv wv";
/// How many of the files that were passed over a note names.
const NAMED: usize = 20;

/// What a search found.
#[derive(Debug, Default)]
pub struct Found {
    /// In the order of the arguments, and within a folder by name.
    pub recordings: Vec<Result<PathBuf, AudioError>>,
    /// The folders' files that are not named like recordings, and their hidden files and folders.
    pub passed_over: Vec<PathBuf>,
    /// When recordings began, as far as a list says so, by their [`path_text`].
    pub starts: HashMap<String, StartTime>,
    /// What a list gives as a recording's annotations, by its index. `None` says that only the child is heard.
    pub annotations: HashMap<usize, Option<PathBuf>>,
}

impl Found {
    /// Each file as given, the audio and video files below each folder, and the `path` column of each table.
    pub fn of(paths: &[PathBuf]) -> Self {
        let mut found = Self::default();
        for path in paths {
            if path.is_dir() {
                found.add_folder(path);
            } else if is_table(path) {
                let before = found.recordings.len();
                if let Err(error) = found.add_list(path) {
                    found.recordings.truncate(before);
                    found.annotations.retain(|index, _| *index < before);
                    found.add_error(path, Cause::Manifest(error.without_path()));
                }
            } else {
                found.recordings.push(Ok(path.clone()));
            }
        }
        found
    }

    /// What was passed over, in words. Annotations and other text come last, being least likely to matter.
    pub fn note(&self) -> Option<String> {
        let mut paths: Vec<&PathBuf> = self.passed_over.iter().collect();
        paths.sort_by_key(|path| crate::annotations::is_annotation(path));
        let names: Vec<String> = paths.iter().take(NAMED).map(|path| path.display().to_string()).collect();
        let more = paths.len().checked_sub(NAMED + 1).map(|more| format!(", and {} more", more + 1));
        let why = "passed over, as hidden or not named like a recording";
        (!names.is_empty()).then(|| format!("{why}: {}{}", names.join(", "), more.unwrap_or_default()))
    }

    fn add_folder(&mut self, folder: &Path) {
        let (before, mut entries) =
            (self.recordings.len(), WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter());
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if is_hidden(&entry) => {
                    if entry.file_type().is_dir() {
                        entries.skip_current_dir();
                    }
                    // A Mac leaves these beside other files.
                    let name = entry.file_name().as_encoded_bytes();
                    self.passed_over
                        .extend((!name.starts_with(b"._") && name != b".DS_Store").then(|| entry.path().into()));
                }
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.file_type().is_file() && is_recording(entry.path()) => {
                    self.recordings.push(Ok(entry.into_path()));
                }
                Ok(entry) => self.passed_over.push(entry.into_path()),
                Err(error) => {
                    let path = error.path().unwrap_or(folder).to_owned();
                    self.add_error(&path, Cause::Io(error.into()));
                }
            }
        }
        if self.recordings.len() == before {
            self.add_error(folder, Cause::NoRecordings);
        }
    }

    /// A list's paths start from its own folder.
    fn add_list(&mut self, list: &Path) -> Result<(), TextError> {
        let ((sheet, [path]), folder) = (Sheet::open(list, ["path"])?, list.parent().unwrap_or(Path::new("")));
        let either = |first, second| Ok::<_, TextError>(sheet.column(first)?.or(sheet.column(second)?));
        let (date, start) = (either("date", "date_iso")?, either("started_at", "start_time")?);
        let (annotations, before) = (sheet.column("annotations")?, self.recordings.len());
        for row in sheet.rows() {
            let row = row?;
            let path = folder.join(row.path(path)?);
            if let Some(time) = row.optional(start).filter(|cell| *cell != "NA") {
                let on_its_date =
                    |cause| row.optional(date).map_or(Err(cause), |day| StartTime::parse(&format!("{day} {time}")));
                let start = StartTime::parse(time).or_else(on_its_date);
                let start = start.map_err(|cause| row.error(format!("its start {time:?} {cause}")))?;
                if self.starts.insert(path_text(&path), start.clone()).is_some_and(|earlier| earlier != start) {
                    return Err(row.error("an earlier row gives this recording another start"));
                }
            }
            if let Some((column, cell)) = annotations.zip(row.optional(annotations)) {
                let file = Some(folder.join(row.path(column)?)).filter(|_| key(cell) != "child_only");
                self.annotations.insert(self.recordings.len(), file);
            }
            self.recordings.push(Ok(path));
        }
        match self.recordings.len() == before {
            true => Err(TextError { path: list.into(), line: None, cause: "the table has no rows".into() }),
            false => Ok(()),
        }
    }

    fn add_error(&mut self, path: &Path, cause: Cause) {
        self.recordings.push(Err(AudioError { path: path.into(), cause }));
    }
}

/// The recordings of [`Found::of`].
pub fn recordings(paths: &[PathBuf]) -> Vec<Result<PathBuf, AudioError>> {
    Found::of(paths).recordings
}

/// Whether it is named like a table.
pub(crate) fn is_table(path: &Path) -> bool {
    has_extension(path, "csv tsv")
}

fn is_hidden(entry: &DirEntry) -> bool {
    entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// Whether it is named like an audio or video file.
pub(crate) fn is_recording(path: &Path) -> bool {
    has_extension(path, EXTENSIONS)
}

/// Whether it ends in one of these words, in any letter case.
pub(crate) fn has_extension(path: &Path, known: &str) -> bool {
    path.extension().is_some_and(|extension| known.split(' ').any(|known| extension.eq_ignore_ascii_case(known)))
}
