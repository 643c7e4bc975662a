//! `heedful journal`, and the arguments that every command with a journal shares.

mod list;
mod output;
mod time;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use heedful::Uid;
use heedful::journal::{Journal, Moment, Notes, Period, Table, Verdict};
use jiff::civil::Date;

pub use output::save;
pub use time::parse_time;

/// Where the journal is unless `--journal` says otherwise.
pub fn default_path() -> Result<PathBuf> {
    crate::options::data_file("journal.db", "--journal")
}

/// Which journal.
#[derive(clap::Args)]
pub struct Location {
    /// The journal [default: the one that `heedful listen` keeps in your data folder]
    #[arg(long, value_name = "FILE", global = true)]
    journal: Option<PathBuf>,
}

impl Location {
    fn path(&self) -> Result<PathBuf> {
        self.journal.clone().map_or_else(default_path, Ok)
    }

    /// Opens a journal that exists.
    pub fn open(&self) -> Result<Journal> {
        Ok(Journal::open_existing(self.path()?)?)
    }
}

/// Which days.
#[derive(clap::Args)]
pub struct Days {
    /// The first day: 2026-03-14, today or yesterday
    #[arg(long, value_name = "DAY", value_parser = time::parse_day)]
    from: Option<Date>,
    /// The last day, included
    #[arg(long, value_name = "DAY", value_parser = time::parse_day)]
    to: Option<Date>,
}

impl Days {
    /// Every day, unless limited.
    pub fn period(&self) -> Period {
        Period { from: self.from, to: self.to }
    }
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    location: Location,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the episodes, oldest first
    List(list::Args),
    /// Say what an episode was, or add one that was missed
    Mark(MarkArgs),
    /// Write down what came before an episode and what helped
    Note(NoteArgs),
    /// Write the journal as CSV or JSON
    Export(ExportArgs),
    /// Erase an episode, some days or everything, for good
    Erase(EraseArgs),
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  heedful journal mark 3fa9c2d1 false-alarm\n  heedful journal mark last right\n  \
                        heedful journal mark \"2026-03-14 17:30\" missed --duration 2m")]
struct MarkArgs {
    /// The episode's id from `list`, or "last". For a missed episode, the time at which it began
    #[arg(value_name = "ID|TIME")]
    episode: String,
    verdict: Mark,
    /// How long a missed episode lasted, such as 45s or 2m
    #[arg(long, value_parser = time::parse_duration)]
    duration: Option<Duration>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mark {
    /// It was this child's protest
    Right,
    /// It was no protest
    #[value(alias = "false", alias = "false_alarm")]
    FalseAlarm,
    /// It was someone else, or a television
    #[value(alias = "tv", alias = "someone_else")]
    SomeoneElse,
    /// The detector did not notice it
    Missed,
    /// Take a verdict back
    Unreviewed,
}

#[derive(clap::Args)]
#[command(group = one_or_more_of(&["text", "before", "helped", "replace"]))]
struct NoteArgs {
    /// The episode's id from `list`, or "last"
    id: String,
    /// Text to add to its note; put -- first if it begins with a hyphen
    text: Option<String>,
    /// A tag for what came before; may be repeated
    #[arg(long, value_name = "TAG")]
    before: Vec<String>,
    /// A tag for what helped; may be repeated
    #[arg(long, value_name = "TAG")]
    helped: Vec<String>,
    /// Drop the text and tags that it has, instead of adding to them
    #[arg(long)]
    replace: bool,
}

#[derive(clap::Args)]
struct ExportArgs {
    /// [default: json if the output's name ends in .json, otherwise csv]
    #[arg(long)]
    format: Option<Format>,
    /// Which records a CSV file holds; JSON holds all three [default: episodes]
    #[arg(long)]
    table: Option<TableName>,
    #[command(flatten)]
    days: Days,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Csv,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
enum TableName {
    Episodes,
    Alerts,
    Spans,
}

#[derive(clap::Args)]
#[command(group = one_or_more_of(&["id", "from", "to", "all"]))]
struct EraseArgs {
    /// The episode's id from `list`, or "last"
    #[arg(conflicts_with_all = ["from", "to", "all"])]
    id: Option<String>,
    #[command(flatten)]
    days: Days,
    /// Everything
    #[arg(long, conflicts_with_all = ["from", "to"])]
    all: bool,
    /// Do not ask before erasing whole days
    #[arg(short, long)]
    yes: bool,
}

fn one_or_more_of(names: &'static [&'static str]) -> clap::ArgGroup {
    clap::ArgGroup::new("what").args(names).required(true).multiple(true)
}

pub fn run(Args { location, action }: Args) -> Result<ExitCode> {
    match action {
        Action::List(args) => list::run(&location.open()?, &args),
        Action::Mark(args) => mark(&location, &args),
        Action::Note(args) => note(&mut location.open()?, args),
        Action::Export(args) => export(location.open()?, &args),
        Action::Erase(args) => erase(&mut location.open()?, &args),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn find(journal: &Journal, id: &str) -> Result<Uid> {
    match id {
        "last" => Ok(journal.latest_episodes(Period::ALL, 1)?.pop().context("the journal has no episodes")?.id),
        _ => Ok(journal.find(id)?),
    }
}

fn mark(location: &Location, args: &MarkArgs) -> Result<()> {
    let verdict = match args.verdict {
        Mark::Right => Some(Verdict::Right),
        Mark::FalseAlarm => Some(Verdict::FalseAlarm),
        Mark::SomeoneElse => Some(Verdict::SomeoneElse),
        Mark::Unreviewed => None,
        Mark::Missed => return add_missed(location, args),
    };
    ensure!(args.duration.is_none(), "--duration is only for a missed episode");
    let mut journal = location.open()?;
    let id = find(&journal, &args.episode)?;
    journal.set_verdict(id, verdict)?;
    list::print(&[journal.episode(id)?])
}

fn add_missed(location: &Location, args: &MarkArgs) -> Result<()> {
    let start = parse_time(&args.episode).context("a missed episode is named by the time at which it began")?;
    ensure!(start.timestamp() <= jiff::Timestamp::now(), "{} is in the future", start.strftime("%F %T"));
    let mut journal = location.open()?;
    let id = journal.add_missed(Moment::from(&start), args.duration)?;
    list::print(&[journal.episode(id)?])
}

fn note(journal: &mut Journal, args: NoteArgs) -> Result<()> {
    let id = find(journal, &args.id)?;
    let notes = Notes { text: args.text.unwrap_or_default(), before: args.before, helped: args.helped };
    if args.replace { journal.set_notes(id, &notes) } else { journal.add_notes(id, &notes) }?;
    list::print(&[journal.episode(id)?])
}

fn export(journal: Journal, args: &ExportArgs) -> Result<()> {
    let named_json = args.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let period = args.days.period();
    let text = if args.format.map_or(named_json, |format| format == Format::Json) {
        ensure!(args.table.is_none(), "--table is only for CSV; JSON holds all three tables");
        journal.export_json(period)?
    } else {
        let table = match args.table {
            None | Some(TableName::Episodes) => Table::Episodes,
            Some(TableName::Alerts) => Table::Alerts,
            Some(TableName::Spans) => Table::Spans,
        };
        journal.export_csv(table, period)?
    };
    save(journal, &text, &args.output)
}

fn erase(journal: &mut Journal, args: &EraseArgs) -> Result<()> {
    let erased = match &args.id {
        Some(id) => journal.erase_episode(find(journal, id)?)?,
        None => {
            if !args.yes {
                confirm_erasing(journal, args.days.period())?;
            }
            journal.erase(args.days.period())?
        }
    };
    let (episodes, alerts) = (plural(erased.episodes.len(), "episode"), plural(erased.alerts as usize, "alert"));
    Ok(writeln!(io::stdout(), "Erased {episodes} and {alerts}.")?)
}

fn confirm_erasing(journal: &Journal, period: Period) -> Result<()> {
    let episodes = plural(journal.episodes(period)?.len(), "episode");
    confirm(&format!("{episodes}, with all else from those days, from {}", journal.path().display()))
}

/// Asks before erasing `what`.
pub fn confirm(what: &str) -> Result<()> {
    ensure!(io::stdin().is_terminal(), "this would erase {what} for good; add --yes to do it");
    write!(io::stderr(), "Erase {what} for good? [y/N] ")?;
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    ensure!(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()), "nothing was erased");
    Ok(())
}

/// "1 episode", "2 episodes"
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
