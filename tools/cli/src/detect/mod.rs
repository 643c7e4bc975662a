//! `heedful detect`: finds episodes in recordings.

pub mod output;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use heedful::journal::Journal;
use heedful_lab::archive::Archive;
use heedful_lab::audio::Found;
use heedful_lab::detect::{FileRow, Finding, Search};
use heedful_lab::provenance::Stamp;
use jiff::ZonedDateTime;

use self::output::{Format, Output};
use crate::journal::{parse_past_time, plural};
use crate::options::{Jobs, SearchOptions, find};
use crate::progress::Bar;

#[derive(clap::Args)]
pub struct Args {
    /// Audio or video files, folders to search for them, or CSV files that list them in a path column and perhaps started_at
    #[arg(required = true, value_name = "FILE_OR_FOLDER")]
    paths: Vec<PathBuf>,
    /// How to print the episodes
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Write episodes.csv and files.csv into this folder, and with a format of annotations a file for each recording,
    /// unless it has one there. Run the same command again to resume
    #[arg(short, long, value_name = "FOLDER", conflicts_with = "journal")]
    output: Option<PathBuf>,
    /// Add the recording's episodes to this journal
    #[arg(long, value_name = "FILE", requires = "started_at")]
    journal: Option<PathBuf>,
    /// When the recording began, such as "2026-03-14 13:05"
    #[arg(long, value_name = "TIME", requires = "journal", value_parser = parse_past_time)]
    started_at: Option<ZonedDateTime>,
    #[command(flatten)]
    jobs: Jobs,
    #[command(flatten)]
    search: SearchOptions,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    args.jobs.apply()?;
    let (search, found) = (args.search.search()?, find(&args.paths)?);
    if let Some(folder) = args.output {
        return into_folder(&search, found, &folder, args.format);
    }
    let count = found.recordings.len();
    ensure!(
        args.format.holds_several() || count == 1,
        "these annotations belong to one recording, not {count}; add --output FOLDER to write a file for each"
    );
    ensure!(args.journal.is_none() || count == 1, "--started-at is the time of one recording, but there are {count}");
    let mut journal = args.journal.map(Journal::open).transpose()?.zip(args.started_at);

    let output = Output::begin(args.format, Stamp::new(&search.provenance(), &found))?;
    let (bar, mut status) = (Bar::new(), ExitCode::SUCCESS);
    search.run(found.recordings, &bar, |finding| {
        bar.suspend(|| match finding {
            Finding::Episode { path, episode } => output.episode(&path, &episode),
            Finding::Done(summary) => {
                if let Some(damage) = &summary.damage {
                    writeln!(io::stderr(), "heedful: {}: {damage}", summary.path.display())?;
                }
                output.done(&summary, &search.model)?;
                if let Some((journal, start)) = &mut journal {
                    let added = journal.import(&summary.into_recording(start.clone(), &search.model)?)?;
                    let known = if added.already_known { "had this recording already, and holds" } else { "now holds" };
                    let (episodes, incidents) =
                        (plural(added.episodes as usize, "episode"), plural(added.incidents as usize, "incident"));
                    writeln!(io::stderr(), "The journal {known} its {episodes}, in {incidents}.")?;
                }
                Ok(())
            }
            Finding::Failed(path, error) => {
                status = ExitCode::FAILURE;
                writeln!(io::stderr(), "heedful: {error}")?;
                Ok(output.failed(FileRow::failed(&path, &error, &search.model))?)
            }
        })
    })?;
    Ok(status)
}

fn into_folder(search: &Search, found: Found, folder: &Path, format: Format) -> anyhow::Result<ExitCode> {
    ensure!(format != Format::Jsonl, "--output writes CSV tables; leave out --format jsonl");
    let mut archive = Archive::open(folder, found, search)?;
    let (all, left) = (archive.recordings().len(), archive.pending().len());
    if left < all {
        writeln!(io::stderr(), "{left} of {} left to search.", plural(all, "recording"))?;
    }
    archive.scan(search, &Bar::new())?;
    let files = archive.write_tables()?;
    let kept = format.labels().map(|labels| archive.write_labels(labels)).transpose()?.unwrap_or(0);
    if kept > 0 {
        writeln!(io::stderr(), "Kept {} from an earlier run.", plural(kept, "annotation file"))?;
    }
    for file in &files {
        file.problem.iter().try_for_each(|problem| writeln!(io::stderr(), "heedful: {}: {problem}", file.file))?;
    }
    let episodes = plural(files.iter().filter_map(|file| file.episodes).sum(), "episode");
    writeln!(io::stdout(), "Wrote {episodes} of {} to {}.", plural(all, "recording"), folder.display())?;
    Ok(if files.iter().any(FileRow::has_failed) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
