//! `heedful evaluate`: measures a model on a corpus.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use heedful_lab::corpus::{Corpus, Split};
use heedful_lab::evaluate::Evaluation;
use heedful_lab::output::{Content, Output};

use crate::options::{DetectorOptions, one_of};
use crate::progress::Bar;

#[derive(clap::Args)]
pub struct Args {
    /// A folder of clips with a manifest.csv
    #[arg(long, value_name = "DIR")]
    corpus: PathBuf,
    /// Choose on dev; keep test for reporting
    #[arg(long, default_value = "dev", value_parser = one_of::<Split>(&["train", "dev", "test"]))]
    split: Split,
    /// How to print the figures
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write a page, with the curve and the worst mistakes
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Replace the page if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    detector: DetectorOptions,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let page = args.html.map(|path| Output::new(path, Content::Html, args.force)).transpose()?;
    let (model, corpus) = (args.detector.model()?, Corpus::open(&args.corpus)?);
    let sensitivity = args.detector.sensitivity.unwrap_or_default();
    let evaluation = Evaluation::run(&model, sensitivity, &corpus, args.split, &Bar::new())?;
    let page = page.map(|page| page.write(evaluation.to_html()));
    match args.format {
        Format::Text => write!(io::stdout(), "{}", evaluation.to_text())?,
        Format::Json => writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&evaluation)?)?,
    }
    page.transpose()?;
    Ok(ExitCode::SUCCESS)
}
