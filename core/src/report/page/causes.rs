//! What came before incidents and what helped: as it was heard, and as caregivers tagged it.

use maud::{Markup, html};

use super::charts;
use super::words::{NONE, confidence, count, counted, decibels, percent, seconds};
use crate::report::{Effect, Summary, Tag};

const MOST_TAGS: usize = 8;

impl Summary {
    pub(super) fn before_section(&self) -> Markup {
        let compared = &self.precursors;
        html! {
            section {
                h2 { "What came before" }
                @for found in &compared.found {
                    p.finding {
                        b { (found.sound.words()) } " was heard before " (count(found.incidents)) " of "
                        (counted(compared.incidents, "incident")) ", and before " (percent(found.control_share))
                        " of other minutes at those times of day. "
                        span.small {
                            "The 95% interval for the incidents is " (percent(found.share_low)) " to "
                            (percent(found.share_high)) "."
                        }
                    }
                }
                @if !compared.is_enough {
                    p { "There is too little yet to say whether some sound comes before incidents." }
                } @else if compared.found.is_empty() {
                    p {
                        "No sound stands out before the " (counted(compared.incidents, "incident"))
                        " that could be compared with other minutes. That may be too little to show one."
                    }
                }
                @if !compared.found.is_empty() || self.median_rise_db.is_some() {
                    p.small {
                        @if !compared.found.is_empty() { "A sound that comes first need not be the cause. " }
                        @if let Some(rise) = self.median_rise_db {
                            "Without the child’s own protest, the minute before was typically " (decibels(rise))
                            " from the usual level. Within 3\u{a0}dB is about as usual."
                        }
                    }
                }
                (tags(&self.before))
            }
        }
    }

    pub(super) fn helped_section(&self) -> Markup {
        html! {
            section {
                h2 { "What helped" }
                @if self.helped.is_empty() { p { "No incident has been tagged with what helped." } }
                @if !self.messages.is_empty() { (self.trial()) }
                (tags(&self.helped))
            }
        }
    }

    fn trial(&self) -> Markup {
        let effects = || self.messages.iter().filter_map(|message| Some((message, message.effect?)));
        let difference = |Effect { seconds: value, low, high, .. }| {
            format!("{} ({} to {})", seconds(value), seconds(low), seconds(high))
        };
        html! {
            @for (message, effect) in effects().filter(|(_, effect)| effect.is_clear()) {
                p.finding {
                    "The message “" bdi { (message.name) } "” was followed by "
                    b { (format!("{:.0}\u{a0}s {}", effect.seconds.abs(), if effect.seconds < 0.0 { "less" } else { "more" })) }
                    " protest than the reference."
                }
            }
            @if effects().next().is_none() {
                p { "There is too little yet to compare the trial’s messages." }
            } @else if effects().all(|(_, effect)| !effect.is_clear()) {
                p { "No message of the trial stands out from chance." }
            }
            table.figures.wide {
                thead { tr { @for name in ["Message", "Alerts", "Protest", "Difference, s"] { th scope="col" { (name) } } } }
                @for message in &self.messages {
                    tr {
                        th scope="row" { bdi { (message.name) } }
                        td { (count(message.alerts)) }
                        td { (format!("{:.0}\u{a0}s", message.mean_seconds)) }
                        td { (message.effect.map_or(if message.is_reference { "reference" } else { NONE }.into(), difference)) }
                    }
                }
            }
            p.small {
                "Mean protest in the " (counted(self.messages[0].outcome_minutes, "minute"))
                " after an alert, whose message was drawn at random."
                @if let Some((_, effect)) = effects().next() {
                    " In brackets is the " (confidence(effect.confidence)) " interval."
                }
            }
        }
    }
}

fn tags(tags: &[Tag]) -> Markup {
    let rows: Vec<_> = tags.iter().take(MOST_TAGS).map(|tag| (tag.text.clone(), tag.incidents)).collect();
    html! {
        @if !tags.is_empty() {
            h3 { "Incidents with each of the caregiver’s tags" }
            (charts::bars(&rows))
            @if let more @ 1.. = tags.len() - rows.len() {
                p.small { "The journal’s export has " (counted(more as u32, "more tag")) "." }
            }
        }
    }
}
