//! A folder of results, which Python fills from Ray's workers.

use std::io;
use std::path::PathBuf;

use heedful_lab::archive::{self, ArchiveError};
use heedful_lab::audio::Found;
use heedful_lab::detect::Row;
use pyo3::prelude::*;

use crate::errors::{invalid, require};
use crate::search::Search;

#[pyclass(module = "heedful._native")]
pub struct Archive {
    /// Absent once it is closed, so that the next run finds the folder free.
    open: Option<archive::Archive>,
    /// What the search for recordings passed over.
    #[pyo3(get)]
    note: Option<String>,
}

fn raised(error: ArchiveError) -> PyErr {
    match &error {
        ArchiveError::Io(_, cause) => io::Error::new(cause.kind(), error.to_string()).into(),
        ArchiveError::Output(cause) => io::Error::other(format!("{cause:?}")).into(),
        ArchiveError::Taken(..) => invalid(error),
    }
}

#[pymethods]
impl Archive {
    #[new]
    fn new(py: Python<'_>, folder: PathBuf, sources: Vec<PathBuf>, search: &Search) -> PyResult<Self> {
        if let [only] = &sources[..] {
            require(only)?;
        }
        py.detach(|| {
            let found = Found::of(&sources);
            Ok(Self {
                note: found.note(),
                open: Some(archive::Archive::open(&folder, found, &search.0).map_err(raised)?),
            })
        })
    }

    fn pending(&mut self) -> PyResult<Vec<PathBuf>> {
        Ok(self.archive()?.pending().to_vec())
    }

    fn add(&mut self, scanned: &str) -> PyResult<()> {
        self.archive()?.add(&serde_json::from_str(scanned).map_err(invalid)?).map_err(raised)
    }

    /// Writes the CSV tables, and gives the row of each recording.
    fn write_tables(&mut self, py: Python<'_>) -> PyResult<String> {
        let archive = self.archive()?;
        py.detach(|| {
            let files = archive.write_tables().map_err(raised)?.into_iter().map(|file| file.stamped(archive.stamp()));
            serde_json::to_string(&files.collect::<Vec<_>>()).map_err(invalid)
        })
    }

    /// The episodes of so many recordings from `start` on.
    fn episodes(&mut self, start: usize, count: usize) -> PyResult<String> {
        let (archive, mut episodes) = (self.archive()?, Vec::new());
        let recordings = archive.recordings().get(start..).unwrap_or_default();
        for scanned in archive.results(&recordings[..count.min(recordings.len())]) {
            episodes.extend(scanned?.episodes.into_iter().map(|episode| episode.stamped(archive.stamp())));
        }
        serde_json::to_string(&episodes).map_err(invalid)
    }

    fn close(&mut self) {
        self.open = None;
    }
}

impl Archive {
    fn archive(&mut self) -> PyResult<&mut archive::Archive> {
        self.open.as_mut().ok_or_else(|| invalid("the archive is closed"))
    }
}
