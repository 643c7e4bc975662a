//! `heedful journal add`, `merge`, `split` and `correct`.

use std::time::Duration;

use anyhow::Result;
use heedful::Moment;
use heedful::journal::Journal;
use jiff::ZonedDateTime;

use super::note::RecordArgs;
use super::{find_incident, list, time};

#[derive(clap::Args)]
pub struct AddArgs {
    /// When it began, such as "2026-03-14 17:30"
    #[arg(value_parser = time::parse_past_time)]
    time: ZonedDateTime,
    /// How long it lasted, such as 45s or 20m
    #[arg(long, value_parser = time::parse_duration)]
    duration: Option<Duration>,
    /// The child made no sound, as in a shutdown
    #[arg(long)]
    silent: bool,
    #[command(flatten)]
    record: RecordArgs,
}

#[derive(clap::Args)]
pub struct MergeArgs {
    /// Ids from `list`, or "last". The incidents between them are merged too
    #[arg(value_name = "ID", required = true, num_args = 2..)]
    ids: Vec<String>,
}

#[derive(clap::Args)]
pub struct SplitArgs {
    /// The incident's id from `list`, or "last"
    id: String,
    /// The episodes that began then or later become the second incident; `show` lists them
    #[arg(long, value_name = "TIME")]
    at: String,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").args(["start", "duration", "undo"]).required(true).multiple(true))]
pub struct CorrectArgs {
    /// The incident's id from `list`, or "last"
    id: String,
    /// When it really began
    #[arg(long, value_name = "TIME")]
    start: Option<String>,
    /// How long it really lasted, such as 45s or 20m
    #[arg(long, value_parser = time::parse_duration)]
    duration: Option<Duration>,
    /// Go by its episodes again
    #[arg(long, conflicts_with_all = ["start", "duration"])]
    undo: bool,
}

pub fn add(journal: &mut Journal, args: AddArgs) -> Result<()> {
    let id = journal.add_incident(Moment::from(&args.time), args.duration, args.silent)?;
    journal.add_to_record(id, &args.record.into())?;
    list::print_these(journal, &[id])
}

pub fn merge(journal: &mut Journal, args: &MergeArgs) -> Result<()> {
    let ids = args.ids.iter().map(|id| find_incident(journal, id)).collect::<Result<Vec<_>>>()?;
    let id = journal.merge_incidents(&ids)?;
    list::print_these(journal, &[id])
}

pub fn split(journal: &mut Journal, args: &SplitArgs) -> Result<()> {
    let whole = journal.incident(find_incident(journal, &args.id)?)?;
    let later = journal.split_incident(whole.id, time::parse_time_near(&args.at, whole.start)?)?;
    list::print_these(journal, &[whole.id, later])
}

pub fn correct(journal: &mut Journal, args: &CorrectArgs) -> Result<()> {
    let old = journal.incident(find_incident(journal, &args.id)?)?;
    let start = args.start.as_ref().map(|start| time::parse_time_near(start, old.start)).transpose()?;
    journal.correct_incident(old.id, start, args.duration)?;
    list::print_these(journal, &[old.id])
}
