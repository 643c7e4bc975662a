//! What caregivers wrote: the ABC table, and the notes on days.

use maud::{Markup, html};

use super::words::{count, length};
use crate::journal::Incident;
use crate::report::Summary;

const MOST_ROWS: usize = 30;
const COLUMNS: [&str; 3] = ["Before", "Behaviour", "What followed"];

impl Summary {
    pub(super) fn record_section(&self) -> Markup {
        html! {
            @if !self.recorded.is_empty() {
                section {
                    h2 { "Antecedent, behaviour and consequence" }
                    (latest_of(self.recorded.len()))
                    table.abc {
                        thead { tr { th scope="col" { "When" } @for name in COLUMNS { th scope="col" { (name) } } } }
                        @for incident in self.recorded.iter().rev().take(MOST_ROWS) { (row(incident)) }
                    }
                }
            }
        }
    }

    pub(super) fn day_note_section(&self) -> Markup {
        html! {
            @if !self.day_notes.is_empty() {
                section {
                    h2 { "Notes on days" }
                    (latest_of(self.day_notes.len()))
                    @for note in self.day_notes.iter().rev().take(MOST_ROWS) {
                        article { b { (note.day.strftime("%a %-d %b %Y")) } p dir="auto" { (note.text) } }
                    }
                }
            }
        }
    }
}

fn latest_of(all: usize) -> Markup {
    html! {
        @if all > MOST_ROWS {
            p.small { "The latest " (MOST_ROWS) " of " (count(all as u64)) ". The journal’s export has them all." }
        }
    }
}

fn row(incident: &Incident) -> Markup {
    let record = &incident.record;
    let list = |label: &str, tags: &[String]| {
        html! {
            @if !tags.is_empty() {
                div { (label) @for (place, tag) in tags.iter().enumerate() { @if place > 0 { "; " } bdi { (tag) } } }
            }
        }
    };
    let seen = (incident.episodes == 0).then(|| if incident.silent { "silent" } else { "seen, not heard" }.to_owned());
    let intensity = record.intensity.map(|intensity| format!("intensity {intensity} of 5"));
    let facts: Vec<String> = [incident.duration.map(length), seen, intensity].into_iter().flatten().collect();
    html! {
        tbody {
            tr {
                th scope="row" {
                    b { (incident.start.local().strftime("%a %-d %b %Y, %H:%M")) }
                    .small { (list("Setting: ", &record.setting)) (list("Seen by: ", &record.seen_by)) }
                }
                td data-name=(COLUMNS[0]) { (list("", &record.before)) }
                td data-name=(COLUMNS[1]) {
                    (list("", &record.behaviour))
                    @if !facts.is_empty() { div.small { (facts.join(" · ")) } }
                }
                td data-name=(COLUMNS[2]) { (list("", &record.followed)) (list("Helped: ", &record.helped)) }
            }
            @if !record.text.trim().is_empty() { tr { td {} td.note colspan="3" dir="auto" { (record.text) } } }
        }
    }
}
