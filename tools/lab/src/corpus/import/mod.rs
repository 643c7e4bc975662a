//! Makes a corpus from labelled recordings.
//!
//! The source is only read. The corpus appears whole, in a new folder, or not at all. A label's class comes from the user
//! or from a documented table, never from a guess, and whatever is left out is listed with its reason.

mod annotated;
mod audioset;
mod cut;
mod folders;
mod groups;
mod labels;
mod recanvo;
mod source;
mod split;
mod summary;
#[cfg(test)]
pub(crate) mod tests;
mod write;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use heedful::model::Class;

use self::labels::Labeller;
pub use self::labels::{LabelMap, Meaning};
use self::source::Source;
pub use self::summary::Summary;
use super::{Clip, Condition, Corpus, CorpusError, Open, Split, Strength};
use crate::Progress;
use crate::audio::AudioError;
use crate::provenance::{self, Provenance, variant};
use crate::sheet::{self, Spellings, TextError, identity};

/// Why no corpus was made.
#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    /// A table or an annotation file cannot be used.
    #[error(transparent)]
    Text(#[from] TextError),
    /// The source cannot be searched.
    #[error(transparent)]
    Audio(#[from] AudioError),
    /// A corpus to take in cannot be used.
    #[error(transparent)]
    Corpus(#[from] CorpusError),
    /// Some labels have no class. Each comes with how often it is used.
    #[error(
        "these labels have no class yet:\n{}\nGive each one with --map LABEL=CLASS, or in a table with --labels FILE. \
         CLASS is protest, speech, emotional_speech, music, noise, or skip.",
        list(.0, 100)
    )]
    UnknownLabels(Vec<String>),
    /// Some recordings cannot be read, or do not fit their labels.
    #[error("these recordings cannot be used; mend them, or add --skip-unreadable:\n{}", list(.0, 10))]
    Unreadable(Vec<String>),
    /// The source and the options do not make a corpus.
    #[error("{0}")]
    Invalid(String),
    /// The corpus cannot be written.
    #[error("cannot write {}: {cause}", path.display())]
    Write {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: String,
    },
}

impl ImportError {
    fn writing<E: ToString>(path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self::Write { path: path.into(), cause: cause.to_string() }
    }
}

fn list(items: &[String], most: usize) -> String {
    let more = (items.len() > most).then(|| format!("and {} more", items.len() - most));
    items.iter().take(most).chain(&more).map(|item| format!("  {item}")).collect::<Vec<_>>().join("\n")
}

/// How a source is arranged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// `LABEL/FILE` or `LABEL/CHILD/FILE`.
    Folders,
    /// `CHILD/LABEL/FILE`.
    Children,
    /// Long recordings, each with a TextGrid or Audacity labels.
    Annotated,
    /// AudioSet's segment lists, with audio named by YouTube ID.
    Audioset,
    /// ReCANVo's clips and their table.
    Recanvo,
}

/// One import.
#[derive(Debug, Clone)]
pub struct Import {
    /// The folder of recordings.
    pub source: PathBuf,
    /// The folder to make. It must not exist, or be empty.
    pub output: PathBuf,
    /// How the source is arranged; if absent, as its files show.
    pub layout: Option<Layout>,
    /// The user's classes for labels. They come before the built-in ones.
    pub labels: LabelMap,
    /// A table that says whose each recording is.
    pub groups: Option<PathBuf>,
    /// The tiers to read; if none, the only one with labelled intervals.
    pub tiers: Vec<String>,
    /// The label of what those tiers leave unmarked; if absent, that is left out.
    pub unlabelled: Option<String>,
    /// AudioSet's segment lists; if none, those in the source.
    pub segments: Vec<PathBuf>,
    /// Corpora to copy in. Their groups keep their splits.
    pub with: Vec<PathBuf>,
    /// Groups whose split is given.
    pub pinned: Vec<(String, Split)>,
    /// The share of the sound to put in `dev`.
    pub dev_percent: u8,
    /// The share of the sound to put in `test`.
    pub test_percent: u8,
    /// Decides between splits that are about as good.
    pub seed: u64,
    /// Whether the recordings' licence allows commercial use.
    pub open: Open,
    /// Leave out the recordings that cannot be used, instead of stopping.
    pub skip_unreadable: bool,
    /// The one channel to take from each recording, from 1.
    pub channel: Option<std::num::NonZeroU16>,
}

/// What a layout's reader finds.
#[derive(Debug, Default)]
struct Plan {
    recordings: Vec<Recording>,
    left_out: Vec<LeftOut>,
    notes: Vec<String>,
}

#[derive(Debug)]
struct Recording {
    path: PathBuf,
    /// Who is heard, if the source says.
    child: Option<String>,
    /// What stands for the group otherwise.
    name: String,
    age: String,
    pieces: Vec<Piece>,
    /// The file may be its one piece already, and not the recording that the piece's times are in.
    maybe_cut: bool,
}

/// A stretch that becomes a clip.
#[derive(Debug, Clone)]
struct Piece {
    /// It ends at infinity if it runs to the end of the recording.
    seconds: Range<f64>,
    label: Label,
}

#[derive(Debug, Clone, PartialEq)]
struct Label {
    name: String,
    class: Class,
    strength: Strength,
}

#[derive(Debug)]
struct LeftOut {
    path: PathBuf,
    reason: &'static str,
    detail: String,
}

impl Plan {
    fn leave_out(&mut self, path: &Path, reason: &'static str, detail: impl Into<String>) {
        self.left_out.push(LeftOut { path: path.into(), reason, detail: detail.into() });
    }

    /// Takes a whole file as one clip, unless its label is to be skipped.
    fn add_whole(&mut self, path: &Path, child: Option<String>, label: &str, labeller: &mut Labeller) {
        match labeller.label(label) {
            Some(label) => {
                self.recordings.push(Recording::new(path, child, vec![Piece { seconds: 0.0..f64::INFINITY, label }]));
            }
            None => self.leave_out(path, labels::SKIPPED, label),
        }
    }
}

impl Recording {
    fn new(path: &Path, child: Option<String>, pieces: Vec<Piece>) -> Self {
        Self { path: path.into(), child, name: source::stem(path), age: String::new(), pieces, maybe_cut: false }
    }

    fn group(&self) -> &str {
        self.child.as_ref().unwrap_or(&self.name).trim()
    }
}

/// Reads `GROUP=SPLIT`.
pub fn parse_pin(text: &str) -> Result<(String, Split), String> {
    let (group, split) = text.rsplit_once('=').ok_or("expected GROUP=SPLIT")?;
    Ok((group.trim().into(), sheet::choose(split, &super::manifest::SPLITS)?))
}

impl Import {
    /// An import with the default choices.
    pub fn new(source: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        Self {
            source: source.into(),
            output: output.into(),
            layout: None,
            labels: LabelMap::default(),
            groups: None,
            tiers: Vec::new(),
            unlabelled: None,
            segments: Vec::new(),
            with: Vec::new(),
            pinned: Vec::new(),
            dev_percent: 15,
            test_percent: 15,
            seed: 1,
            open: Open::No,
            skip_unreadable: false,
            channel: None,
        }
    }

    /// Makes the corpus.
    pub fn run(&self, progress: &dyn Progress) -> Result<Summary, ImportError> {
        write::check_free(&self.output)?;
        let others = self.with.iter().map(|folder| Corpus::open(folder)).collect::<Result<Vec<_>, _>>()?;
        let (layout, mut plan) = self.plan()?;
        let splitter = split::Splitter::new(self, &plan, &others)?;
        // A split that cannot work is found now, not after hours of audio have been cut.
        let planned = plan.recordings.iter().flat_map(|r| r.pieces.iter().map(|piece| (r.group(), &piece.label, 1)));
        splitter.assign(planned)?;

        let staging = write::staging(&self.output)?;
        let cuts = cut::all(&mut plan, staging.path(), self, progress)?;
        let group = |cut: &cut::Cut| plan.recordings[cut.recording].group();
        let splits = splitter.assign(cuts.iter().map(|cut| (group(cut), &cut.label, cut.samples)))?;
        let mut spellings = Spellings::default();
        let clip = |cut: &cut::Cut| Clip {
            path: cut.path.clone(),
            class: cut.label.class,
            label: cut.label.name.clone(),
            split: splits[&identity(group(cut))],
            group: spellings.first(group(cut)),
            condition: Condition::Clean,
            strength: cut.label.strength,
            age: plan.recordings[cut.recording].age.clone(),
            open: self.open,
        };
        let clips: Vec<Clip> = cuts.iter().map(clip).collect();
        let mut all = clips.clone();
        for (index, other) in others.iter().enumerate() {
            all.extend(write::take_in(other, index + 1, staging.path())?);
        }
        write::tables(staging.path(), &all, &cuts, &plan)?;
        let provenance = staging.path().join(provenance::FILE);
        fs::write(&provenance, format!("{}\n", self.provenance(layout))).map_err(ImportError::writing(&provenance))?;
        // What `train` would refuse is never handed over.
        Corpus::open(staging.path())?;
        fs::rename(staging.path(), &self.output).map_err(ImportError::writing(&self.output))?;
        let _moved = staging.keep();
        Ok(Summary::new(self, layout, &plan, &cuts, &all))
    }

    fn provenance(&self, layout: Layout) -> Provenance {
        let own = Provenance::new("import").with("layout", variant(layout)).with_any("channel", self.channel);
        own.with_any("tiers", &self.tiers)
            .with_any("unlabelled", &self.unlabelled)
            .with("dev_percent", self.dev_percent)
            .with("test_percent", self.test_percent)
            .with_any("pinned", self.pinned.iter().map(|(group, split)| format!("{group}={}", variant(split))))
            .with("seed", self.seed)
    }

    fn plan(&self) -> Result<(Layout, Plan), ImportError> {
        let source = Source::search(&self.source)?;
        let layout = self.layout.unwrap_or_else(|| self.detect(&source));
        let is_annotated = layout == Layout::Annotated;
        if !is_annotated && (!self.tiers.is_empty() || self.unlabelled.is_some()) {
            return Err(ImportError::Invalid("--tier and --unlabelled are only for annotated recordings".into()));
        }
        if layout != Layout::Audioset && !self.segments.is_empty() {
            return Err(ImportError::Invalid("--segments is only for AudioSet".into()));
        }
        let built_in = if layout == Layout::Recanvo { recanvo::LABELS } else { labels::COMMON };
        let mut labeller = Labeller::new(&self.labels, built_in);
        let mut plan = match layout {
            Layout::Folders | Layout::Children => folders::plan(&source, layout, &mut labeller),
            Layout::Annotated => annotated::plan(&source, self, &mut labeller)?,
            Layout::Audioset => audioset::plan(&source, &self.segments, &mut labeller)?,
            Layout::Recanvo => recanvo::plan(&source, &mut labeller)?,
        };
        plan.notes.extend(labeller.finish()?);
        plan.recordings.retain(|recording| !recording.pieces.is_empty());
        if plan.recordings.is_empty() {
            let reasons = plan.left_out.iter().map(|left| format!("{}: {}", left.path.display(), left.reason));
            let reasons: Vec<String> = reasons.chain(plan.notes).collect();
            let source = self.source.display();
            return Err(ImportError::Invalid(format!("{source} holds nothing to import\n{}", list(&reasons, 5))));
        }
        if let Some(table) = &self.groups {
            groups::apply(table, &source, &mut plan.recordings)?;
        }
        Ok((layout, plan))
    }

    fn detect(&self, source: &Source) -> Layout {
        if !self.segments.is_empty() || audioset::lists(source).next().is_some() {
            Layout::Audioset
        } else if source.named(recanvo::TABLE).next().is_some() {
            Layout::Recanvo
        } else if annotated::is_present(source) {
            Layout::Annotated
        } else {
            Layout::Folders
        }
    }
}
