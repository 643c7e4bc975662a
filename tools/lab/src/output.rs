//! The one way in which commands write a file: whole or not at all, privately, and over nothing by accident.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use heedful::report::Summary;

/// A name that ends in one of these promises a format. Any other ending promises nothing.
const KNOWN_ENDINGS: &str = "csv doc docx eaf flac gif htm html jpeg jpg json jsonl m4a md mp3 mp4 ods odt ogg parquet \
                             pdf png rds rtf safetensors sav svg textgrid toml tsv wav xls xlsx xml zip";
/// No report is larger, so a larger file need not be read to know that it is none.
const LARGEST_REPORT: u64 = 16 << 20;

/// What a file will hold. All but a model may say something about a child, and so only their owner can read them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Content {
    /// A journal's report. It may replace an earlier report.
    Report,
    /// Another page.
    Html,
    /// A table.
    Csv,
    /// An export or a classifier.
    Json,
    /// Plain text.
    Text,
    /// A picture.
    Png,
    /// Praat's annotations.
    TextGrid,
    /// Annotations of any other program.
    Annotations,
    /// A model, or a training run's checkpoint.
    Model,
}

impl Content {
    /// The format's name, and its endings.
    fn format(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::Report | Self::Html => ("an HTML page", &["html", "htm"]),
            Self::Csv => ("CSV", &["csv"]),
            Self::Json => ("JSON", &["json"]),
            Self::Text => ("text", &["txt"]),
            Self::Png => ("a PNG picture", &["png"]),
            Self::TextGrid => ("a TextGrid", &["TextGrid"]),
            Self::Annotations => ("annotations", &["txt", "TextGrid", "eaf", "rttm"]),
            Self::Model => ("a model", &["safetensors"]),
        }
    }
}

/// Why a file is not written.
#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    /// Its name promises another format.
    #[error("{} would hold {format}, so its name should end in .{ending}{advice}", .path.display())]
    #[allow(missing_docs)]
    Ending { path: PathBuf, format: &'static str, ending: &'static str, advice: &'static str },
    /// It exists.
    #[error("{} exists; choose another name, or add --force", .0.display())]
    Exists(PathBuf),
    /// It is a database, which not even force replaces.
    #[error("{} is a journal or another database; choose a different output", .0.display())]
    Database(PathBuf),
    /// The system refused.
    #[error("cannot write {}", .0.display())]
    Write(PathBuf, #[source] io::Error),
}

/// A place that has been found fit to write to.
#[derive(Debug, Clone)]
pub struct Output {
    path: PathBuf,
    content: Content,
    replaces: bool,
}

impl Output {
    /// Refuses, before any work, what would fail or do harm. `-` is standard output.
    ///
    /// Call it before a journal is opened: to look into that journal's file would drop SQLite's locks on it.
    pub fn new(path: impl Into<PathBuf>, content: Content, force: bool) -> Result<Self, OutputError> {
        let mut output = Self { path: path.into(), content, replaces: force };
        let path = &output.path;
        let refuse = |cause: &str| Err(OutputError::Write(path.clone(), io::Error::other(cause)));
        if output.is_stream() {
            return Ok(output);
        } else if path.is_dir() {
            return refuse("it is a folder");
        } else if !folder_of(path).is_dir() {
            return refuse("its folder does not exist");
        } else if beginning(path, 16) == b"SQLite format 3\0" {
            return Err(OutputError::Database(output.path));
        }
        output.check_ending()?;
        let is_report = || Summary::is_page(&String::from_utf8_lossy(&beginning(path, LARGEST_REPORT)));
        output.replaces = force || content == Content::Report && is_report();
        match output.replaces || path.symlink_metadata().is_err() {
            true => Ok(output),
            false => Err(OutputError::Exists(output.path)),
        }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes `bytes`. If that fails, or the process dies, the path holds what it held before.
    pub fn write(&self, bytes: impl AsRef<[u8]>) -> Result<(), OutputError> {
        self.write_with(|out| out.write_all(bytes.as_ref()))
    }

    /// As [`Output::write`], for what `fill` writes piece by piece.
    pub fn write_with(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), OutputError> {
        let buffered = |out: &mut dyn Write| {
            let mut out = io::BufWriter::new(out);
            fill(&mut out).and_then(|()| out.flush())
        };
        let written = match self.is_stream() {
            true if self.path == *"-" => buffered(&mut io::stdout().lock()),
            true => File::options().append(true).open(&self.path).and_then(|mut file| buffered(&mut file)),
            false => self.write_file(buffered),
        };
        written.map_err(|cause| match cause.kind() {
            io::ErrorKind::AlreadyExists => OutputError::Exists(self.path.clone()),
            _ => OutputError::Write(self.path.clone(), cause),
        })
    }

    fn write_file(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        // A link stays a link.
        let (path, mut builder) = (fs::canonicalize(&self.path).unwrap_or(self.path.clone()), tempfile::Builder::new());
        #[cfg(unix)]
        if self.content == Content::Model {
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        let mut partial = builder.prefix(".heedful-").tempfile_in(folder_of(&path))?;
        fill(partial.as_file_mut())?;
        partial.as_file().sync_all()?;
        if self.replaces { partial.persist(path) } else { partial.persist_noclobber(path) }?;
        Ok(())
    }

    /// Standard output, a pipe or a device: nothing that could be replaced.
    fn is_stream(&self) -> bool {
        ["-", "/dev/stdout", "/dev/stderr"].iter().any(|name| self.path == **name)
            || self.path.starts_with("/dev/fd")
            || self.path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
    }

    fn check_ending(&self) -> Result<(), OutputError> {
        let (format, endings) = self.content.format();
        let is_own = |ending: &str| self.path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
        if endings.iter().copied().any(is_own) || !KNOWN_ENDINGS.split(' ').any(is_own) {
            return Ok(());
        }
        let advice =
            if is_own("pdf") && endings[0] == "html" { "; for a PDF, print the page from a browser" } else { "" };
        Err(OutputError::Ending { path: self.path.clone(), format, ending: endings[0], advice })
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Up to `most` bytes of a file, or none if it cannot be read.
fn beginning(path: &Path, most: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes));
    bytes
}
