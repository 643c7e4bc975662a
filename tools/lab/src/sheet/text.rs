//! Text files, and errors that point into them.

use std::path::{Path, PathBuf};

/// A table or annotation file that cannot be used, and why.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct TextError {
    /// The file.
    pub path: PathBuf,
    /// The line, from 1, unless the whole file is at fault.
    pub line: Option<usize>,
    /// What is wrong.
    pub cause: String,
}

impl TextError {
    /// Its line and cause, for a message that names the file already.
    pub(crate) fn without_path(&self) -> String {
        self.line.map_or_else(|| self.cause.clone(), |line| format!("line {line}: {}", self.cause))
    }
}

/// A file's text.
#[derive(Debug, Clone)]
pub struct TextFile {
    /// The file.
    pub path: PathBuf,
    /// Its text, with `\n` for every kind of line end.
    pub text: String,
}

impl TextFile {
    /// Reads UTF-8, or UTF-16 with a byte-order mark.
    pub fn read(path: &Path) -> Result<Self, TextError> {
        Self::decode(path, &Self::bytes(path)?)
    }

    pub(crate) fn bytes(path: &Path) -> Result<Vec<u8>, TextError> {
        std::fs::read(path).map_err(|error| TextError { path: path.into(), line: None, cause: error.to_string() })
    }

    /// As [`TextFile::read`], for the contents of the file at `path`.
    pub fn decode(path: &Path, bytes: &[u8]) -> Result<Self, TextError> {
        Self::decode_or_advise(path, bytes, |_| "save it as that (in Excel, CSV UTF-8)")
    }

    /// As [`TextFile::decode`]. `advice` is given what could be read, and says what to do in the file's own program.
    pub(crate) fn decode_or_advise(path: &Path, bytes: &[u8], advice: fn(&str) -> &str) -> Result<Self, TextError> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let file = Self { path: path.into(), text: text.replace("\r\n", "\n").replace('\r', "\n") };
        let unreadable = |character| character == '\0' || (malformed && character == char::REPLACEMENT_CHARACTER);
        match file.text.lines().position(|line| line.contains(unreadable)) {
            Some(index) => Err(file.error_at(index + 1, format!("this is not UTF-8 text; {}", advice(&file.text)))),
            None => Ok(file),
        }
    }

    /// An error about the whole file.
    pub fn error(&self, cause: impl Into<String>) -> TextError {
        TextError { path: self.path.clone(), line: None, cause: cause.into() }
    }

    /// An error about one line.
    pub fn error_at(&self, line: usize, cause: impl Into<String>) -> TextError {
        TextError { line: Some(line), ..self.error(cause) }
    }
}
