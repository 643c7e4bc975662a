//! `heedful journal note` and `tags`.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use heedful::journal::{Found, Journal, Notes, Record, TagKind};

use super::list::{self, printable};

const RECENT_TAGS: u32 = 8;

#[derive(clap::Args)]
pub struct Args {
    /// The id of an incident or of one episode, or "last"
    id: String,
    #[command(flatten)]
    record: RecordArgs,
    /// Drop all that is written about it, instead of adding to it
    #[arg(long)]
    replace: bool,
}

#[derive(clap::Args)]
#[command(after_help = "Each tag may be repeated. `heedful journal tags` shows those that you used last.")]
pub struct RecordArgs {
    /// Free text; put -- first if it begins with a hyphen
    text: Option<String>,
    /// What came before
    #[arg(long, value_name = "TAG")]
    before: Vec<String>,
    /// What the child did
    #[arg(long, value_name = "TAG", alias = "behavior")]
    behaviour: Vec<String>,
    /// What happened next
    #[arg(long, value_name = "TAG")]
    followed: Vec<String>,
    /// What helped
    #[arg(long, value_name = "TAG")]
    helped: Vec<String>,
    /// Where it was, or during what
    #[arg(long, value_name = "TAG")]
    setting: Vec<String>,
    /// Who saw it
    #[arg(long, value_name = "TAG")]
    seen_by: Vec<String>,
    /// From 1 (mild) to 5 (the most)
    #[arg(long, value_parser = clap::value_parser!(u8).range(1..=5))]
    intensity: Option<u8>,
}

impl From<RecordArgs> for Record {
    fn from(RecordArgs { text, before, behaviour, followed, helped, setting, seen_by, intensity }: RecordArgs) -> Self {
        Self { text: text.unwrap_or_default(), before, behaviour, followed, helped, setting, seen_by, intensity }
    }
}

pub fn run(journal: &mut Journal, Args { id, record, replace }: Args) -> Result<()> {
    let record = Record::from(record);
    ensure!(replace || record != Record::default(), "give a text, a tag such as --before, or --replace");
    match super::find(journal, &id)? {
        Found::Incident(id) => {
            if replace { journal.set_record(id, &record) } else { journal.add_to_record(id, &record) }?;
            list::print_these(journal, &[id])
        }
        Found::Episode(id) => {
            if replace {
                journal.set_notes(id, &Notes::default())?;
            }
            journal.add_to_episode(id, &record)?;
            let episode = journal.episode(id)?;
            list::print_these(journal, episode.incident.as_slice())?;
            list::print_episodes(&[episode])
        }
    }
}

pub fn tags(journal: &Journal) -> Result<()> {
    for kind in TagKind::ALL {
        let tags = journal.recent_tags(kind, RECENT_TAGS)?;
        let tags = if tags.is_empty() { "-".into() } else { printable(&tags.join("; ")) };
        writeln!(io::stdout(), "{}: {tags}", kind.name().replace('_', "-"))?;
    }
    Ok(())
}
