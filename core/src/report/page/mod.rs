//! The report as one HTML page. Maud escapes all text, and the page's policy forbids scripts and requests besides.

mod behaviour;
mod causes;
mod change;
mod charts;
mod figures;
mod records;

use jiff::civil::Date;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Summary;
use super::calendar::days_between;
use crate::text::format::{NONE, count, length, list, period, rate};
use crate::text::{self, say};

/// What the page says besides the figures.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PageOptions {
    /// A heading in place of "Verbal protest report".
    pub title: Option<String>,
    /// The data are made up, and the page must say so.
    pub simulated: bool,
}

impl Summary {
    /// Whether `text` is a page from [`Self::to_html`]. The second mark is that of version 0.1.
    #[doc(hidden)]
    pub fn is_page(text: &str) -> bool {
        let marks =
            [r#"<meta name="generator" content="Heedful report">"#, " from a journal that holds no audio. Times"];
        text.starts_with(DOCTYPE.0) && marks.iter().any(|mark| text.contains(mark))
    }

    /// One printable page that needs no other file, no script and no network.
    pub fn to_html(&self, options: &PageOptions) -> String {
        let title = options.title.clone().unwrap_or_else(|| say!("report-title"));
        let (dates, (language, direction)) = (self.first_day.zip(self.last_day), text::current().language());
        let page = html! {
            (DOCTYPE)
            html lang=(language) dir=(direction) {
                head {
                    meta charset="utf-8";
                    meta name="generator" content="Heedful report";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    title { (title) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body { main {
                    header {
                        @if options.simulated { p.simulated { (say!("report-simulated")) } }
                        h1 dir="auto" { (title) }
                        p.lead {
                            (say!("report-lead"))
                            @if let Some((first, last)) = dates { br; b { (period(first, last)) } }
                            @if let [only] = &self.homes[..] { " · " b { bdi { (only.home.label()) } } }
                        }
                    }
                    @match dates {
                        Some((first, last)) if self.total.is_observed() => (self.listened_sections(first, last)),
                        _ => (self.unlistened_sections()),
                    }
                    footer { (say!("report-footer", version = env!("CARGO_PKG_VERSION"))) }
                } }
            }
        };
        page.into_string()
    }

    fn listened_sections(&self, first: Date, last: Date) -> Markup {
        let days = days_between(first, last) as u32 + 1;
        html! {
            (self.headline(days))
            section {
                h2 { (say!(if days == 1 { "report-by-hour" } else { "report-changed" })) }
                @if days == 1 { (charts::by_hour(self, first)) } @else {
                    (self.changes())
                    (charts::by_day(self, first, last))
                }
            }
            @if self.homes.len() > 1 { (self.home_section()) }
            .pair { (self.before_section()) (self.helped_section()) }
            (limits())
            (self.behaviour_section())
            section.whole {
                h2 { (say!("report-week")) }
                p.small { (say!("report-week-note")) }
                (charts::heat_map(&self.hours))
            }
            .pair { (self.duration_section()) (self.review_section()) }
            .pair { (self.coverage_section(days)) @if days > 1 { (self.table_section(days > 14)) } }
            (self.record_section())
            (self.day_note_section())
        }
    }

    fn unlistened_sections(&self) -> Markup {
        let has_incidents = self.verdicts != Default::default() || self.heard_while_away > 0;
        let why = if self.total.away.is_zero() { "report-empty" } else { "report-empty-away" };
        html! {
            section.empty { div { h2 { (say!("report-empty-title")) } p { (say!(why)) } } }
            @if has_incidents { .pair { (self.before_section()) (self.helped_section()) } }
            (limits())
            (self.behaviour_section())
            @if has_incidents { .pair { (self.duration_section()) (self.review_section()) } }
            (self.record_section())
            (self.day_note_section())
        }
    }

    fn headline(&self, days: u32) -> Markup {
        let (total, verdicts) = (self.total, self.verdicts);
        let listened = self.days.iter().filter(|day| !day.tally.listened.is_zero()).count();
        let parts = [
            ("report-unreviewed", verdicts.unreviewed),
            ("report-confirmed", verdicts.right),
            ("report-added", verdicts.missed),
            ("report-only-seen", total.only_seen),
        ];
        let beside_count =
            list(parts.into_iter().filter(|(_, count)| *count > 0).map(|(key, count)| say!(key, count = count)));
        let beside_rate = say!(if charts::is_brief(&total) { "report-unreliable" } else { "report-per-listened-hour" });
        let figures = [
            ("report-incidents", count(total.incidents), beside_count),
            ("report-rate", total.incidents_per_hour().map_or(NONE.into(), rate), beside_rate.clone()),
            ("report-protest-minutes", total.protest_minutes_per_hour().map_or(NONE.into(), rate), beside_rate),
            (
                "report-time-listened",
                length(total.listened),
                say!("report-days-listened", listened = listened, count = days),
            ),
        ];
        html! {
            dl.headline {
                @for (name, figure, detail) in figures { div { dt { (say!(name)) } dd { b { (figure) } (detail) } } }
            }
        }
    }
}

fn limits() -> Markup {
    html! {
        aside {
            h2 { (say!("report-limits")) }
            ul {
                @for limit in ["who", "silent", "meaning"] {
                    li { b { (say!(format!("report-limit-{limit}-title"))) } " " (say!(format!("report-limit-{limit}"))) }
                }
            }
        }
    }
}
