//! `heedful journal presence`.

use std::io::{self, Write};

use anyhow::{Context, Result, ensure};
use heedful::journal::{Absence, Journal, Mark, Whereabouts};
use jiff::ZonedDateTime;
use jiff::civil::{Date, Time, Weekday};

use super::time::{parse_day, parse_time_of_day};

const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

#[derive(clap::Args)]
#[command(after_help = "Time away is in no rate. It never silences an alert. Without a command it shows what is set.")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// The child is away from now on, or on these days
    Away(When),
    /// The child is back, or was at home on these days
    Home(When),
    /// Give these days back to the schedule
    Clear(When),
    /// Set the times of each week at which the child is away. At all others the child is at home
    Schedule {
        /// Such as "mon-fri 8:30-15:00", "wed,sat 16:00-18:00" or "sun". With none, the child is always at home
        #[arg(value_name = "DAYS [HOURS]", value_parser = parse_absences)]
        away: Vec<Weekly>,
        /// The first day on which it holds [default: it has always held]
        #[arg(long, value_name = "DAY", value_parser = parse_day)]
        from: Option<Date>,
    },
}

#[derive(clap::Args)]
struct When {
    /// The first day: 2026-03-14, today or yesterday
    #[arg(long, value_name = "DAY", value_parser = parse_day)]
    from: Option<Date>,
    /// The last day, included [default: the first]
    #[arg(long, value_name = "DAY", value_parser = parse_day, requires = "from")]
    to: Option<Date>,
    /// From this time of the first day until that of the last, such as 13:00-17:30
    #[arg(long, value_name = "FROM-UNTIL", value_parser = parse_hours, requires = "from")]
    hours: Option<(Time, Time)>,
}

#[derive(Clone)]
struct Weekly(Vec<Absence>);

pub fn run(journal: &mut Journal, args: Args) -> Result<()> {
    match args.action {
        Some(Action::Away(when)) => mark(journal, &when, Some(Whereabouts::Away))?,
        Some(Action::Home(when)) => mark(journal, &when, Some(Whereabouts::Home))?,
        Some(Action::Clear(when)) => mark(journal, &when, None)?,
        Some(Action::Schedule { away, from }) => {
            journal.set_schedule(from, &Vec::from_iter(away.into_iter().flat_map(|it| it.0)))?
        }
        None => {}
    }
    show(journal)
}

fn mark(journal: &mut Journal, when: &When, whereabouts: Option<Whereabouts>) -> Result<()> {
    let Some(first) = when.from else {
        return Ok(journal.set_away(ZonedDateTime::now().datetime(), whereabouts == Some(Whereabouts::Away))?);
    };
    let (last, (from, until)) = (when.to.unwrap_or(first), when.hours.unwrap_or_default());
    ensure!(first <= last, "the days start on {first}, after their end on {last}");
    let ends_next_day = until == Time::MIN || first == last && until <= from;
    let end = if ends_next_day { last.tomorrow()? } else { last }.to_datetime(until);
    Ok(journal.mark_presence(first.to_datetime(from)..end, whereabouts)?)
}

fn show(journal: &Journal) -> Result<()> {
    let (schedules, marks, mut out) = (journal.schedules()?, journal.presence_marks()?, io::stdout().lock());
    for (first_day, absences) in &schedules {
        let words = |it: &Absence| {
            let day = WEEKDAYS[it.weekday.to_monday_zero_offset() as usize];
            format!("{day} {}-{}", it.from.strftime("%R"), it.until.strftime("%R"))
        };
        let away = absences.iter().map(words).collect::<Vec<_>>().join(", ");
        let since = first_day.map(|day| format!(" from {day}")).unwrap_or_default();
        writeln!(out, "Each week{since}: {}", if away.is_empty() { "at home".into() } else { format!("away {away}") })?;
    }
    for Mark { from, until, whereabouts } in &marks {
        let until = until.map_or("onwards".into(), |until| until.strftime("to %F %R").to_string());
        let place = whereabouts.map_or("as scheduled", |it| if it == Whereabouts::Away { "away" } else { "at home" });
        writeln!(out, "{} {until:19}  {place}", from.strftime("%F %R"))?;
    }
    Ok(if schedules.is_empty() && marks.is_empty() {
        writeln!(out, "Nothing is known of when the child is at home.")
    } else {
        Ok(())
    }?)
}

fn parse_hours(text: &str) -> Result<(Time, Time)> {
    let (from, until) = text.split_once('-').context("expected two times of day, such as 8:30-15:00")?;
    Ok((parse_time_of_day(from)?, if until.trim() == "24:00" { Time::MIN } else { parse_time_of_day(until)? }))
}

fn parse_absences(text: &str) -> Result<Weekly> {
    let (days, hours) = text.trim().split_once(' ').map_or((text.trim(), None), |(days, hours)| (days, Some(hours)));
    let (from, until) = hours.map(parse_hours).transpose()?.unwrap_or_default();
    let weekday = |name: &str| {
        let place = WEEKDAYS.iter().position(|day| name.to_lowercase().starts_with(day));
        place
            .map(|place| Weekday::Monday.wrapping_add(place as i64))
            .with_context(|| format!("{name:?} is not a day such as mon"))
    };
    let mut absences = Vec::new();
    for range in days.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (first, last) = (weekday(first)?, weekday(last)?);
        absences.extend(first.cycle_forward().take(last.since(first) as usize + 1).map(|weekday| Absence {
            weekday,
            from,
            until,
        }));
    }
    Ok(Weekly(absences))
}
