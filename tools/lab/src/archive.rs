//! Searches many recordings into a folder of results, so that an interrupted run can go on where it stopped.
//!
//! Each recording's result is a line of `progress.jsonl`, and the tables are made from those lines. A line counts as
//! long as its recording and the settings are unchanged. A recording that failed is tried again by the next run.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::audio::{AudioError, Found};
use crate::detect::{DetectError, EpisodeRow, FileRow, Labels, Row, Search};
use crate::output::{Content, Output, OutputError};
use crate::provenance::{self, Stamp};
use crate::sheet::path_text;
use crate::{Meter, Progress};

const PROGRESS: &str = "progress.jsonl";

/// Why a folder of results cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    /// The system refused.
    #[error("{}: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
    /// A table cannot be written.
    #[error(transparent)]
    Output(#[from] OutputError),
    /// The folder is not free for this run.
    #[error("{} {}", .0.display(), .1)]
    Taken(PathBuf, &'static str),
}

/// One recording's result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scanned {
    /// Its summary.
    pub file: FileRow,
    /// Its episodes.
    pub episodes: Vec<EpisodeRow>,
    /// Its size and the time of its last change, when it was read.
    version: Option<(u64, SystemTime)>,
}

fn version(path: &Path) -> Option<(u64, SystemTime)> {
    path.metadata().and_then(|metadata| Ok((metadata.len(), metadata.modified()?))).ok()
}

impl Scanned {
    /// Searches one recording. Whatever is wrong with it goes into its summary.
    pub fn of(search: &Search, path: &Path, progress: &dyn Progress) -> Self {
        let version = version(path);
        match search.recording(path, progress, &|_| ()) {
            Ok(summary) => Self { file: FileRow::new(&summary, &search.model), episodes: summary.rows(), version },
            Err(error) => Self::failed(search, path, &error),
        }
    }

    /// For a recording that could not be searched.
    pub fn failed(search: &Search, path: &Path, error: &DetectError) -> Self {
        Self { file: FileRow::failed(path, error, &search.model), episodes: Vec::new(), version: None }
    }
}

/// A folder of results, held by one run.
pub struct Archive {
    folder: PathBuf,
    log: File,
    stamp: Stamp,
    /// Where the latest line of each recording starts.
    lines: HashMap<String, u64>,
    recordings: Vec<PathBuf>,
    pending: Vec<PathBuf>,
}

impl Archive {
    /// Opens or makes the folder, for these recordings.
    pub fn open(folder: &Path, found: Found, search: &Search) -> Result<Self, ArchiveError> {
        let (log, stamp) = (open_log(folder)?, Stamp::new(&search.provenance(), &found));
        let mut archive = Self {
            folder: folder.into(),
            log,
            stamp,
            lines: HashMap::new(),
            recordings: Vec::new(),
            pending: Vec::new(),
        };
        let done = archive.read_log()?;
        Output::new(folder.join(provenance::FILE), Content::Text, true)?
            .write(format!("{}\n", archive.stamp.provenance()))?;
        let mut seen = HashSet::new();
        for recording in found.recordings {
            let path = recording.as_ref().unwrap_or_else(|error: &AudioError| &error.path).clone();
            if !seen.insert(path.clone()) {
                continue;
            }
            match recording {
                Err(error) => archive.add(&Scanned::failed(search, &path, &error.into()))?,
                Ok(_) if done.get(&path_text(&path)).is_some_and(|then| then.is_some() && *then == version(&path)) => {}
                Ok(path) => archive.pending.push(path),
            }
            archive.recordings.push(path);
        }
        Ok(archive)
    }

    /// The version of each recording that has a line. The first line holds the settings.
    fn read_log(&mut self) -> Result<HashMap<String, Option<(u64, SystemTime)>>, ArchiveError> {
        let (first, failed) = (format!("{:?}\n", self.stamp.provenance()), failure(&self.folder));
        let (mut reader, mut line, mut end, mut versions) = (BufReader::new(&self.log), Vec::new(), 0, HashMap::new());
        while reader.read_until(b'\n', &mut line).map_err(&failed)? > 0 && line.ends_with(b"\n") {
            if end == 0 && line != first.as_bytes() {
                let cause =
                    "holds the results of another model, profile, sensitivity, channel or version; choose a new folder";
                return Err(ArchiveError::Taken(self.folder.clone(), cause));
            } else if let Ok(Scanned { file, version, .. }) = serde_json::from_slice(&line) {
                self.lines.insert(file.file.clone(), end);
                versions.insert(file.file, version);
            }
            end += std::mem::take(&mut line).len() as u64;
        }
        // A killed run may have left half a line.
        self.log.set_len(end).map_err(&failed)?;
        if end == 0 {
            self.log.write_all(first.as_bytes()).map_err(&failed)?;
        }
        Ok(versions)
    }

    /// All its recordings, in their order.
    pub fn recordings(&self) -> &[PathBuf] {
        &self.recordings
    }

    /// What ends each of its rows.
    pub fn stamp(&self) -> &Stamp {
        &self.stamp
    }

    /// Those that no earlier run has searched.
    pub fn pending(&self) -> &[PathBuf] {
        &self.pending
    }

    /// Keeps one result.
    pub fn add(&mut self, scanned: &Scanned) -> Result<(), ArchiveError> {
        let mut append = || {
            let start = self.log.seek(SeekFrom::End(0))?;
            self.log.write_all((serde_json::to_string(scanned)? + "\n").as_bytes()).map(|()| start)
        };
        let start = append().map_err(failure(&self.folder))?;
        self.lines.insert(scanned.file.file.clone(), start);
        Ok(())
    }

    /// Searches the pending recordings, one on each core.
    pub fn scan(&mut self, search: &Search, progress: &dyn Progress) -> Result<(), ArchiveError> {
        let pending = std::mem::take(&mut self.pending);
        progress.begin("searching", Meter::UNITS * pending.len() as u64);
        let archive = Mutex::new(self);
        pending.iter().take_while(|_| !progress.is_cancelled()).par_bridge().try_for_each(|path| {
            let scanned = Scanned::of(search, path, progress);
            archive.lock().expect("nothing panics under this lock").add(&scanned)
        })
    }

    /// The results of these of its recordings, as far as there are any.
    pub fn results<'a>(&'a self, recordings: &'a [PathBuf]) -> impl Iterator<Item = io::Result<Scanned>> + 'a {
        recordings.iter().filter_map(|path| self.lines.get(&path_text(path))).map(|start| {
            let (mut reader, mut line) = (BufReader::new(&self.log), String::new());
            reader.seek(SeekFrom::Start(*start))?;
            reader.read_line(&mut line)?;
            Ok(serde_json::from_str(&line)?)
        })
    }

    /// Writes `episodes.csv` and `files.csv`, and gives the rows of the second.
    pub fn write_tables(&self) -> Result<Vec<FileRow>, ArchiveError> {
        let (table, mut files) = (|name| Output::new(self.folder.join(name), Content::Csv, true), Vec::new());
        table("episodes.csv")?.write_with(|out| {
            writeln!(out, "{}", EpisodeRow::header())?;
            self.results(&self.recordings).try_for_each(|scanned| {
                let Scanned { file, episodes, .. } = scanned?;
                files.push(file);
                episodes.into_iter().try_for_each(|episode| out.write_all(&episode.to_csv(&self.stamp)))
            })
        })?;
        table("files.csv")?.write_with(|out| {
            writeln!(out, "{}", FileRow::header())?;
            files.iter().try_for_each(|file| out.write_all(&file.clone().to_csv(&self.stamp)))
        })?;
        Ok(files)
    }

    /// Writes each recording's annotations below `annotations/`, in folders like those of the recordings. A file that
    /// is there stays, since someone may have corrected it; the number of those is returned.
    pub fn write_labels(&self, labels: Labels) -> Result<usize, ArchiveError> {
        let (ending, content) = labels.file_type();
        let holds_all = |folder: &&Path| self.recordings.iter().all(|path| path.starts_with(folder));
        let top = self.recordings.first().and_then(|first| first.ancestors().skip(1).find(holds_all));
        let mut kept = 0;
        for recording in &self.recordings {
            let scanned = self.results(std::slice::from_ref(recording)).next().transpose();
            let Some(Scanned { file: FileRow { duration_s: Some(seconds), .. }, episodes, .. }) =
                scanned.map_err(failure(&self.folder))?
            else {
                continue;
            };
            let below = top.and_then(|top| recording.strip_prefix(top).ok()).unwrap_or(recording).components();
            let below: PathBuf = below.filter(|part| matches!(part, Component::Normal(_))).collect();
            let path = self.folder.join("annotations").join(below).with_added_extension(ending);
            fs::create_dir_all(path.parent().expect("it is below the folder")).map_err(failure(&self.folder))?;
            match Output::new(path, content, false) {
                Err(OutputError::Exists(_)) => kept += 1,
                output => output?.write(labels.of(recording, seconds, &episodes))?,
            }
        }
        Ok(kept)
    }
}

fn failure(folder: &Path) -> impl Fn(io::Error) -> ArchiveError + use<> {
    let folder = folder.to_owned();
    move |error| ArchiveError::Io(folder.clone(), error)
}

/// Only their owner can read the results, and only one run can add to them.
fn open_log(folder: &Path) -> Result<File, ArchiveError> {
    let (mut builder, mut options, path) = (fs::DirBuilder::new(), File::options(), folder.join(PROGRESS));
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    builder.recursive(true).create(folder).map_err(failure(folder))?;
    if !path.exists() && folder.read_dir().map_err(failure(folder))?.next().is_some() {
        return Err(ArchiveError::Taken(
            folder.into(),
            "holds other files; choose a new or empty folder for the results",
        ));
    }
    let log = options.read(true).append(true).create(true).open(path).map_err(failure(folder))?;
    // Some clusters' file systems have no locks.
    match log.try_lock() {
        Err(fs::TryLockError::WouldBlock) => Err(ArchiveError::Taken(folder.into(), "is in use by another run")),
        _ => Ok(log),
    }
}
