//! `heedful evaluate`: measures a model on a corpus, or on annotated recordings as they are.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use heedful_lab::corpus::{Corpus, Split};
use heedful_lab::evaluate::{Evaluation, InPlace};
use heedful_lab::output::{Content, Output};
use heedful_lab::voice::Recording;

use crate::corpus::LabelOptions;
use crate::options::{Jobs, SearchOptions, find, one_of};
use crate::progress::Bar;

#[derive(clap::Args)]
pub struct Args {
    /// Annotated audio or video files, or folders to search for them
    #[arg(value_name = "FILE_OR_FOLDER", required_unless_present = "corpus", conflicts_with_all = ["corpus", "split"])]
    paths: Vec<PathBuf>,
    /// The recordings' annotations: a file, or a folder of files named like them [default: beside them]
    #[arg(long, value_name = "FILE_OR_FOLDER", help_heading = "Labels")]
    annotations: Option<PathBuf>,
    #[command(flatten)]
    labels: LabelOptions,
    /// A folder of clips with a manifest.csv, in place of recordings
    #[arg(long, value_name = "DIR", conflicts_with_all = ["annotations", "map", "labels", "tier", "channel"])]
    corpus: Option<PathBuf>,
    /// Choose on dev; keep test for reporting
    #[arg(long, default_value = "dev", value_parser = one_of::<Split>(&["train", "dev", "test"]))]
    split: Split,
    /// How to print the figures
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write a page; for a corpus it has the curve and the worst mistakes
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Replace the page if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    search: SearchOptions,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.jobs.apply()?;
    let page = args.html.map(|path| Output::new(path, Content::Html, args.force)).transpose()?;
    let search = args.search.search()?;
    let (text, json, html) = match args.corpus {
        Some(corpus) => {
            let figures = Evaluation::run(&search, &Corpus::open(&corpus)?, args.split, &Bar::new())?;
            (figures.to_text(), serde_json::to_string_pretty(&figures)?, figures.to_html())
        }
        None => {
            let paths = find(&args.paths)?.recordings.into_iter().collect::<Result<_, _>>()?;
            let recordings = Recording::all_annotated(paths, args.annotations.as_deref())?;
            let figures = InPlace::run(&search, &recordings, (&args.labels.tier, &args.labels.map()?), &Bar::new())?;
            (figures.to_text(), serde_json::to_string_pretty(&figures)?, figures.to_html())
        }
    };
    let page = page.map(|page| page.write(html));
    match args.format {
        Format::Text => write!(io::stdout(), "{text}")?,
        Format::Json => writeln!(io::stdout(), "{json}")?,
    }
    page.transpose()?;
    Ok(ExitCode::SUCCESS)
}
