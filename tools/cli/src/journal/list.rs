//! `heedful journal list` and `show`.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use anyhow::Result;
use heedful::Uid;
use heedful::journal::{Ending, Entry, Incident, Journal, JournalError, Selection, TagKind, Verdict};
use heedful::precursor::LevelBefore;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scope: super::Scope,
    #[command(flatten)]
    tags: super::Tags,
    /// Only the last N
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    last: Option<u32>,
    /// Show single episodes instead
    #[arg(long, conflicts_with_all = ["tag", "setting"])]
    episodes: bool,
    /// Show single episodes, with those that Heedful was unsure of. Marking one as right makes it an incident
    #[arg(long, conflicts_with_all = ["tag", "setting"])]
    unsure: bool,
}

pub fn run(journal: &Journal, args: &Args) -> Result<()> {
    let days = Selection { unsure: args.unsure, ..args.scope.selection(journal)? };
    let (count, filter) = (args.last.unwrap_or(u32::MAX), args.tags.filter());
    if journal.latest_episodes(days, 1)?.is_empty() && journal.latest_incidents(days, 1)?.is_empty() {
        return Ok(writeln!(io::stdout(), "No incidents in {}.", journal.path().display())?);
    }
    if args.episodes || args.unsure {
        return print_episodes(&journal.latest_episodes(days, count)?);
    }
    let mut incidents = journal.latest_incidents(days, if filter == Default::default() { count } else { u32::MAX })?;
    incidents.retain(|incident| filter.matches(&incident.record));
    print(journal, &incidents[incidents.len().saturating_sub(count as usize)..])
}

pub fn show(journal: &Journal, id: &str) -> Result<()> {
    let id = super::find_incident(journal, id)?;
    print_these(journal, &[id])?;
    writeln!(io::stdout(), "\nIts episodes:")?;
    print_episodes(&journal.episodes_of(id)?)
}

pub fn print_these(journal: &Journal, incidents: &[Uid]) -> Result<()> {
    // One that was only a confirmed unsure episode ends with that verdict.
    let remains = |read: &Result<_, _>| !matches!(read, Err(JournalError::NoSuchIncident(_)));
    print(journal, &incidents.iter().map(|&id| journal.incident(id)).filter(remains).collect::<Result<Vec<_>, _>>()?)
}

fn print(journal: &Journal, incidents: &[Incident]) -> Result<()> {
    let homes = journal.homes()?;
    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "{:16}  {:19}  {:>8}  {:>8}  episodes  {:>6}  verdict", "id", "start", "length", "protest", "rise")?;
    for incident in incidents {
        let Incident { id, episodes, record, .. } = incident;
        let (start, length) = (incident.start.local().strftime("%F %T"), seconds(incident.duration));
        let protest = seconds(Some(incident.protest).filter(|protest| !protest.is_zero()));
        let (rise, verdict) = (rise(incident.level_before), verdict(incident.verdict, incident.state));
        let remarks = [(incident.silent, "  (silent)"), (incident.corrected, "  (corrected)")];
        let remarks: String = remarks.into_iter().filter_map(|(holds, remark)| holds.then_some(remark)).collect();
        writeln!(out, "{id}  {start}  {length:>8}  {protest:>8}  {episodes:>8}  {rise:>6}  {verdict}{remarks}")?;
        let heard: Vec<_> = incident.sounds_before.unwrap_or_default().iter().map(|sound| sound.to_string()).collect();
        let intensity = Vec::from_iter(record.intensity.map(|intensity| intensity.to_string()));
        let tags = TagKind::ALL.map(|kind| (kind.name(), record.tags(kind)));
        let home = homes.iter().find(|home| home.id == incident.home && homes.len() > 1).map(|home| home.label());
        let lists =
            [&[("home", home.as_slice()), ("heard before", &*heard)][..], &tags, &[("intensity", &intensity)]].concat();
        write_details(&mut out, &lists, &record.text)?;
    }
    Ok(out.flush()?)
}

pub fn print_episodes(entries: &[Entry]) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "{:16}  {:19}  {:>8}  {:>10}  {:>6}  verdict", "id", "start", "length", "confidence", "rise")?;
    for entry in entries {
        let (start, length) = (entry.start.local().strftime("%F %T"), seconds(entry.known_duration()));
        let confidence = entry.confidence.map_or("-".into(), |confidence| format!("{confidence:.2}"));
        let (rise, verdict, notes) = (rise(entry.level_before), verdict(entry.verdict, entry.state), &entry.notes);
        let unsure = entry.probability.filter(|_| entry.unsure).map(|p| format!("  (unsure, probability {p:.2})"));
        let (id, unsure) = (entry.id, unsure.unwrap_or_default());
        writeln!(out, "{id}  {start}  {length:>8}  {confidence:>10}  {rise:>6}  {verdict}{unsure}")?;
        write_details(&mut out, &[("before", &notes.before), ("helped", &notes.helped)], &notes.text)?;
    }
    Ok(out.flush()?)
}

fn write_details(out: &mut impl Write, lists: &[(&str, &[String])], text: &str) -> io::Result<()> {
    for (name, tags) in lists.iter().filter(|(_, tags)| !tags.is_empty()) {
        writeln!(out, "    {}: {}", name.replace('_', " "), printable(&tags.join("; ")))?;
    }
    text.lines().try_for_each(|line| writeln!(out, "    | {}", printable(line)))
}

fn seconds(duration: Option<Duration>) -> String {
    duration.map_or("-".into(), |duration| format!("{:.1} s", duration.as_secs_f64()))
}

fn rise(before: Option<LevelBefore>) -> String {
    before.and_then(|before| before.rise_db).map_or("-".into(), |db| format!("{:+} dB", db.round() as i32))
}

fn verdict(verdict: Option<Verdict>, state: Ending) -> String {
    let verdict = match verdict {
        None => "-",
        Some(Verdict::Right) => "right",
        Some(Verdict::FalseAlarm) => "false-alarm",
        Some(Verdict::SomeoneElse) => "someone-else",
        Some(Verdict::Television) => "television",
        Some(Verdict::Missed) => "missed",
    };
    match state {
        Ending::Closed => verdict.into(),
        Ending::Open => format!("{verdict}  (still going on)"),
        Ending::Interrupted => format!("{verdict}  (the listener died during it)"),
    }
}

/// Spells out control characters, which a terminal would obey.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}
