//! `heedful summary`: who is heard in day-long recordings, hour by hour.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use heedful_lab::audio::Found;
use heedful_lab::voice::{Analysis, Plan};

use crate::options::Channel;
use crate::progress::Bar;

#[derive(clap::Args)]
pub struct Args {
    /// Audio or video files, folders to search for them, or CSV files that list them in a path column
    #[arg(required = true, value_name = "FILE_OR_FOLDER")]
    paths: Vec<PathBuf>,
    /// What each row is
    #[arg(long, default_value = "hour", value_parser = ["hour", "recording"])]
    by: String,
    #[command(flatten)]
    channel: Channel,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let analysis = Analysis { channel: args.channel.channel, ..Analysis::default() };
    print(Plan::summaries(&analysis, Found::of(&args.paths), args.by == "hour")?)
}

/// Prints the table as its rows are made.
pub fn print(plan: Plan) -> anyhow::Result<ExitCode> {
    let bar = Bar::new();
    let tell = |note| drop(bar.suspend(|| writeln!(io::stderr(), "heedful: {note}")));
    let is_whole = plan.run::<anyhow::Error>(&mut csv::Writer::from_writer(io::stdout()), &bar, tell)?;
    Ok(if is_whole { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
