//! `heedful methods`: says how a result was made, as a paragraph for a paper.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use heedful_lab::provenance;

#[derive(clap::Args)]
pub struct Args {
    /// A table, a study's report, a classifier, a corpus, or a folder of results
    #[arg(value_name = "FILE_OR_FOLDER")]
    result: PathBuf,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    writeln!(io::stdout(), "{}", provenance::methods(&provenance::Provenance::read(&args.result)?))?;
    Ok(ExitCode::SUCCESS)
}
