//! The week, and what the last months show.

use std::time::Duration;

use jiff::ToSpan;
use jiff::civil::Date;

use crate::journal::{AlertVerdicts, Journal, JournalError, Period};
use crate::report::{Summary, Tally};
use crate::text::format::{date, length, rate};
use crate::text::say;

const PATTERN_DAYS: i64 = 91;
const MOST_TAGS: usize = 3;
/// A rate of false alerts needs listening on this many days, and this much in all.
const LEAST_DAYS: usize = 3;
const LEAST_LISTENING: Duration = Duration::from_hours(12);

/// All that the screen shows.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(ffi, derive(uniffi::Record), uniffi(name = "InsightsState"))]
pub struct Insights {
    /// How many incidents the last seven days had.
    pub headline: String,
    /// In how much listening.
    pub detail: String,
    /// Those days, ending today.
    pub days: Vec<InsightDay>,
    /// A line with the false alerts a day, at first and now, once there has been enough listening for both.
    pub false_alerts: Option<String>,
    /// Sentences on what has changed in the last three months.
    pub changes: Vec<String>,
    /// Sentences on the sounds that came before incidents in that time.
    pub precursors: Vec<String>,
    /// What helped most often.
    pub helped: Vec<String>,
}

/// One bar of the week.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(ffi, derive(uniffi::Record))]
pub struct InsightDay {
    /// The weekday, short.
    pub label: String,
    /// Its incidents, or `None` if it was not listened to with the child at home.
    pub incidents: Option<u32>,
    /// The bar's height, from 0 to 1.
    pub share: f32,
    /// The same for a screen reader.
    pub description: String,
}

impl Insights {
    /// As of `today`.
    pub fn of(journal: &Journal, today: Date) -> Result<Self, JournalError> {
        let ago = |days: i64| today.saturating_sub(days.days());
        let summary = Summary::of(journal, Period { from: Some(ago(PATTERN_DAYS - 1)), to: Some(today) })?;
        let tally = |date| summary.days.iter().find(|day| day.date == date).map(|day| day.tally);
        let week: Vec<_> = (0..7).rev().map(|days| (ago(days), tally(ago(days)))).collect();
        let tallies = || week.iter().filter_map(|(_, tally)| *tally);
        let (total, most) = (tallies().sum::<Tally>(), tallies().map(|tally| tally.incidents).fold(3, u32::max));
        let day = |&(day, tally): &(Date, Option<Tally>)| InsightDay {
            label: date("date-weekday-short", day),
            incidents: tally.filter(Tally::is_observed).map(|tally| tally.incidents),
            share: tally.map_or(0.0, |tally| tally.incidents as f32 / most as f32),
            description: tally.unwrap_or_default().describe(&date("date-weekday", day)),
        };
        let helped = summary.helped.iter().take(MOST_TAGS);
        let helped: Vec<_> =
            helped.map(|tag| say!("insights-helped", tag = &*tag.text, count = tag.incidents)).collect();
        let (changes, remarks) = summary.change_findings();
        let listened = say!("insights-listened", length = length(total.listened));
        let is_blank = !total.is_observed();
        Ok(Self {
            headline: if is_blank { say!("chart-unheard") } else { say!("insights-count", count = total.incidents) },
            detail: match total.only_seen {
                _ if is_blank => say!("insights-not-listened"),
                0 => listened,
                seen => say!("insights-also-seen", detail = listened, count = seen),
            },
            days: week.iter().map(day).collect(),
            false_alerts: journal.snapshot(|| false_alerts(journal, ago(6), today))?,
            changes: [changes, remarks].concat(),
            precursors: match summary.precursor_findings() {
                Ok(found) => [found, summary.precursor_caveats()].concat(),
                Err(why_none) => vec![why_none],
            },
            helped: if helped.is_empty() { vec![say!("report-no-helped")] } else { helped },
        })
    }
}

/// Compares the first days that hold enough listening with the rest of the week that began on `week_from`.
///
/// An alert without a verdict may have been false, so it makes its rate a range. Otherwise a family that stops reviewing
/// would be told that things got better.
fn false_alerts(journal: &Journal, week_from: Date, today: Date) -> Result<Option<String>, JournalError> {
    let days: Vec<(Date, Duration)> = journal.listening_by_day()?.into_iter().filter(|day| day.0 <= today).collect();
    let listened = |days: &[(Date, Duration)]| days.iter().map(|day| day.1).sum::<Duration>();
    let is_enough = |days: &[(Date, Duration)]| days.len() >= LEAST_DAYS && listened(days) >= LEAST_LISTENING;
    let Some(count) = (0..days.len()).find(|&count| is_enough(&days[..count])) else { return Ok(None) };
    let (first, latest) = (&days[..count], &days[days.partition_point(|day| day.0 < week_from).max(count)..]);
    if !is_enough(latest) {
        return Ok(None);
    }
    let verdicts = |days: &[(Date, Duration)]| {
        journal.alert_verdicts(Period { from: days.first().map(|day| day.0), to: days.last().map(|day| day.0) })
    };
    let (then, now) = (verdicts(first)?, verdicts(latest)?);
    if 2 * now.unreviewed > now.all {
        return Ok(Some(say!("insights-false-alerts-review")));
    }
    let line = say!(
        "insights-false-alerts",
        then = daily_rate(then, listened(first)),
        now = daily_rate(now, listened(latest))
    );
    let is_exact = then.unreviewed + now.unreviewed == 0;
    Ok(Some(if is_exact { line } else { say!("insights-false-alerts-unreviewed", line = line) }))
}

fn daily_rate(alerts: AlertVerdicts, listened: Duration) -> String {
    let [low, high] = [alerts.false_alerts, alerts.false_alerts + alerts.unreviewed]
        .map(|count| rate(f64::from(count) / listened.div_duration_f64(Duration::from_hours(24))));
    if low == high { low } else { say!("insights-false-alerts-range", low = low, high = high) }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;
    use crate::alerts::{Alert, HeldBack};
    use crate::journal::tests::{alert, at, episode, journal, span};
    use crate::journal::{Change, HeardEpisode, Verdict, Whereabouts};

    const FALSE: Option<Verdict> = Some(Verdict::FalseAlarm);
    const RIGHT: Option<Verdict> = Some(Verdict::Right);

    /// Listens from 08:00 on these days of March, each with one alert for each of `verdicts`.
    fn live(journal: &mut Journal, days: std::ops::RangeInclusive<i8>, hours: u64, verdicts: &[Option<Verdict>]) {
        for day in days {
            let mut changes = vec![Change::Span(span(&format!("2026-03-{day:02}T08:00+01"), hours * 60))];
            for (place, verdict) in verdicts.iter().enumerate() {
                let heard = episode(&format!("2026-03-{day:02}T08:{place}0+01"), 5);
                let (id, time) = (heard.id, heard.start.time + heard.duration);
                changes.extend([Change::Episode(heard.clone()), Change::Alert(alert(&heard))]);
                changes.extend(verdict.map(|verdict| Change::Verdict { episode: id, verdict, time }));
            }
            journal.write(&changes).unwrap();
        }
    }

    /// The line as of this day of March, from its figures on.
    fn line(journal: &Journal, today: i8) -> Option<String> {
        let line = Insights::of(journal, date(2026, 3, today)).unwrap().false_alerts?;
        Some(line.rsplit(": ").next().unwrap().into())
    }

    #[test]
    fn false_alerts_are_those_marked_as_no_protest_for_each_day_listened() {
        let (_folder, mut journal) = journal();
        live(&mut journal, 1..=3, 12, &[FALSE, Some(Verdict::Television), Some(Verdict::SomeoneElse), RIGHT]);
        live(&mut journal, 4..=13, 12, &[FALSE; 5]);
        live(&mut journal, 14..=20, 12, &[FALSE, RIGHT]);
        let heard = episode("2026-03-20T12:00+01", 5);
        let held_back = Alert { held_back: Some(HeldBack::Cooldown), ..alert(&heard) };
        journal.write(&[Change::Episode(heard), Change::Alert(held_back)]).unwrap();
        assert_eq!(line(&journal, 20).unwrap(), "4.0 at first, 2.0 now.");
    }

    #[test]
    fn listening_less_or_to_an_empty_house_is_no_improvement() {
        let (_folder, mut journal) = journal();
        live(&mut journal, 1..=3, 12, &[FALSE; 2]);
        live(&mut journal, 4..=6, 6, &[FALSE]);
        live(&mut journal, 7..=8, 12, &[]);
        crate::screens::mark_days(&mut journal, [date(2026, 3, 7), date(2026, 3, 8)], Some(Whereabouts::Away)).unwrap();
        assert_eq!(line(&journal, 8).unwrap(), "4.0 at first, 4.0 now.");
    }

    #[test]
    fn too_little_listening_gives_no_line() {
        let (_folder, mut journal) = journal();
        assert_eq!(line(&journal, 1), None);
        live(&mut journal, 1..=3, 12, &[FALSE]);
        live(&mut journal, 4..=8, 3, &[]);
        let lines = [5, 6, 7, 20].map(|today| line(&journal, today));
        assert_eq!(lines, [None, None, Some("2.0 at first, 0 now.".into()), None]);
    }

    #[test]
    fn family_that_stops_reviewing_is_not_told_that_things_got_better() {
        let (_folder, mut journal) = journal();
        live(&mut journal, 1..=3, 12, &[FALSE, FALSE, RIGHT, RIGHT]);
        live(&mut journal, 4..=6, 12, &[None, None, RIGHT, RIGHT]);
        assert!(line(&journal, 6).unwrap().starts_with("4.0 at first, 0 to 4.0 now. It depends"));
        live(&mut journal, 7..=13, 12, &[None, None, None, RIGHT]);
        assert!(line(&journal, 13).unwrap().starts_with("Mark this week’s alerts"));
    }

    #[test]
    fn alert_keeps_its_answer_when_the_television_goes_on() {
        let (_folder, mut journal) = journal();
        live(&mut journal, 1..=6, 8, &[]);
        let heard = HeardEpisode { open: true, ..episode("2026-03-01T09:00+01", 5) };
        let (verdict, time) = (Verdict::Television, at("2026-03-01T09:00:06+01").time);
        let whole = HeardEpisode { open: false, duration: Duration::from_secs(50), ..heard.clone() };
        let answer = Change::NotAProtest { episode: heard.id, verdict, time };
        let changes = [Change::Episode(heard.clone()), Change::Alert(alert(&heard)), answer, Change::Episode(whole)];
        journal.write(&changes).unwrap();
        assert_eq!(journal.episode(heard.id).unwrap().verdict, None);
        assert_eq!(line(&journal, 6).unwrap(), "1.0 at first, 0 now.");
    }
}
