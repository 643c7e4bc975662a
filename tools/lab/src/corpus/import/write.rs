//! Writes the corpus folder.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use heedful::journal::inert;
use tempfile::TempDir;

use super::cut::Cut;
use super::source::name;
use super::split::SPLITS;
use super::{ImportError, Plan};
use crate::audio::{self, AudioError};
use crate::corpus::{Clip, Corpus};

pub(super) fn check_free(output: &Path) -> Result<(), ImportError> {
    let is_free = match output.symlink_metadata() {
        Ok(metadata) => metadata.is_dir() && fs::read_dir(output).is_ok_and(|mut entries| entries.next().is_none()),
        Err(error) if error.kind() == ErrorKind::NotFound => true,
        Err(error) => return Err(ImportError::writing(output)(error)),
    };
    let taken =
        || format!("{} exists; name a new folder. To add to a corpus, also give it to --with", output.display());
    (is_free && output.file_name().is_some()).then_some(()).ok_or_else(|| ImportError::Invalid(taken()))
}

/// A folder beside `output`, which goes when it is dropped. It holds children's voices, so only its owner can open it,
/// and it is not hidden, lest one that a crash leaves behind be overlooked.
pub(super) fn staging(output: &Path) -> Result<TempDir, ImportError> {
    let (parent, prefix) = (output.parent().unwrap_or(Path::new("")), format!("{}.partial-", name(output)));
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    fs::create_dir_all(parent)
        .and_then(|()| builder.prefix(&prefix).tempdir_in(parent))
        .map_err(ImportError::writing(output))
}

/// Copies the clips and rooms of the `number`th other corpus, and gives the clips with their new paths.
pub(super) fn take_in(other: &Corpus, number: usize, folder: &Path) -> Result<Vec<Clip>, ImportError> {
    let copy = |from: &Path, below: &str, index: usize| {
        let mut source = fs::File::open(from).map_err(|error| AudioError { path: from.into(), cause: error.into() })?;
        let path = PathBuf::from(format!("{below}/with{number}-{:05}", index + 1));
        let path = path.with_extension(from.extension().unwrap_or_default());
        let target = fs::create_dir_all(folder.join(below)).and_then(|()| fs::File::create_new(folder.join(&path)));
        target.and_then(|mut target| std::io::copy(&mut source, &mut target)).map_err(ImportError::writing(folder))?;
        Ok::<_, ImportError>(path)
    };
    for below in SPLITS.map(|split| format!("rooms/{split}")).iter().filter(|below| other.folder.join(below).is_dir()) {
        for (index, room) in audio::recordings(&[other.folder.join(below)]).into_iter().enumerate() {
            copy(&room?, below, index)?;
        }
    }
    let moved = |(index, clip): (usize, &Clip)| {
        Ok(Clip { path: copy(&other.folder.join(&clip.path), "clips", index)?, ..clip.clone() })
    };
    other.clips.iter().enumerate().map(moved).collect()
}

/// Writes `manifest.csv`, `sources.csv`, and `left-out.csv` if anything was.
pub(super) fn tables(folder: &Path, clips: &[Clip], cuts: &[Cut], plan: &Plan) -> Result<(), ImportError> {
    let text = |path: &Path| inert(crate::sheet::path_text(path));
    let clips = clips.iter().cloned();
    let clips =
        clips.map(|clip| Clip { label: inert(clip.label), group: inert(clip.group), age: inert(clip.age), ..clip });
    table(&folder.join("manifest.csv"), None, clips)?;
    let sources = cuts.iter().map(|cut| {
        let [start, end] = [cut.start_seconds, cut.start_seconds + cut.seconds()].map(|time| format!("{time:.4}"));
        (&cut.path, text(&plan.recordings[cut.recording].path), start, end)
    });
    table(&folder.join("sources.csv"), Some(&["path", "original", "start_seconds", "end_seconds"]), sources)?;
    if !plan.left_out.is_empty() {
        let rows = plan.left_out.iter().map(|left| (text(&left.path), left.reason, inert(left.detail.clone())));
        table(&folder.join("left-out.csv"), Some(&["original", "reason", "detail"]), rows)?;
    }
    Ok(())
}

/// Without a `header`, the names of the rows' fields are the header.
fn table(
    path: &Path,
    header: Option<&[&str]>,
    mut rows: impl Iterator<Item = impl serde::Serialize>,
) -> Result<(), ImportError> {
    let mut write = || -> csv::Result<()> {
        let mut writer = csv::Writer::from_path(path)?;
        header.into_iter().try_for_each(|header| writer.write_record(header))?;
        rows.try_for_each(|row| writer.serialize(row))?;
        Ok(writer.flush()?)
    };
    write().map_err(ImportError::writing(path))
}
