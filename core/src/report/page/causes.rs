//! What came before incidents and what helped: as it was heard, and as caregivers tagged it.

use maud::{Markup, html};

use super::charts;
use crate::report::findings::isolated;
use crate::report::{Effect, MessageResult, Summary, Tag};
use crate::text::format::{NONE, confidence, count, percent, signed};
use crate::text::say;

const MOST_TAGS: usize = 8;

impl Summary {
    pub(super) fn before_section(&self) -> Markup {
        let found = &self.precursors.found;
        let rise = |db: f32| say!("precursor-rise", rise = say!("decibels", number = signed(db.into())));
        let remarks = self.precursor_caveats().into_iter().chain(self.median_rise_db.map(rise));
        html! {
            section {
                h2 { (say!("report-before")) }
                @match self.precursor_findings() {
                    Ok(findings) => @for (finding, it) in findings.iter().zip(found) {
                        p.finding {
                            (finding) " "
                            span.small { (say!("precursor-interval", low = percent(it.share_low), high = percent(it.share_high))) }
                        }
                    },
                    Err(why_none) => p { (why_none) },
                }
                p.small { @for remark in remarks { (remark) " " } }
                (self.tags(&self.before))
            }
        }
    }

    pub(super) fn helped_section(&self) -> Markup {
        html! {
            section {
                h2 { (say!("report-helped")) }
                @if self.helped.is_empty() { p { (say!("report-no-helped")) } }
                @if !self.messages.is_empty() { (self.trial()) }
                (self.tags(&self.helped))
            }
        }
    }

    fn trial(&self) -> Markup {
        let effects = || self.messages.iter().filter_map(|message| Some((message, message.effect?)));
        let seconds = |value: f64| say!("seconds", number = value.abs().round());
        let difference = |message: &MessageResult| match message.effect {
            Some(Effect { seconds, low, high, .. }) => {
                say!("with-interval", value = signed(seconds), low = signed(low), high = signed(high))
            }
            None if message.is_reference => say!("trial-reference"),
            None => NONE.into(),
        };
        html! {
            @for (message, effect) in effects().filter(|(_, effect)| effect.is_clear()) {
                @let key = if effect.seconds < 0.0 { "trial-less" } else { "trial-more" };
                p.finding { (say!(key, name = isolated(&message.name), length = seconds(effect.seconds))) }
            }
            @if effects().next().is_none() {
                p { (say!("trial-too-little")) }
            } @else if effects().all(|(_, effect)| !effect.is_clear()) {
                p { (say!("trial-none")) }
            }
            table.figures.wide {
                thead { tr {
                    @for key in ["trial-message", "trial-alerts", "trial-protest", "trial-difference"] {
                        th scope="col" { (say!(key)) }
                    }
                } }
                @for message in &self.messages {
                    tr {
                        th scope="row" { bdi { (message.name) } }
                        td { (count(message.alerts)) }
                        td { (seconds(message.mean_seconds)) }
                        td { (difference(message)) }
                    }
                }
            }
            p.small {
                (say!("trial-method", count = self.messages[0].outcome_minutes))
                @if let Some((_, effect)) = effects().next() {
                    " " (say!("trial-interval", confidence = confidence(effect.confidence)))
                }
            }
        }
    }

    fn tags(&self, tags: &[Tag]) -> Markup {
        html! { @if !tags.is_empty() { h3 { (say!("report-tags")) } (tag_bars(tags)) (self.filter_note()) } }
    }
}

pub(super) fn tag_bars(tags: &[Tag]) -> Markup {
    let rows: Vec<_> = tags.iter().take(MOST_TAGS).map(|tag| (tag.text.clone(), tag.incidents)).collect();
    html! {
        (charts::bars(&rows))
        @if let more @ 1.. = tags.len() - rows.len() { p.small { (say!("report-more-tags", count = more)) } }
    }
}
