//! The report as one HTML page. Maud escapes all text, and the page's policy forbids scripts and requests besides.

mod causes;
mod change;
mod charts;
mod figures;
mod records;
pub(super) mod words;

use jiff::civil::Date;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use self::words::{NONE, count, length, period, rate};
use super::Summary;
use super::calendar::days_between;

/// Every report says this in its footer.
const MADE_BY: &str = "Made by Heedful ";
const SOURCE: &str = " from a journal that holds no audio. ";

/// What the page says besides the figures.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PageOptions {
    /// A heading in place of "Verbal protest report".
    pub title: Option<String>,
    /// The data are made up, and the page must say so.
    pub simulated: bool,
}

impl Summary {
    /// Whether `text` is a page from [`Self::to_html`], of this release or an earlier one.
    #[doc(hidden)]
    pub fn is_page(text: &str) -> bool {
        let footer = text.rsplit_once("<footer>").map_or("", |(_, footer)| footer);
        text.starts_with(DOCTYPE.0) && footer.starts_with(MADE_BY) && footer.contains(SOURCE)
    }

    /// One printable page that needs no other file, no script and no network.
    pub fn to_html(&self, options: &PageOptions) -> String {
        let title = options.title.as_deref().unwrap_or("Verbal protest report");
        let dates = self.first_day.zip(self.last_day);
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    title { (title) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body { main {
                    header {
                        @if options.simulated { p.simulated { "Simulated data. This page describes no real child." } }
                        h1 dir="auto" { (title) }
                        p.lead {
                            "Crying, screaming and shouting noticed by Heedful"
                            @if let Some((first, last)) = dates { br; b { (period(first, last)) } }
                        }
                    }
                    @match dates {
                        Some((first, last)) if !self.days.is_empty() => (self.listened_sections(first, last)),
                        _ => (self.unlistened_sections()),
                    }
                    footer {
                        (MADE_BY) (env!("CARGO_PKG_VERSION")) (SOURCE)
                        "Times are those of the local clock when each record was made."
                    }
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
                h2 { (if days == 1 { "Hour by hour" } else { "What changed" }) }
                @if days == 1 { (charts::by_hour(self, first)) } @else {
                    (self.changes())
                    (charts::by_day(self, first, last))
                }
            }
            .pair { (self.before_section()) (self.helped_section()) }
            (limits())
            (self.record_section())
            (self.day_note_section())
            section.whole {
                h2 { "By weekday and hour" }
                p.small { "Incidents per listened hour, with all weeks taken together." }
                (charts::heat_map(&self.hours))
            }
            .pair { (self.duration_section()) (self.review_section()) }
            .pair { (self.coverage_section(days)) @if days > 1 { (self.table_section(days > 14)) } }
        }
    }

    fn unlistened_sections(&self) -> Markup {
        let has_incidents = self.verdicts != Default::default();
        html! {
            section.empty { div {
                h2 { "Nothing was listened to" }
                p { "The journal has no listening for this time. That says nothing about how calm it was." }
            } }
            @if has_incidents { .pair { (self.before_section()) (self.helped_section()) } }
            (limits())
            (self.record_section())
            (self.day_note_section())
            @if has_incidents { .pair { (self.review_section()) } }
        }
    }

    fn headline(&self, days: u32) -> Markup {
        let (total, verdicts) = (self.total, self.verdicts);
        let days_listened = self.days.iter().filter(|day| !day.tally.listened.is_zero()).count() as u32;
        let beside_count = match verdicts.silent + verdicts.missed_while_not_listening {
            0 => format!("{} confirmed by a caregiver", count(verdicts.right + verdicts.missed)),
            seen => format!("and {} only seen", count(seen)),
        };
        let beside_rate =
            if charts::is_brief(&total) { "unreliable: too little listening" } else { "per listened hour" };
        let beside_time = match days {
            1 => "on this day".into(),
            _ => format!("on {} of {} days", count(days_listened), count(days)),
        };
        let figures = [
            ("Incidents", count(total.incidents), &*beside_count),
            ("Rate of incidents", total.incidents_per_hour().map_or(NONE.into(), rate), beside_rate),
            ("Minutes of protest", total.protest_minutes_per_hour().map_or(NONE.into(), rate), beside_rate),
            ("Time listened", length(total.listened), &beside_time),
        ];
        html! {
            dl.headline {
                @for (name, figure, detail) in figures { div { dt { (name) } dd { b { (figure) } (detail) } } }
            }
        }
    }
}

fn limits() -> Markup {
    html! {
        aside {
            h2 { "What this record cannot know" }
            ul {
                li {
                    b { "Who made a sound." }
                    " A sibling, a pet or a television may be counted, until a caregiver marks it."
                }
                li {
                    b { "Silent distress." }
                    " A shutdown is here only if a caregiver added it. A quiet hour may still have been a hard one."
                }
                li {
                    b { "What it means." }
                    " The detector makes mistakes, diagnoses nothing, and has not been validated on autistic children."
                    " An incident is a sign that a child may have needed support."
                }
            }
        }
    }
}
