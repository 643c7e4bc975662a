//! `heedful report`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use heedful::report::{PageOptions, Summary};
use heedful_lab::output::{Content, Output};

use crate::journal::{Location, Scope, Tags, plural};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    location: Location,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    tags: Tags,
    /// The page's heading
    #[arg(long)]
    title: Option<String>,
    /// The page to write, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "heedful-report.html")]
    output: PathBuf,
    /// Replace the file even if it is not an earlier report
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    language: crate::options::LanguageOptions,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.language.apply()?;
    let output = Output::new(&args.output, Content::Report, args.force)?;
    let journal = args.location.open()?;
    let summary = Summary::of(&journal, args.scope.selection(&journal)?)?.filtered(args.tags.filter());
    output.write(summary.to_html(&PageOptions { title: args.title, ..PageOptions::default() }))?;
    if args.output != *"-" {
        let incidents = plural(summary.total.incidents as usize, "incident");
        let hours = summary.total.listened.as_secs_f64() / 3600.0;
        writeln!(io::stderr(), "Wrote {}: {incidents} in {hours:.2} listened hours.", args.output.display())?;
    }
    Ok(ExitCode::SUCCESS)
}
