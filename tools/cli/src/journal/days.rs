//! `heedful journal day` and `phase`.

use std::io::{self, Write};

use anyhow::Result;
use heedful::journal::{Journal, Period, Phase};
use jiff::civil::Date;

use super::list::printable;
use super::time::parse_day;

#[derive(clap::Args)]
pub struct DayArgs {
    /// 2026-03-14, today or yesterday [default: show the notes of every day]
    #[arg(value_parser = parse_day)]
    day: Option<Date>,
    /// Text to add to its note, such as "slept four hours"
    text: Option<String>,
    /// Drop the note that it has, instead of adding to it
    #[arg(long, requires = "day")]
    replace: bool,
}

#[derive(clap::Args)]
#[command(after_help = "Without arguments it shows the phases.")]
pub struct PhaseArgs {
    /// The name of a phase to begin, such as "Ear defenders". It lasts until the next begins
    name: Option<String>,
    /// Its first day
    #[arg(long, value_name = "DAY", value_parser = parse_day, default_value = "today", requires = "name")]
    from: Date,
    /// The last day of this phase, or of the one that the day lies in
    #[arg(long, value_name = "DAY", value_parser = parse_day)]
    to: Option<Date>,
    /// Remove the phase that this day lies in; its incidents stay
    #[arg(long, value_name = "DAY", value_parser = parse_day, conflicts_with_all = ["name", "to"])]
    remove: Option<Date>,
}

pub fn day(journal: &mut Journal, args: &DayArgs) -> Result<()> {
    match (args.day, &args.text) {
        (Some(day), text) if args.replace => journal.set_day_note(day, text.as_deref().unwrap_or_default())?,
        (Some(day), Some(text)) => journal.add_day_note(day, text)?,
        _ => {}
    }
    let (notes, mut out) = (journal.day_notes(Period { from: args.day, to: args.day })?, io::stdout().lock());
    for note in &notes {
        note.text.lines().try_for_each(|line| writeln!(out, "{}  {}", note.day, printable(line)))?;
    }
    Ok(if notes.is_empty() { writeln!(out, "No notes.") } else { Ok(()) }?)
}

pub fn phase(journal: &mut Journal, args: &PhaseArgs) -> Result<()> {
    if let Some(name) = &args.name {
        anyhow::ensure!(
            args.to.is_none_or(|to| to >= args.from),
            "the phase would end before it begins on {}",
            args.from
        );
        journal.begin_phase(args.from, name)?;
    }
    args.to.map(|day| journal.end_phase(day)).transpose()?;
    args.remove.map(|day| journal.remove_phase(day)).transpose()?;
    let (phases, mut out) = (journal.phases()?, io::stdout().lock());
    for Phase { name, first_day, last_day } in &phases {
        let end = last_day.map_or("onwards".into(), |day| format!("to {day}"));
        writeln!(out, "{first_day} {end:13}  {}", printable(name))?;
    }
    Ok(if phases.is_empty() { writeln!(out, "No phases.") } else { Ok(()) }?)
}
