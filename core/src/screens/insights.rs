//! The week, and what the last months show.

use jiff::ToSpan;
use jiff::civil::Date;

use crate::journal::{Journal, JournalError, Period};
use crate::report::{Summary, Tally};
use crate::text::format::{date, length};
use crate::text::say;

const PATTERN_DAYS: i64 = 91;
const MOST_TAGS: usize = 3;

/// All that the screen shows.
#[derive(Debug, Clone, PartialEq)]
pub struct Insights {
    /// How many incidents the last seven days had.
    pub headline: String,
    /// In how much listening.
    pub detail: String,
    /// Those days, ending today.
    pub days: Vec<InsightDay>,
    /// Sentences on what has changed in the last three months.
    pub changes: Vec<String>,
    /// Sentences on the sounds that came before incidents in that time.
    pub precursors: Vec<String>,
    /// What helped most often.
    pub helped: Vec<String>,
}

/// One bar of the week.
#[derive(Debug, Clone, PartialEq)]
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
            changes: [changes, remarks].concat(),
            precursors: match summary.precursor_findings() {
                Ok(found) => [found, summary.precursor_caveats()].concat(),
                Err(why_none) => vec![why_none],
            },
            helped: if helped.is_empty() { vec![say!("report-no-helped")] } else { helped },
        })
    }
}
