//! Files that only their owner may read.

use std::fs::{DirBuilder, OpenOptions};
use std::io::{self, ErrorKind};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

/// Creates an empty file, and any folders above it, for the owner alone. A file that exists is not opened.
pub fn create_if_missing(path: &Path) -> io::Result<()> {
    let (mut folders, mut file) = (DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        folders.mode(0o700);
        file.mode(0o600);
    }
    if let Some(folder) = path.parent() {
        folders.recursive(true).create(folder)?;
    }
    match file.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// The file whose name is that of `path` followed by `suffix`.
pub fn companion(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// A file that is removed, with its companions, however the work on it ends.
pub(crate) struct Draft(pub PathBuf);

impl Draft {
    /// Beside the journal, erasing everything also takes one that a crash has left.
    pub fn beside(path: &Path) -> io::Result<Self> {
        let draft = Self(companion(path, &format!(".{}", crate::Uid::random())));
        create_if_missing(&draft.0).map(|()| draft)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        for suffix in ["", "-wal", "-shm", "-journal"] {
            let _ = std::fs::remove_file(companion(&self.0, suffix));
        }
    }
}
