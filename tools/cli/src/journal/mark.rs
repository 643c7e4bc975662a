//! `heedful journal mark`.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use heedful::Moment;
use heedful::journal::{Found, Journal, Period, Verdict};

use super::{Days, Location, find, list, plural, time};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  heedful journal mark 3fa9 c2d1 false-alarm\n  heedful journal mark last right\n  \
                        heedful journal mark rest right --from yesterday"
)]
pub struct Args {
    /// Ids from `list` or `show`; "last"; or "rest", for all that are unreviewed. Before "missed", a time
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
    verdict: Mark,
    /// How long a missed incident lasted, such as 45s or 2m
    #[arg(long, value_parser = time::parse_duration)]
    duration: Option<Duration>,
    #[command(flatten)]
    days: Days,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mark {
    /// It was this child's protest
    Right,
    /// It was no protest
    #[value(alias = "false", alias = "false_alarm")]
    FalseAlarm,
    /// It came from a television, or was music
    #[value(alias = "tv")]
    Television,
    /// It was another person
    #[value(alias = "someone_else")]
    SomeoneElse,
    /// The detector did not notice it; the same as `add`
    Missed,
    /// Take a verdict back
    Unreviewed,
}

pub fn run(location: &Location, args: &Args) -> Result<()> {
    let is_rest = args.ids == ["rest"];
    ensure!(is_rest || args.days.period() == Period::ALL, "--from and --to are only for \"rest\"");
    let verdict = match args.verdict {
        Mark::Right => Some(Verdict::Right),
        Mark::FalseAlarm => Some(Verdict::FalseAlarm),
        Mark::Television => Some(Verdict::Television),
        Mark::SomeoneElse => Some(Verdict::SomeoneElse),
        Mark::Unreviewed => None,
        Mark::Missed => return add_missed(location, args),
    };
    ensure!(args.duration.is_none(), "--duration is only for a missed incident");
    let mut journal = location.open()?;
    if !is_rest {
        return mark(&mut journal, &args.ids, verdict);
    }
    let marked = journal.review_rest(args.days.period(), verdict.context("the rest are unreviewed already")?)?;
    Ok(writeln!(io::stdout(), "Marked {}.", plural(marked.len(), "incident"))?)
}

fn mark(journal: &mut Journal, ids: &[String], verdict: Option<Verdict>) -> Result<()> {
    let (mut incidents, mut episodes) = (Vec::new(), Vec::new());
    for id in ids {
        match find(journal, id)? {
            Found::Incident(id) => incidents.push(id),
            Found::Episode(id) => episodes.push(id),
        }
    }
    if episodes.is_empty() {
        journal.review(&incidents, verdict)?;
        return list::print_these(journal, &incidents);
    }
    ensure!(incidents.is_empty(), "mark incidents and single episodes in separate commands");
    episodes.iter().try_for_each(|&id| journal.set_verdict(id, verdict))?;
    list::print_episodes(&episodes.iter().map(|&id| journal.episode(id)).collect::<Result<Vec<_>, _>>()?)
}

fn add_missed(location: &Location, args: &Args) -> Result<()> {
    let [start] = &args.ids[..] else { bail!("give one time, in quotation marks if it has a space") };
    let start = time::parse_past_time(start).context("a missed incident is named by the time at which it began")?;
    let mut journal = location.open()?;
    let id = journal.add_incident(Moment::from(&start), args.duration, false)?;
    list::print_these(&journal, &[id])
}
