//! The sections that count: lengths, coverage, verdicts and the table of days.

use std::time::Duration;

use maud::{Markup, html};

use super::charts;
use super::words::{NONE, count, counted, length, percent, rate};
use crate::report::{Bin, Day, Summary, Tally};

/// A longer table is summed by the year.
const MOST_MONTHS: usize = 24;

impl Summary {
    pub(super) fn duration_section(&self) -> Markup {
        let seconds = |edge: f32| length(Duration::from_secs_f32(edge));
        let label = |bin: &Bin| match (bin.from.map(seconds), bin.below.map(seconds)) {
            (Some(from), Some(below)) => format!("{from} to {below}"),
            (Some(from), None) => format!("{from} or more"),
            (None, below) => format!("under {}", below.unwrap_or_default()),
        };
        html! {
            section {
                h2 { "How long incidents lasted" }
                @if let Some((median, longest)) = self.median_duration.zip(self.longest_duration) {
                    (charts::bars(&self.durations.iter().map(|bin| (label(bin), bin.incidents)).collect::<Vec<_>>()))
                    p.small {
                        "The median is " (length(median)) ", and the longest " (length(longest)) ". "
                        "An incident ends after two minutes without protest."
                        @if self.interrupted > 0 {
                            " The listener stopped unexpectedly during " (counted(self.interrupted, "incident"))
                            ", which may have lasted longer."
                        }
                    }
                } @else {
                    p.small { "No incident has a known duration." }
                }
            }
        }
    }

    pub(super) fn coverage_section(&self, days: u32) -> Markup {
        let (whole, listened, gaps) = (Duration::from_secs(86_400) * days, self.total.listened, self.gaps);
        let share = |part: Duration| part.div_duration_f64(whole).min(1.0);
        let rows = [
            ("Listened to", listened, true),
            ("No audio arrived", gaps.stalled, false),
            ("Microphone muted or dead", gaps.digital_silence, false),
            ("Audio lost under load", gaps.overrun, false),
            (
                "Switched off, or erased",
                whole.saturating_sub(listened + gaps.stalled + gaps.digital_silence + gaps.overrun),
                true,
            ),
        ];
        html! {
            section {
                h2 { "Coverage" }
                .meter.unheard { (charts::bar(share(listened))) }
                table.figures {
                    @for (name, time, _) in rows.into_iter().filter(|(_, time, always)| *always || !time.is_zero()) {
                        tr { th scope="row" { (name) } td { (length(time)) } td { (percent(share(time))) } }
                    }
                }
                p.small {
                    "Of " (counted(days, "whole day")) "."
                    // Listeners that follow one another may overlap by a moment, which is not worth a remark.
                    @if self.total.listened_again.as_secs() > 0 {
                        " Listeners or recordings overlapped for " (length(self.total.listened_again))
                        ", which is counted once."
                    }
                }
            }
        }
    }

    pub(super) fn review_section(&self) -> Markup {
        let (verdicts, alerts) = (self.verdicts, self.alerts);
        let rows = [
            ("Not reviewed", verdicts.unreviewed, true),
            ("Confirmed", verdicts.right, true),
            ("Missed by the detector", verdicts.missed, true),
            ("Seen while not listening", verdicts.missed_while_not_listening, false),
            ("Silent", verdicts.silent, false),
            ("False alarm", verdicts.false_alarm, false),
            ("Someone else or TV", verdicts.someone_else, false),
        ];
        html! {
            section {
                h2 { "The caregiver’s review" }
                table.figures {
                    @for (name, incidents, is_counted) in rows {
                        tr {
                            th scope="row" { (name) }
                            td { (count(incidents)) }
                            td.small { (if is_counted { "counted" } else { "left out" }) }
                        }
                    }
                }
                @if alerts != Default::default() {
                    p.small {
                        "Alerts about protest: " (count(alerts.raised)) " raised, " (count(alerts.acknowledged))
                        " of them acknowledged, and " (count(alerts.held_back)) " held back. "
                        @if alerts.deaf > 0 { "Warnings that the monitor could not hear: " (count(alerts.deaf)) "." }
                    }
                }
            }
        }
    }

    pub(super) fn table_section(&self, is_long: bool) -> Markup {
        let same_month = |a: &Day, b: &Day| a.date.first_of_month() == b.date.first_of_month();
        let same_week = |a: &Day, b: &Day| {
            a.date.iso_week_date().first_of_week().ok() == b.date.iso_week_date().first_of_week().ok()
        };
        let (unit, format, same_row): (_, _, fn(&Day, &Day) -> bool) = match self.days.chunk_by(same_month).count() {
            _ if !is_long => ("Day", "%a %-d %b", |_, _| false),
            ..=3 => ("Week from", "%-d %b", same_week),
            4..=MOST_MONTHS => ("Month", "%b %Y", same_month),
            _ => ("Year", "%Y", |a, b| a.date.year() == b.date.year()),
        };
        html! {
            section {
                h2 { "In figures" }
                table.figures.wide {
                    thead { tr {
                        @for name in [unit, "Listened", "Incidents", "Per hour", "In protest"] {
                            th scope="col" { (name) }
                        }
                    } }
                    @for days in self.days.chunk_by(same_row) {
                        @let tally: Tally = days.iter().map(|day| day.tally).sum();
                        tr {
                            th scope="row" { (days[0].date.strftime(format)) }
                            td { (length(tally.listened)) }
                            td { (count(tally.incidents)) }
                            td { (tally.incidents_per_hour().map_or(NONE.into(), rate)) }
                            td { (length(tally.protest)) }
                        }
                    }
                }
            }
        }
    }
}
