//! `heedful journal import` and `homes`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use heedful::Uid;
use heedful::journal::{Home, Journal};

use super::list::printable;
use super::{Location, plural};

#[derive(clap::Args)]
pub struct ImportArgs {
    /// Another device's journal, or the file that its app saved. It is only read
    file: PathBuf,
    /// What to call that device's home
    #[arg(long, value_name = "NAME")]
    home: Option<String>,
}

#[derive(clap::Args)]
pub struct HomesArgs {
    /// The home to rename: its name, its id, or "here"
    #[arg(requires = "name")]
    home: Option<String>,
    /// Its new name
    name: Option<String>,
}

pub fn import(location: &Location, args: &ImportArgs) -> Result<()> {
    anyhow::ensure!(args.file.is_file(), "there is no journal at {}", args.file.display());
    let mut journal = Journal::open(location.path()?)?;
    let merged = heedful::session::merge_file(&mut journal, &args.file)?;
    let episodes = plural(merged.episodes as usize, "episode");
    writeln!(io::stdout(), "Added {episodes}, and {} from caregivers.", plural(merged.entries as usize, "item"))?;
    args.home.iter().try_for_each(|name| journal.name_home(merged.home, name))?;
    print(&journal)
}

pub fn homes(journal: &mut Journal, args: &HomesArgs) -> Result<()> {
    if let Some((home, name)) = args.home.as_ref().zip(args.name.as_ref()) {
        journal.name_home(find(journal, home)?, name)?;
    }
    print(journal)
}

pub fn find(journal: &Journal, name: &str) -> Result<Uid> {
    let (homes, wanted) = (journal.homes()?, name.trim().to_lowercase());
    let by_name = homes.iter().find(|home| home.label().to_lowercase() == wanted);
    let by_id = || homes.iter().find(|home| wanted.len() >= 4 && id(home).starts_with(&wanted));
    Ok(by_name
        .or_else(by_id)
        .with_context(|| format!("there is no home {name:?}; `heedful journal homes` lists them"))?
        .id)
}

fn print(journal: &Journal) -> Result<()> {
    Ok(journal
        .homes()?
        .iter()
        .try_for_each(|home| writeln!(io::stdout(), "{:16}  {}", id(home), printable(&home.label())))?)
}

fn id(home: &Home) -> String {
    if home.id == Home::HERE { "here".into() } else { home.id.to_string() }
}
