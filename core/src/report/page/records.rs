//! What caregivers wrote: the ABC table, and the notes on days.

use maud::{Markup, html};

use crate::journal::{Incident, Verdict};
use crate::report::Summary;
use crate::text::format::{date, length};
use crate::text::{clock_time, say};

const COLUMNS: [&str; 3] = ["abc-before", "abc-behaviour", "abc-followed"];

impl Summary {
    pub(super) fn record_section(&self) -> Markup {
        html! {
            @if !self.recorded.is_empty() || self.filter != Default::default() {
                section {
                    h2 { (say!("report-abc")) }
                    (self.filter_note())
                    table.abc {
                        thead { tr { th scope="col" { (say!("abc-when")) } @for key in COLUMNS { th scope="col" { (say!(key)) } } } }
                        @for incident in self.recorded.iter().rev() { (row(incident, self.home_of(incident))) }
                    }
                }
            }
        }
    }

    pub(super) fn day_note_section(&self) -> Markup {
        html! {
            @if !self.day_notes.is_empty() {
                section {
                    h2 { (say!("report-day-notes")) }
                    @for note in self.day_notes.iter().rev() {
                        article { b { (date("date-medium", note.day)) } p dir="auto" { (note.text) } }
                    }
                }
            }
        }
    }

    fn home_of(&self, incident: &Incident) -> Option<String> {
        self.homes.iter().find(|it| it.home.id == incident.home && self.homes.len() > 1).map(|it| it.home.label())
    }
}

fn row(incident: &Incident, home: Option<String>) -> Markup {
    let (record, start) = (&incident.record, incident.start.local());
    let list = |label: Option<&str>, tags: &[String]| {
        html! {
            @if !tags.is_empty() {
                div {
                    @if let Some(key) = label { (say!(key)) " " }
                    @for (place, tag) in tags.iter().enumerate() { @if place > 0 { "; " } bdi { (tag) } }
                }
            }
        }
    };
    let seen = (incident.verdict == Some(Verdict::Missed))
        .then(|| say!(if incident.silent { "abc-silent" } else { "abc-seen" }));
    let intensity = record.intensity.map(|intensity| say!("abc-intensity", number = intensity));
    let facts: Vec<String> = [incident.duration.map(length), seen, intensity].into_iter().flatten().collect();
    html! {
        tbody {
            tr {
                th scope="row" {
                    b { (say!("date-and-time", date = date("date-medium", start.date()), time = clock_time(start.time()))) }
                    .small { (list(None, home.as_slice())) (list(Some("abc-setting"), &record.setting)) (list(Some("abc-seen-by"), &record.seen_by)) }
                }
                td data-name=(say!(COLUMNS[0])) { (list(None, &record.before)) }
                td data-name=(say!(COLUMNS[1])) {
                    (list(None, &record.behaviour))
                    @if !facts.is_empty() { div.small { (facts.join(" · ")) } }
                }
                td data-name=(say!(COLUMNS[2])) { (list(None, &record.followed)) (list(Some("abc-helped"), &record.helped)) }
            }
            @if !record.text.trim().is_empty() { tr { td {} td.note colspan="3" dir="auto" { (record.text) } } }
        }
    }
}
