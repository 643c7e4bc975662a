//! The files of a source.

use std::path::{Path, PathBuf};

use super::ImportError;
use crate::audio::{AudioError, Found};

pub(super) struct Source {
    pub folder: PathBuf,
    /// By name.
    pub recordings: Vec<PathBuf>,
    /// The other files that are not hidden, by name.
    pub others: Vec<PathBuf>,
}

impl Source {
    pub fn search(folder: &Path) -> Result<Self, ImportError> {
        let metadata = folder.metadata().map_err(|error| AudioError { path: folder.into(), cause: error.into() })?;
        if !metadata.is_dir() {
            return Err(ImportError::Invalid(format!("{} is a file; give the folder that holds it", folder.display())));
        }
        let Found { recordings, passed_over: mut others, .. } = Found::of(&[folder.into()]);
        let mut recordings = recordings.into_iter().collect::<Result<Vec<_>, _>>()?;
        recordings.sort();
        others.retain(|path| !name(path).starts_with('.'));
        Ok(Self { folder: folder.into(), recordings, others })
    }

    /// The other files that have this name, in any letter case.
    pub fn named(&self, wanted: &str) -> impl Iterator<Item = &PathBuf> {
        self.others.iter().filter(move |path| name(path).eq_ignore_ascii_case(wanted))
    }
}

pub(super) fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

pub(super) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

/// The names of the folders between `top` and the file at `path`.
pub(super) fn folders_between(top: &Path, path: &Path) -> Vec<String> {
    let between = path.strip_prefix(top).ok().and_then(Path::parent).unwrap_or(Path::new(""));
    between.iter().map(|folder| folder.to_string_lossy().into()).collect()
}
