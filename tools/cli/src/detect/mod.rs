//! `heedful detect`: finds episodes in recordings.

pub mod output;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use heedful::journal::Journal;
use heedful_lab::audio;
use heedful_lab::detect::{Finding, Search};
use jiff::ZonedDateTime;

use self::output::{Format, Output};
use crate::journal::{parse_past_time, plural};
use crate::options::DetectorOptions;
use crate::progress::Bar;

#[derive(clap::Args)]
pub struct Args {
    /// Audio or video files, or folders to search for them
    #[arg(required = true, value_name = "FILE_OR_FOLDER")]
    paths: Vec<PathBuf>,
    /// How to print the episodes
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Add the recording's episodes to this journal
    #[arg(long, value_name = "FILE", requires = "started_at")]
    journal: Option<PathBuf>,
    /// When the recording began, such as "2026-03-14 13:05"
    #[arg(long, value_name = "TIME", requires = "journal", value_parser = parse_past_time)]
    started_at: Option<ZonedDateTime>,
    /// Apply what this profile has learned
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    #[command(flatten)]
    detector: DetectorOptions,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let model = args.detector.model()?;
    let profile = args.profile.map(|path| crate::profile::open_existing(&path, &model)).transpose()?;
    let search = Search { model, profile, sensitivity: args.detector.sensitivity.unwrap_or_default() };
    let recordings = audio::recordings(&args.paths);
    let count = recordings.len();
    ensure!(args.format != Format::Audacity || count == 1, "Audacity labels belong to one recording, not {count}");

    ensure!(args.journal.is_none() || count == 1, "--started-at is the time of one recording, but there are {count}");
    let mut journal = args.journal.map(Journal::open).transpose()?.zip(args.started_at);

    let (mut output, bar, mut status) = (Output::begin(args.format)?, Bar::new(), ExitCode::SUCCESS);
    search.run(recordings, &bar, |finding| {
        bar.suspend(|| match finding {
            Finding::Episode { path, episode } => output.episode(&path, &episode),
            Finding::Done(summary) => {
                if let Some(damage) = &summary.damage {
                    writeln!(io::stderr(), "heedful: {}: {damage}", summary.path.display())?;
                }
                output.done(&summary)?;
                if let Some((journal, start)) = &mut journal {
                    let added = journal.import(&summary.into_recording(start.clone(), &search.model)?)?;
                    let known = if added.already_known { "had this recording already, and holds" } else { "now holds" };
                    let (episodes, incidents) =
                        (plural(added.episodes as usize, "episode"), plural(added.incidents as usize, "incident"));
                    writeln!(io::stderr(), "The journal {known} its {episodes}, in {incidents}.")?;
                }
                Ok(())
            }
            Finding::Failed(error) => {
                status = ExitCode::FAILURE;
                Ok(writeln!(io::stderr(), "heedful: {error}")?)
            }
        })
    })?;
    Ok(status)
}
