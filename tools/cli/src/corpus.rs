//! `heedful corpus`: makes a corpus from the user's own recordings.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use heedful_lab::corpus::import::{Import, LabelMap, Layout, Meaning, parse_pin};
use heedful_lab::corpus::{Open, Split};

use crate::options::{Channel, one_of};
use crate::progress::Bar;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a corpus from labelled folders, annotated recordings, AudioSet or ReCANVo
    Import(ImportArgs),
}

#[derive(clap::Args)]
#[command(after_help = "\
Layouts:
  folders    LABEL/FILE or LABEL/CHILD/FILE
  children   CHILD/LABEL/FILE, only with --layout children
  annotated  long recordings, each with a .TextGrid, .eaf, .its, .rttm or Audacity .txt of the same name
  audioset   AudioSet's segment lists, and audio named by YouTube ID: the segment, or the whole video
  recanvo    ReCANVo's clips and its dataset_file_directory.csv")]
struct ImportArgs {
    /// The folder of recordings; it is only read
    source: PathBuf,
    /// The corpus to make: a new folder
    #[arg(short, long, value_name = "DIR", default_value = "corpus")]
    output: PathBuf,
    /// How the source is arranged [default: as its files show]
    #[arg(long, value_parser = one_of::<Layout>(&["folders", "children", "annotated", "audioset", "recanvo"]))]
    layout: Option<Layout>,
    /// Say that the recordings' licence allows commercial use
    #[arg(long)]
    open: bool,
    /// Leave out recordings that cannot be read or are shorter than their labels, instead of stopping
    #[arg(long)]
    skip_unreadable: bool,
    /// Also copy in this corpus, whose groups keep their splits; may be repeated
    #[arg(long, value_name = "CORPUS")]
    with: Vec<PathBuf>,

    #[command(flatten)]
    channel: Channel,

    #[command(flatten)]
    labels: LabelOptions,
    /// Take what the annotations leave unmarked as this label [default: leave it out]
    #[arg(long, value_name = "LABEL", help_heading = "Labels")]
    unlabelled: Option<String>,
    /// An AudioSet segment list; may be repeated [default: the published ones in the source]
    #[arg(long, value_name = "FILE", help_heading = "Labels")]
    segments: Vec<PathBuf>,

    /// A table of whose each recording is, with the columns path, group and perhaps age
    #[arg(long, value_name = "FILE", help_heading = "Splits")]
    groups: Option<PathBuf>,
    /// The share of the sound for dev [default: 15]
    #[arg(long, value_name = "PERCENT", help_heading = "Splits")]
    dev: Option<u8>,
    /// The share of the sound for test [default: 15]
    #[arg(long, value_name = "PERCENT", help_heading = "Splits")]
    test: Option<u8>,
    /// Put a child or recording in train, dev or test; may be repeated
    #[arg(long, value_name = "GROUP=SPLIT", value_parser = parse_pin, help_heading = "Splits")]
    split: Vec<(String, Split)>,
    /// Decides between splits that are about as good [default: 1]
    #[arg(long, help_heading = "Splits")]
    seed: Option<u64>,
}

#[derive(clap::Args)]
pub struct LabelOptions {
    /// A label's class: protest, speech, emotional_speech, music, noise or skip; may be repeated
    #[arg(long, value_name = "LABEL=CLASS", value_parser = LabelMap::parse_entry, help_heading = "Labels")]
    map: Vec<(String, Meaning)>,
    /// The same as a table, with the columns label, class and perhaps strength
    #[arg(long, value_name = "FILE", help_heading = "Labels")]
    labels: Option<PathBuf>,
    /// A tier to read; may be repeated [default: the only one with labels]
    #[arg(long, value_name = "NAME", help_heading = "Labels")]
    pub tier: Vec<String>,
}

impl LabelOptions {
    pub fn map(&self) -> anyhow::Result<LabelMap> {
        let mut labels = self.labels.as_deref().map(LabelMap::read).transpose()?.unwrap_or_default();
        self.map.iter().for_each(|(label, meaning)| labels.insert(label, *meaning));
        Ok(labels)
    }
}

pub fn run(Args { action: Action::Import(args) }: Args) -> anyhow::Result<ExitCode> {
    let defaults = Import::new(args.source, args.output);
    let import = Import {
        layout: args.layout,
        labels: args.labels.map()?,
        groups: args.groups,
        tiers: args.labels.tier,
        unlabelled: args.unlabelled,
        segments: args.segments,
        with: args.with,
        pinned: args.split,
        dev_percent: args.dev.unwrap_or(defaults.dev_percent),
        test_percent: args.test.unwrap_or(defaults.test_percent),
        seed: args.seed.unwrap_or(defaults.seed),
        open: if args.open { Open::Yes } else { Open::No },
        skip_unreadable: args.skip_unreadable,
        channel: args.channel.channel,
        ..defaults
    };
    let summary = import.run(&Bar::new())?;
    write!(io::stdout(), "{summary}")?;
    Ok(ExitCode::SUCCESS)
}
