//! `heedful journal`, and the arguments that every command with a journal shares.

mod days;
mod edit;
mod erase;
mod export;
mod homes;
mod list;
mod mark;
mod note;
mod presence;
mod time;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use heedful::Uid;
use heedful::journal::{Found, Journal, Period, Selection};
use heedful::report::TagFilter;
use jiff::civil::Date;

pub use erase::confirm;
pub use time::parse_past_time;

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

/// Which days, and which home.
#[derive(clap::Args)]
pub struct Scope {
    #[command(flatten)]
    days: Days,
    /// Only this home of `heedful journal homes` [default: all together]
    #[arg(long, value_name = "NAME")]
    home: Option<String>,
}

impl Scope {
    pub fn selection(&self, journal: &Journal) -> Result<Selection> {
        let home = self.home.as_ref().map(|name| homes::find(journal, name)).transpose()?;
        Ok(Selection { home, ..self.days.period().into() })
    }
}

/// Which of the caregivers' records.
#[derive(clap::Args)]
pub struct Tags {
    /// Only the records with this tag, of any kind. With several, they must have all
    #[arg(long, value_name = "TAG")]
    tag: Vec<String>,
    /// Only those with this setting
    #[arg(long, value_name = "TAG")]
    setting: Vec<String>,
}

impl Tags {
    pub fn filter(&self) -> TagFilter {
        TagFilter { tags: self.tag.clone(), settings: self.setting.clone() }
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
    /// Show the incidents, oldest first
    List(list::Args),
    /// Show one incident with its episodes
    Show {
        /// Its id from `list`, or "last"
        id: String,
    },
    /// Say what one or many incidents were
    Mark(mark::Args),
    /// Write down what came before an incident, what the child did, and what followed
    Note(note::Args),
    /// Show the tags that were used last
    Tags,
    /// Add an incident that was only seen
    Add(edit::AddArgs),
    /// Make one incident of several
    Merge(edit::MergeArgs),
    /// Make two incidents of one
    Split(edit::SplitArgs),
    /// Change when an incident began or how long it lasted
    Correct(edit::CorrectArgs),
    /// Write or show notes on whole days
    Day(days::DayArgs),
    /// Begin, end or show the phases that the report compares
    Phase(days::PhaseArgs),
    /// Say when the child is away, or show that
    Presence(presence::Args),
    /// Merge in another device's journal. Doing so again adds only what is new
    Import(homes::ImportArgs),
    /// Show or rename the homes that the journal has
    Homes(homes::HomesArgs),
    /// Write a copy of the journal, even while Heedful listens
    Backup {
        /// The copy. It replaces an earlier copy of this journal, and nothing else
        file: PathBuf,
    },
    /// Write the journal as CSV or JSON
    Export(export::Args),
    /// Erase an incident, some days or everything, for good
    Erase(erase::Args),
}

pub fn run(Args { location, action }: Args) -> Result<ExitCode> {
    match action {
        Action::List(args) => list::run(&location.open()?, &args),
        Action::Show { id } => list::show(&location.open()?, &id),
        Action::Mark(args) => mark::run(&location, &args),
        Action::Note(args) => note::run(&mut location.open()?, args),
        Action::Tags => note::tags(&location.open()?),
        Action::Add(args) => edit::add(&mut location.open()?, args),
        Action::Merge(args) => edit::merge(&mut location.open()?, &args),
        Action::Split(args) => edit::split(&mut location.open()?, &args),
        Action::Correct(args) => edit::correct(&mut location.open()?, &args),
        Action::Day(args) => days::day(&mut location.open()?, &args),
        Action::Phase(args) => days::phase(&mut location.open()?, &args),
        Action::Presence(args) => presence::run(&mut location.open()?, args),
        Action::Import(args) => homes::import(&location, &args),
        Action::Homes(args) => homes::homes(&mut location.open()?, &args),
        Action::Backup { file } => Ok(location.open()?.back_up(&file)?),
        Action::Export(args) => export::run(&location, &args),
        Action::Erase(args) => erase::run(&mut location.open()?, &args),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn find(journal: &Journal, id: &str) -> Result<Found> {
    match id {
        "last" => Ok(Found::Incident(journal.last_incident()?.context("the journal has no incidents")?.id)),
        _ => Ok(journal.find_any(id)?),
    }
}

/// An episode's id names its incident too.
fn find_incident(journal: &Journal, id: &str) -> Result<Uid> {
    match find(journal, id)? {
        Found::Incident(id) => Ok(id),
        Found::Episode(id) => Ok(journal.incident_of(id)?),
    }
}

/// "1 episode", "2 episodes"
pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
