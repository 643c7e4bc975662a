//! The page's charts. They are plain HTML, so that they fit any width with legible text, and need no script.

use std::time::Duration;

use jiff::civil::{Date, Time};
use maud::{Markup, html};

use crate::report::calendar::{days_after, days_between};
use crate::report::{Hour, Summary, Tally};
use crate::text::format as words;
use crate::text::{clock_time, say};

/// A rate from less listening than this is mostly chance: one incident in a minute is sixty an hour.
const BRIEF: Duration = Duration::from_secs(15 * 60);
/// More dots than this do not fit above a bar; its title has the number.
const MOST_DOTS: u32 = 5;
/// The most days side by side that a phone's screen can show.
const DAYS_PER_PANEL: i64 = 93;
pub(super) const SHADES: u32 = 5;

struct Column {
    name: String,
    tick: Option<String>,
    /// The number of the phase that begins here.
    phase: Option<usize>,
    tally: Tally,
}

/// A bar for each day, in panels that share one scale. Panels in which nothing was listened to are left out.
pub(super) fn by_day(summary: &Summary, first: Date, last: Date) -> Markup {
    let days = days_between(first, last) + 1;
    let all_panels = (days - 1) / DAYS_PER_PANEL + 1;
    let width = (days - 1) / all_panels + 1;
    let mut panels: Vec<i64> = summary.days.iter().map(|day| days_between(first, day.date) / width).collect();
    panels.dedup();
    let top = round_up(highest_rate(summary.days.iter().map(|day| day.tally)));
    let date = |index: i64| days_after(first, index);
    let column = |index: i64| {
        let (date, place) = (date(index), index % width);
        let ticked = match width {
            ..=7 => true,
            8..=45 => place % 7 == 0 && width - place > 3,
            46..=70 => place % 14 == 0 && width - place > 7,
            _ => date.day() == 1 && width - place > 7,
        };
        let found = summary.days.binary_search_by_key(&date, |day| day.date);
        Column {
            name: words::date("date-medium", date),
            tick: ticked.then(|| words::date(if width <= 7 { "date-in-month" } else { "date-day-month" }, date)),
            phase: summary.named_phases().position(|phase| phase.first_day == date).map(|place| place + 1),
            tally: found.map(|found| summary.days[found].tally).unwrap_or_default(),
        }
    };
    html! {
        @for panel in &panels {
            @let range = panel * width..days.min((panel + 1) * width);
            figure {
                @if all_panels > 1 { figcaption { (words::period(date(range.start), date(range.end - 1))) } }
                (columns(&range.map(column).collect::<Vec<_>>(), top, 24))
            }
        }
        @if (panels.len() as i64) < all_panels { p.small { (say!("chart-months-left-out")) } }
        (column_key(summary.days.iter().map(|day| day.tally)))
    }
}

/// A bar for each hour, for a summary of one day.
pub(super) fn by_hour(summary: &Summary, day: Date) -> Markup {
    let hours = || summary.hours.iter().filter(|hour| hour.weekday == day.weekday());
    let column = |&Hour { hour, tally, .. }| {
        let name = hour_name(hour);
        Column { tick: (hour % 6 == 0).then(|| name.clone()), name, phase: None, tally }
    };
    let top = round_up(highest_rate(hours().map(|hour| hour.tally)));
    html! {
        figure { (columns(&hours().map(column).collect::<Vec<_>>(), top, 1)) }
        (column_key(hours().map(|hour| hour.tally)))
    }
}

fn columns(columns: &[Column], top: f64, hours_each: u32) -> Markup {
    let height = |share: f64| format!("height:{:.1}%", share.min(1.0) * 100.0);
    html! {
        .columns.few[columns.len() <= 7].many[columns.len() > 45] role="img"
            aria-label=(say!("chart-label")) {
            .axis { span { (words::mark(top)) } span { (words::mark(top / 2.0)) } span { "0" } }
            .plot {
                @for Column { name, phase, tally, .. } in columns {
                    div.heard[tally.is_observed()].away[is_away(tally)].brief[is_brief(tally)] title=(tally.describe(name)) {
                        @if let Some(number) = phase { span.begins { b.number { (number) } } }
                        @if tally.only_seen > 0 { span.dots { @for _ in 0..tally.only_seen.min(MOST_DOTS) { span.seen {} } } }
                        @if tally.incidents > 0 || is_brief(tally) {
                            @let share = tally.incidents_per_hour().map_or(0.0, |rate| rate / top);
                            i.over[share > 1.0] style=(height(share)) {}
                        }
                    }
                }
            }
            .axis.cover { (say!("hours", number = hours_each)) }
            .plot.cover {
                @for Column { tally, .. } in columns {
                    div {
                        @if !tally.listened.is_zero() {
                            i style=(height(tally.listened.as_secs_f64() / f64::from(hours_each * 3600))) {}
                        }
                    }
                }
            }
            .ticks { @for column in columns { div { @if let Some(tick) = &column.tick { span { (tick) } } } } }
        }
    }
}

fn column_key(tallies: impl Iterator<Item = Tally> + Clone) -> Markup {
    html! {
        ul.key {
            li { i.bar {} (say!("chart-rate")) }
            @if tallies.clone().any(|tally| is_brief(&tally)) {
                li { i.bar.brief {} (say!("chart-unreliable", length = words::length(BRIEF))) }
            }
            li { i.s0 {} (say!("chart-calm")) }
            (unobserved_key(tallies))
            li { i.cover {} (say!("report-time-listened")) }
        }
    }
}

fn unobserved_key(mut tallies: impl Iterator<Item = Tally> + Clone) -> Markup {
    html! {
        li { i.unheard {} (say!("chart-unheard")) }
        @if tallies.clone().any(|tally| is_away(&tally)) { li { i.away {} (say!("coverage-away")) } }
        @if tallies.any(|tally| tally.only_seen > 0) { li { span.seen {} (say!("chart-only-seen")) } }
    }
}

/// The week as a table of shaded hours.
pub(super) fn heat_map(hours: &[Hour]) -> Markup {
    let step = round_up(highest_rate(hours.iter().map(|hour| hour.tally)) / f64::from(SHADES));
    let class = |tally: &Tally| match tally.incidents_per_hour() {
        _ if is_away(tally) => "away".into(),
        _ if !tally.is_observed() => "unheard".into(),
        Some(rate) if !is_brief(tally) => format!("s{}", ((rate / step).ceil() as u32).min(SHADES)),
        _ => "little".into(),
    };
    let figure = |tally: &Tally| match tally.incidents_per_hour() {
        Some(..0.05) if tally.incidents > 0 => format!("<{}", words::digits(".1")),
        Some(rate @ 0.05..0.995) => words::digits(&format!("{rate:.1}")),
        rate => rate.map(words::rate).unwrap_or_default(),
    };
    html! {
        table.heat {
            tr {
                td {}
                @for hour in (0..24).step_by(3) {
                    th scope="col" colspan="3" { (hour_name(hour)) }
                }
            }
            @for day in hours.chunks(24) {
                @let number = day[0].weekday.to_monday_one_offset();
                tr {
                    th scope="row" { (say!("weekday-short", number = number)) }
                    @for Hour { hour, tally, .. } in day {
                        @let name = say!("weekday-and-time", weekday = say!("weekday", number = number), time = hour_name(*hour));
                        td class=(class(tally)) title=(tally.describe(&name)) {
                            span { (figure(tally)) }
                            @if tally.only_seen > 0 { span.seen {} }
                        }
                    }
                }
            }
        }
        ul.key {
            li { i.s0 {} (say!("chart-none-heard")) }
            @for shade in 1..=SHADES {
                li { i class={ "s" (shade) } {} (say!("chart-up-to", number = words::mark(step * f64::from(shade)))) }
            }
            @if hours.iter().any(|hour| is_brief(&hour.tally)) {
                li { i.little {} (say!("chart-unreliable", length = words::length(BRIEF))) }
            }
            (unobserved_key(hours.iter().map(|hour| hour.tally)))
        }
    }
}

/// Labelled horizontal bars, each with its number of incidents.
pub(super) fn bars(rows: &[(String, u32)]) -> Markup {
    let most = rows.iter().map(|row| row.1).max().unwrap_or(0).max(1);
    html! {
        table.bars {
            @for (label, incidents) in rows {
                tr {
                    th scope="row" { bdi { (label) } }
                    td { @if *incidents > 0 { (bar(f64::from(*incidents) / f64::from(most))) } }
                    td { (words::count(*incidents)) }
                }
            }
        }
    }
}

/// A horizontal bar that fills `share` of its room.
pub(super) fn bar(share: f64) -> Markup {
    html! { i style=(format!("width:{:.1}%", share * 100.0)) {} }
}

fn hour_name(hour: u8) -> String {
    clock_time(Time::constant(hour.cast_signed(), 0, 0, 0))
}

fn is_away(tally: &Tally) -> bool {
    !tally.is_observed() && !tally.away.is_zero()
}

pub(super) fn is_brief(tally: &Tally) -> bool {
    tally.is_observed() && tally.listened < BRIEF
}

/// The rate that sets a chart's scale. Brief listening sets it only if no other has an incident.
fn highest_rate(tallies: impl Iterator<Item = Tally> + Clone) -> f64 {
    let highest = |brief: bool| {
        let rates = tallies.clone().filter(|tally| tally.incidents > 0 && is_brief(tally) == brief);
        rates.filter_map(|tally| tally.incidents_per_hour()).reduce(f64::max)
    };
    highest(false).or_else(|| highest(true)).unwrap_or(1.0)
}

/// The least round number that is not below `value`.
fn round_up(value: f64) -> f64 {
    let unit = 10f64.powf(value.log10().floor());
    let steps = [1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0].map(|step| step * unit);
    steps.into_iter().find(|&round| round >= value).unwrap_or(10.0 * unit)
}
