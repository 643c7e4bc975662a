//! The sections that count: lengths, coverage, verdicts and the table of days.

use std::time::Duration;

use maud::{Markup, html};

use super::charts;
use crate::report::{AlertCounts, Bin, Day, Summary, Tally};
use crate::text::format::{NONE, count, date, length, percent, rate};
use crate::text::say;

/// A longer table is summed by the year.
const MOST_MONTHS: usize = 24;

impl Summary {
    pub(super) fn duration_section(&self) -> Markup {
        let seconds = |edge: f32| length(Duration::from_secs_f32(edge));
        let label = |bin: &Bin| match (bin.from.map(seconds), bin.below.map(seconds)) {
            (Some(from), Some(below)) => say!("bin-between", from = from, below = below),
            (Some(from), None) => say!("bin-over", from = from),
            (None, below) => say!("bin-under", below = below.unwrap_or_default()),
        };
        html! {
            section {
                h2 { (say!("report-lengths")) }
                @if let Some((median, longest)) = self.median_duration.zip(self.longest_duration) {
                    (charts::bars(&self.durations.iter().map(|bin| (label(bin), bin.incidents)).collect::<Vec<_>>()))
                    p.small {
                        (say!("report-lengths-note", median = length(median), longest = length(longest)))
                        @if self.total.only_seen > 0 { " " (say!("report-lengths-seen")) }
                        @if self.interrupted > 0 { " " (say!("report-cut-short", count = self.interrupted)) }
                    }
                } @else {
                    p.small { (say!("report-no-lengths")) }
                }
            }
        }
    }

    pub(super) fn coverage_section(&self, days: u32) -> Markup {
        let (whole, gaps) = (Duration::from_secs(86_400) * days, self.gaps);
        let Tally { listened, listened_again, away, .. } = self.total;
        let share = |part: Duration| part.div_duration_f64(whole).min(1.0);
        let rows = [
            ("coverage-listened", listened, true),
            ("coverage-away", away, false),
            ("coverage-stalled", gaps.stalled, false),
            ("coverage-muted", gaps.digital_silence, false),
            ("coverage-overrun", gaps.overrun, false),
            (
                "coverage-off",
                whole.saturating_sub(listened + away + gaps.stalled + gaps.digital_silence + gaps.overrun),
                true,
            ),
        ];
        html! {
            section {
                h2 { (say!("report-coverage")) }
                .meter.unheard { (charts::bar(share(listened))) }
                table.figures {
                    @for (key, time, _) in rows.into_iter().filter(|(_, time, always)| *always || !time.is_zero()) {
                        tr { th scope="row" { (say!(key)) } td { (length(time)) } td { (percent(share(time))) } }
                    }
                }
                p.small {
                    (say!("coverage-days", count = days))
                    @if !self.presence_unknown.is_zero() {
                        " " (say!("coverage-presence-unknown", share = percent(self.presence_unknown.div_duration_f64(listened))))
                    }
                    // Listeners that follow one another may overlap by a moment, which is not worth a remark.
                    @if listened_again.as_secs() > 0 { " " (say!("coverage-overlap", length = length(listened_again))) }
                }
            }
        }
    }

    pub(super) fn review_section(&self) -> Markup {
        let (verdicts, AlertCounts { raised, acknowledged, held_back, deaf }) = (self.verdicts, self.alerts);
        let rows = [
            ("review-unreviewed", verdicts.unreviewed, true),
            ("review-right", verdicts.right, true),
            ("review-missed", verdicts.missed, true),
            ("review-not-listening", verdicts.missed_while_not_listening, false),
            ("review-silent", verdicts.silent, false),
            ("review-away", self.heard_while_away, false),
            ("review-false-alarm", verdicts.false_alarm, false),
            ("review-television", verdicts.television, false),
            ("review-someone-else", verdicts.someone_else, false),
        ];
        html! {
            section {
                h2 { (say!("report-review")) }
                table.figures {
                    @for (key, incidents, is_counted) in rows {
                        tr {
                            th scope="row" { (say!(key)) }
                            td { (count(incidents)) }
                            td.small { (say!(if is_counted { "review-counted" } else { "review-left-out" })) }
                        }
                    }
                }
                @if self.alerts != Default::default() {
                    p.small {
                        (say!("review-alerts", raised = raised, acknowledged = acknowledged, held = held_back))
                        @if deaf > 0 { " " (say!("review-deaf", count = deaf)) }
                    }
                }
            }
        }
    }

    pub(super) fn home_section(&self) -> Markup {
        html! {
            section.whole {
                h2 { (say!("report-homes")) }
                table.figures.wide {
                    (heads("column-home"))
                    @for it in &self.homes { (figures(&it.home.label(), it.tally)) }
                }
                p.small { (say!("report-homes-note")) }
            }
        }
    }

    pub(super) fn table_section(&self, is_long: bool) -> Markup {
        let same_month = |a: &Day, b: &Day| a.date.first_of_month() == b.date.first_of_month();
        let same_week = |a: &Day, b: &Day| {
            a.date.iso_week_date().first_of_week().ok() == b.date.iso_week_date().first_of_week().ok()
        };
        let (unit, form, same_row): (_, _, fn(&Day, &Day) -> bool) = match self.days.chunk_by(same_month).count() {
            _ if !is_long => ("column-day", "date-in-year", |_, _| false),
            ..=3 => ("column-week", "date-day-month", same_week),
            4..=MOST_MONTHS => ("column-month", "date-month-year", same_month),
            _ => ("column-year", "date-year", |a, b| a.date.year() == b.date.year()),
        };
        html! {
            section {
                h2 { (say!("report-figures")) }
                table.figures.wide {
                    (heads(unit))
                    @for days in self.days.chunk_by(same_row) {
                        (figures(&date(form, days[0].date), days.iter().map(|day| day.tally).sum()))
                    }
                }
            }
        }
    }
}

fn heads(first: &str) -> Markup {
    let keys =
        [first, "column-listened", "report-incidents", "column-per-hour", "column-in-protest", "column-only-seen"];
    html! { thead { tr { @for key in keys { th scope="col" { (say!(key)) } } } } }
}

fn figures(name: &str, tally: Tally) -> Markup {
    html! {
        tr {
            th scope="row" { bdi { (name) } }
            td { (length(tally.listened)) }
            td { (count(tally.incidents)) }
            td { (tally.incidents_per_hour().map_or(NONE.into(), rate)) }
            td { (length(tally.protest)) }
            td { (count(tally.only_seen)) }
        }
    }
}
