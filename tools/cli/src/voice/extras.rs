//! The TextGrids and pictures that `heedful voice` can write beside its table.

use std::collections::HashSet;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use heedful::voice::{FRAME_SECONDS, Vocalization};
use heedful_lab::annotations::{Interval, to_textgrid};
use heedful_lab::clock::parse_clock;
use heedful_lab::output::{Content, Output};
use heedful_lab::sheet::path_text;
use heedful_lab::voice::{PICTURE_SECONDS, Recording, picture};

/// A picture starts this long before the first vocalization.
const LEAD_SECONDS: f64 = 0.2;

#[derive(clap::Args)]
pub struct ExtraOptions {
    /// Also write the vocalizations as a TextGrid: to FILE.TextGrid, or one for each recording into a folder
    #[arg(long, value_name = "FILE_OR_FOLDER")]
    textgrid: Option<PathBuf>,
    /// Also draw ten seconds of pitch and formants: to FILE.png, or one for each recording into a folder
    #[arg(long, value_name = "FILE_OR_FOLDER")]
    picture: Option<PathBuf>,
    /// Where the picture starts, as 62.5 or 1:02.5 [default: at the first vocalization]
    #[arg(long, value_name = "TIME", value_parser = parse_clock, requires = "picture")]
    picture_from: Option<f64>,
    /// Replace TextGrids and pictures that exist
    #[arg(long)]
    force: bool,
}

pub struct Extras {
    /// For each recording, or empty.
    textgrids: Vec<Output>,
    pictures: Vec<Output>,
    picture_from: Option<f64>,
    channel: Option<NonZeroU16>,
    /// Of the present recording.
    intervals: Vec<Interval>,
    drawn: Vec<Vocalization>,
}

impl Extras {
    /// Refuses, before any work, to write over anything.
    pub fn new(options: &ExtraOptions, recordings: &[Recording], channel: Option<NonZeroU16>) -> anyhow::Result<Self> {
        let paths = |target: &Option<PathBuf>, extension, content| match target {
            Some(target) => targets(target, extension, content, recordings, options.force),
            None => Ok(Vec::new()),
        };
        let textgrids = paths(&options.textgrid, "TextGrid", Content::TextGrid)?;
        let pictures = paths(&options.picture, "png", Content::Png)?;
        Ok(Self {
            textgrids,
            pictures,
            picture_from: options.picture_from,
            channel,
            intervals: Vec::new(),
            drawn: Vec::new(),
        })
    }

    pub fn add(&mut self, kind: String, vocalization: Vocalization) {
        let (seconds, label) = (vocalization.seconds(), if kind.is_empty() { "vocalization".into() } else { kind });
        // Without a TextGrid, only the first is needed, for the picture's start.
        if !self.textgrids.is_empty() || self.intervals.is_empty() {
            self.intervals.push(Interval { seconds: seconds.clone(), label, line: 0 });
        }
        if !self.pictures.is_empty() && seconds.end > self.start() && seconds.start < self.start() + PICTURE_SECONDS {
            self.drawn.push(vocalization);
        }
    }

    fn start(&self) -> f64 {
        let first = self.intervals.first().map(|first| (first.seconds.start - LEAD_SECONDS).max(0.0));
        self.picture_from.or(first).unwrap_or(0.0)
    }

    pub fn write(&self, index: usize, recording: &Path, frames: usize) -> anyhow::Result<()> {
        let length = frames as f64 * FRAME_SECONDS;
        if let Some(output) = self.textgrids.get(index) {
            output.write(to_textgrid("child", &self.intervals, length))?;
        }
        if let Some(output) = self.pictures.get(index) {
            let seconds = self.start()..length.min(self.start() + PICTURE_SECONDS);
            ensure!(!seconds.is_empty(), "{} lasts {length:.1} s, so there is nothing to draw", recording.display());
            output.write(picture(recording, self.channel, seconds, &self.drawn)?)?;
        }
        Ok(())
    }

    pub fn next_recording(&mut self) {
        self.intervals.clear();
        self.drawn.clear();
    }
}

fn targets(
    target: &Path,
    extension: &str,
    content: Content,
    recordings: &[Recording],
    force: bool,
) -> anyhow::Result<Vec<Output>> {
    let is_file = target.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    let name = |path: &Path| format!("{}-voice.{extension}", path_text(path.file_stem().unwrap_or_default()));
    let paths: Vec<PathBuf> =
        recordings.iter().map(|r| if is_file { target.into() } else { target.join(name(&r.path)) }).collect();
    let mut taken = HashSet::new();
    for path in &paths {
        ensure!(taken.insert(path), "several recordings would be written to {}", path.display());
    }
    if !is_file {
        std::fs::create_dir_all(target).with_context(|| target.display().to_string())?;
    }
    Ok(paths.into_iter().map(|path| Output::new(path, content, force)).collect::<Result<_, _>>()?)
}
