//! `heedful journal erase`.

use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};
use heedful::journal::{Found, Journal};

use super::{Days, find, plural};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").args(["id", "from", "to", "all"]).required(true).multiple(true))]
pub struct Args {
    /// The id of an incident or of one episode, or "last"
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

pub fn run(journal: &mut Journal, args: &Args) -> Result<()> {
    let erased = match args.id.as_ref().map(|id| find(journal, id)).transpose()? {
        Some(Found::Incident(id)) => journal.erase_incident(id)?,
        Some(Found::Episode(id)) => {
            let (incident, erased) = (journal.episode(id)?.incident, journal.erase_episode(id)?);
            if let Some(incident) = incident.filter(|&id| journal.episodes_of(id).is_ok_and(|left| left.is_empty())) {
                writeln!(
                    io::stderr(),
                    "What was written about its incident stays. To erase that too, erase {incident}."
                )?;
            }
            erased
        }
        None => {
            if !args.yes {
                let incidents = plural(journal.incidents(args.days.period())?.len(), "incident");
                confirm(&format!("{incidents}, with all else from those days, from {}", journal.path().display()))?;
            }
            journal.erase(args.days.period())?
        }
    };
    let (episodes, alerts) = (plural(erased.episodes.len(), "episode"), plural(erased.alerts as usize, "alert"));
    Ok(writeln!(io::stdout(), "Erased {episodes} and {alerts}.")?)
}

/// Asks before erasing `what`.
pub fn confirm(what: &str) -> Result<()> {
    ensure!(io::stdin().is_terminal(), "this would erase {what} for good; add --yes to do it");
    write!(io::stderr(), "Erase {what} for good? [y/N] ")?;
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    ensure!(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()), "nothing was erased");
    Ok(())
}
