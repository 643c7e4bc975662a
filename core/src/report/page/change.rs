//! What changed: the phases side by side.

use maud::{Markup, html};

use super::words::{NONE, confidence, count, dates, length, rate};
use crate::report::{PhaseResult, RateRatio, Summary};

impl Summary {
    pub(super) fn named_phases(&self) -> impl Iterator<Item = &PhaseResult> {
        self.phases.iter().filter(|phase| phase.name.is_some())
    }

    pub(super) fn changes(&self) -> Markup {
        let compared = || self.phases.iter().enumerate().filter_map(|(place, phase)| Some((place, phase.ratio?)));
        html! {
            @for (place, ratio) in compared().filter(|(_, ratio)| ratio.is_clear()) {
                p.finding {
                    "Incidents were " b { (how_much(ratio)) } " in " (self.phase_words(place))
                    " than in " (self.phase_words(place - 1)) "."
                }
            }
            @if compared().next().is_none() {
                p { "There is too little yet to say whether anything changed." }
            } @else if compared().all(|(_, ratio)| !ratio.is_clear()) {
                p { "No change in the rate of incidents stands out from chance." }
            }
            @if !self.phases.is_empty() { (self.phase_table()) }
            @if let Some((_, ratio)) = compared().next() {
                p.small {
                    "The rate ratio compares a row with the one above, at the same times of day; 1 is no change. "
                    "In brackets is its " (confidence(ratio.confidence)) " interval, which allows for hard days. "
                    "A change does not show what caused it."
                }
            }
        }
    }

    fn phase_table(&self) -> Markup {
        let names = ["Listened", "Incidents", "Per hour", "Minutes of protest per hour", "Rate ratio"];
        html! {
            table.figures.phases {
                thead { tr { td {} @for name in names { th scope="col" { (name) } } } }
                @for (place, PhaseResult { name, first_day, last_day, tally, ratio }) in self.phases.iter().enumerate() {
                    @let figures = [
                        length(tally.listened),
                        count(tally.incidents),
                        tally.incidents_per_hour().map_or(NONE.into(), rate),
                        tally.protest_minutes_per_hour().map_or(NONE.into(), rate),
                        ratio.map_or(if place == 0 { NONE } else { "too little" }.into(), ratio_words),
                    ];
                    tr {
                        th scope="row" {
                            @if name.is_some() {
                                b.number { (self.named_phases().filter(|it| it.first_day <= *first_day).count()) } " "
                            }
                            bdi { (name.as_deref().unwrap_or(self.unnamed(place).0)) }
                            span.small { (dates(*first_day, *last_day)) }
                        }
                        @for (name, figure) in names.iter().zip(figures) { td data-name=(name) { (figure) } }
                    }
                }
            }
        }
    }

    /// What days outside a phase are called in the table, and in a sentence.
    fn unnamed(&self, place: usize) -> (&'static str, &'static str) {
        match (self.named_phases().next(), place) {
            (None, 0) => ("First half", "the first half"),
            (None, _) => ("Second half", "the second half of this time"),
            (Some(_), 0) => ("Before", "the days before"),
            (Some(_), _) => ("No phase", "the days without a phase"),
        }
    }

    fn phase_words(&self, place: usize) -> Markup {
        html! {
            @if let Some(name) = &self.phases[place].name { "“" bdi { (name) } "”" } @else { (self.unnamed(place).1) }
        }
    }
}

fn how_much(RateRatio { ratio, .. }: RateRatio) -> String {
    match ratio {
        0.005..1.0 => format!("{:.0}% less frequent", (1.0 - ratio) * 100.0),
        ..1.0 => "less frequent".into(),
        1.0..10.0 => format!("{:.0}% more frequent", (ratio - 1.0) * 100.0),
        _ => "far more frequent".into(),
    }
}

fn ratio_words(RateRatio { ratio, low, high, .. }: RateRatio) -> String {
    match high.is_finite() {
        true => format!("{} ({}\u{a0}to\u{a0}{})", rate(ratio), rate(low), rate(high)),
        false => format!("{NONE} (at least {})", rate(low)),
    }
}
